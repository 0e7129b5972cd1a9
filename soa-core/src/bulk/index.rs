//! Lists of row indices.

use crate::loops::vectorised;

/// The type of a list of row indices: `u32` or `usize`. `u32` is faster.
#[diagnostic::on_unimplemented(
    message = "row indices are `u32` or `usize`, not `{Self}`",
    note = "give a list of literals its type, as in `&[2u32, 0]`"
)]
pub trait Index: Copy + Ord + Sealed + 'static {
    #[doc(hidden)]
    fn widen(self) -> usize;

    /// The low bits of `index`.
    #[doc(hidden)]
    fn narrow(index: usize) -> Self;
}

pub trait Sealed {}

macro_rules! indices {
    ($($ty:ty),*) => {$(
        impl Sealed for $ty {}

        impl Index for $ty {
            #[inline(always)]
            fn widen(self) -> usize {
                self as usize
            }

            #[inline(always)]
            fn narrow(index: usize) -> Self {
                index as Self
            }
        }
    )*};
}

indices!(u32, usize);

/// Panics unless each index is below `len`.
#[track_caller]
pub(crate) fn check<I: Index>(indices: &[I], len: usize) {
    let largest = vectorised(|| indices.iter().fold(I::narrow(0), |most, &index| most.max(index)));
    if largest.widen() >= len
        && let Some(at) = indices.iter().position(|index| index.widen() >= len)
    {
        let index = indices[at].widen();
        panic!("index out of bounds: the len is {len} but the index is {index}, at position {at}");
    }
}

/// Panics unless a list of `what` has one entry for each of `rows`.
#[track_caller]
pub(crate) fn check_count(what: &str, count: usize, rows: usize) {
    assert!(count == rows, "there are {count} {what} for {rows} rows");
}
