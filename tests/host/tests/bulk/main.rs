//! Bulk operations and `Tiled`, beside plain code on a `Vec`, with each set of vector instructions.

mod conversions;
#[allow(dead_code)]
#[path = "../containers/ledger.rs"]
mod ledger;
mod long;
mod memory;
mod reductions;
mod rows;
mod selections;
mod sorts;
mod tiled;

use std::sync::{Mutex, PoisonError};

use fastrand::Rng;
use soa_core::SimdLevel;

/// Around the widths of vectors, words of a mask, blocks and batches.
const LENGTHS: [usize; 12] = [0, 1, 2, 15, 16, 17, 63, 65, 128, 139, 300, 4200];

/// Runs `test` with each level that the processor has, and a seeded source of numbers.
fn at_each_level(test: impl Fn(&mut Rng)) {
    static LEVEL: Mutex<()> = Mutex::new(());
    let _only_us = LEVEL.lock().unwrap_or_else(PoisonError::into_inner);
    for level in [SimdLevel::Portable, SimdLevel::Avx2, SimdLevel::Avx512] {
        if SimdLevel::limit_to(level) == level {
            test(&mut Rng::with_seed(level as u64));
        }
    }
}

fn at_each_level_and_length(test: impl Fn(&mut Rng, usize)) {
    at_each_level(|rng| LENGTHS.into_iter().for_each(|len| test(rng, len)));
}
