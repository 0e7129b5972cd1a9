//! Row kernels: their bandwidth, and the cost of a launch.

use soa_core::Soa;
use soa_gpu::{Backend, DeviceArray, DeviceCollection, Grid, Source, kernel};

use crate::baselines::Cudarc;
use crate::harness::{Bench, Result, Target, Timing, check};
use crate::rows::{Particle, ParticleMut, ROW_BYTES, are, fill, first};

const BATCH: u32 = 4;
const COPY: &str = "a copy on the device";

#[derive(Soa, Clone, Copy)]
#[soa(pod)]
struct Line {
    x: f32,
    y: f32,
}

#[derive(Soa, Clone, Copy)]
#[soa(pod)]
struct Pixel {
    x: u8,
    y: u8,
}

#[kernel]
fn set(i: usize, line: LineMut<'_>) {
    (*line.x, *line.y) = ((i % 16) as f32, 0.0);
}

#[kernel]
fn axpy(_: usize, line: LineMut<'_>, a: f32) {
    *line.y += a * *line.x;
}

#[kernel]
fn shift(_: usize, row: ParticleMut<'_>, by: f32) {
    (*row.x, *row.y, *row.z) = (*row.x + by, *row.y + by, *row.z + by);
}

#[kernel]
fn brighten(_: usize, pixel: PixelMut<'_>) {
    *pixel.y += *pixel.x + 1;
}

#[kernel]
fn count(_: usize, value: &mut u32) {
    *value += 1;
}

const ONE_ROW_A_THREAD: &str = "
    __global__ void brighten(soa::ViewMut<Pixel> pixels) {
        auto i = soa::thread_index();
        if (i < pixels.size()) pixels[i].y += pixels[i].x + 1;
    }";

pub fn run(bench: &Bench) -> Result {
    let copy = bench.device_copy()?;
    fill_and_update(bench, copy)?;
    streaming(bench, 1000, None)?;
    streaming(bench, 100_000, None)?;
    streaming(bench, bench.bytes / size_of::<Line>(), Some(copy))?;
    // On `cpu`, this would compare native Rust with the emulator.
    if bench.device.backend() == Backend::Cpu { Ok(()) } else { narrow_columns(bench) }
}

fn fill_and_update(bench: &Bench, copy: Timing) -> Result {
    let len = bench.bytes / ROW_BYTES;
    let mut columns = DeviceCollection::<Particle>::zeroed(&bench.device, len)?;
    let ours = bench.time(len * ROW_BYTES, BATCH, || fill::queue(&mut columns))?;
    check("the fill", are(&columns.download()?, first(len)))?;
    bench.report("fill 13 columns", ours, COPY, Ok(copy), Target::Speed(0.9));

    let mut structs = DeviceArray::<Particle>::zeroed(&bench.device, len)?;
    fill::run(&mut structs)?;
    let ours = bench.time(24 * len, BATCH, || shift::queue(&mut columns, 1.0))?;
    let theirs = bench.time(24 * len, BATCH, || shift::queue(&mut structs, 1.0))?;
    let by = bench.calls(BATCH) as f32;
    let shifted =
        || first(len).map(|it| Particle { x: it.x + by, y: it.y + by, z: it.z + by, ..it });
    check("the update", are(&columns.download()?, shifted()))?;
    check("the update of structs", structs.download()?.into_iter().eq(shifted()))?;
    let (work, baseline) = ("update 3 columns of 13", "the same kernel on AoS");
    bench.report(work, ours, baseline, Ok(theirs), Target::Speed(3.0));
    Ok(())
}

/// A large job comes with the copy that it is held to.
fn streaming(bench: &Bench, len: usize, copy: Option<Timing>) -> Result {
    let work = &format!("streaming row kernel, `y += a * x`, {len} rows");
    let batch = ((1_000_000 / len) as u32).clamp(BATCH, 100);
    let have_gained = |values: &[f32], calls: u32| {
        let right = |(i, &y): (usize, &f32)| y == (2 * calls as usize * (i % 16)) as f32;
        check(work, values.iter().enumerate().all(right))
    };
    let mut lines = DeviceCollection::<Line>::zeroed(&bench.device, len)?;
    set::run(&mut lines)?;
    let ours = bench.time(12 * len, batch, || axpy::queue(&mut lines, 2.0))?;
    have_gained(&lines.column(|c| c.y)?.download()?, bench.calls(batch))?;
    if let Some(copy) = copy {
        bench.report(work, ours, COPY, Ok(copy), Target::Speed(0.9));
    }

    let mut structs = DeviceArray::<Line>::zeroed(&bench.device, len)?;
    set::run(&mut structs)?;
    let theirs = bench.time(12 * len, batch, || axpy::queue(&mut structs, 2.0))?;
    let values: Vec<_> = structs.download()?.iter().map(|line| line.y).collect();
    have_gained(&values, bench.calls(batch))?;
    bench.report(work, ours, "the same kernel on AoS", Ok(theirs), Target::None);

    if bench.device.backend() == Backend::Cpu {
        let mut rows = lines.host_parts_mut()?.0;
        let by_hand = bench.time(12 * len, batch, || {
            rows.par_for_each_mut(|line| *line.y += 2.0 * *line.x);
            Result::Ok(())
        })?;
        have_gained(rows.columns().y, 2 * bench.calls(batch))?;
        bench.report(work, ours, "`par_for_each_mut`", Ok(by_hand), Target::None);
    }
    Ok(())
}

fn narrow_columns(bench: &Bench) -> Result {
    let (work, len) = ("row kernel on `u8` columns", bench.bytes / size_of::<Pixel>());
    let source =
        Source::new("brighten.cu", ONE_ROW_A_THREAD).declare::<Pixel>().range_checks(false);
    let one_row = bench.device.compile(&source, "brighten")?;
    let mut pixels = DeviceCollection::<Pixel>::zeroed(&bench.device, len)?;
    let ours = bench.time(3 * len, BATCH, || brighten::queue(&mut pixels))?;
    // SAFETY: each thread writes only its own row.
    let launch = || unsafe { one_row.queue(Grid::for_rows(len), (&mut pixels,)) };
    let theirs = bench.time(3 * len, BATCH, launch)?;
    let values = pixels.column(|c| c.y)?.download()?;
    check(work, values.iter().all(|&y| u32::from(y) == 2 * bench.calls(BATCH)))?;
    bench.report(work, ours, "C++, one row a thread", Ok(theirs), Target::None);
    Ok(())
}

pub fn launch(bench: &Bench) -> Result {
    const VALUES: usize = 256;
    // Few enough that the driver's queue never fills.
    const LAUNCHES: u32 = 500;
    let work = "launch a cached kernel";
    let mut values = DeviceArray::<u32>::zeroed(&bench.device, VALUES)?;
    let ours = bench.time(0, LAUNCHES, || count::queue(&mut values))?;
    check(work, values.download()? == [bench.calls(LAUNCHES); VALUES])?;
    let theirs = Cudarc::measure(bench, |cudarc| cudarc.launch(VALUES, LAUNCHES))?;
    bench.report(work, ours, "a cudarc launch", theirs, Target::Time(1.2));
    Ok(())
}
