//! Projections, blocks, associations and chains, and the detector example.

mod associations;
mod cpp;
mod detector;
mod views;

use libtest_mimic::Trial;
use soa_device_tests::rows::{Hit, hit};
use soa_gpu::Device;

use crate::pipelines::upload;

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

fn noise(i: usize) -> usize {
    crate::pipelines::noise(i) as u32 as usize
}
