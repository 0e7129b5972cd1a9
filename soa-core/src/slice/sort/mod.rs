//! Sorts and selection.
//!
//! They sort the rows' indices, and then move each column once. So a comparison that panics leaves
//! the rows as they were. Where there is no heap, the unstable forms sort the rows in place.

#[cfg(feature = "alloc")]
mod keys;
#[cfg(feature = "alloc")]
pub(crate) mod order;
#[cfg(feature = "alloc")]
mod radix;

use core::cmp::Ordering;

use super::{SoaSlice, ViewMut};
use crate::{Mut, OrdRow, Ref, Soa};
#[cfg(feature = "alloc")]
use crate::{bulk::Scratch, error::or_raise};

/// The rows before a selected one, that row, and the rows after it.
type Selection<'a, T> = (ViewMut<'a, T>, Mut<'a, T>, ViewMut<'a, T>);

#[cfg(feature = "alloc")]
impl<T: Soa> SoaSlice<T> {
    /// Sorts the rows. Equal ones keep their order.
    pub fn sort(&mut self)
    where
        T: OrdRow,
    {
        self.sort_by(|a, b| T::cmp_rows(a, b));
    }

    /// As [`sort`](Self::sort), in the order that `compare` gives.
    ///
    /// # Panics
    ///
    /// It may, if that is not a total order.
    pub fn sort_by(&mut self, mut compare: impl for<'r> FnMut(Ref<'r, T>, Ref<'r, T>) -> Ordering) {
        or_raise(self.reorder(&mut Scratch::new(), |rows, room| {
            room.by_comparison(|a, b| compare(rows.at(a), rows.at(b)))
        }));
    }

    /// As [`sort_by`](Self::sort_by), in memory that can be kept for the next call.
    pub fn sort_by_with(
        &mut self,
        scratch: &mut Scratch,
        mut compare: impl for<'r> FnMut(Ref<'r, T>, Ref<'r, T>) -> Ordering,
    ) {
        // The standard stable sort would allocate, so the indices break ties.
        or_raise(self.reorder(scratch, |rows, room| {
            room.by_indices(|all| {
                all.sort_unstable_by(|a, b| {
                    compare(rows.at(a.index()), rows.at(b.index())).then(a.cmp(b))
                })
            })
        }));
    }

    /// As [`sort`](Self::sort), by a key that is computed once for each row.
    ///
    /// It takes linear time if the key is an integer of up to 64 bits, a `char`, a `Reverse` of one
    /// of those, or a `bool`. [`FloatKey`](crate::bulk::FloatKey) makes a float such a key.
    pub fn sort_by_key<K: Ord>(&mut self, key: impl FnMut(Ref<'_, T>) -> K) {
        self.sort_by_key_with(&mut Scratch::new(), key);
    }

    /// As [`sort_by_key`](Self::sort_by_key), in memory that can be kept for the next call.
    pub fn sort_by_key_with<K: Ord>(
        &mut self,
        scratch: &mut Scratch,
        mut key: impl FnMut(Ref<'_, T>) -> K,
    ) {
        or_raise(self.reorder(scratch, |rows, room| room.by_keys(move |i| key(rows.at(i)))));
    }

    /// The same as [`sort_by_key`](Self::sort_by_key), which always caches its keys.
    pub fn sort_by_cached_key<K: Ord>(&mut self, key: impl FnMut(Ref<'_, T>) -> K) {
        self.sort_by_key(key);
    }
}

impl<T: Soa> SoaSlice<T> {
    /// Sorts the rows. Equal ones may change their order.
    ///
    /// If there is no heap, or it refuses the scratch memory, this is a slower sort in place.
    pub fn sort_unstable(&mut self)
    where
        T: OrdRow,
    {
        self.sort_unstable_by(|a, b| T::cmp_rows(a, b));
    }

    /// As [`sort_unstable`](Self::sort_unstable), in the order that `compare` gives.
    ///
    /// # Panics
    ///
    /// It may, if that is not a total order.
    pub fn sort_unstable_by(
        &mut self,
        compare: impl for<'r> FnMut(Ref<'r, T>, Ref<'r, T>) -> Ordering,
    ) {
        self.arrange_by(None, compare);
    }

    /// As [`sort_unstable`](Self::sort_unstable), by a key.
    pub fn sort_unstable_by_key<K: Ord>(&mut self, key: impl FnMut(Ref<'_, T>) -> K) {
        self.arrange_by_key(None, key);
    }

    /// Puts at `index` the row that a sort would, with no greater row before it and no lesser one
    /// after. It returns the rows before, that row, and the rows after.
    ///
    /// It takes linear time, unless there is no heap: then it sorts.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[track_caller]
    pub fn select_nth_unstable(&mut self, index: usize) -> Selection<'_, T>
    where
        T: OrdRow,
    {
        self.select_nth_unstable_by(index, |a, b| T::cmp_rows(a, b))
    }

    /// As [`select_nth_unstable`](Self::select_nth_unstable), in the order that `compare` gives.
    #[track_caller]
    pub fn select_nth_unstable_by(
        &mut self,
        index: usize,
        compare: impl for<'r> FnMut(Ref<'r, T>, Ref<'r, T>) -> Ordering,
    ) -> Selection<'_, T> {
        self.select(index, |rows| rows.arrange_by(Some(index), compare))
    }

    /// As [`select_nth_unstable`](Self::select_nth_unstable), by a key.
    #[track_caller]
    pub fn select_nth_unstable_by_key<K: Ord>(
        &mut self,
        index: usize,
        key: impl FnMut(Ref<'_, T>) -> K,
    ) -> Selection<'_, T> {
        self.select(index, |rows| rows.arrange_by_key(Some(index), key))
    }

    #[track_caller]
    fn select(&mut self, index: usize, arrange: impl FnOnce(&mut Self)) -> Selection<'_, T> {
        let len = self.len();
        assert!(index < len, "partition_at_index index {index} greater than length of slice {len}");
        arrange(self);
        let (before, rest) = self.split_at_mut(index);
        let (selected, after) = rest.into_split_at(1);
        (before, selected.into_at(0), after)
    }

    /// Sorts far enough that row `nth` is in its place, or else fully.
    #[cfg_attr(not(feature = "alloc"), allow(unused_variables, unused_mut))]
    fn arrange_by(
        &mut self,
        nth: Option<usize>,
        mut compare: impl for<'r> FnMut(Ref<'r, T>, Ref<'r, T>) -> Ordering,
    ) {
        #[cfg(feature = "alloc")]
        if self
            .reorder(&mut Scratch::new(), |rows, room| {
                room.by_indices(|all| {
                    arrange(all, nth, |a, b| compare(rows.at(a.index()), rows.at(b.index())))
                })
            })
            .is_ok()
        {
            return;
        }
        self.heapsort(compare);
    }

    /// As [`arrange_by`](Self::arrange_by).
    #[cfg_attr(not(feature = "alloc"), allow(unused_variables))]
    fn arrange_by_key<K: Ord>(&mut self, nth: Option<usize>, mut key: impl FnMut(Ref<'_, T>) -> K) {
        #[cfg(feature = "alloc")]
        if self
            .reorder(&mut Scratch::new(), |rows, room| {
                let key = |i| key(rows.at(i));
                let sort = |pairs: &mut [order::Keyed<K>]| {
                    arrange(pairs, nth, |a, b| a.key().cmp(b.key()))
                };
                if nth.is_some() { room.by_pairs(key, sort) } else { room.by_keys_or(key, sort) }
            })
            .is_ok()
        {
            return;
        }
        self.heapsort(|a, b| key(a).cmp(&key(b)));
    }

    /// A sort in `O(n log n)` with no memory. It moves rows only by swapping them whole.
    fn heapsort(&mut self, mut compare: impl for<'r> FnMut(Ref<'r, T>, Ref<'r, T>) -> Ordering) {
        let mut sink = |rows: &mut Self, mut parent: usize, end: usize| {
            let mut less = |rows: &Self, a, b| compare(rows.at(a), rows.at(b)).is_lt();
            while parent < end / 2 {
                let left = 2 * parent + 1;
                let child = left + usize::from(left + 1 < end && less(rows, left, left + 1));
                if !less(rows, parent, child) {
                    break;
                }
                rows.swap(parent, child);
                parent = child;
            }
        };
        let len = if size_of::<T>() == 0 { 0 } else { self.len() };
        (0..len / 2).rev().for_each(|parent| sink(self, parent, len));
        for end in (1..len).rev() {
            self.swap(0, end);
            sink(self, 0, end);
        }
    }
}

/// Sorts far enough that item `nth` is in its place, or else fully.
#[cfg(feature = "alloc")]
#[inline]
fn arrange<I>(items: &mut [I], nth: Option<usize>, compare: impl FnMut(&I, &I) -> Ordering) {
    match nth {
        Some(nth) => drop(items.select_nth_unstable_by(nth, compare)),
        None => items.sort_unstable_by(compare),
    }
}
