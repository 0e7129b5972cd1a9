//! Memory, copies and streams.

mod chunks;
mod parts;
mod pools;
mod streams;
mod structs;
mod whole;

use libtest_mimic::Trial;
use soa_core::Collection;
use soa_device_tests::rows::{Event, Hit, Vec3, hit};
use soa_gpu::Device;

const LENGTHS: [usize; 5] = [0, 1, 33, 1024, 50_000];

pub fn trials(device: &Device, runs_rows: bool) -> Vec<Trial> {
    let mut trials = structs::trials(device, runs_rows);
    // Only the transposes have threads that work together, and so can depend on their order.
    if device.name() == "emulator:reversed" {
        return trials;
    }
    trials.extend(whole::trials(device));
    trials.extend(parts::trials(device, runs_rows));
    trials.extend(pools::trials(device));
    trials.extend(streams::trials(device, runs_rows));
    trials.extend(chunks::trials(device, runs_rows));
    trials
}

/// Row `i` has `x = i` and `y = 1`, so `jobs::axpy` with `a` leaves `y = 1 + a * i`.
pub fn points(len: usize) -> Collection<Vec3> {
    Collection::from_fn(len, (), |i| Vec3 { x: i as f32, y: 1.0, z: 0.0 })
}

fn event(len: usize) -> Collection<Hit, Event> {
    Collection::from_fn(len, Event { total: 7, gain: 1.5 }, hit)
}
