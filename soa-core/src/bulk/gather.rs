//! Reading and writing rows by a list of indices.

#[cfg(feature = "alloc")]
use allocator_api2::alloc::Allocator;

use super::index::{Index, check, check_count};
use crate::shape::columns;
use crate::slice::column::indexed;
use crate::slice::column::transpose::ColumnSet;
use crate::slice::store::{Store, on_row};
#[cfg(feature = "alloc")]
use crate::{CloneRow, SoaVec, row::cursor::Pointer, slice::column::transpose::bundles};
use crate::{CloneSource, Soa, SoaSlice};

impl<T: Soa> SoaSlice<T> {
    /// A clone of the row at each index. Indices may repeat.
    ///
    /// If it reads most rows, it may take up to 64 bytes of scratch memory for each, to go faster.
    ///
    /// ```
    /// use soa_core::{Soa, SoaVec};
    ///
    /// #[derive(Soa)]
    /// #[soa(pod)]
    /// struct Hit { id: u32 }
    ///
    /// let hits: SoaVec<Hit> = (10..13).map(|id| Hit { id }).collect();
    /// assert_eq!(hits.gather(&[2u32, 0, 2]).columns().id, [12, 10, 12]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an index is out of bounds.
    #[cfg(feature = "alloc")]
    #[must_use]
    #[track_caller]
    pub fn gather<I: Index>(&self, indices: &[I]) -> SoaVec<T>
    where
        T: CloneRow,
    {
        let mut picked = SoaVec::with_capacity(indices.len());
        // SAFETY: it is called with the rows, the indices and the room that it needs.
        self.gather_after(indices, &mut picked, |from, to| unsafe {
            bundles::gather::<T, I>(from, to, indices)
        });
        picked
    }

    /// As [`gather`](Self::gather). The result replaces the rows of `target`, and uses its memory.
    ///
    /// # Panics
    ///
    /// If an index is out of bounds. Then `target` is unchanged.
    #[cfg(feature = "alloc")]
    #[track_caller]
    pub fn gather_into<I: Index, A: Allocator>(&self, indices: &[I], target: &mut SoaVec<T, A>)
    where
        T: CloneRow,
    {
        self.gather_after(indices, target, |_, _| &ColumnSet::EMPTY);
    }

    /// For `pod` rows, `first` may gather some columns from the checked indices, and says which.
    #[cfg(feature = "alloc")]
    #[track_caller]
    fn gather_after<I: Index, A: Allocator>(
        &self,
        indices: &[I],
        target: &mut SoaVec<T, A>,
        first: impl FnOnce((&[Pointer], usize), &[Pointer]) -> &'static ColumnSet,
    ) where
        T: CloneRow,
    {
        check(indices, self.len());
        target.clear();
        if !T::SHAPE.is_pod() {
            let rows = self.view();
            return target
                .extend_by_index(indices.len(), |i| T::clone_row(rows.at(indices[i].widen())));
        }
        // SAFETY: the indices were checked, `pod` rows are bits, and each new row is written.
        unsafe {
            target.append_with(indices.len(), |room| {
                let rows = (self.table().pointers(), self.len());
                indexed::gather(
                    columns::<T>(),
                    rows,
                    room.pointers(),
                    indices,
                    first(rows, room.pointers()),
                );
            });
        }
    }

    /// Sets row `i` to a clone of row `indices[i]` of `source`, which may be structs or columns.
    ///
    /// # Panics
    ///
    /// If there is not one index for each row, or one is out of bounds. Then nothing has changed.
    #[track_caller]
    pub fn gather_from<I: Index>(
        &mut self,
        source: &(impl CloneSource<Row = T> + ?Sized),
        indices: &[I],
    ) {
        check_count("indices", indices.len(), self.len());
        match source.as_view() {
            Some(source) if T::SHAPE.is_pod() => {
                check(indices, source.len());
                let from = (source.table().pointers(), source.len());
                // SAFETY: the indices were checked, `pod` rows are bits, and `self` is exclusive.
                unsafe {
                    indexed::gather(
                        columns::<T>(),
                        from,
                        self.table().pointers(),
                        indices,
                        &ColumnSet::EMPTY,
                    )
                }
            }
            _ => {
                check(indices, source.row_count());
                self.set_each(|i| source.clone_at(indices[i].widen()));
            }
        }
    }

    /// Sets row `indices[i]` to a clone of row `i` of `source`, which may be structs or columns.
    /// Where an index repeats, the last wins.
    ///
    /// # Panics
    ///
    /// If there is not one index for each row of `source`, or one is out of bounds. Then nothing has
    /// changed.
    #[track_caller]
    pub fn scatter<I: Index>(
        &mut self,
        indices: &[I],
        source: &(impl CloneSource<Row = T> + ?Sized),
    ) {
        let table = *self.table();
        // SAFETY: `self` holds the rows exclusively.
        unsafe { scatter(table.pointers(), self.len(), indices, source) }
    }
}

/// # Safety
///
/// `rows` holds `len` live rows of `T`, which nothing else uses.
#[inline]
#[track_caller]
pub(crate) unsafe fn scatter<T: Soa, I: Index>(
    rows: impl Store,
    len: usize,
    indices: &[I],
    source: &(impl CloneSource<Row = T> + ?Sized),
) {
    check(indices, len);
    let view = source.as_view().filter(|_| T::SHAPE.is_pod());
    check_count(
        "indices",
        indices.len(),
        view.map_or_else(|| source.row_count(), |view| view.len()),
    );
    // SAFETY: the indices and their number were checked, and `pod` rows are bits.
    unsafe {
        match view.zip(rows.flat()) {
            Some((from, to)) => {
                indexed::scatter(columns::<T>(), from.table().pointers(), (to, len), indices)
            }
            None => (0..).zip(indices).for_each(|(i, index)| {
                drop(on_row!(rows, T, replace(index.widen(), source.clone_at(i))));
            }),
        }
    }
}
