//! The pools of device and pinned memory.

use libtest_mimic::Trial;
use soa_core::Collection;
use soa_device_tests::assert_fails;
use soa_device_tests::rows::{Byte, Hit, hit};
use soa_gpu::{Device, DeviceCollection, MemoryPool, PinnedCollection};

pub fn trials(device: &Device) -> Vec<Trial> {
    crate::trials! { device, true;
        each_pool_reuses_memory_up_to_its_cap,
        the_default_caps_are_those_of_the_manual,
        too_much_pinned_memory_is_an_error,
        the_memory_of_another_stream_is_reused_once_its_work_is_done,
        frames_that_move_to_another_stream_stop_allocating,
        several_threads_share_a_device,
    }
}

fn each_pool_reuses_memory_up_to_its_cap(device: &Device) {
    const UNIT: usize = 1 << 16;

    fn check<B>(pool: &MemoryPool, allocate: impl Fn(usize) -> B) {
        let block = {
            let _held = allocate(UNIT);
            pool.usage().used
        };
        assert!((UNIT..=UNIT + UNIT / 8).contains(&block));
        pool.set_cap(2 * block);
        drop([UNIT; 3].map(&allocate));
        let usage = pool.usage();
        assert_eq!((usage.used, usage.idle, usage.allocations), (0, 2 * block, 3));

        (0..10).for_each(|_| drop([UNIT; 2].map(&allocate)));
        assert_eq!(pool.usage(), usage);
        // What is larger than the cap does not push the others out.
        drop(allocate(3 * UNIT));
        assert_eq!((pool.usage().idle, pool.usage().allocations), (2 * block, 4));
        pool.clear();
        assert_eq!(pool.usage().idle, 0);
    }

    check(device.memory_pool(), |len| DeviceCollection::<Byte>::zeroed(device, len).unwrap());
    check(device.pinned_pool(), |len| PinnedCollection::<Byte>::zeroed(device, len).unwrap());
}

fn the_default_caps_are_those_of_the_manual(device: &Device) {
    let memory = device.facts().memory_bytes;
    assert_eq!(memory.is_some(), device.backend().is_gpu());
    assert_eq!(device.memory_pool().usage().cap, memory.map_or(2 << 30, |all| all / 4));
    assert_eq!(device.pinned_pool().usage().cap, 1 << 30);
}

fn too_much_pinned_memory_is_an_error(device: &Device) {
    assert_fails(PinnedCollection::<Byte>::zeroed(device, 1 << 60), "out of memory");
    assert_fails(PinnedCollection::<Hit>::zeroed(device, usize::MAX), "capacity overflow");
    assert_eq!(device.pinned_pool().usage().used, 0);
}

fn the_memory_of_another_stream_is_reused_once_its_work_is_done(device: &Device) {
    let allocate = |on: &Device| DeviceCollection::<Byte>::zeroed(on, 1000).unwrap();
    let allocations = || device.memory_pool().usage().allocations;
    let endings: [fn(Device) -> Option<Device>; 3] = [
        |stream| stream.wait().map(|()| stream).ok(),
        |stream| stream.record().unwrap().wait().map(|()| stream).ok(),
        |_| None,
    ];
    for end in endings {
        let stream = device.new_stream().unwrap();
        let earlier = stream.record().unwrap();
        drop(allocate(&stream));
        earlier.wait().unwrap();
        drop(earlier);
        // A GPU may still be filling that block.
        let (before, _held) = (allocations(), allocate(device));
        assert_eq!(allocations() - before, u64::from(device.backend().is_gpu()));

        drop(allocate(&stream));
        let (before, _stream) = (allocations(), end(stream));
        drop((allocate(device), _held));
        assert_eq!(allocations(), before);
        device.memory_pool().clear();
    }
}

fn frames_that_move_to_another_stream_stop_allocating(device: &Device) {
    let stream = device.new_stream().unwrap();
    let mut here = PinnedCollection::<Byte>::zeroed(device, 10).unwrap();
    for frame in 0..20 {
        here.view_mut().unwrap().columns_mut().0.fill(frame);
        let mut there = device.upload(&here).unwrap();
        there.move_to(&stream).unwrap();
        there.queue_download(&mut here).unwrap();
        drop(there);
        assert_eq!(here.view().unwrap().columns().0, [frame; 10]);
    }
    assert!(device.memory_pool().usage().allocations <= 2);
}

fn several_threads_share_a_device(device: &Device) {
    device.memory_pool().set_cap(50_000);
    let shared =
        PinnedCollection::from_slice(device, &Collection::from_fn(100, (), hit), ()).unwrap();
    let work = |n: usize| {
        let device = if n < 2 { device.clone() } else { device.new_stream().unwrap() };
        for round in 0..20 {
            let mut there = device.upload(&shared).unwrap();
            let own = Collection::from_fn(10, (), |i| hit(1000 * n + round + i));
            there.view_mut().slice(90..).upload_from(&own).unwrap();
            let expected = (0..90).map(hit).chain(own.to_vec());
            assert!(there.download().unwrap().to_vec().into_iter().eq(expected));
        }
        device.upload(&shared).unwrap()
    };
    let left = std::thread::scope(|scope| {
        [0, 1, 2, 3].map(|n| scope.spawn(move || work(n))).map(|thread| thread.join().unwrap())
    });
    for there in left {
        assert!(there.download().unwrap().as_bytes() == shared.as_bytes().unwrap());
    }
    assert_eq!(device.memory_pool().usage().used, 0);
}
