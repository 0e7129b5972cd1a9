//! Host rows that pass through the device in chunks.

use std::panic::{AssertUnwindSafe, catch_unwind};

use libtest_mimic::Trial;
use soa_core::{Collection, SoaVec};
use soa_device_tests::rows::Vec3;
use soa_device_tests::{assert_fails, jobs};
use soa_gpu::{Backend, Device, DeviceArray, DeviceCollection, Error};

use super::points;

pub fn trials(device: &Device, runs_rows: bool) -> Vec<Trial> {
    crate::trials! { device, runs_rows;
        each_row_is_updated_once_and_progress_is_reported,
        chunks_are_read_into_a_result_on_the_device,
        chunks_are_mapped_onto_rows_of_zeros,
        a_failed_chunk_is_named_and_later_rows_are_unchanged,
        a_panic_in_the_closure_leaves_no_copy_running,
    }
}

fn each_row_is_updated_once_and_progress_is_reported(device: &Device) {
    for (len, step) in [(0, 10), (1, 10), (100, 100), (100, 50), (1000, 33), (5, usize::MAX)] {
        let (mut rows, mut ranges, mut reports) = (points(len), Vec::new(), Vec::new());
        let chunks = device.chunks().rows(step).progress(|it| reports.push((it.done, it.total)));
        let outcome = chunks.update(&mut rows, |chunk, range| {
            assert_eq!(chunk.len(), range.len());
            ranges.push(range);
            jobs::axpy::queue(chunk, 2.0)
        });
        outcome.unwrap();
        assert!(rows.iter().enumerate().all(|(i, point)| *point.y == 1.0 + 2.0 * i as f32));
        assert_eq!(ranges.len(), len.div_ceil(step));
        assert!(ranges.iter().cloned().flatten().eq(0..len));
        assert!(reports.into_iter().eq(ranges.iter().map(|range| (range.end, len))));
    }
    assert_eq!(device.memory_pool().usage().used, 0);
}

fn chunks_are_read_into_a_result_on_the_device(device: &Device) {
    let (rows, mut all) = (points(1000), DeviceCollection::<Vec3>::zeroed(device, 1000).unwrap());
    let chunks = device.chunks().rows(64);
    chunks.read(&rows, |chunk, range| all.view_mut().slice(range).queue_copy_from(chunk)).unwrap();
    assert!(all.download().unwrap().as_bytes() == rows.as_bytes());
}

fn chunks_are_mapped_onto_rows_of_zeros(device: &Device) {
    let (input, mut output) =
        (points(1000), SoaVec::from(vec![Vec3 { x: 5.0, y: 5.0, z: 5.0 }; 1000]));
    let add = |from: soa_gpu::DeviceView<'_, _>, to: soa_gpu::DeviceViewMut<'_, _>, _| {
        jobs::add::queue(to, from, from)
    };
    device.chunks().rows(300).map(&input, &mut output, add).unwrap();
    let expected = (1..=1000).map(|i| Vec3 { x: 0.0, y: 0.0, z: i as f32 });
    assert!(output.to_vec().into_iter().eq(expected));
    assert_fails(device.chunks().map(&points(3), &mut output, add), "cannot copy 3 rows");
}

fn a_failed_chunk_is_named_and_later_rows_are_unchanged(device: &Device) {
    let table = DeviceArray::zeroed(device, 1).unwrap();
    for (bad, by_kernel) in [(0, true), (25, true), (49, true), (0, false), (25, false)] {
        let mut rows = Collection::from_fn(50, (), |i| if i == bad { 9 } else { 1 });
        let mut done = 0;
        let outcome = device.chunks().rows(10).progress(|it| done = it.done).update(
            &mut rows,
            |chunk, range| {
                if range.contains(&bad) && !by_kernel {
                    return Err(Error::NotAColumn);
                }
                jobs::fail::queue(chunk.split().column_mut(|c| c)?, 1, 5, &table)
            },
        );
        let first = bad / 10 * 10;
        let cause = if by_kernel {
            format!("kernel `fail` failed at row {}", bad % 10)
        } else {
            "the closure".into()
        };
        assert_fails(outcome, &format!("in the chunk of rows {first}..{}: {cause}", first + 10));
        let (values, kept) =
            (rows.to_vec(), if device.backend() == Backend::Cpu { first + 10 } else { first });
        assert_eq!((done, &values[..first]), (first, &[2; 50][..first]));
        assert!((kept..50).all(|i| values[i] == if i == bad { 9 } else { 1 }));
        device.wait().unwrap();
    }
}

fn a_panic_in_the_closure_leaves_no_copy_running(device: &Device) {
    device.pinned_pool().set_cap(0);
    device.memory_pool().set_cap(0);
    let mut rows = points(100);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        device.chunks().rows(10).update(&mut rows, |chunk, range| {
            if range.start == 30 {
                std::panic::resume_unwind(Box::new(()));
            }
            jobs::axpy::queue(chunk, 2.0)
        })
    }));
    assert!(outcome.is_err());
    device.wait().unwrap();
    assert_eq!((rows.columns().y[19], &rows.columns().y[30..]), (39.0, &[1.0; 70][..]));
    assert_eq!((device.memory_pool().usage().used, device.pinned_pool().usage().used), (0, 0));
}
