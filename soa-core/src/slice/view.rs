//! A shared borrow of rows.

use core::marker::PhantomData;
use core::ops::{Deref, Range, RangeBounds};

use super::table::Table;
use super::{Iter, SoaIndex, SoaSlice};
use crate::{Columns, Error, Proxies, Ref, Soa};

/// A shared borrow of rows, which behaves as `&'a [T]` does.
///
/// It has every shared method of [`SoaSlice`]. Those listed here return borrows that last for all
/// of `'a`, so they outlive the view itself.
pub struct View<'a, T: Soa> {
    /// Holds `len` live rows, shared for `'a`.
    table: Table<T>,
    len: usize,
    borrows: PhantomData<&'a T>,
}

impl<'a, T: Soa> View<'a, T> {
    /// # Safety
    ///
    /// `table` holds `len` live rows, which may be shared for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn from_table(table: Table<T>, len: usize) -> Self {
        Self { table, len, borrows: PhantomData }
    }

    /// # Safety
    ///
    /// `table` holds the live `rows`, which may be shared for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn from_range(table: Table<T>, rows: Range<usize>) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::from_table(table.advance(rows.start), rows.len()) }
    }

    /// A view of one slice for each column, with no copy.
    ///
    /// ```
    /// use soa_core::{Soa, View};
    ///
    /// #[derive(Soa)]
    /// struct Point { x: f32, y: f32 }
    ///
    /// let points = View::<Point>::from_columns(PointColumns { x: &[1.0, 2.0], y: &[3.0, 4.0] })?;
    /// assert_eq!(*points.at(1).y, 4.0);
    /// # Ok::<(), soa_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the slices differ in length.
    #[inline]
    pub fn from_columns(columns: Columns<'a, T>) -> Result<Self, Error> {
        let (table, len) = Table::unpack(|to| <T as Proxies<'a>>::unpack(columns, to))?;
        // SAFETY: each column is a slice of `len` values, shared for `'a`.
        Ok(unsafe { Self::from_table(table, len) })
    }

    /// See [`SoaSlice::columns`].
    #[inline]
    pub fn columns(&self) -> Columns<'a, T> {
        // SAFETY: the rows are shared for `'a`.
        unsafe { self.table.columns(self.len) }
    }

    /// See [`SoaSlice::at`].
    #[inline]
    #[track_caller]
    pub fn at(&self, index: usize) -> Ref<'a, T> {
        let () = self.rows[index];
        // SAFETY: the row exists, and is shared for `'a`.
        unsafe { self.table.row(index) }
    }

    /// See [`SoaSlice::get`].
    #[inline]
    pub fn get<I: SoaIndex<'a, T>>(&self, index: I) -> Option<I::Ref> {
        index.get(*self)
    }

    /// See [`SoaSlice::slice`].
    #[inline]
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let rows = self.resolve(range);
        // SAFETY: the range lies within the rows.
        unsafe { Self::from_range(self.table, rows) }
    }

    /// See [`SoaSlice::split_at`].
    #[inline]
    #[track_caller]
    pub fn split_at(&self, mid: usize) -> (Self, Self) {
        (self.slice(..mid), self.slice(mid..))
    }

    /// See [`SoaSlice::iter`].
    #[inline]
    pub fn iter(&self) -> Iter<'a, T> {
        (*self).into_iter()
    }
}

impl<T: Soa> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Soa> Copy for View<'_, T> {}

impl<T: Soa> Default for View<'_, T> {
    fn default() -> Self {
        // SAFETY: there are no rows.
        unsafe { Self::from_table(Table::EMPTY, 0) }
    }
}

impl<T: Soa> Deref for View<'_, T> {
    type Target = SoaSlice<T>;

    #[inline(always)]
    fn deref(&self) -> &SoaSlice<T> {
        // SAFETY: the rows are shared for at least as long as `self` is.
        unsafe { SoaSlice::from_table(&self.table, self.len) }
    }
}
