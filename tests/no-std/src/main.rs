//! Links only if soa-core needs no `std`, and without the feature `alloc` no heap either.
//!
//! The program has its own panic handler, which would clash with that of `std`. It has an allocator
//! only with the feature `alloc`, and rustc demands one as soon as any crate uses `alloc`.

#![no_std]
#![no_main]
#![deny(warnings)]

mod runtime;

use soa_core::{AsRow, AsRowMut, Soa, SoaArray};

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod, derive(Debug, PartialEq))]
#[cfg_attr(feature = "serde", soa(derive(Serialize, Deserialize)))]
struct Sample {
    key: u16,
    #[soa(flatten)]
    axes: [i32; 2],
}

const fn sample(key: u16) -> Sample {
    Sample { key, axes: [key as i32, -(key as i32)] }
}

static CALIBRATION: SoaArray<Sample, 2> = SoaArray::new([sample(1), sample(2)]);

fn arrays_and_views() {
    let mut samples = SoaArray::<_, 8>::from_fn(|i| sample(i as u16));
    samples.for_each_mut(|mut row| row.set_row(sample(*row.key * 2)));
    samples.view_mut().rotate_left(3);
    assert_eq!(samples.columns().key, [6, 8, 10, 12, 14, 0, 2, 4]);
    assert_eq!(samples.view().chunks(3).last().unwrap().at(0).to_row(), CALIBRATION.at(1).to_row());
}

fn sorts() {
    const LEN: usize = 101;
    for len in 0..=LEN {
        let shuffled =
            || SoaArray::<_, LEN>::from_fn(|i| sample((i * 103 % len.max(1) / 2) as u16));
        let sorted = SoaArray::<_, LEN>::from_fn(|i| sample(i as u16 / 2));
        let (mut a, mut b) = (shuffled(), shuffled());
        a.view_mut().slice_mut(..len).sort_unstable_by_key(|row| *row.key);
        assert_eq!(a.get(..len), sorted.get(..len));
        if len > 0 {
            let mut rows = b.view_mut().into_slice(..len);
            let middle = rows.select_nth_unstable_by(len / 2, |a, b| a.key.cmp(b.key)).1;
            assert_eq!(middle.as_row(), sorted.at(len / 2));
        }
    }
}

#[cfg(feature = "alloc")]
fn lists() {
    let mut samples: soa_core::SoaVec<_> = (0..1000).rev().map(sample).collect();
    samples.retain(|row| *row.key < 3);
    samples.sort_by_key(|row| *row.key);
    assert_eq!(samples, soa_core::soa_vec![sample(0), sample(1), sample(2)]);
    assert_eq!(soa_core::Collection::from(&samples).as_bytes().len(), 3 * 128);
}

#[unsafe(no_mangle)]
extern "C" fn main() -> core::ffi::c_int {
    arrays_and_views();
    sorts();
    #[cfg(feature = "alloc")]
    lists();
    0
}
