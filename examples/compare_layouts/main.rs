//! Times one job on an array of structs, on columns and on tiles.
//!
//! ```sh
//! cargo run --release --example compare_layouts -- [ROWS] [CHART.svg]
//! ```
//!
//! To try your own, copy this folder, and change the struct, `sample` and `job` below. The kernel
//! runs on the best device, or on the one that `SOA_DEVICE` names.

mod chart;
mod compare;

use soa_core::Soa;
use soa_gpu::{Device, kernel};

#[derive(Soa, Clone, Copy)]
#[soa(pod, derive(PartialEq))]
struct Particle {
    #[soa(flatten)]
    position: [f32; 3],
    #[soa(flatten)]
    velocity: [f32; 3],
    mass: f32,
    charge: f32,
    time: f64,
    id: u64,
    cell: u32,
}

fn sample(i: usize) -> Particle {
    let x = (i % 1000) as f32;
    let (id, cell) = (i as u64, i as u32 % 64);
    Particle {
        position: [x; 3],
        velocity: [1.0, -x, 0.5],
        mass: 1.0,
        charge: -1.0,
        time: 0.0,
        id,
        cell,
    }
}

#[kernel]
#[inline(always)]
fn job(_row: usize, particle: ParticleMut<'_>, dt: f32) {
    *particle.position[0] += *particle.velocity[0] * dt;
    *particle.position[1] += *particle.velocity[1] * dt;
    *particle.position[2] += *particle.velocity[2] * dt;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let count = arguments.next().unwrap_or("1000000".into());
    let len: std::num::NonZeroUsize = count
        .parse()
        .map_err(|_| format!("the number of rows must be a whole number above 0, not {count:?}"))?;
    let rows: Vec<Particle> = (0..len.get()).map(sample).collect();

    // Any closure works here, with no `#[kernel]`. It runs on one thread.
    let closure = compare::closure(&rows, |particle| job(0, particle, 0.01))?;
    closure.print("A closure, on one thread");

    let device = Device::best()?;
    let kernel = compare::kernel!(&device, &rows, |there| job::run(there, 0.01))?;
    let title = format!("A kernel, on {device}");
    kernel.print(&title);

    if let Some(path) = arguments.next() {
        let svg = chart::bars(&format!("{title}: speed-up over AoS"), &kernel.speed_ups());
        std::fs::write(&path, svg).map_err(|error| format!("cannot write {path}: {error}"))?;
    }
    Ok(())
}
