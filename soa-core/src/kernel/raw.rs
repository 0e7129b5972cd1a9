//! Column addresses with no borrow, which may be those of a device.

use core::ptr::NonNull;

use crate::bulk::Index;
use crate::shape::columns;
use crate::slice::column::{indexed, transpose};
use crate::slice::table::Table;
use crate::{AsRow, Mut, PodRow, Ref, Soa, SoaSlice, View, ViewMut};

/// To a view what a raw pointer is to a reference.
pub struct RawView<T: Soa> {
    table: Table<T>,
    len: usize,
}

impl<T: Soa> Clone for RawView<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Soa> Copy for RawView<T> {}

impl<T: Soa> RawView<T> {
    #[inline]
    pub fn of(rows: &SoaSlice<T>) -> Self {
        Self { table: *rows.table(), len: rows.len() }
    }

    /// The one row that a proxy borrows.
    #[inline]
    pub fn of_proxy<P: AsRow<Row = T>>(proxy: P) -> Self {
        const { assert!(P::IS_PROXY) };
        // SAFETY: it is a proxy of `T`.
        Self { table: unsafe { Table::of_proxy(NonNull::from_ref(&proxy)) }, len: 1 }
    }

    /// `len` rows whose column `k` starts at `start(k)`.
    #[inline]
    pub fn from_fn(len: usize, mut start: impl FnMut(usize) -> NonNull<u8>) -> Self {
        let mut table = Table::EMPTY;
        table.pointers_mut().iter_mut().enumerate().for_each(|(k, slot)| *slot = start(k));
        Self { table, len }
    }

    #[inline]
    pub fn starts(&self) -> &[NonNull<u8>] {
        self.table.pointers()
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.len
    }

    /// Row `i` must be live in host memory. It is copied, so it must own nothing.
    #[inline(always)]
    pub unsafe fn read(&self, i: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.table.read(i) }
    }

    /// There must be room for row `i` in host memory, which nothing else is using.
    #[inline(always)]
    pub unsafe fn write(&self, i: usize, row: T) {
        // SAFETY: the caller's promise.
        unsafe { self.table.write(i, row) }
    }

    /// The rows must be live in host memory, and may be shared for `'a`.
    #[inline]
    pub unsafe fn view<'a>(self) -> View<'a, T> {
        // SAFETY: the caller's promise.
        unsafe { View::from_table(self.table, self.len) }
    }

    /// The rows must be live in host memory, and used by nothing else during `'a`.
    #[inline]
    pub unsafe fn view_mut<'a>(self) -> ViewMut<'a, T> {
        // SAFETY: the caller's promise.
        unsafe { ViewMut::from_table(self.table, self.len) }
    }
}

impl<T: PodRow> RawView<T> {
    /// Sets column `k` from row `first` on to that of `from` at each index. All those rows must be in
    /// host memory, and nothing else may use the values that are written.
    #[inline]
    pub unsafe fn gather_column(
        &self,
        k: usize,
        first: usize,
        from: &Self,
        indices: &[impl Index],
    ) {
        let (column, from) = (&columns::<T>()[k..=k], (&from.starts()[k..=k], from.len));
        // SAFETY: the caller's promise.
        unsafe {
            let to = [self.starts()[k].add(first * column[0].size)];
            indexed::gather(column, from, &to, indices, &transpose::ColumnSet::EMPTY);
        }
    }

    /// Sets column `k` at each index in turn to the next value of `from`, with the same promise.
    #[inline]
    pub unsafe fn scatter_column(&self, k: usize, from: &Self, indices: &[impl Index]) {
        let to = (&self.starts()[k..=k], self.len);
        // SAFETY: the caller's promise.
        unsafe { indexed::scatter(&columns::<T>()[k..=k], &from.starts()[k..=k], to, indices) }
    }

    /// Both must have room for the rows in host memory, and be apart. The structs must be live.
    #[inline]
    pub unsafe fn write_structs(self, from: NonNull<T>) {
        // SAFETY: the caller's promise.
        unsafe { transpose::to_columns(from, &self.table, self.len) }
    }

    /// The reverse of [`write_structs`](Self::write_structs).
    #[inline]
    pub unsafe fn read_structs(self, to: NonNull<T>) {
        // SAFETY: the caller's promise.
        unsafe { transpose::to_structs(&self.table, to, self.len) }
    }
}

/// A struct as its own proxy.
#[inline(always)]
pub fn fields<T: Soa>(row: &T) -> Ref<'_, T> {
    crate::proxy::borrow_fields(row)
}

#[inline(always)]
pub fn fields_mut<T: Soa>(row: &mut T) -> Mut<'_, T> {
    // SAFETY: the struct is live, and held exclusively for that lifetime.
    unsafe { Table::of_struct(NonNull::from_mut(row)).row_mut(0) }
}
