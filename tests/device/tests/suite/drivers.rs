//! What only the fake drivers can show: calls made, failures survived, and their own strictness.

use libtest_mimic::Trial;
use soa_core::Collection;
use soa_device_tests::rows::{Cell, Event, Hit, Vec3, hit};
use soa_device_tests::{assert_fails, hits, jobs, threads};
use soa_gpu::{
    Backend, ByValue, Device, DeviceArray, DeviceCollection, Error, Grid, PinnedCollection,
};

use crate::fakes::{count_calls, function, take_report, with_rushed_streams};
use crate::transfers::points;

pub fn trials(device: &Device) -> Vec<Trial> {
    let mut trials = crate::trials! { device, true;
        a_collection_takes_one_allocation_and_one_copy_each_way,
        a_source_is_compiled_once,
        a_copy_between_gpus_of_one_vendor_is_left_to_the_driver,
        out_of_memory_names_both_sizes,
        idle_memory_is_given_back_before_an_allocation_fails,
        rows_that_do_not_fit_pass_through_in_chunks,
        no_chunk_is_copied_too_early,
        ten_queued_launches_wait_for_nothing,
        queued_cpp_clears_its_record_once_between_waits,
        a_warm_frame_of_queued_copies_neither_waits_nor_allocates,
        reading_a_download_does_not_wait_for_later_work,
        a_gpu_with_no_compiler_takes_structs,
        the_fakes_do_nothing_until_a_wait,
        the_fakes_refuse_bad_pointers_and_contexts,
        the_fakes_refuse_bad_launches,
    };
    trials.extend(crate::trials!(device, false; leak_on_purpose));
    trials
}

fn event() -> Collection<Hit, Event> {
    Collection::from_fn(100_000, Event { total: 0, gain: 2.0 }, hit)
}

fn a_collection_takes_one_allocation_and_one_copy_each_way(device: &Device) {
    let round_trip = || drop(device.upload(&event()).unwrap().download().unwrap());
    assert_eq!(
        count_calls([c"lloc", c"HtoD", c"DtoH", c"Memset", c"Free"], round_trip),
        [1, 1, 1, 0, 0]
    );
}

fn a_source_is_compiled_once(device: &Device) {
    let compile_three = || {
        for source in [threads(), threads(), threads().range_checks(false)] {
            device.clone().compile(&source, "count").unwrap();
        }
    };
    assert_eq!(count_calls([c"CompileProgram"], compile_three), [2]);
}

fn a_copy_between_gpus_of_one_vendor_is_left_to_the_driver(device: &Device) {
    let other = Device::open(&device.name().replace('1', "0")).unwrap();
    let source = device.upload(&points(100)).unwrap();
    // The fill that is queued here must not come after the copy.
    let mut target = DeviceCollection::zeroed(&other, 100).unwrap();
    let counted = [c"EnablePeer", c"MemcpyPeer", c"DtoH", c"HtoD"];
    let twice = || (0..2).for_each(|_| target.queue_copy_from(&source).unwrap());
    assert_eq!(count_calls(counted, twice), [1, 2, 0, 0]);
    assert!(target.download().unwrap().as_bytes() == points(100).as_bytes());
}

fn out_of_memory_names_both_sizes(device: &Device) {
    let result = DeviceCollection::<Cell>::zeroed(device, 1 << 32);
    assert!(matches!(
        result,
        Err(Error::OutOfMemory { bytes: 0x4_0000_0000, free: 0x2_0000_0000 })
    ));
}

fn idle_memory_is_given_back_before_an_allocation_fails(device: &Device) {
    let other = Device::open(device.name()).unwrap();
    other.memory_pool().set_cap(usize::MAX);
    drop(reserve(&other, 5 << 30));
    assert_eq!(other.memory_pool().usage().idle, 5 << 30);
    let _held = reserve(device, 6 << 30);
    assert_eq!(other.memory_pool().usage().idle, 0);
}

fn reserve(device: &Device, bytes: usize) -> DeviceArray<u8> {
    DeviceArray::zeroed(device, bytes).unwrap()
}

fn rows_that_do_not_fit_pass_through_in_chunks(device: &Device) {
    let _all_but_a_little =
        [(8 << 30) - (32 << 20), 30 << 20, 3 << 19].map(|it| reserve(device, it));
    let mut rows = points(100_000);
    assert_fails(device.upload(&rows), "1200000 bytes were asked for, and 524288 are free");
    device.chunks().rows(10_000).update(&mut rows, |it, _| jobs::axpy::queue(it, 2.0)).unwrap();
    assert!(rows.iter().all(|point| *point.y == 1.0 + 2.0 * *point.x));
}

fn no_chunk_is_copied_too_early(device: &Device) {
    let mut rows = points(100);
    let update = || device.chunks().rows(10).update(&mut rows, |it, _| jobs::axpy::queue(it, 2.0));
    with_rushed_streams(update).unwrap();
    assert!(rows.iter().enumerate().all(|(i, point)| *point.y == 1.0 + 2.0 * i as f32));
}

fn a_warm_frame_of_queued_copies_neither_waits_nor_allocates(device: &Device) {
    let input = PinnedCollection::from_slice(device, &points(1000), ()).unwrap();
    let mut output = PinnedCollection::<Vec3>::zeroed(device, 1000).unwrap();
    let mut frame = || {
        let mut there = device.upload(&input).unwrap();
        jobs::axpy::queue(&mut there, 2.0).unwrap();
        there.queue_download(&mut output).unwrap();
    };
    (0..2).for_each(|_| frame());
    let counted = [c"Memcpy", c"Launch", c"Synchronize", c"lloc", c"Free", c"Create"];
    assert_eq!(count_calls(counted, || (0..5).for_each(|_| frame())), [10, 5, 0, 0, 0, 0]);
    assert_eq!(*output.view().unwrap().at(999).y, 1999.0);
}

fn reading_a_download_does_not_wait_for_later_work(device: &Device) {
    let mut there = device.upload(&points(10)).unwrap();
    let mut output = PinnedCollection::zeroed(device, 10).unwrap();
    let (mut values, table) =
        (DeviceArray::upload(device, &[0]).unwrap(), DeviceArray::zeroed(device, 1).unwrap());
    jobs::fail::queue(&mut values, 1, 5, &table).unwrap();
    there.queue_download(&mut output).unwrap();
    jobs::axpy::queue(&mut there, 2.0).unwrap();
    let later = device.record().unwrap();
    assert!(!output.is_idle().unwrap());
    assert_eq!(*output.view().unwrap().at(9).y, 1.0);
    assert!(output.is_idle().unwrap() && !later.is_done().unwrap());
}

fn a_gpu_with_no_compiler_takes_structs(_: &Device) {
    let (old, hits) = (Device::open("cuda:0").unwrap(), (0..33).map(hit).collect::<Vec<_>>());
    assert!(old.check_compiler().is_err());
    assert!(old.upload(&hits).unwrap().to_vec().unwrap() == hits);
}

fn the_fakes_do_nothing_until_a_wait(device: &Device) {
    let cuda = device.backend() == Backend::Cuda;
    let name = if cuda { "cuMemcpyDtoHAsync_v2" } else { "hipMemcpyDtoHAsync" };
    // SAFETY: these are their types.
    let (download, free) = unsafe {
        (
            function::<extern "C" fn(*mut u32, u64, usize, usize) -> i32>(name),
            function::<extern "C" fn(u64) -> i32>(if cuda { "cuMemFree_v2" } else { "hipFree" }),
        )
    };
    let (there, here) = (DeviceArray::upload(device, &[7u32]).unwrap(), std::cell::Cell::new(0));
    let address = there.as_slice().base().address();
    on_device(device, || {
        assert_eq!(download(here.as_ptr(), address, 4, 0), 0);
        assert_ne!(free(address), 0);
    });
    device.new_stream().unwrap().wait().unwrap();
    assert_eq!((here.get(), complaints()), (0, vec!["StillInUse".into()]));
    device.wait().unwrap();
    assert_eq!(here.get(), 7);
}

/// The complaints that are new, without their call names.
fn complaints() -> Vec<String> {
    let report = take_report();
    let refusals = report.lines().filter(|line| !line.starts_with("leaked"));
    refusals.map(|line| line.split(": ").last().unwrap().into()).collect()
}

/// Runs `work` with device 1 current, by the vendor's own calls.
fn on_device(device: &Device, work: impl FnOnce()) {
    // SAFETY: these are the types of the functions.
    unsafe {
        if device.backend() == Backend::Cuda {
            assert_eq!(function::<extern "C" fn(usize) -> i32>("cuCtxPushCurrent_v2")(0xC001), 0);
            work();
            function::<extern "C" fn(&mut usize) -> i32>("cuCtxPopCurrent_v2")(&mut 0);
        } else {
            let set = function::<extern "C" fn(i32) -> i32>("hipSetDevice");
            set(1);
            work();
            set(0);
        }
    }
}

fn the_fakes_refuse_bad_pointers_and_contexts(device: &Device) {
    let name =
        if device.backend() == Backend::Cuda { "cuMemsetD8Async" } else { "hipMemsetD8Async" };
    // SAFETY: that is its type.
    let fill = unsafe { function::<extern "C" fn(u64, u8, usize, usize) -> i32>(name) };
    let memset = |to, value, bytes| fill(to, value, bytes, 0);
    device.memory_pool().set_cap(0);
    let cells = DeviceCollection::<Cell>::zeroed(device, 64).unwrap();
    let address = cells.base().address();

    // This also shows that the library leaves the thread's context as it found it.
    assert_ne!(memset(address, 0, 256), 0);
    on_device(device, || {
        assert_eq!(memset(address, 0, 256), 0);
        assert_ne!(memset(address + 1, 0, 256), 0);
        drop(cells);
        assert_ne!(memset(address, 0, 1), 0);
    });
    assert_eq!(complaints(), ["WrongContext", "BadPointer", "BadPointer"]);
}

fn the_fakes_refuse_bad_launches(device: &Device) {
    type Launch =
        extern "C" fn(usize, u32, u32, u32, u32, u32, u32, u32, usize, usize, usize) -> i32;
    let name =
        if device.backend() == Backend::Cuda { "cuLaunchKernel" } else { "hipModuleLaunchKernel" };
    // SAFETY: that is its type.
    let launch = unsafe { function::<Launch>(name) };
    on_device(device, || {
        for [blocks, rows_of_blocks, x, y] in
            [[0, 1, 1, 1], [1, 65_536, 1, 1], [1, 1, 64, 32], [1, 1, 1, 1]]
        {
            assert_ne!(launch(0, blocks, rows_of_blocks, 1, x, y, 1, 0, 0, 0, 0), 0);
        }
    });
    assert_eq!(complaints(), ["BadLaunchShape", "BadLaunchShape", "BadLaunchShape", "BadHandle"]);

    device.memory_pool().set_cap(0);
    let freed = device.upload(&event()).unwrap().column_base(|c| c.id);
    let mut there = device.upload(&event()).unwrap();
    let arguments = (&mut there, true, hit(0).charge, [0i16; 4], ByValue([0f32; 2]), freed, 0usize);
    // SAFETY: the fake driver refuses the freed pointer before the kernel runs.
    assert_fails(
        unsafe { device.compile(&hits(), "update").unwrap().launch(Grid::new(1, 1), arguments) },
        "failed",
    );
    assert_eq!(complaints(), ["IllegalAddress"]);
}

/// Run by name, in a process of its own.
fn leak_on_purpose(device: &Device) {
    device.memory_pool().set_cap(0);
    device.pinned_pool().set_cap(0);
    // Each side of a running copy is forgotten in turn, and the other is released.
    let mut here = PinnedCollection::from_slice(device, &points(10), ()).unwrap();
    std::mem::forget(device.upload(&here).unwrap());
    drop(here);
    here = PinnedCollection::zeroed(device, 10).unwrap();
    let there = DeviceCollection::<Vec3>::zeroed(device, 10).unwrap();
    there.queue_download(&mut here).unwrap();
    std::mem::forget(here);
    drop(there);
    assert!(take_report().starts_with("leaked allocations: 1\nleaked pinned allocations: 1"));
}

fn ten_queued_launches_wait_for_nothing(device: &Device) {
    let (mut values, table) = (
        DeviceArray::<i32>::zeroed(device, 1000).unwrap(),
        DeviceArray::zeroed(device, 1).unwrap(),
    );
    let counted = [c"Launch", c"Synchronize", c"Memcpy", c"lloc", c"Free"];
    let mut queue = |launches| {
        (0..launches).for_each(|_| jobs::fail::queue(&mut values, 1, 5, &table).unwrap())
    };
    queue(1);
    assert_eq!(count_calls(counted, || queue(10)), [10, 0, 0, 0, 0]);
    assert_fails(device.wait(), "kernel `fail` failed at row 0: division by zero");
}

fn queued_cpp_clears_its_record_once_between_waits(device: &Device) {
    let count = device.compile(&threads(), "count").unwrap();
    let queue = |len| {
        let mut cells = DeviceCollection::<Cell>::zeroed(device, len).unwrap();
        // SAFETY: the only write is atomic.
        let launch = || unsafe { count.queue(Grid::new(1, 1), (&mut cells,)) }.unwrap();
        count_calls([c"Memset", c"Launch", c"Memcpy", c"Synchronize"], launch)
    };
    queue(1);
    assert_eq!([queue(0), queue(1)], [[0, 1, 1, 0]; 2]);
    assert_fails(device.wait(), "index 0 is out of range for length 0");
    queue(1);
    device.wait().unwrap();
}
