//! Several mutable borrows at once.

use core::ops::{Range, RangeInclusive};
use core::slice::GetDisjointMutError;

use super::{SoaIndex, SoaSlice, ViewMut};
use crate::Soa;

mod sealed {
    pub trait Sealed: Sized {
        /// Checks that the indices lie within `rows` and do not overlap.
        fn check<const N: usize>(
            indices: &[Self; N],
            rows: &mut [()],
        ) -> Result<(), super::GetDisjointMutError>;
    }
}

/// What [`get_disjoint_mut`](SoaSlice::get_disjoint_mut) takes: `usize`, `a..b` or `a..=b`.
pub trait DisjointIndex: sealed::Sealed {}

macro_rules! indices {
    ($($index:ty),*) => {$(
        impl DisjointIndex for $index {}

        impl sealed::Sealed for $index {
            #[inline]
            fn check<const N: usize>(indices: &[Self; N], rows: &mut [()]) -> Result<(), GetDisjointMutError> {
                rows.get_disjoint_mut(indices.clone()).map(drop)
            }
        }
    )*};
}

indices!(usize, Range<usize>, RangeInclusive<usize>);

impl<T: Soa> SoaSlice<T> {
    /// Borrows several rows, or several ranges, mutably at once.
    ///
    /// # Errors
    ///
    /// If one is out of bounds, or two overlap.
    #[inline]
    pub fn get_disjoint_mut<'a, I: DisjointIndex + SoaIndex<'a, T>, const N: usize>(
        &'a mut self,
        indices: [I; N],
    ) -> Result<[I::Mut; N], GetDisjointMutError> {
        I::check(&indices, &mut self.rows)?;
        // SAFETY: the indices were checked.
        Ok(unsafe { self.get_disjoint_unchecked_mut(indices) })
    }

    /// As [`get_disjoint_mut`](Self::get_disjoint_mut), with no check.
    ///
    /// # Safety
    ///
    /// The indices are in bounds, and no two overlap.
    #[inline]
    pub unsafe fn get_disjoint_unchecked_mut<
        'a,
        I: DisjointIndex + SoaIndex<'a, T>,
        const N: usize,
    >(
        &'a mut self,
        indices: [I; N],
    ) -> [I::Mut; N] {
        // SAFETY: each view is narrowed at once, by this crate's code, to rows that no other has.
        indices.map(|index| unsafe {
            index.get_mut(ViewMut::from_table(self.table, self.len())).unwrap_unchecked()
        })
    }
}
