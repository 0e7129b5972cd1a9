//! Parallel sorts. Keys and comparisons run on all threads. Integer keys need no comparisons, and
//! are sorted on one thread. The columns then move on one.

use alloc::vec::Vec;
use core::cmp::Ordering;

use ::rayon::slice::ParallelSliceMut;

use crate::bulk::Scratch;
use crate::error::or_raise;
use crate::{OrdRow, Ref, Soa, SoaSlice, zip};

impl<T: Soa + Sync> SoaSlice<T> {
    /// The parallel form of [`sort`](Self::sort).
    pub fn par_sort(&mut self)
    where
        T: OrdRow,
    {
        self.par_sort_by(|a, b| T::cmp_rows(a, b));
    }

    /// The parallel form of [`sort_by`](Self::sort_by).
    pub fn par_sort_by(
        &mut self,
        compare: impl for<'r> Fn(Ref<'r, T>, Ref<'r, T>) -> Ordering + Sync,
    ) {
        self.par_arrange_by(true, compare);
    }

    /// The parallel form of [`sort_by_key`](Self::sort_by_key).
    pub fn par_sort_by_key<K: Ord + Send>(&mut self, key: impl Fn(Ref<'_, T>) -> K + Sync) {
        self.par_arrange_by_key(true, key);
    }

    /// The same as [`par_sort_by_key`](Self::par_sort_by_key), which always caches its keys.
    pub fn par_sort_by_cached_key<K: Ord + Send>(&mut self, key: impl Fn(Ref<'_, T>) -> K + Sync) {
        self.par_sort_by_key(key);
    }

    /// The parallel form of [`sort_unstable`](Self::sort_unstable).
    pub fn par_sort_unstable(&mut self)
    where
        T: OrdRow,
    {
        self.par_sort_unstable_by(|a, b| T::cmp_rows(a, b));
    }

    /// The parallel form of [`sort_unstable_by`](Self::sort_unstable_by).
    pub fn par_sort_unstable_by(
        &mut self,
        compare: impl for<'r> Fn(Ref<'r, T>, Ref<'r, T>) -> Ordering + Sync,
    ) {
        self.par_arrange_by(false, compare);
    }

    /// The parallel form of [`sort_unstable_by_key`](Self::sort_unstable_by_key).
    pub fn par_sort_unstable_by_key<K: Ord + Send>(
        &mut self,
        key: impl Fn(Ref<'_, T>) -> K + Sync,
    ) {
        self.par_arrange_by_key(false, key);
    }

    fn par_arrange_by(
        &mut self,
        stable: bool,
        compare: impl for<'r> Fn(Ref<'r, T>, Ref<'r, T>) -> Ordering + Sync,
    ) {
        or_raise(self.reorder(&mut Scratch::new(), |rows, room| {
            room.by_indices(|all| {
                par_sort(all, stable, |a, b| compare(rows.at(a.index()), rows.at(b.index())))
            })
        }));
    }

    fn par_arrange_by_key<K: Ord + Send>(
        &mut self,
        stable: bool,
        key: impl Fn(Ref<'_, T>) -> K + Sync,
    ) {
        or_raise(self.reorder(&mut Scratch::new(), |rows, room| {
            let mut keys = Vec::from_iter((0..rows.len()).map(|_| None));
            zip((rows, &mut keys)).par_for_each(|(row, place)| *place = Some(key(row)));
            room.by_keys_or(
                |i| keys[i].take().expect("each row has a key"),
                |pairs| par_sort(pairs, stable, |a, b| a.key().cmp(b.key())),
            )
        }));
    }
}

fn par_sort<I: Send>(items: &mut [I], stable: bool, compare: impl Fn(&I, &I) -> Ordering + Sync) {
    if stable { items.par_sort_by(compare) } else { items.par_sort_unstable_by(compare) }
}
