//! Allocation, and copies of whole collections. None of it needs a compiler.

use libtest_mimic::Trial;
use soa_core::{Collection, DevicePtr, SoaVec};
use soa_device_tests::assert_fails;
use soa_device_tests::rows::{Byte, Constants, Event, Hit, Nothing, hit};
use soa_gpu::{Device, DeviceArray, DeviceCollection, DeviceCollectionMut, PinnedCollection};

use super::{LENGTHS, event};

pub fn trials(device: &Device) -> Vec<Trial> {
    crate::trials! { device, true;
        zeroed_is_all_zeros,
        a_collection_comes_back_with_the_same_bytes,
        a_vec_and_a_view_come_back_as_collections,
        a_collection_is_copied_on_the_device,
        scalars_alone_work_at_a_large_alignment,
        column_addresses_follow_the_layout,
        too_many_rows_are_an_error,
        only_host_memory_is_lent,
        a_shorter_collection_fills_the_first_rows,
        a_collection_is_copied_between_devices,
        reused_memory_shows_nothing_of_its_past,
        a_foreign_buffer_is_viewed_if_it_fits,
    }
}

fn zeroed_is_all_zeros(device: &Device) {
    for len in LENGTHS {
        let back = DeviceCollection::<Hit, Event>::zeroed(device, len).unwrap().download().unwrap();
        assert_eq!(back.len(), len);
        assert!(back.as_bytes().iter().all(|&byte| byte == 0));
    }
}

fn a_collection_comes_back_with_the_same_bytes(device: &Device) {
    for len in LENGTHS {
        let event = event(len);
        assert!(device.upload(&event).unwrap().download().unwrap().as_bytes() == event.as_bytes());
    }
}

fn a_vec_and_a_view_come_back_as_collections(device: &Device) {
    for len in LENGTHS {
        let rows: Vec<_> = (0..len).map(hit).collect();
        let hits = SoaVec::from(&rows[..]);
        assert!(device.upload(&hits).unwrap().download().unwrap().to_vec() == rows);
        let part = len / 3..len;
        assert!(
            device.upload(&hits.slice(part.clone())).unwrap().download().unwrap().to_vec()
                == rows[part]
        );
    }
}

fn scalars_alone_work_at_a_large_alignment(device: &Device) {
    let there =
        device.upload(&Collection::from_fn(5, Constants { found: 42 }, |_| Nothing {})).unwrap();
    assert_eq!(there.base().address() % 4096, 0);
    assert_eq!(*there.download().unwrap().scalars().found, 42);

    let mut longer = DeviceCollection::zeroed(device, 6).unwrap();
    longer.copy_from(&there).unwrap();
    let mut pinned = PinnedCollection::zeroed(device, 6).unwrap();
    longer.queue_download(&mut pinned).unwrap();
    assert_eq!(pinned.as_bytes().unwrap().as_ptr().addr() % 4096, 0);
    assert_eq!(*pinned.scalars().unwrap().found, 42);
}

fn column_addresses_follow_the_layout(device: &Device) {
    let there = DeviceCollection::<Hit, Event>::zeroed(device, 100).unwrap();
    let at = |name| there.base().add(there.layout().member(name).unwrap().offset).address();
    assert_eq!(there.base().address() % 128, 0);
    assert_eq!(there.column_base(|c| c.pos.x).address(), at("pos.x"));
    assert_eq!(there.column_base(|c| c.cov[1][2]).address(), at("cov[1][2]"));
    assert_eq!(there.column_base(|c| c.id).add(3).address(), at("id") + 12);
}

fn too_many_rows_are_an_error(device: &Device) {
    assert_fails(DeviceCollection::<Hit>::zeroed(device, usize::MAX), "capacity overflow");
    assert_fails(DeviceCollection::<Hit>::zeroed(device, 1 << 52), "out of memory");
    assert_eq!(DeviceCollection::<Hit>::zeroed(device, 1).unwrap().len(), 1);
}

fn only_host_memory_is_lent(device: &Device) {
    let mut there = DeviceCollection::<Hit, Event>::zeroed(device, 3).unwrap();
    if device.backend().is_gpu() {
        return assert_fails(there.host_parts_mut(), "cannot lend its memory");
    }
    let (mut rows, scalars) = there.host_parts_mut().unwrap();
    (*rows.at_mut(2).id, *scalars.total) = (5, 6);
    let back = there.download().unwrap();
    assert_eq!((*back.at(2).id, *back.scalars().total), (5, 6));
}

fn a_collection_is_copied_on_the_device(device: &Device) {
    let event = event(33);
    let (from, mut to) =
        (device.upload(&event).unwrap(), DeviceCollection::zeroed(device, 33).unwrap());
    to.copy_from(&from).unwrap();
    assert!(to.download().unwrap().as_bytes() == event.as_bytes());
    assert_fails(
        to.copy_from(&DeviceCollection::zeroed(device, 34).unwrap()),
        "cannot copy 34 rows on",
    );
}

fn a_shorter_collection_fills_the_first_rows(device: &Device) {
    for len in [0, 33] {
        let from = event(len);
        let to = Collection::from_fn(100, Event { total: 0, gain: 0.0 }, |i| hit(i + 500));
        let mut to = device.upload(&to).unwrap();
        to.copy_from(&device.upload(&from).unwrap()).unwrap();
        let row = |i| if i < len { hit(i) } else { hit(i + 500) };
        let expected = Collection::from_fn(100, Event { total: 7, gain: 1.5 }, row);
        assert!(to.download().unwrap().as_bytes() == expected.as_bytes());
    }
}

fn a_collection_is_copied_between_devices(device: &Device) {
    // A stream, the same device opened again, the host, and any other GPUs.
    let mut others = vec![device.new_stream().unwrap()];
    let names = [device.name(), "cpu", "cuda:0", "cuda:1", "hip:0"];
    others.extend(names.iter().filter_map(|name| Device::open(name).ok()));
    // The longest is too large to pass through the host in one piece.
    let long = if device.backend().is_gpu() { 250_000 } else { 1000 };
    for len in [0, 33, long] {
        let event = event(len);
        let here = device.upload(&event).unwrap();
        for other in &others {
            let mut there = DeviceCollection::zeroed(other, len).unwrap();
            there.copy_from(&here).unwrap();
            let mut back = DeviceCollection::zeroed(device, len + 1).unwrap();
            back.queue_copy_from(&there).unwrap();
            drop(there);
            let rows = back.view().slice(..len).download().unwrap();
            let same = |k| rows.column_bytes(k) == event.column_bytes(k);
            assert!((0..soa_core::shape::columns::<Hit>().len()).all(same), "through {other}");
            assert_eq!(back.scalars().download().unwrap().total, 7);
        }
    }
}

fn reused_memory_shows_nothing_of_its_past(device: &Device) {
    for len in [33, 50_000] {
        let rows = Collection::from_fn(len, (), hit);
        let dirty = || {
            let ones = Collection::from_fn(rows.as_bytes().len(), (), |_| Byte(0xFF));
            drop(device.upload(&ones).unwrap());
        };
        dirty();
        let zeros = DeviceCollection::<Hit>::zeroed(device, len).unwrap().download().unwrap();
        assert!(zeros.as_bytes().iter().all(|&byte| byte == 0));
        dirty();
        assert!(
            device.upload(&rows.view()).unwrap().download().unwrap().as_bytes() == rows.as_bytes()
        );
    }
    assert_eq!(device.memory_pool().usage().allocations, 2);
}

fn a_foreign_buffer_is_viewed_if_it_fits(device: &Device) {
    let mut event = event(33);
    let buffer = DeviceArray::upload(device, event.as_bytes()).unwrap();
    let (start, bytes) = (buffer.as_slice().base(), buffer.len());
    // SAFETY: what is accepted is a whole collection, which nothing else uses meanwhile.
    let view = |start, bytes, len| unsafe {
        DeviceCollectionMut::<Hit, Event>::from_raw_parts(device, start, bytes, len)
    };
    assert_fails(view(start, bytes, 100), "too short");
    assert_fails(view(start, bytes, 1), "too long");
    assert_fails(view(start, bytes, usize::MAX), "capacity overflow");
    assert_fails(view(start.add(8), bytes, 33), "multiple of 128");
    assert_fails(view(DevicePtr::NULL, bytes, 33), "its address is 0x0");
    // SAFETY: there are no bytes.
    let empty =
        unsafe { DeviceCollectionMut::<Hit>::from_raw_parts(device, DevicePtr::NULL, 0, 0) };
    assert!(empty.unwrap().download().unwrap().is_empty());

    let mut rows = view(start, bytes, 33).unwrap();
    assert_eq!(rows.scalars().download().unwrap().total, 7);
    rows.view_mut().slice(32..).upload_from(&SoaVec::from([hit(99)])).unwrap();
    event.slice_mut(32..).clone_from_slice(&[hit(99)]);
    assert!(rows.download().unwrap().as_bytes() == event.as_bytes());
    drop(rows);
    assert!(buffer.download().unwrap() == event.as_bytes());
}
