//! Row kernels on the device that `Device::best` gives, beside what a user would otherwise write.
//!
//! `cargo bench --bench row_kernels` prints a table. Each time is the shortest of several runs by the
//! wall clock, with the wait included, and each kernel's result is checked.

#![allow(missing_docs)]

use std::time::{Duration, Instant};

use soa_core::Soa;
use soa_gpu::{Backend, Device, DeviceArray, DeviceCollection, Grid, Result, Source, kernel};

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
fn set(_: usize, line: LineMut<'_>) {
    (*line.x, *line.y) = (1.0, 0.0);
}

#[kernel]
fn axpy(_: usize, line: LineMut<'_>, a: f32) {
    *line.y += a * *line.x;
}

#[kernel]
fn brighten(_: usize, pixel: PixelMut<'_>) {
    *pixel.y += *pixel.x + 1;
}

const ONE_ROW_A_THREAD: &str = "
    __global__ void brighten(soa::ViewMut<Pixel> pixels) {
        auto i = soa::thread_index();
        if (i < pixels.size()) pixels[i].y += pixels[i].x + 1;
    }";

const RUNS: usize = 25;

fn fastest(mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
    (0..RUNS).try_fold(Duration::MAX, |best, _| {
        let start = Instant::now();
        work().map(|()| best.min(start.elapsed()))
    })
}

/// One line of the table. Each side comes with the bytes that it reads and writes.
fn report(
    work: &str,
    len: usize,
    ours: (Duration, usize),
    baseline: &str,
    theirs: (Duration, usize),
) {
    let rate = |(time, bytes): (Duration, usize)| bytes as f64 / time.as_secs_f64() / 1e9;
    let (time, ratio) = (ours.0, rate(ours) / rate(theirs));
    println!("| {work} | {len} | {time:.2?} | {:.1} | {baseline} | {ratio:.2} |", rate(ours));
}

fn floats(device: &Device, len: usize) -> Result<()> {
    let (mut lines, mut copy) =
        (DeviceCollection::<Line>::zeroed(device, len)?, DeviceCollection::zeroed(device, len)?);
    set::run(&mut lines)?;
    let ours = (fastest(|| axpy::run(&mut lines, 2.0))?, 12 * len);
    assert!(lines.download()?.columns().y.iter().all(|&y| y == 2.0 * RUNS as f32));
    report(
        "`y += a * x`",
        len,
        ours,
        "a copy on the device",
        (fastest(|| copy.copy_from(&lines))?, 16 * len),
    );

    if device.backend() == Backend::Cpu {
        let mut rows = lines.host_parts_mut()?.0;
        let by_hand = fastest(|| {
            rows.par_for_each_mut(|line| *line.y += 2.0 * *line.x);
            Ok(())
        })?;
        report("`y += a * x`", len, ours, "`par_for_each_mut`", (by_hand, 12 * len));
    }
    let mut structs = DeviceArray::<Line>::zeroed(device, len)?;
    set::run(&mut structs)?;
    report(
        "`y += a * x`",
        len,
        ours,
        "the same kernel on structs",
        (fastest(|| axpy::run(&mut structs, 2.0))?, 12 * len),
    );
    Ok(())
}

fn bytes(device: &Device, len: usize) -> Result<()> {
    let source =
        Source::new("brighten.cu", ONE_ROW_A_THREAD).declare::<Pixel>().range_checks(false);
    let (one_row, mut pixels) =
        (device.compile(&source, "brighten")?, DeviceCollection::<Pixel>::zeroed(device, len)?);
    let ours = fastest(|| brighten::run(&mut pixels))?;
    // SAFETY: each thread writes only its own row.
    let theirs = fastest(|| unsafe { one_row.launch(Grid::for_rows(len), (&mut pixels,)) })?;
    assert!(pixels.download()?.columns().y.iter().all(|&y| usize::from(y) == 2 * RUNS));
    report("`u8` columns", len, (ours, 3 * len), "C++, one row a thread", (theirs, 3 * len));
    Ok(())
}

fn main() -> Result<()> {
    let device = Device::best()?;
    println!(
        "device: {device}\n\n| work | rows | time | GB/s | baseline | ratio |\n|---|--:|--:|--:|---|--:|"
    );
    let largest = match device.backend() {
        Backend::Emulator => 1 << 20,
        Backend::Cpu => 30_000_000,
        _ => 125_000_000,
    };
    for len in [1_000, 100_000, largest] {
        floats(&device, len)?;
    }
    if device.backend() != Backend::Cpu {
        bytes(&device, 4 * largest)?;
    }
    Ok(())
}
