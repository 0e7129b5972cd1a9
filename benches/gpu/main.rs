//! The GPU benchmark, on the device that `Device::best` gives.
//!
//! `cargo bench --bench gpu -- [SECTION..]` prints one table. Each time is the median of several, by
//! device events, after a warm-up. Each result is checked, and each ratio is to a baseline from the
//! same run. The targets are for an H100. `cpu` and the emulator run smaller sizes, and get no verdict.

#![allow(missing_docs)]

mod baselines;
mod copies;
mod harness;
mod kernels;
mod layouts;
mod rows;
mod tiles;

use harness::{Bench, Result};

type Section = (&'static str, fn(&Bench) -> Result);

const SECTIONS: &[Section] = &[
    ("kernels", kernels::run),
    ("layouts", layouts::run),
    ("copies", copies::run),
    ("tiles", tiles::run),
    ("launch", kernels::launch),
];

fn main() -> Result {
    // Cargo passes flags of its own.
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<_> = SECTIONS.iter().map(|&(name, _)| name).collect();
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(
            format!("no section is named `{unknown}`; they are {}", names.join(", ")).into()
        );
    }
    let bench = Bench::start()?;
    for (name, section) in SECTIONS {
        if chosen.is_empty() || chosen.iter().any(|it| it == name) {
            section(&bench)?;
        }
    }
    Ok(())
}
