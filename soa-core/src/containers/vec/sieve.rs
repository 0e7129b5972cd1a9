//! Removing the rows of a [`SoaVec`] that fail a test, in one pass.

use core::ops::RangeBounds;

use allocator_api2::alloc::{Allocator, Global};

use super::SoaVec;
use super::drain::Gap;
use crate::slice::column;
use crate::{DebugRow, Mut, PartialEqRow, Ref, Soa, View};

/// The number of rows that are tested before the kept ones move. Few enough to stay in the cache.
const BATCH: usize = 256;

/// Tests rows a batch at a time, and then moves the kept ones down column by column.
///
/// The gap's tail is the rows that are still to be tested. The gap holds only the rows `kept[..count]`.
struct Sieve<'a, T: Soa, A: Allocator> {
    gap: Gap<'a, T, A>,
    kept: [usize; BATCH],
    count: usize,
}

impl<T: Soa, A: Allocator> Sieve<'_, T, A> {
    /// Moves the kept rows to the end of the list.
    fn flush(&mut self) {
        let (list, kept) = (&mut *self.gap.list, &self.kept[..core::mem::take(&mut self.count)]);
        let (Some(&first), Some(&last)) = (kept.first(), kept.last()) else { return };
        // SAFETY: the indices rise and none is below the length, so each value moves down to a
        // place that is free or has been read.
        unsafe {
            if last - first + 1 == kept.len() {
                list.buffer.table.shift(first..last + 1, list.len);
            } else {
                for (start, size) in list.buffer.table.sized_columns() {
                    column::gather(start, start.add(list.len * size), size, kept);
                }
            }
        }
        list.len += kept.len();
    }
}

impl<T: Soa, A: Allocator> Drop for Sieve<'_, T, A> {
    fn drop(&mut self) {
        self.flush();
    }
}

impl<T: Soa, A: Allocator> SoaVec<T, A> {
    /// Drops each row from `start` on for which `keep` is false. `keep` gets the index of that row,
    /// and of the last row that was kept, if `start` is not 0. Both are live and can be borrowed.
    #[inline]
    fn sift(&mut self, start: usize, mut keep: impl FnMut(usize, usize) -> bool) {
        let (table, end) = (self.buffer.table, self.len);
        let mut sieve = Sieve { gap: Gap::open(self, start..start), kept: [0; BATCH], count: 0 };
        while sieve.gap.tail.start < end {
            let (first, mut previous) = (sieve.gap.tail.start, sieve.gap.list.len.wrapping_sub(1));
            let mut count = 0;
            for i in first..first + BATCH.min(end - first) {
                let kept = keep(i, previous);
                // The outcome is often random, so it is recorded with no branch.
                sieve.kept[count % BATCH] = i;
                count += usize::from(kept);
                previous = if kept { i } else { previous };
                (sieve.count, sieve.gap.tail.start) = (count, i + 1);
                if core::mem::needs_drop::<T>() && !kept {
                    // SAFETY: the row was live, and is now neither kept nor in the tail.
                    drop(unsafe { table.read(i) });
                }
            }
            sieve.flush();
        }
    }

    /// Keeps the rows for which `keep` holds, in their order, and drops the others.
    pub fn retain(&mut self, mut keep: impl FnMut(Ref<'_, T>) -> bool) {
        let table = self.buffer.table;
        // SAFETY: the row is live, and the borrow ends with the call.
        self.sift(0, |i, _| keep(unsafe { table.row(i) }));
    }

    /// As [`retain`](Self::retain), and `keep` can change the rows.
    pub fn retain_mut(&mut self, mut keep: impl FnMut(Mut<'_, T>) -> bool) {
        let table = self.buffer.table;
        // SAFETY: the row is live, and the borrow ends with the call.
        self.sift(0, |i, _| keep(unsafe { table.row_mut(i) }));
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
        self.sift(self.len.min(1), |i, kept| {
            // SAFETY: the two rows are live and distinct, and the borrows end with the call.
            let (row, kept) = unsafe { (table.row_mut(i), table.row_mut(kept)) };
            !same(row, kept)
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
