//! What the two views have in common, so that each way of dividing rows is written once.

use core::ops::{Deref, RangeBounds};

use super::{SoaSlice, View, ViewMut};
use crate::{Mut, Ref, Soa};

mod sealed {
    pub trait Sealed {}
}

/// A [`View`] or a [`ViewMut`]. Iterators over pieces, such as [`Chunks`](super::Chunks), take either.
pub trait AnyView:
    sealed::Sealed
    + Default
    + Deref<Target = SoaSlice<Self::Row>>
    + IntoIterator<IntoIter: DoubleEndedIterator + ExactSizeIterator>
{
    /// The struct.
    type Row: Soa;

    #[doc(hidden)]
    fn cut(self, mid: usize) -> (Self, Self);

    #[doc(hidden)]
    fn part(self, range: impl RangeBounds<usize>) -> Self;

    #[doc(hidden)]
    fn pick(self, index: usize) -> Self::Item;
}

impl<T: Soa> sealed::Sealed for View<'_, T> {}
impl<T: Soa> sealed::Sealed for ViewMut<'_, T> {}

impl<'a, T: Soa> AnyView for View<'a, T> {
    type Row = T;

    #[inline(always)]
    fn cut(self, mid: usize) -> (Self, Self) {
        self.split_at(mid)
    }

    #[inline]
    fn part(self, range: impl RangeBounds<usize>) -> Self {
        self.slice(range)
    }

    #[inline]
    fn pick(self, index: usize) -> Ref<'a, T> {
        self.at(index)
    }
}

impl<'a, T: Soa> AnyView for ViewMut<'a, T> {
    type Row = T;

    #[inline(always)]
    fn cut(self, mid: usize) -> (Self, Self) {
        self.into_split_at(mid)
    }

    #[inline]
    fn part(self, range: impl RangeBounds<usize>) -> Self {
        self.into_slice(range)
    }

    #[inline]
    fn pick(self, index: usize) -> Mut<'a, T> {
        self.into_at(index)
    }
}

/// Splits the first `count` rows off `rows`.
#[inline(always)]
pub(super) fn take_front<V: AnyView>(rows: &mut V, count: usize) -> V {
    let (front, rest) = core::mem::take(rows).cut(count);
    *rows = rest;
    front
}

/// Splits the last `count` rows off `rows`.
#[inline(always)]
pub(super) fn take_back<V: AnyView>(rows: &mut V, count: usize) -> V {
    let front = take_front(rows, rows.len() - count);
    core::mem::replace(rows, front)
}

/// The rows of a view that has `N`.
#[inline]
pub(super) fn to_array<V: AnyView, const N: usize>(rows: V) -> [V::Item; N] {
    let mut rows = rows.into_iter();
    core::array::from_fn(|_| rows.next().expect("the view has one row for each element"))
}
