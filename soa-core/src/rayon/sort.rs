//! Parallel sorts. Keys and comparisons run on all threads; the columns then move on one.

use alloc::vec::Vec;
use core::cmp::Ordering;

use ::rayon::iter::{IntoParallelIterator, ParallelIterator};

use crate::error::or_raise;
use crate::slice::sort::order::{Order, par_sort};
use crate::{OrdRow, Ref, Soa, SoaSlice};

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
        or_raise(self.reorder(|rows| {
            let mut order = Order::new(rows.len())?;
            order.par_sort_by(stable, |a, b| compare(rows.at(a), rows.at(b)));
            Ok(order)
        }));
    }

    fn par_arrange_by_key<K: Ord + Send>(
        &mut self,
        stable: bool,
        key: impl Fn(Ref<'_, T>) -> K + Sync,
    ) {
        or_raise(self.reorder(|rows| {
            let keys: Vec<K> = (0..rows.len()).into_par_iter().map(|i| key(rows.at(i))).collect();
            Order::by_keys(keys.into_iter(), |pairs| {
                par_sort(pairs, stable, |a, b| a.key().cmp(b.key()))
            })
        }));
    }
}
