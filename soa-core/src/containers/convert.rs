//! Conversions between rows and columns, and between containers.

use alloc::vec::Vec;

use super::block::advise_huge_pages;
use super::{Collection, SoaVec};
use crate::{CloneRow, PodRow, Soa, SoaSlice, View};

/// Collects rows into a `Vec`, on huge pages if it is large.
fn collect_rows<T>(len: usize, row: impl FnMut(usize) -> T) -> Vec<T> {
    let mut rows = Vec::<T>::with_capacity(len);
    advise_huge_pages(rows.as_mut_ptr().cast(), len * size_of::<T>());
    rows.extend((0..len).map(row));
    rows
}

impl<T: CloneRow> SoaSlice<T> {
    /// A copy of the rows as an array of structs.
    pub fn to_vec(&self) -> Vec<T> {
        let rows = self.view();
        collect_rows(rows.len(), move |i| T::clone_row(rows.at(i)))
    }
}

impl<T: Soa> From<SoaVec<T>> for Vec<T> {
    fn from(rows: SoaVec<T>) -> Self {
        let mut rows = rows.into_iter();
        collect_rows(rows.len(), |_| rows.next().expect("the iterator knows its length"))
    }
}

impl<T: Soa + Clone> From<&[T]> for SoaVec<T> {
    fn from(rows: &[T]) -> Self {
        Self::from_exact(rows.iter().cloned())
    }
}

impl<T: Soa> From<Vec<T>> for SoaVec<T> {
    fn from(rows: Vec<T>) -> Self {
        Self::from_exact(rows.into_iter())
    }
}

impl<T: Soa, const N: usize> From<[T; N]> for SoaVec<T> {
    fn from(rows: [T; N]) -> Self {
        Self::from_exact(rows.into_iter())
    }
}

impl<T: CloneRow> From<&SoaSlice<T>> for SoaVec<T> {
    fn from(rows: &SoaSlice<T>) -> Self {
        let mut new = Self::with_capacity(rows.len());
        new.extend_from_view(rows.view());
        new
    }
}

impl<T: CloneRow> From<View<'_, T>> for SoaVec<T> {
    fn from(rows: View<'_, T>) -> Self {
        Self::from(&*rows)
    }
}

impl<T: PodRow + Clone> From<&[T]> for Collection<T> {
    fn from(rows: &[T]) -> Self {
        Self::from_fn(rows.len(), (), |i| rows[i].clone())
    }
}

impl<T: PodRow> From<&SoaSlice<T>> for Collection<T> {
    fn from(rows: &SoaSlice<T>) -> Self {
        Self::from_slice(rows, ())
    }
}

impl<T: PodRow> From<&SoaVec<T>> for Collection<T> {
    fn from(rows: &SoaVec<T>) -> Self {
        Self::from_slice(rows, ())
    }
}

impl<T: PodRow> From<View<'_, T>> for Collection<T> {
    fn from(rows: View<'_, T>) -> Self {
        Self::from_slice(&rows, ())
    }
}
