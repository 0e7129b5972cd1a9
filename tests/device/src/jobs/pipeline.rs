//! Row kernels that append, use atomics and run over live lengths, and functions for the algorithms.

use soa_core::{AsRow, Soa, View};
use soa_gpu::{Appender, Atomic, Binary, Result, kernel};

use crate::rows::{Hit, HitMut, HitRef};

#[derive(Soa, Clone, Copy)]
#[soa(pod, scalars_of = Hit)]
pub struct Found {
    pub count: i32,
    pub total: f64,
}

/// Appends every `nth` hit, and notes where it went.
#[kernel]
pub fn select(
    _: usize,
    hit: HitRef<'_>,
    nth: u32,
    out: Appender<'_, Hit>,
    places: Appender<'_, usize>,
) {
    if hit.id.is_multiple_of(nth)
        && let Some(index) = out.push(hit.to_row())
    {
        places.push(index << 32 | *hit.id as usize);
    }
}

#[kernel]
pub fn indices(i: usize, out: Appender<'_, usize>) {
    out.push(i);
}

#[kernel]
pub fn mark(i: usize, hit: HitMut<'_>, place: &usize, all: View<'_, Hit>, visits: &mut u32) {
    *hit.pos.z = (all.len() + i) as f32;
    *visits += 1 + (*place >> 60) as u32;
}

pub fn compile_live(architecture: &str) -> Result<Binary> {
    mark::program().compile_live(architecture, 0b0111)
}

/// Uses every operation, on every kind of number. `ticket` gets the old value of a counter.
#[kernel]
#[allow(clippy::too_many_arguments)]
pub fn tally(
    i: usize,
    ticket: &mut u32,
    counts: &[Atomic<u32>],
    signed: &[Atomic<i64>],
    narrow: &[Atomic<i32>],
    floats: &[Atomic<f32>],
    total: &Atomic<f64>,
    owner: &Atomic<usize>,
) {
    *ticket = counts[i % 3].fetch_add(1);
    counts[3].fetch_max(i as u32 | 1 << 31);
    let (wide, x) = (i as i64 - 100, i as f32 - 100.0);
    signed[0].fetch_sub(wide << 32);
    signed[1].fetch_min(wide);
    signed[2].fetch_max(wide);
    narrow[0].fetch_min(wide as i32);
    narrow[1].store(narrow[2].load());
    floats[0].fetch_add(x);
    floats[1].fetch_min(x);
    floats[2].fetch_max(if i == 7 { f32::NAN } else { x });
    floats[3].fetch_add(f32::from_bits(1));
    if floats[4].compare_exchange(0.0, 1.0).to_bits() == 0 {
        counts[4].fetch_add(1);
    }
    total.fetch_add(f64::from(x));
    if owner.compare_exchange(usize::MAX, i) == usize::MAX {
        counts[5].fetch_add(1 + i as u32);
    }
}

#[kernel(map)]
pub fn is_good(hit: HitRef<'_>, below: u32) -> bool {
    *hit.good && *hit.id < below
}

#[derive(Soa, Clone, Copy, Debug, Default, PartialEq)]
#[soa(pod)]
pub struct Totals {
    pub rows: u8,
    pub weight: f32,
    pub samples: [i16; 3],
}

#[kernel(map)]
pub fn weigh(hit: HitRef<'_>, weights: &[f32]) -> Totals {
    let [a, b, _, c] = *hit.samples;
    Totals { rows: 1, weight: weights[*hit.id as usize], samples: [a, -b, c] }
}

/// `x * scale + shift`
#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod)]
pub struct Affine {
    pub scale: u32,
    pub shift: u32,
}

/// It is associative, but not commutative.
#[kernel(combine)]
pub fn compose(first: Affine, second: Affine) -> Affine {
    assert!(second.scale != 0, "a scale of zero");
    let shift = first.shift.wrapping_mul(second.scale).wrapping_add(second.shift);
    Affine { scale: first.scale.wrapping_mul(second.scale), shift }
}
