//! Fills columns on the best device, reads them back, and checks every value. The same job on an
//! array of structs is timed beside it. `SOA_DEVICE` picks another device.

mod job;

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use job::{Row, Scalars, fill, verify};
use soa_gpu::{Device, DeviceArray, DeviceCollection};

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

    for len in [100, 10_000_000] {
        let mut soa = DeviceCollection::<Row, Scalars>::zeroed(&device, len)?;
        println!("\n{}\n", soa.layout());
        let y = soa.column_base(|c| c.y);
        let (soa_fill, ()) = fastest(|| fill::run(&mut soa, y, 1))?;
        let (download, back) = fastest(|| soa.download())?;
        verify(&back.to_vec(), y, 1)?;
        if !back.scalars().description.is_null() {
            return Err("the scalar was overwritten".into());
        }
        report("SoA", len, back.as_bytes().len(), soa_fill, download);
        drop((soa, back));

        // The same kernel, on an array of structs.
        let mut aos = DeviceArray::<Row>::zeroed(&device, len)?;
        let (y, stride) =
            (aos.as_slice().base().cast().add(1), size_of::<Row>() / size_of::<f64>());
        let (aos_fill, ()) = fastest(|| fill::run(&mut aos, y, stride))?;
        let (download, back) = fastest(|| aos.download())?;
        verify(&back, y, stride)?;
        report("AoS", len, size_of_val(&*back), aos_fill, download);
        println!("SoA fills at {:.2}x the speed of AoS", aos_fill.div_duration_f64(soa_fill));
    }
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
