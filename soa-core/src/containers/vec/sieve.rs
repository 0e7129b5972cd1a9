//! Removing the rows of a [`SoaVec`] that fail a test, in one pass.

use core::ops::RangeBounds;

use allocator_api2::alloc::{Allocator, Global};

use super::SoaVec;
use super::drain::Gap;
use crate::slice::sieve::sift;
use crate::{DebugRow, Mut, PartialEqRow, Ref, Soa, View};

impl<T: Soa, A: Allocator> SoaVec<T, A> {
    /// See [`sift`].
    #[inline]
    fn sift(&mut self, start: usize, keep: impl FnMut(usize, (usize, usize)) -> bool) {
        let table = self.buffer.table;
        // SAFETY: the list owns its rows.
        unsafe { sift::<T, _>(table.pointers(), &mut self.len, start, keep) }
    }

    /// Keeps the rows for which `keep` holds, in their order, and drops the others.
    pub fn retain(&mut self, mut keep: impl FnMut(Ref<'_, T>) -> bool) {
        let table = self.buffer.table;
        // SAFETY: the row is live, and the borrow ends with the call.
        self.sift(0, move |i, _| keep(unsafe { table.row(i) }));
    }

    /// As [`retain`](Self::retain), and `keep` can change the rows.
    pub fn retain_mut(&mut self, mut keep: impl FnMut(Mut<'_, T>) -> bool) {
        let table = self.buffer.table;
        // SAFETY: the row is live, and the borrow ends with the call.
        self.sift(0, move |i, _| keep(unsafe { table.row_mut(i) }));
    }

    /// Keeps the rows whose entry in `mask` is true, in their order, and drops the others.
    ///
    /// # Panics
    ///
    /// If `mask` does not have one entry for each row. Then nothing has changed.
    #[track_caller]
    pub fn retain_mask(&mut self, mask: &[bool]) {
        crate::bulk::index::check_count("mask entries", mask.len(), self.len);
        // SAFETY: each row has an entry.
        self.sift(0, move |i, _| unsafe { *mask.get_unchecked(i) });
    }

    /// Drops each row that equals the one kept before it.
    pub fn dedup(&mut self)
    where
        T: PartialEqRow,
    {
        self.dedup_by(|row, kept| T::eq_rows(T::share_row(&row), T::share_row(&kept)));
    }

    /// Drops each row whose key equals that of the one kept before it.
    pub fn dedup_by_key<K: PartialEq>(&mut self, mut key: impl FnMut(Mut<'_, T>) -> K) {
        self.dedup_by(|row, kept| key(row) == key(kept));
    }

    /// Drops each row for which `same(row, kept)` holds, where `kept` is the one kept before it.
    pub fn dedup_by(&mut self, mut same: impl for<'r> FnMut(Mut<'r, T>, Mut<'r, T>) -> bool) {
        let table = self.buffer.table;
        let mut previous = 0;
        self.sift(self.len.min(1), move |i, (first, before)| {
            let kept = if i == first { before - 1 } else { previous };
            // SAFETY: the two rows are live and distinct, and the borrows end with the call.
            let repeats = unsafe { same(table.row_mut(i), table.row_mut(kept)) };
            previous = core::hint::select_unpredictable(repeats, kept, i);
            !repeats
        });
    }

    /// Removes and yields the rows in `range` for which `take` holds. If the iterator is dropped
    /// early, the rows that it has not reached stay.
    ///
    /// # Panics
    ///
    /// If the range is backwards or out of bounds.
    #[track_caller]
    pub fn extract_if<F: FnMut(Mut<'_, T>) -> bool>(
        &mut self,
        range: impl RangeBounds<usize>,
        take: F,
    ) -> ExtractIf<'_, T, F, A> {
        let range = self.resolve(range);
        ExtractIf { gap: Gap::open(self, range.start..range.start), end: range.end, take }
    }
}

/// An iterator that removes the rows which pass a test. See [`SoaVec::extract_if`].
#[must_use = "iterators are lazy; to drop the rows, use `retain_mut`"]
pub struct ExtractIf<'a, T: Soa, F, A: Allocator = Global> {
    /// The gap is empty of rows. Those of its tail before `end` are still to be tested.
    gap: Gap<'a, T, A>,
    end: usize,
    take: F,
}

impl<T: Soa, F: FnMut(Mut<'_, T>) -> bool, A: Allocator> Iterator for ExtractIf<'_, T, F, A> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let Gap { list, tail } = &mut self.gap;
        for i in tail.start..self.end {
            // SAFETY: the row is live, and the borrow ends with the call.
            let take = (self.take)(unsafe { list.buffer.table.row_mut(i) });
            tail.start = i + 1;
            // SAFETY: the row has just left the tail.
            let row = unsafe { list.buffer.table.read(i) };
            if take {
                return Some(row);
            }
            // The row's old place is free, so this never reallocates.
            list.push(row);
        }
        None
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.end - self.gap.tail.start))
    }
}

impl<T: Soa, F: FnMut(Mut<'_, T>) -> bool, A: Allocator> core::iter::FusedIterator
    for ExtractIf<'_, T, F, A>
{
}

debug_as!([T: DebugRow, F, A: Allocator] ExtractIf<'_, T, F, A>, "ExtractIf", |this| {
    // SAFETY: these rows are live, and `this` is shared for as long as the view is.
    unsafe { View::from_range(this.gap.list.buffer.table, this.gap.tail.start..this.end) }
});
