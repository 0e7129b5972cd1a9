//! Operations on many rows of a [`Tiled`].

use core::cmp::Ordering;

use super::Tiled;
use crate::bulk::index::check;
use crate::bulk::{Index, Scratch, gather};
use crate::error::or_raise;
use crate::slice::sieve::sift;
use crate::slice::sort::order::reorder;
use crate::slice::store::on_row;
use crate::{CloneRow, CloneSource, Ref, Soa};

impl<T: Soa, const N: usize> Tiled<T, N> {
    /// See [`SoaVec::retain`](crate::SoaVec::retain).
    pub fn retain(&mut self, mut keep: impl FnMut(Ref<'_, T>) -> bool) {
        let rows = self.store();
        // SAFETY: the list owns its rows. Each is live when it is tested, and the borrow ends there.
        unsafe { sift::<T, _>(rows, &mut self.len, 0, move |i, _| keep(on_row!(rows, T, row(i)))) }
    }

    /// See [`SoaSlice::sort_by`](crate::SoaSlice::sort_by).
    pub fn sort_by(&mut self, mut compare: impl for<'r> FnMut(Ref<'r, T>, Ref<'r, T>) -> Ordering) {
        // SAFETY: `self` holds the rows exclusively, and no borrow outlasts its comparison.
        or_raise(unsafe {
            reorder::<T>(self.store(), self.len, &mut Scratch::new(), |room| {
                room.by_comparison(|a, b| compare(self.at(a), self.at(b)))
            })
        });
    }

    /// See [`SoaSlice::sort_by_key`](crate::SoaSlice::sort_by_key).
    pub fn sort_by_key<K: Ord>(&mut self, key: impl FnMut(Ref<'_, T>) -> K) {
        self.sort_by_key_with(&mut Scratch::new(), key);
    }

    /// See [`SoaSlice::sort_by_key_with`](crate::SoaSlice::sort_by_key_with).
    pub fn sort_by_key_with<K: Ord>(
        &mut self,
        scratch: &mut Scratch,
        mut key: impl FnMut(Ref<'_, T>) -> K,
    ) {
        // SAFETY: `self` holds the rows exclusively, and no key can borrow one.
        or_raise(unsafe {
            reorder::<T>(self.store(), self.len, scratch, |room| room.by_keys(|i| key(self.at(i))))
        });
    }

    /// See [`SoaSlice::gather`](crate::SoaSlice::gather).
    #[must_use]
    #[track_caller]
    pub fn gather<I: Index>(&self, indices: &[I]) -> Self
    where
        T: CloneRow,
    {
        let mut picked = Self::new();
        self.gather_into(indices, &mut picked);
        picked
    }

    /// See [`SoaSlice::gather_into`](crate::SoaSlice::gather_into).
    #[track_caller]
    pub fn gather_into<I: Index>(&self, indices: &[I], target: &mut Self)
    where
        T: CloneRow,
    {
        check(indices, self.len);
        target.clear();
        target.extend_exact(indices.iter().map(|index| T::clone_row(self.at(index.widen()))));
    }

    /// See [`SoaSlice::scatter`](crate::SoaSlice::scatter).
    #[track_caller]
    pub fn scatter<I: Index>(
        &mut self,
        indices: &[I],
        source: &(impl CloneSource<Row = T> + ?Sized),
    ) {
        // SAFETY: `self` holds the rows exclusively.
        unsafe { gather::scatter(self.store(), self.len, indices, source) }
    }
}
