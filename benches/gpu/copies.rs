//! Copies between the host and the device.

use soa_core::{Collection, SoaVec};
use soa_gpu::{DeviceCollection, PinnedCollection};

use crate::baselines::Cudarc;
use crate::harness::{Bench, Result, Target, check};
use crate::rows::{Particle, ROW_BYTES, are, fill, first, particles};

pub fn run(bench: &Bench) -> Result {
    pinned(bench)?;
    round_trip(bench)?;
    chunks(bench)
}

fn pinned(bench: &Bench) -> Result {
    let rows = particles(bench)?;
    let (len, bytes) = (rows.len(), rows.layout().bytes());
    let mut here = PinnedCollection::zeroed(&bench.device, len)?;
    let down = bench.time(bytes, 1, || rows.queue_download(&mut here))?;
    check("the download", are(&here.view()?, first(len)))?;

    let mut there = DeviceCollection::<Particle>::zeroed(&bench.device, len)?;
    let up = bench.time(bytes, 1, || there.queue_upload(&here))?;
    check("the upload", are(&there.download()?, first(len)))?;

    let raw = Cudarc::measure(bench, |cudarc| cudarc.pinned_copies(here.as_bytes()?))?;
    let (baseline, target) = ("one raw cudarc copy", Target::Speed(0.95));
    bench.report("upload, pinned", up, baseline, raw.map(|(up, _)| up), target);
    bench.report("download, pinned", down, baseline, raw.map(|(_, down)| down), target);
    Ok(())
}

fn round_trip(bench: &Bench) -> Result {
    const LEN: usize = 1000;
    const TRIPS: u32 = 50;
    let (rows, mut back) = (first(LEN).collect::<SoaVec<_>>(), Collection::zeroed(0));
    let trip = || bench.device.upload(&rows)?.download().map(|it| back = it);
    let ours = bench.time(2 * LEN * ROW_BYTES, TRIPS, trip)?;
    check("the round trip", are(&back, first(LEN)))?;

    let columns: Vec<_> = (0..13).map(|k| rows.column_bytes(k)).collect();
    let theirs = Cudarc::measure(bench, |cudarc| cudarc.round_trip(&columns, TRIPS))?;
    let (work, baseline) = ("round trip of 1,000 rows, 13 columns", "a cudarc buffer a column");
    bench.report(work, ours, baseline, theirs, Target::Speed(2.0));
    Ok(())
}

/// Both sides start from ordinary host memory and end there.
fn chunks(bench: &Bench) -> Result {
    let (device, len) = (&bench.device, bench.bytes / ROW_BYTES);
    let mut rows = Collection::<Particle>::zeroed(len);
    let whole = bench.time(2 * len * ROW_BYTES, 1, || {
        let mut there = device.upload(&rows)?;
        fill::queue(&mut there)?;
        there.download().map(|back| rows = back)
    })?;
    check("the whole update", are(&rows, first(len)))?;

    let mut rows = Collection::<Particle>::zeroed(len);
    let ours = bench.time(whole.bytes, 1, || {
        device.chunks().update(&mut rows, |chunk, range| fill::run_over(device, range, chunk))
    })?;
    check("the update in chunks", are(&rows, first(len)))?;
    let (work, baseline) = ("update host rows in chunks", "upload, kernel and download");
    bench.report(work, ours, baseline, Ok(whole), Target::None);
    Ok(())
}
