//! The algorithms in Rust, on all cores, for rows in host memory.
//!
//! Each unsafe function needs the arguments of its `Call`, which is not `on_device`, with the outputs
//! borrowed mutably.

mod counts;
mod moves;
mod parts;
mod scan;
mod sort;

use std::ops::Range;

pub use counts::{group, histogram};
pub use moves::{fill, filter, gather, scatter};
pub use scan::scan;
pub use sort::{SortMemory, argsort, sort_by_key};

use super::rows::Integers;
use crate::backend::Memory;
use crate::borrows::pointer;
use crate::vec::Problem;
use crate::{Device, Result};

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

    /// Room for `len` of this size, which lasts as long as the memory.
    fn spare(device: &Device, len: usize, size: usize) -> Result<(Memory, Self)> {
        let memory = device.runtime().allocate(len.saturating_mul(size), 128, false)?;
        let address = memory.address();
        Ok((memory, Self { address, size }))
    }
}

/// Fails with the first index that is not below `len`.
#[cold]
fn first_outside(indices: impl Iterator<Item = usize>, len: usize) -> Result<(), Problem> {
    let found = indices.enumerate().find(|&(_, index)| index >= len);
    found.map_or(Ok(()), |(row, index)| Err(Problem::Index { row, index, len }))
}
