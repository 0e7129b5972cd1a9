//! An exclusive borrow of rows.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut, Range, RangeBounds};

use super::table::Table;
use super::{SoaIndex, SoaSlice, View};
use crate::{ColumnsMut, Error, Mut, Proxies, Soa};

/// An exclusive borrow of rows, which behaves as `&'a mut [T]` does.
///
/// It has every method of [`SoaSlice`]. Those named `into_*` consume the view, and return borrows
/// that last for all of `'a`.
pub struct ViewMut<'a, T: Soa> {
    /// Holds `len` live rows, which nothing else uses during `'a`.
    table: Table<T>,
    len: usize,
    borrows: PhantomData<&'a mut T>,
}

impl<'a, T: Soa> ViewMut<'a, T> {
    /// # Safety
    ///
    /// `table` holds `len` live rows, which nothing else uses during `'a`.
    #[inline(always)]
    pub(crate) unsafe fn from_table(table: Table<T>, len: usize) -> Self {
        Self { table, len, borrows: PhantomData }
    }

    /// # Safety
    ///
    /// `table` holds the live `rows`, which nothing else uses during `'a`.
    #[inline(always)]
    pub(crate) unsafe fn from_range(table: Table<T>, rows: Range<usize>) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::from_table(table.advance(rows.start), rows.len()) }
    }

    /// A view of one mutable slice for each column, with no copy.
    ///
    /// # Errors
    ///
    /// If the slices differ in length.
    #[inline]
    pub fn from_columns(columns: ColumnsMut<'a, T>) -> Result<Self, Error> {
        let (table, len) = Table::unpack(|to| <T as Proxies<'a>>::unpack_mut(columns, to))?;
        // SAFETY: each column is a slice of `len` values, borrowed exclusively for `'a`.
        Ok(unsafe { Self::from_table(table, len) })
    }

    /// The same rows for a shorter time, so that this view can be passed by value and used again.
    #[inline]
    pub fn reborrow(&mut self) -> ViewMut<'_, T> {
        self.view_mut()
    }

    /// The same rows, shared.
    #[inline]
    pub fn into_view(self) -> View<'a, T> {
        // SAFETY: the exclusive borrow is given up.
        unsafe { View::from_table(self.table, self.len) }
    }

    /// See [`SoaSlice::columns_mut`].
    #[inline]
    pub fn into_columns(self) -> ColumnsMut<'a, T> {
        // SAFETY: the exclusive borrow passes to the columns.
        unsafe { self.table.columns_mut(self.len) }
    }

    /// See [`SoaSlice::at_mut`].
    #[inline]
    #[track_caller]
    pub fn into_at(self, index: usize) -> Mut<'a, T> {
        let () = self.rows[index];
        // SAFETY: the row exists, and the exclusive borrow passes to it.
        unsafe { self.table.row_mut(index) }
    }

    /// See [`SoaSlice::get_mut`].
    #[inline]
    pub fn into_get<I: SoaIndex<'a, T>>(self, index: I) -> Option<I::Mut> {
        index.get_mut(self)
    }

    /// See [`SoaSlice::slice_mut`].
    #[inline]
    #[track_caller]
    pub fn into_slice(self, range: impl RangeBounds<usize>) -> Self {
        let rows = self.resolve(range);
        // SAFETY: the range lies within the rows, and the exclusive borrow passes to it.
        unsafe { Self::from_range(self.table, rows) }
    }

    /// See [`SoaSlice::split_at_mut`].
    #[inline]
    #[track_caller]
    pub fn into_split_at(self, mid: usize) -> (Self, Self) {
        let table = self.table;
        let tail = self.into_slice(mid..);
        // SAFETY: `mid` is in bounds, and the tail borrows none of the rows before it.
        (unsafe { Self::from_table(table, mid) }, tail)
    }
}

impl<T: Soa> Default for ViewMut<'_, T> {
    fn default() -> Self {
        // SAFETY: there are no rows.
        unsafe { Self::from_table(Table::EMPTY, 0) }
    }
}

impl<T: Soa> Deref for ViewMut<'_, T> {
    type Target = SoaSlice<T>;

    #[inline(always)]
    fn deref(&self) -> &SoaSlice<T> {
        // SAFETY: `self` holds the rows, and is shared for that long.
        unsafe { SoaSlice::from_table(&self.table, self.len) }
    }
}

impl<T: Soa> DerefMut for ViewMut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut SoaSlice<T> {
        // SAFETY: `self` holds the rows exclusively, and is borrowed exclusively for that long.
        unsafe { SoaSlice::from_table_mut(&mut self.table, self.len) }
    }
}
