//! A particle simulation with a cell list, which stays on the device from the first step to the last.
//! It runs on columns and then on an array of structs, and checks that both give the same particles.
//!
//! `particles [PARTICLES [STEPS [PICTURE.png]]]`. `SOA_DEVICE` picks another device.

mod physics;
mod picture;
mod simulation;

use std::error::Error;
use std::ffi::OsString;
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use physics::Energy;
use simulation::{Layout, Simulation, lattice};
use soa_gpu::{Backend, Device, DeviceArray};

const USAGE: &str = "usage: particles [PARTICLES [STEPS [PICTURE.png]]]";
/// Fewer would not fill three cells a side. With more, `f32` positions get too coarse.
const PARTICLES: RangeInclusive<u32> = 25..=1 << 22;
/// How far the energy of a particle may drift, in depths of the potential well.
const MOST_DRIFT: f64 = 0.005;
const REPORTS: u32 = 10;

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

fn number(
    text: Option<OsString>,
    name: &str,
    range: RangeInclusive<u32>,
    default: u32,
) -> Result<u32> {
    let Some(text) = text else { return Ok(default) };
    let number = text.to_str().and_then(|text| text.parse().ok()).filter(|it| range.contains(it));
    let (least, most) = range.into_inner();
    Ok(number.ok_or_else(|| {
        format!("{name} is a number from {least} to {most}, not {text:?}\n{USAGE}")
    })?)
}

fn run() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1).peekable();
    if arguments.next_if(|it| it == "-h" || it == "--help").is_some() {
        println!("{USAGE}");
        return Ok(());
    }
    let device = Device::best()?;
    let (count, steps) = match device.backend() {
        Backend::Cpu => (16_384, 1500),
        Backend::Emulator => (1024, 50),
        _ => (1 << 20, 1500),
    };
    let count = number(arguments.next(), "PARTICLES", PARTICLES, count)?;
    let steps = number(arguments.next(), "STEPS", 1..=u32::MAX, steps)?;
    let path = PathBuf::from(arguments.next().unwrap_or("particles.png".into()));
    if arguments.next().is_some() {
        return Err(USAGE.into());
    }
    let cannot_write = |error: Box<dyn Error>| format!("cannot write {}: {error}", path.display());
    // A bad path shows now, and not after the run.
    File::options().append(true).create(true).open(&path).map_err(|it| cannot_write(it.into()))?;
    let (world, start) = lattice(count.isqrt());
    println!("device: {device}\n{} particles on a square lattice, {steps} steps", start.len());

    let simulate = |name, layout| {
        // One step of a copy compiles the kernels and fills the memory pool.
        Simulation::new(&device, layout, world, &start)?.step()?;
        let mut simulation = Simulation::new(&device, layout, world, &start)?;
        advance(name, &mut simulation, start.len(), steps).map(|time| (simulation, time))
    };
    let (columns, soa) = simulate("SoA", Layout::Columns)?;
    let mut pixels = DeviceArray::zeroed(&device, picture::SIZE.pow(2))?;
    columns.paint(&mut pixels)?;
    picture::write(&path, &pixels.download()?).map_err(cannot_write)?;
    println!("wrote {}", path.display());

    let (structs, aos) = simulate("AoS", Layout::Structs)?;
    if columns.download()? != structs.download()? {
        return Err("the two layouts gave different particles".into());
    }
    println!("\nBoth layouts gave exactly the same particles.");
    for (name, time) in [("SoA", soa), ("AoS", aos)] {
        println!("{name}: {time:.2?}, {:.2?} a step", time / steps);
    }
    println!("SoA runs at {:.2}x the speed of AoS", aos.div_duration_f64(soa));
    Ok(())
}

/// Takes the steps, and reports and checks the energy on the way. It gives the time by the wall clock.
fn advance(
    name: &str,
    simulation: &mut Simulation,
    particles: usize,
    steps: u32,
) -> Result<Duration> {
    let each =
        |Energy { kinetic, potential }| (kinetic / particles as f64, potential / particles as f64);
    let (kinetic, potential) = each(simulation.energy()?);
    let (initial, started) = (kinetic + potential, Instant::now());
    println!("\n{name} {:>10} {:>10} {:>10} {:>10}", "step", "kinetic", "potential", "drift");
    for step in 1..=steps {
        simulation.step()?;
        if step % steps.div_ceil(REPORTS) == 0 || step == steps {
            let (kinetic, potential) = each(simulation.energy()?);
            let drift = kinetic + potential - initial;
            println!("    {step:>10} {kinetic:>10.5} {potential:>10.5} {drift:>+10.1e}");
            if drift.abs() > MOST_DRIFT || drift.is_nan() {
                return Err(
                    format!("the energy of a particle drifted by more than {MOST_DRIFT}").into()
                );
            }
        }
    }
    Ok(started.elapsed())
}
