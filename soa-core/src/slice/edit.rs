//! Methods that move or overwrite rows, and keep their number.

use core::ops::RangeBounds;
use core::ptr::NonNull;

use super::{SoaSlice, column};
use crate::proxy::copy_bits;
use crate::{CloneSource, PodRow, RowSource, Soa};

impl<T: Soa> SoaSlice<T> {
    /// Stores `row` at `index`, and drops the old one. It stands for `slice[index] = row`.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn set(&mut self, index: usize, row: T) {
        drop(self.replace(index, row));
    }

    /// As [`set`](Self::set), but it returns the old row.
    #[inline]
    #[track_caller]
    pub fn replace(&mut self, index: usize, row: T) -> T {
        let () = self.rows[index];
        // SAFETY: the row exists, and `self` holds it exclusively.
        unsafe { self.table.replace(index, row) }
    }

    /// Exchanges two rows.
    ///
    /// # Panics
    ///
    /// If `a` or `b` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn swap(&mut self, a: usize, b: usize) {
        let ((), ()) = (self.rows[a], self.rows[b]);
        if a != b {
            // SAFETY: both rows exist and are held exclusively, and no step can panic.
            unsafe { self.table.write(a, self.table.replace(b, self.table.read(a))) }
        }
    }

    /// Reverses the order of the rows.
    pub fn reverse(&mut self) {
        for (start, size) in self.table.sized_columns() {
            // SAFETY: `self` holds the column exclusively, and every column moves alike.
            unsafe { column::whole::reverse(start, size, self.len()) }
        }
    }

    /// Moves the first `mid` rows to the end.
    ///
    /// # Panics
    ///
    /// If `mid > len`.
    #[track_caller]
    pub fn rotate_left(&mut self, mid: usize) {
        let len = self.len();
        assert!(
            mid <= len,
            "mid <= self.len() must hold, but mid is {mid} and the length is {len}"
        );
        for (start, size) in self.table.sized_columns() {
            // SAFETY: `self` holds the column exclusively, and every column moves alike.
            unsafe { column::whole::rotate_left(start, size, len, mid) }
        }
    }

    /// Moves the last `k` rows to the front.
    ///
    /// # Panics
    ///
    /// If `k > len`.
    #[track_caller]
    pub fn rotate_right(&mut self, k: usize) {
        let len = self.len();
        assert!(k <= len, "k <= self.len() must hold, but k is {k} and the length is {len}");
        self.rotate_left(len - k);
    }

    /// Sets each row to a clone of `row`.
    pub fn fill(&mut self, row: T)
    where
        T: Clone,
    {
        if T::SHAPE.is_pod() {
            // SAFETY: `pod` rows are bits, and `self` holds its own exclusively.
            return unsafe { self.table.repeat(row, self.len()) };
        }
        let mut rows = core::iter::repeat_n(row, self.len());
        self.set_each(|_| rows.next().expect("there is one clone for each row"));
    }

    /// Sets each row in turn to what `make` returns.
    pub fn fill_with(&mut self, mut make: impl FnMut() -> T) {
        self.set_each(|_| make());
    }

    /// Sets each row to a clone of the same row of `source`.
    ///
    /// # Panics
    ///
    /// If the lengths differ.
    #[track_caller]
    pub fn clone_from_slice(&mut self, source: &(impl CloneSource<Row = T> + ?Sized)) {
        self.expect_same_length(source.row_count());
        // SAFETY: `pod` rows are bits, and `self` holds its own exclusively.
        if !(T::SHAPE.is_pod() && unsafe { self.table.copy_from(source, self.len()) }) {
            self.set_each(|i| source.clone_at(i));
        }
    }

    /// Sets each row to a copy of the same row of `source`.
    ///
    /// # Panics
    ///
    /// If the lengths differ.
    #[track_caller]
    pub fn copy_from_slice(&mut self, source: &(impl RowSource<Row = T> + ?Sized))
    where
        T: Copy,
    {
        self.expect_same_length(source.row_count());
        // SAFETY: `Copy` rows are bits, and `self` holds its own exclusively.
        unsafe {
            if !self.table.copy_from(source, self.len()) {
                self.set_each(|i| copy_bits::<T>(source.row_at(i)));
            }
        }
    }

    /// Copies the rows to an array of structs.
    ///
    /// # Panics
    ///
    /// If the lengths differ.
    #[track_caller]
    pub fn copy_to_slice(&self, target: &mut [T])
    where
        T: PodRow,
    {
        let (len, room) = (self.len(), target.len());
        assert!(
            len == room,
            "source slice length ({len}) does not match destination slice length ({room})"
        );
        // SAFETY: the lengths agree, and shared rows cannot overlap a mutable slice.
        unsafe { column::transpose::to_structs(&self.table, NonNull::from_mut(target).cast(), len) }
    }

    /// Copies the rows `source` over those from `dest` on. The two may overlap.
    ///
    /// # Panics
    ///
    /// If either reaches out of bounds.
    #[track_caller]
    pub fn copy_within(&mut self, source: impl RangeBounds<usize>, dest: usize)
    where
        T: Copy,
    {
        let (source, len) = (self.resolve(source), self.len());
        let count = source.len();
        assert!(
            dest <= len - count,
            "dest is out of bounds: {count} rows at {dest}, but the length is {len}"
        );
        // SAFETY: both ranges lie within the rows, which are held exclusively and are `Copy`.
        unsafe { self.table.shift(source, dest) }
    }

    #[track_caller]
    pub(super) fn expect_same_length(&self, source: usize) {
        let len = self.len();
        assert!(
            source == len,
            "source slice length ({source}) does not match destination slice length ({len})"
        );
    }

    #[inline]
    pub(crate) fn set_each(&mut self, mut row: impl FnMut(usize) -> T) {
        // A local table stays in registers, where a write to a column could change `self`'s.
        let table = self.table;
        for i in 0..self.len() {
            // SAFETY: the row exists, and `self` holds it exclusively.
            drop(unsafe { table.replace(i, row(i)) });
        }
    }
}
