//! Rows that have left their container's count, but still lie in its memory.

use core::marker::PhantomData;
use core::ops::Range;

use crate::slice::table::Table;
use crate::{Soa, View, ViewMut};

/// Owns some rows, but not their memory. It hands them out, and drops those that are left.
///
/// It cannot be named outside this crate. Its holder keeps the memory in place for as long as it,
/// or a part split off it, is used.
pub struct Loose<T: Soa> {
    /// Holds the live rows `rest`, which nothing else uses.
    table: Table<T>,
    rest: Range<usize>,
    owns: PhantomData<T>,
}

impl<T: Soa> Loose<T> {
    /// # Safety
    ///
    /// The `rows` of `table` are live and given up, and their memory outlasts the result.
    #[inline]
    pub(super) unsafe fn new(table: Table<T>, rows: Range<usize>) -> Self {
        Self { table, rest: rows, owns: PhantomData }
    }

    pub(super) fn view(&self) -> View<'_, T> {
        // SAFETY: `self` owns the rows, and is shared for that lifetime.
        unsafe { View::from_range(self.table, self.rest.clone()) }
    }

    pub(super) fn view_mut(&mut self) -> ViewMut<'_, T> {
        // SAFETY: `self` owns the rows, and is borrowed exclusively for that lifetime.
        unsafe { ViewMut::from_range(self.table, self.rest.clone()) }
    }

    /// Splits off the first `count` rows, or all that are left.
    #[inline]
    pub(crate) fn take_first(&mut self, count: usize) -> Self {
        let start = self.rest.start;
        self.rest.start += count.min(self.rest.len());
        Self { rest: start..self.rest.start, ..*self }
    }

    /// Splits off the last `count` rows, or all that are left.
    #[inline]
    fn take_last(&mut self, count: usize) -> Self {
        let end = self.rest.end;
        self.rest.end -= count.min(self.rest.len());
        Self { rest: self.rest.end..end, ..*self }
    }
}

impl<T: Soa> Iterator for Loose<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        // SAFETY: the row was live, and has just left `rest`.
        self.rest.next().map(|i| unsafe { self.table.read(i) })
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<T> {
        drop(self.take_first(n));
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rest.size_hint()
    }
}

impl<T: Soa> DoubleEndedIterator for Loose<T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        // SAFETY: the row was live, and has just left `rest`.
        self.rest.next_back().map(|i| unsafe { self.table.read(i) })
    }

    #[inline]
    fn nth_back(&mut self, n: usize) -> Option<T> {
        drop(self.take_last(n));
        self.next_back()
    }
}

impl<T: Soa> ExactSizeIterator for Loose<T> {}

impl<T: Soa> Drop for Loose<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: these rows are live, and are never used again.
        unsafe { self.table.drop_rows(self.rest.clone()) }
    }
}
