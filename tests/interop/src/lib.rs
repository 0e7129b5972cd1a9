//! The job that each example does, with its own library's context, stream, buffer and launch.
//!
//! 1. The program's kernel `calibrate` runs on a `DeviceCollection`.
//! 2. The row kernel `select` runs on a buffer of the program, and then `calibrate` does.

mod rows;

pub use rows::*;
use soa_core::Collection;
use soa_gpu::{Binary, Device, Source, kernel};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

pub const ROWS: usize = 1000;
pub const THREADS: u32 = 256;
pub const BLOCKS: u32 = (ROWS as u32).div_ceil(THREADS);
pub const OFFSET: f32 = 0.5;

/// The number of the GPU: the first argument, or 0.
pub fn ordinal() -> Result<u16> {
    let parse = |text: String| text.parse().map_err(|_| format!("{text:?} is no number of a GPU"));
    Ok(std::env::args().nth(1).map_or(Ok(0), parse)?)
}

/// Stands for a binary that the program has built with nvcc or hipcc, as build.rs shows.
pub fn calibrate_binary(device: &Device) -> Result<Binary> {
    let source = Source::new("calibrate.cu", include_str!("../kernels/calibrate.cu"));
    let architecture = &device.facts().architecture;
    Ok(Binary::compile(&source.declare::<Hit>().declare::<Event>(), "calibrate", architecture)?)
}

#[kernel]
pub fn select(_: usize, hit: HitMut<'_>, least: f32) {
    *hit.good = *hit.energy >= least;
}

pub fn raw_hits() -> Collection<Hit, Event> {
    let hit = |i| Hit { energy: i as f32, pos: [1.0, 2.0], good: false };
    Collection::from_fn(ROWS, Event { gain: 2.0 }, hit)
}

/// Checks that `hits` are calibrated, and that those from row `first_good` on were selected before.
pub fn check(whose: &str, hits: &Collection<Hit, Event>, first_good: usize) -> Result {
    let hit = |i| Hit { energy: 2.0 * i as f32 + OFFSET, pos: [1.0, 2.0], good: i >= first_good };
    if !hits.to_vec().into_iter().eq((0..ROWS).map(hit)) {
        return Err(format!("{whose} buffer holds wrong rows").into());
    }
    println!("{whose} buffer: {ROWS} rows calibrated, {} selected", ROWS - first_good);
    Ok(())
}
