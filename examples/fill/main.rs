//! Fills columns on the best device, reads them back, and checks every value. The same job on an
//! array of structs is timed beside it. `SOA_DEVICE` picks another device.

mod job;

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use job::{Row, Scalars, Whole};
use soa_core::{Layout, RowIndex, zip};
use soa_gpu::{Backend, Device, DeviceCollection, Grid, Kernel};

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    println!("device: {device}\n{}", device.choice());

    // `cpu` runs the tuned Rust loop, and so needs no compiler.
    let compile =
        |name| (device.backend() != Backend::Cpu).then(|| device.compile(&job::source(), name));
    let (soa_kernel, aos_kernel) =
        (compile("fill_soa").transpose()?, compile("fill_aos").transpose()?);

    for len in [100, 10_000_000] {
        println!("\n{}\n", Layout::of::<Row, Scalars>(len)?);

        let mut soa = DeviceCollection::<Row, Scalars>::zeroed(&device, len)?;
        let (fill, ()) = fastest(|| fill_soa(&mut soa, soa_kernel.as_ref()))?;
        let (download, back) = fastest(|| soa.download())?;
        job::verify_soa(&back, &soa)?;
        report("SoA", len, back.as_bytes().len(), fill, download);
        drop((soa, back));

        let mut aos = DeviceCollection::<Whole>::zeroed(&device, len)?;
        let (aos_fill, ()) = fastest(|| fill_aos(&mut aos, aos_kernel.as_ref()))?;
        let (download, back) = fastest(|| aos.download())?;
        job::verify_aos(&back, &aos)?;
        report("AoS", len, back.as_bytes().len(), aos_fill, download);
        println!("SoA fills at {:.2}x the speed of AoS", aos_fill.div_duration_f64(fill));
    }
    Ok(())
}

fn fill_soa(
    there: &mut DeviceCollection<Row, Scalars>,
    kernel: Option<&Kernel>,
) -> soa_gpu::Result<()> {
    if let Some(kernel) = kernel {
        // SAFETY: each thread writes only its own row.
        return unsafe { kernel.launch(Grid::for_rows(there.len()), (there,)) };
    }
    let y = there.column_base(|c| c.y);
    zip((RowIndex, there.host_parts_mut()?.0)).par_for_each(|(i, out)| {
        Row {
            x: *out.x,
            y: *out.y,
            z: *out.z,
            colour: *out.colour,
            value: *out.value,
            py: *out.py,
        } = job::row(i, y);
    });
    Ok(())
}

fn fill_aos(there: &mut DeviceCollection<Whole>, kernel: Option<&Kernel>) -> soa_gpu::Result<()> {
    if let Some(kernel) = kernel {
        // SAFETY: each thread writes only its own record.
        return unsafe { kernel.launch(Grid::for_rows(there.len()), (there,)) };
    }
    let array = there.column_base(|c| c.record);
    zip((RowIndex, there.host_parts_mut()?.0))
        .par_for_each(|(i, out)| *out.record = job::record(i, array));
    Ok(())
}

/// The shortest of a few runs by the wall clock, and the result of the last.
fn fastest<T>(mut work: impl FnMut() -> soa_gpu::Result<T>) -> soa_gpu::Result<(Duration, T)> {
    let (mut best, mut result) = (Duration::MAX, work()?);
    for _ in 0..4 {
        drop(result);
        let start = Instant::now();
        result = work()?;
        best = best.min(start.elapsed());
    }
    Ok((best, result))
}

fn report(name: &str, len: usize, bytes: usize, fill: Duration, download: Duration) {
    let speed = |time: Duration| {
        format!("{time:>9.2?} ({:6.1} GB/s)", bytes as f64 / time.as_secs_f64() / 1e9)
    };
    println!(
        "{name}: fill {}, read back {}, all {len} rows verified",
        speed(fill),
        speed(download)
    );
}
