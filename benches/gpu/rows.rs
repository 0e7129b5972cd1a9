//! The rows that the jobs share.

use soa_core::{AsRow, AsRowMut, Soa, SoaSlice};
use soa_gpu::{DeviceCollection, kernel};

use crate::harness::{Bench, Result};

/// Thirteen fields of 1 to 8 bytes, which take 56 in all.
#[derive(Soa, Clone, Copy, PartialEq)]
#[soa(pod)]
pub struct Particle {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub vx: f32,
    pub vy: f32,
    pub vz: f32,
    pub mass: f64,
    pub time: f64,
    pub id: u64,
    pub cell: u32,
    pub kind: u16,
    pub charge: i8,
    pub alive: bool,
}

pub const ROW_BYTES: usize = size_of::<Particle>();

/// Row `i`. About half are alive, in no pattern that a branch predictor could learn.
#[kernel]
pub fn particle(i: u64) -> Particle {
    let small = (i % 1024) as f32;
    let mixed = (i ^ (i >> 7)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    Particle {
        x: small,
        y: small + 1.0,
        z: small + 2.0,
        vx: 1.0,
        vy: 2.0,
        vz: 3.0,
        mass: 0.5,
        time: f64::from(small),
        id: i,
        cell: (i >> 3) as u32,
        kind: i as u16,
        charge: i as i8,
        alive: mixed >> 63 == 1,
    }
}

#[kernel]
pub fn fill(i: usize, mut row: ParticleMut<'_>) {
    row.set_row(particle(i as u64));
}

#[kernel]
pub fn number_bytes(i: usize, byte: &mut u8) {
    *byte = (i % 251) as u8;
}

/// A large job's rows, filled.
pub fn particles(bench: &Bench) -> Result<DeviceCollection<Particle>> {
    let mut rows = DeviceCollection::zeroed(&bench.device, bench.bytes / ROW_BYTES)?;
    fill::run(&mut rows)?;
    Ok(rows)
}

/// Whether `rows` are those that `expected` gives, and as many.
pub fn are(rows: &SoaSlice<Particle>, expected: impl Iterator<Item = Particle>) -> bool {
    rows.iter().map(|row| row.to_row()).eq(expected)
}

/// The first `len` rows.
pub fn first(len: usize) -> impl Iterator<Item = Particle> {
    (0..len as u64).map(particle)
}
