//! Operands that only row kernels need.

#![allow(missing_docs)]

use super::Operand;
use super::rows::{Lengths, Rows};
use crate::row::cursor::Pointer;
use crate::{Error, Mut, Soa, ViewMut};

/// The same value for every row.
pub struct Repeat<T>(pub T);

// SAFETY: it has no exclusive columns.
unsafe impl<T: Copy> Rows for Repeat<T> {
    type Item = T;

    #[inline]
    fn measure(&self, _: &mut Lengths) -> Result<(), Error> {
        Ok(())
    }

    fn split_at(self, _: usize) -> (Self, Self) {
        (Self(self.0), self)
    }

    #[inline(always)]
    unsafe fn item(&self, _: usize) -> T {
        self.0
    }
}

/// `K` consecutive rows at a time. Rows that are left over are not visited.
pub struct Groups<'a, T: Soa, const K: usize>(pub ViewMut<'a, T>);

// SAFETY: the columns are those of the view.
unsafe impl<'a, T: Soa, const K: usize> Rows for Groups<'a, T, K> {
    type Item = [Mut<'a, T>; K];
    const EXCLUSIVE: usize = ViewMut::<T>::EXCLUSIVE;

    #[inline]
    fn measure(&self, lengths: &mut Lengths) -> Result<(), Error> {
        lengths.add(self.0.len() / K)
    }

    fn split_at(self, mid: usize) -> (Self, Self) {
        let (head, tail) = self.0.into_split_at(mid * K);
        (Self(head), Self(tail))
    }

    #[inline(always)]
    fn exclusive(&self, k: usize, len: usize) -> (Pointer, usize) {
        self.0.exclusive(k, len * K)
    }

    #[inline(always)]
    unsafe fn rebind(&mut self, starts: &[Pointer]) {
        // SAFETY: the caller's promise; rows that are left over are never reached.
        unsafe { self.0.rebind(starts) }
    }

    #[inline(always)]
    unsafe fn item(&self, i: usize) -> Self::Item {
        // SAFETY: the rows of group `i` exist, and belong to no other group.
        core::array::from_fn(|k| unsafe { self.0.item(i * K + k) })
    }
}

macro_rules! own_rows {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<$($generics)*> Operand for $ty {
            type Item = <Self as Rows>::Item;
            type Rows = Self;

            #[inline]
            fn into_rows(self) -> Self {
                self
            }
        }
    )*};
}

own_rows!([T: Copy] Repeat<T>, ['a, T: Soa, const K: usize] Groups<'a, T, K>);
