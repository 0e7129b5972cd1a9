//! Work that moves whole rows on the device.

use soa_gpu::{DeviceArray, DeviceCollection, DeviceVec, algorithms};

use crate::harness::{Bench, Result, Target, Timing, check};
use crate::rows::{Particle, ROW_BYTES, are, first, particles};

const BATCH: u32 = 4;
const COPY: &str = "a copy on the device";

pub fn run(bench: &Bench) -> Result {
    let (copy, rows) = (bench.device_copy()?, particles(bench)?);
    transposes(bench, &rows, copy)?;
    filter(bench, &rows, copy)
}

fn filter(bench: &Bench, rows: &DeviceCollection<Particle>, copy: Timing) -> Result {
    let (len, alive) = (rows.len(), rows.column(|c| c.alive)?);
    let expected = || first(len).filter(|row| row.alive);
    let mut kept = DeviceVec::<Particle>::with_capacity(&bench.device, len)?;
    // The kept rows are scattered, so every line of the source is read.
    let bytes = len + (len + expected().count()) * ROW_BYTES;
    let ours = bench.time(bytes, BATCH, || algorithms::filter(&mut kept, rows, alive))?;
    check("the filter", are(&kept.download()?, expected()))?;
    bench.report("filter, keeping half", ours, COPY, Ok(copy), Target::Speed(0.7));
    Ok(())
}

fn transposes(bench: &Bench, rows: &DeviceCollection<Particle>, copy: Timing) -> Result {
    let (len, bytes) = (rows.len(), 2 * rows.len() * ROW_BYTES);
    let mut structs = DeviceArray::<Particle>::zeroed(&bench.device, len)?;
    let ours =
        bench.time(bytes, BATCH, || structs.as_mut_slice().queue_from_columns(rows.view()))?;
    check("SoA to AoS", structs.download()?.into_iter().eq(first(len)))?;
    bench.report("SoA to AoS", ours, COPY, Ok(copy), Target::Speed(0.85));

    let mut back = DeviceCollection::<Particle>::zeroed(&bench.device, len)?;
    let ours =
        bench.time(bytes, BATCH, || back.view_mut().queue_from_structs(structs.as_slice()))?;
    check("AoS to SoA", are(&back.download()?, first(len)))?;
    bench.report("AoS to SoA", ours, COPY, Ok(copy), Target::Speed(0.85));
    Ok(())
}
