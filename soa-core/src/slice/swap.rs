//! Exchanging all rows with another list, in either layout.

use core::ptr;

use super::{SoaSlice, column};
use crate::Soa;

/// What [`SoaSlice::swap_with_slice`] takes: a slice, array or `Vec` of structs, or anything that
/// lends a `&mut SoaSlice`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a mutable list of `{T}`")]
pub trait SwapRows<T: Soa> {
    /// Exchanges all rows with those of `rows`. It panics if the lengths differ.
    #[track_caller]
    fn swap_rows(&mut self, rows: &mut SoaSlice<T>);
}

impl<T: Soa> SoaSlice<T> {
    /// Exchanges all rows with those of `other`, which may be structs or columns.
    ///
    /// # Panics
    ///
    /// If the lengths differ.
    #[track_caller]
    pub fn swap_with_slice(&mut self, other: &mut (impl SwapRows<T> + ?Sized)) {
        other.swap_rows(self);
    }
}

impl<T: Soa, S: AsMut<SoaSlice<T>> + ?Sized> SwapRows<T> for S {
    fn swap_rows(&mut self, rows: &mut SoaSlice<T>) {
        let other = self.as_mut();
        rows.expect_same_length(other.len());
        for ((ours, size), &theirs) in rows.table.sized_columns().zip(other.table.pointers()) {
            // SAFETY: both columns have that many bytes, and each is held exclusively.
            unsafe { column::whole::swap(ours, theirs, rows.len() * size) }
        }
    }
}

impl<T: Soa> SwapRows<T> for [T] {
    fn swap_rows(&mut self, rows: &mut SoaSlice<T>) {
        rows.expect_same_length(self.len());
        for (i, row) in self.iter_mut().map(ptr::from_mut).enumerate() {
            // SAFETY: both rows exist and are held exclusively, and no step can panic.
            unsafe { row.write(rows.table.replace(i, row.read())) }
        }
    }
}

impl<T: Soa, const N: usize> SwapRows<T> for [T; N] {
    fn swap_rows(&mut self, rows: &mut SoaSlice<T>) {
        self.as_mut_slice().swap_rows(rows);
    }
}

#[cfg(feature = "alloc")]
impl<T: Soa> SwapRows<T> for alloc::vec::Vec<T> {
    fn swap_rows(&mut self, rows: &mut SoaSlice<T>) {
        self.as_mut_slice().swap_rows(rows);
    }
}
