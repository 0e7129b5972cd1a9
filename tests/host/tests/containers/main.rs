//! `SoaVec`, slices and `SoaArray`, beside `Vec`, slices and arrays.

mod allocators;
mod arrays;
mod faults;
mod ledger;
mod model;
mod parallel;
mod proxies;
mod slices;
mod traits;

use soa_core::{Soa, SoaVec};

/// A plain row, with a column of each size that has a path of its own and one that has none.
#[derive(Soa, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[soa(pod, derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash))]
struct Plain {
    key: u8,
    id: u32,
    #[soa(flatten)]
    halves: [u16; 2],
    long: u64,
    odd: [u8; 3],
    triple: [u32; 3],
    huge: u128,
    line: [u64; 4],
}

fn plain(id: usize) -> Plain {
    let id = id as u32;
    let mixed = id.wrapping_mul(0x9E37_79B9);
    Plain {
        key: (mixed >> 29) as u8,
        id,
        halves: [mixed as u16, (mixed >> 16) as u16],
        long: u64::from(mixed) << 20,
        odd: [id as u8, 1, mixed as u8],
        triple: [id, mixed, !id],
        huge: u128::from(mixed) << 90,
        line: [1, 2, 3, mixed.into()],
    }
}

/// The same rows in both layouts.
fn twins(len: usize) -> (Vec<Plain>, SoaVec<Plain>) {
    ((0..len).map(plain).collect(), (0..len).map(plain).collect())
}
