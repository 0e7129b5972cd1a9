//! Growth, atomics and algorithms. Each test compiles its kernels anew, so each covers several cases.

mod combining;
mod moving;
mod sorting;
mod vectors;

use libtest_mimic::Trial;
use soa_core::{Collection, PodRow, SoaVec};
use soa_device_tests::rows::{Hit, hit};
use soa_gpu::{Backend, Device, DeviceCollection, DeviceVec};

pub fn trials(device: &Device, can_run: bool) -> Vec<Trial> {
    [vectors::trials, moving::trials, sorting::trials, combining::trials]
        .into_iter()
        .flat_map(|trials| trials(device, can_run))
        .collect()
}

/// No rows, part of a warp, and several blocks or threads with a ragged end. A real GPU also gets enough
/// rows that each block takes several tiles.
fn lengths(device: &Device) -> Vec<usize> {
    match device.backend() {
        Backend::Cpu => vec![0, 1, 33, 60_003],
        Backend::Cuda | Backend::Hip if !crate::fakes::loaded() => {
            vec![0, 1, 33, 4096, 8501, 8_500_001]
        }
        _ => vec![0, 33, 8501],
    }
}

/// The same well-mixed bits on every run.
pub fn noise(i: usize) -> u64 {
    let x = (i as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (x ^ x >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(32)
}

fn hits(len: usize) -> Vec<Hit> {
    (0..len).map(hit).collect()
}

pub fn upload<T: PodRow>(device: &Device, rows: &[T]) -> DeviceCollection<T> {
    device.upload(&Collection::from_structs(rows, ())).unwrap()
}

/// A vector with these rows, and room for more.
fn vector<T: PodRow + Clone>(device: &Device, rows: &[T]) -> DeviceVec<T> {
    let mut vector = DeviceVec::with_capacity(device, rows.len() + 100).unwrap();
    vector.extend(&SoaVec::from(rows)).unwrap();
    vector
}

#[track_caller]
fn assert_rows<T: PodRow + PartialEq + std::fmt::Debug>(
    found: soa_gpu::Result<Collection<T>>,
    expected: &[T],
) {
    let found = found.unwrap().to_vec();
    assert_eq!(found.len(), expected.len());
    if let Some(i) = (0..found.len()).find(|&i| found[i] != expected[i]) {
        panic!("row {i} of {} is {:?}, not {:?}", found.len(), found[i], expected[i]);
    }
}

/// Runs a frame that has run before, and checks that it takes no memory from the driver.
#[track_caller]
fn assert_no_allocation(device: &Device, frame: impl FnOnce()) {
    let before = device.memory_pool().usage().allocations;
    frame();
    assert_eq!(device.memory_pool().usage().allocations, before);
}
