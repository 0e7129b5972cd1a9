//! Projections, blocks, associations and chains, and the detector example.

mod associations;
mod cpp;
mod detector;
mod views;

use libtest_mimic::Trial;
use soa_core::{Collection, PodRow};
use soa_device_tests::rows::{Hit, hit};
use soa_gpu::{Device, DeviceCollection};

pub fn trials(device: &Device, runs_rows: bool, compiles: bool) -> Vec<Trial> {
    let mut all = views::trials(device, runs_rows);
    all.extend(cpp::trials(device, compiles));
    all.extend(associations::trials(device, runs_rows));
    all.extend(detector::trials(device, compiles));
    all
}

fn hits(ids: std::ops::Range<usize>) -> Vec<Hit> {
    ids.map(hit).collect()
}

fn upload<T: PodRow>(device: &Device, rows: &[T]) -> DeviceCollection<T> {
    device.upload(&Collection::from_structs(rows, ())).unwrap()
}

/// The same well-mixed bits on every run.
fn noise(i: usize) -> usize {
    let x = (i + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (x ^ x >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32
}
