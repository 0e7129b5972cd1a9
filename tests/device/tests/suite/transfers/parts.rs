//! Copies of ranges, columns and scalars.

use libtest_mimic::Trial;
use soa_core::{Collection, Soa, SoaVec, View, ViewMut};
use soa_device_tests::rows::{Byte, Event, Hit, Vec3, Vec3Columns, Vec3ColumnsMut, hit};
use soa_device_tests::{assert_fails, hits, jobs};
use soa_gpu::{Device, DeviceArray, DeviceCollection, Grid, PinnedCollection};

use super::event;

pub fn trials(device: &Device, runs_rows: bool) -> Vec<Trial> {
    let mut trials = crate::trials! { device, true;
        a_range_goes_each_way_and_leaves_its_neighbours,
        chosen_columns_go_each_way,
        scalars_go_alone,
        rows_with_a_string_send_their_numbers,
        ranges_are_copied_within_a_collection,
        unequal_lengths_are_refused,
        offsets_past_four_gigabytes_are_reached,
    };
    trials.extend(crate::trials!(device, runs_rows; a_failed_kernel_leaves_the_host_as_it_was));
    let large = device.facts().memory_bytes >= Some(16 << 30);
    trials.extend(
        crate::trials!(device, runs_rows && large; a_kernel_covers_more_than_four_billion_rows),
    );
    let compiles = device.check_compiler().is_ok();
    trials.extend(crate::trials!(device, compiles; an_invalid_bool_reaches_the_host_by_no_path));
    trials
}

fn a_range_goes_each_way_and_leaves_its_neighbours(device: &Device) {
    for range in [0..0, 100..100, 0..100, 7..40, 99..100] {
        let mut there = device.upload(&event(100)).unwrap();
        let new = Collection::from_fn(range.len(), (), |i| hit(i + 500));
        there.view_mut().slice(range.clone()).upload_from(&new).unwrap();
        let row = |i| if range.contains(&i) { hit(i - range.start + 500) } else { hit(i) };
        let expected: Vec<_> = (0..100).map(row).collect();
        assert!(there.download().unwrap().to_vec() == expected);

        let part = there.view().slice(range.clone());
        assert!(part.download().unwrap().as_bytes() == new.as_bytes());
        let mut host: SoaVec<_> = (0..100).map(hit).collect();
        part.download_into(&mut host.slice_mut(range)).unwrap();
        assert!(host.to_vec() == expected);
    }
}

fn chosen_columns_go_each_way(device: &Device) {
    let mut there = device.upload(&event(3)).unwrap();
    there.column_mut(|c| c.id).unwrap().slice(1..).upload_from(&[8, 9]).unwrap();
    let points = super::points(3);
    there.view_mut().split().rows_mut(|c| c.pos).unwrap().upload_from(&points).unwrap();
    let expected = |i| Hit { id: [0, 8, 9][i], pos: points.to_vec()[i], ..hit(i) };
    assert!(there.download().unwrap().to_vec().into_iter().eq((0..3).map(expected)));

    assert_eq!(there.column(|c| c.good).unwrap().download().unwrap(), [true, false, true]);
    let mut last = [0.0; 2];
    there.column(|c| c.cov[1][2]).unwrap().slice(1..).download_into(&mut last).unwrap();
    assert_eq!(last, [1.0, 2.0]);

    let mut ids = DeviceArray::<u32>::zeroed(device, 3).unwrap();
    ids.as_mut_slice().copy_from(there.column(|c| c.id).unwrap()).unwrap();
    assert_eq!(ids.download().unwrap(), [0, 8, 9]);
}

fn scalars_go_alone(device: &Device) {
    for len in [0, 5] {
        let mut there = device.upload(&event(len)).unwrap();
        there.scalars_mut().upload_from(&Event { total: 1 << 40, gain: -1.0 }).unwrap();
        let mut other = DeviceCollection::<Hit, Event>::zeroed(device, 9).unwrap();
        other.scalars_mut().copy_from(there.scalars()).unwrap();
        let Event { total, gain } = other.scalars().download().unwrap();
        assert_eq!((total, gain), (1 << 40, -1.0));
        assert!(there.download().unwrap().to_vec() == event(len).to_vec());
    }
}

fn rows_with_a_string_send_their_numbers(device: &Device) {
    #[derive(Soa)]
    struct Star {
        name: String,
        east: f32,
        north: f32,
        light: f32,
    }

    let star = |i: u8| Star { name: i.to_string(), east: i.into(), north: 2.0, light: 3.0 };
    let mut stars: SoaVec<_> = (0..40).map(star).collect();
    let c = stars.columns();
    let numbers = View::<Vec3>::from_columns(Vec3Columns { x: c.east, y: c.north, z: c.light });
    let there = device.upload(&numbers.unwrap()).unwrap();

    let c = stars.columns_mut();
    let turned = ViewMut::from_columns(Vec3ColumnsMut { x: c.north, y: c.light, z: c.east });
    there.view().download_into(&mut turned.unwrap()).unwrap();
    let last = stars.at(39);
    assert_eq!((&**last.name, *last.east, *last.north, *last.light), ("39", 3.0, 39.0, 2.0));
}

fn ranges_are_copied_within_a_collection(device: &Device) {
    let mut there = device.upload(&event(100)).unwrap();
    let (front, back) = there.view_mut().split_at(50);
    back.slice(..33).queue_copy_from(front.share().slice(17..)).unwrap();
    let row = |i| hit(if (50..83).contains(&i) { i - 33 } else { i });
    assert!(there.download().unwrap().to_vec().into_iter().eq((0..100).map(row)));
}

fn unequal_lengths_are_refused(device: &Device) {
    let (mut there, mut here) = (device.upload(&event(3)).unwrap(), event(4));
    let (up, down) = ("cannot copy 4 rows on the host to 3 rows on `", "` to 4 rows on the host");
    assert_fails(there.view_mut().upload_from(&here), up);
    assert_fails(there.view_mut().upload_structs(&here.to_vec()), up);
    assert_fails(there.view().download_into(&mut here), down);
    assert_fails(there.column(|c| c.id).unwrap().download_into(&mut [0; 4]), down);
    let mut pinned = PinnedCollection::zeroed(device, 4).unwrap();
    assert_fails(there.queue_upload(&pinned), up);
    assert_fails(there.queue_download(&mut pinned), down);
    assert_fails(there.view_mut().queue_upload(&pinned, 2), "cannot copy 2 rows on the host");
    assert_fails(there.view().queue_download(&mut pinned, usize::MAX), "to 0 rows on the host");
    let longer = device.upload(&here).unwrap();
    assert_fails(there.view_mut().copy_from(longer.view()), "cannot copy 4 rows on `");
    assert!(there.download().unwrap().as_bytes() == event(3).as_bytes());
}

/// Only the pages at the far end are touched.
fn offsets_past_four_gigabytes_are_reached(device: &Device) {
    const FAR: usize = (1 << 32) + 5;
    let mut bytes = DeviceCollection::<Byte>::zeroed(device, FAR + 3).unwrap();
    bytes.column_mut(|c| c.0).unwrap().slice(FAR..).upload_from(&[1, 2, 3]).unwrap();
    let (near, far) = bytes.view_mut().split_at(FAR);
    near.slice(FAR - 3..).copy_from(far.share()).unwrap();
    let read = |range| bytes.view().slice(range).download().unwrap().columns().0.to_vec();
    assert_eq!(read(FAR - 4..FAR + 3), [0, 1, 2, 3, 1, 2, 3]);
    assert_eq!(read(0..8), [0; 8]);
    drop(bytes);

    // Here the rows are fewer, and the last column starts past 2^32 bytes.
    let (len, points) = ((1 << 29) + 40, super::points(33));
    let mut wide = DeviceCollection::<Vec3>::zeroed(device, len).unwrap();
    assert!(wide.column_base(|c| c.z).address() - wide.base().address() > 1 << 32);
    let structs: Vec<_> = points.to_vec().iter().map(|it| Vec3 { z: it.x, ..*it }).collect();
    wide.view_mut().slice(len - 33..).upload_structs(&structs).unwrap();
    assert_eq!(wide.view().slice(len - 33..).download().unwrap().to_vec(), structs);
    assert_eq!(wide.view().slice(len - 33..).to_vec().unwrap(), structs);
}

fn a_kernel_covers_more_than_four_billion_rows(device: &Device) {
    const EDGE: usize = 1 << 32;
    let [mut sum, mut terms] =
        [(); 2].map(|()| DeviceArray::<u8>::zeroed(device, EDGE + 3).unwrap());
    terms.as_mut_slice().slice(EDGE - 2..).upload_from(&[1, 2, 3, 4, 5]).unwrap();
    jobs::brighten::run(&mut sum, &terms).unwrap();
    assert_eq!(sum.as_slice().slice(EDGE - 3..).download().unwrap(), [0, 1, 2, 3, 4, 5]);
    assert_eq!(sum.as_slice().slice(..3).download().unwrap(), [0; 3]);
}

fn a_failed_kernel_leaves_the_host_as_it_was(device: &Device) {
    let mut values = DeviceArray::upload(device, &[1, 9]).unwrap();
    jobs::fail::queue(&mut values, 1, 5, &DeviceArray::zeroed(device, 1).unwrap()).unwrap();
    let mut here = [7, 7];
    assert_fails(values.as_slice().download_into(&mut here), "failed at row 1");
    assert_eq!(here, [7, 7]);
}

fn an_invalid_bool_reaches_the_host_by_no_path(device: &Device) {
    let mut there = device.upload(&event(2)).unwrap();
    // SAFETY: it writes one byte of its collection, which no row kernel gets.
    unsafe { device.compile(&hits(), "spoil").unwrap().launch(Grid::new(1, 1), (&mut there,)) }
        .unwrap();
    let (invalid, mut here) = ("is not a valid `bool`", Collection::<Hit>::zeroed(2));
    assert_fails(there.view().download(), invalid);
    assert_fails(there.to_vec(), invalid);
    assert_fails(there.column(|c| c.good).unwrap().download(), invalid);
    assert_fails(there.view().download_into(&mut here), "column `good` holds");
    assert!(here.as_bytes().iter().all(|&byte| byte == 0));

    let mut pinned = PinnedCollection::zeroed(device, 2).unwrap();
    there.queue_download(&mut pinned).unwrap();
    assert_fails(pinned.view(), invalid);
    assert_fails(pinned.view_mut(), invalid);
    device.upload(&event(2)).unwrap().queue_download(&mut pinned).unwrap();
    assert!(pinned.as_bytes().unwrap() == event(2).as_bytes());
}
