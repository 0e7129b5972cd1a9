//! A pixel detector's pipeline: raw hits are calibrated, rid of noise, grouped by module, clustered and
//! counted by charge, between one upload and one download. A twin does the same on arrays of structs.
//!
//! `detector [MODULES]`. `SOA_DEVICE` picks another device.

mod reconstruction;
mod simulation;

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use reconstruction::{BIN_WIDTH, BINS, Event, Summary, with_columns, with_structs};
use soa_core::Collection;
use soa_gpu::{Backend, Device};

const USAGE: &str = "usage: detector [MODULES]";
const ROUNDS: usize = 7;
const BAR: u64 = 50;

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let count = match &arguments[..] {
        [] => None,
        [help] if help == "-h" || help == "--help" => {
            println!("{USAGE}");
            return Ok(());
        }
        [text] => Some(text.to_str().and_then(|text| text.parse().ok()).ok_or_else(|| {
            format!("MODULES is a number from 0 to {}, not {text:?}\n{USAGE}", u16::MAX)
        })?),
        _ => return Err(USAGE.into()),
    };
    let device = Device::best()?;
    device.check_compiler().map_err(|error| {
        format!("clustering is a C++ kernel, so `{}` needs its compiler: {error}", device.name())
    })?;
    let count = count.unwrap_or(match device.backend() {
        Backend::Cpu => 10_000,
        Backend::Emulator => 100,
        _ => 50_000,
    });
    let (hits, modules) = simulation::readout(count);
    println!("device: {device}\n{} raw hits in {count} modules", hits.len());
    let modules = Collection::from_structs(&modules, ());
    let event = Event::from_collections((&Collection::from_structs(&hits, ()), &modules));

    // The first run of each compiles its kernels and fills the memory pool.
    let soa = || with_columns(&device, &event);
    let aos = || with_structs(&device, &hits, &modules);
    let summary = soa()?;
    let mut times = [Vec::new(), Vec::new()];
    time(&summary, aos)?;
    for _ in 0..ROUNDS {
        times[0].push(time(&summary, soa)?);
        times[1].push(time(&summary, aos)?);
    }
    report(&summary);

    let [soa, aos] = times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
    println!(
        "\nBoth layouts gave exactly the same answer. The median of {ROUNDS} runs, copies included:"
    );
    println!("SoA: {soa:.2?}\nAoS: {aos:.2?}");
    println!("SoA runs at {:.2}x the speed of AoS", aos.div_duration_f64(soa));
    Ok(())
}

/// Runs a pipeline and checks its answer. It gives the time by the wall clock.
fn time(expected: &Summary, pipeline: impl Fn() -> soa_gpu::Result<Summary>) -> Result<Duration> {
    let started = Instant::now();
    let (summary, time) = (pipeline()?, started.elapsed());
    if summary.as_bytes() != expected.as_bytes() {
        return Err("two runs gave different answers".into());
    }
    Ok(time)
}

fn report(summary: &Summary) {
    let (found, spectrum) = summary.blocks();
    let (found, spectrum) = (found.rows.columns(), spectrum.rows.columns());
    let [hits, clusters] = [found.hits, found.clusters].map(|counts| counts.iter().sum::<u32>());
    println!("{hits} hits are signal, in {clusters} clusters\n\n electrons  clusters");
    let most = spectrum.iter().fold(1, |most, &count| most.max(count.into()));
    for (bin, &count) in spectrum.iter().enumerate() {
        let bar = "#".repeat((u64::from(count) * BAR).div_ceil(most) as usize);
        let onwards = if bin + 1 == BINS { '+' } else { ' ' };
        println!("{:>9}{onwards} {count:>9} {bar}", bin as u32 * BIN_WIDTH);
    }
}
