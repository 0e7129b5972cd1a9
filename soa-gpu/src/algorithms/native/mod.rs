//! The algorithms in Rust, on all cores, for rows in host memory.
//!
//! Each unsafe function needs the arguments of its `Call`, which is not `on_device`, with the outputs
//! borrowed mutably.

mod keys;
mod moves;
mod scan;

use std::ops::Range;

pub use keys::{SortMemory, argsort, histogram, sort_by_key};
pub use moves::{fill, filter, gather, scatter};
pub use scan::scan;

use super::rows::Integers;
use crate::borrows::pointer;
use crate::vec::Problem;

/// The most parts that rows are shared out in.
const PARTS: usize = 64;
/// A part has a multiple of this many rows. Fewer are done sooner than a thread can wake.
const GRAIN: usize = 1 << 14;

/// Rows in consecutive parts. They depend on nothing but the number of rows, so that floats are always
/// combined in the same order.
#[derive(Clone, Copy)]
struct Parts {
    rows: usize,
    each: usize,
}

impl Parts {
    fn of(rows: usize) -> Self {
        Self { rows, each: rows.div_ceil(PARTS).next_multiple_of(GRAIN).max(GRAIN) }
    }

    fn count(self) -> usize {
        self.rows.div_ceil(self.each)
    }

    fn range(self, part: usize) -> Range<usize> {
        part * self.each..self.rows.min((part + 1) * self.each)
    }

    /// Calls `work` with the rows and the slot of each part, on all cores.
    fn with<R: Send>(self, slots: &mut [R; PARTS], work: impl Fn(Range<usize>, &mut R) + Sync) {
        share(&mut slots[..self.count()], 0, &|part, slot| work(self.range(part), slot));
    }

    fn run(self, work: impl Fn(Range<usize>) + Sync) {
        self.with(&mut [(); PARTS], |range, ()| work(range));
    }
}

fn share<R: Send>(slots: &mut [R], first: usize, work: &(dyn Fn(usize, &mut R) + Sync)) {
    match slots {
        [] => {}
        [slot] => work(first, slot),
        _ => {
            let (head, tail) = slots.split_at_mut(slots.len() / 2);
            let second = first + head.len();
            rayon_core::join(|| share(head, first, work), || share(tail, second, work));
        }
    }
}

/// Evaluates `$body` with `$ty` as the unsigned type of this size.
macro_rules! by_size {
    ($size:expr, $ty:ident => $body:expr) => {
        by_size!(@each $size, $ty, $body, 1 u8, 2 u16, 4 u32, _ u64)
    };
    (@each $size:expr, $ty:ident, $body:expr, $($pattern:tt $own:ty),*) => {
        match $size {
            $($pattern => {
                type $ty = $own;
                $body
            })*
        }
    };
}
use by_size;

impl Integers {
    /// # Safety
    ///
    /// The range is in host memory, holds values of `I`, and is shared for `'a`.
    unsafe fn slice<'a, I>(self, range: Range<usize>) -> &'a [I] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(self.at(range.start), range.len()) }
    }

    fn at<I>(self, i: usize) -> *mut I {
        pointer(self.address).as_ptr().cast::<I>().wrapping_add(i)
    }

    /// Finds the first of `rows` indices that is not below `len`.
    ///
    /// # Safety
    ///
    /// As for [`slice`](Self::slice).
    unsafe fn check(self, rows: usize, len: usize) -> Result<(), Problem> {
        let mut found = [None; PARTS];
        Parts::of(rows).with(&mut found, |range, found| {
            by_size!(self.size, I => {
                // SAFETY: the caller's promise.
                let indices = unsafe { self.slice::<I>(range.clone()) };
                if indices.iter().fold(0, |most, &index| index.max(most)) as usize >= len {
                    *found = range.zip(indices.iter().map(|&index| index as usize)).find(|&(_, index)| index >= len);
                }
            });
        });
        found
            .into_iter()
            .flatten()
            .next()
            .map_or(Ok(()), |(row, index)| Err(Problem::Index { row, index, len }))
    }
}
