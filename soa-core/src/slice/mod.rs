//! Borrowed rows: the unsized [`SoaSlice`], its two views, and their iterators.

mod borrowed;
pub(crate) mod bytes;
mod chunks;
pub(crate) mod column;
mod disjoint;
mod edit;
mod index;
mod iter;
mod parts;
mod search;
mod shorten;
#[cfg(feature = "alloc")]
pub(crate) mod sieve;
pub(crate) mod sort;
pub(crate) mod source;
mod split;
#[cfg_attr(not(feature = "alloc"), allow(dead_code))] // Tiles need a heap.
pub(crate) mod store;
mod swap;
pub(crate) mod table;
pub(crate) mod traits;
mod view;
mod view_mut;

use core::marker::PhantomData;
use core::ops::{Range, RangeBounds};
use core::ptr;

pub use borrowed::AnyView;
pub use chunks::{ArrayWindows, Chunks, ChunksExact, Windows};
pub use disjoint::DisjointIndex;
pub use index::SoaIndex;
pub use iter::{Cloned, Iter, IterMut};
pub use shorten::OneSidedRange;
pub use source::{CloneSource, RowSource};
pub use split::{ChunkBy, Split, SplitInclusive, SplitN};
pub use swap::SwapRows;
pub use view::View;
pub use view_mut::ViewMut;

use crate::{Columns, ColumnsMut, Mut, Ref, Soa};
use table::Table;

/// Rows stored as columns: what `[T]` is to `Vec<T>`. Every container and view dereferences to it.
///
/// A `&SoaSlice<T>` borrows the column pointers of its container, so a part of it is a [`View`] or a
/// [`ViewMut`], which has pointers of its own.
///
/// ```
/// use soa_core::{Soa, SoaSlice, SoaVec};
///
/// #[derive(Soa)]
/// struct Hit { energy: f32, id: u32 }
///
/// fn total(hits: &SoaSlice<Hit>) -> f32 {
///     hits.columns().energy.iter().sum()
/// }
///
/// let hits: SoaVec<Hit> = (0..4).map(|id| Hit { energy: 1.5, id }).collect();
/// assert_eq!(total(&hits), 6.0);
/// assert_eq!(total(&hits.slice(1..3)), 3.0);
/// ```
#[repr(C)]
pub struct SoaSlice<T: Soa> {
    /// Holds `rows.len()` live rows, which a reference to the slice borrows in its own way.
    table: Table<T>,
    owns: PhantomData<T>,
    /// Carries the length, and makes the type unsized so that two slices cannot be swapped.
    rows: [()],
}

impl<T: Soa> SoaSlice<T> {
    /// # Safety
    ///
    /// `table` holds `len` live rows, which may be shared for as long as it is borrowed.
    #[inline(always)]
    pub(crate) unsafe fn from_table(table: &Table<T>, len: usize) -> &Self {
        // SAFETY: the table is the only field with a size, and `repr(C)` puts it first.
        unsafe {
            &*(ptr::slice_from_raw_parts(ptr::from_ref(table).cast::<()>(), len) as *const Self)
        }
    }

    /// # Safety
    ///
    /// `table` holds `len` live rows, which nothing else uses for as long as it is borrowed.
    #[inline(always)]
    pub(crate) unsafe fn from_table_mut(table: &mut Table<T>, len: usize) -> &mut Self {
        // SAFETY: as in `from_table`.
        unsafe {
            &mut *(ptr::slice_from_raw_parts_mut(ptr::from_mut(table).cast::<()>(), len)
                as *mut Self)
        }
    }

    #[inline(always)]
    pub(crate) fn table(&self) -> &Table<T> {
        &self.table
    }

    /// The rows that `range` names. It panics as slicing does.
    #[inline]
    #[track_caller]
    pub(crate) fn resolve(&self, range: impl RangeBounds<usize>) -> Range<usize> {
        index::resolve(range, &self.rows)
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// All rows as a shared view.
    #[inline]
    pub fn view(&self) -> View<'_, T> {
        // SAFETY: `self` shares the rows for that lifetime.
        unsafe { View::from_table(self.table, self.len()) }
    }

    /// All rows as a mutable view.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        // SAFETY: `self` holds the rows exclusively for that lifetime.
        unsafe { ViewMut::from_table(self.table, self.len()) }
    }

    /// The columns, as a struct of slices.
    #[inline]
    pub fn columns(&self) -> Columns<'_, T> {
        self.view().columns()
    }

    /// The columns, as a struct of mutable slices.
    #[inline]
    pub fn columns_mut(&mut self) -> ColumnsMut<'_, T> {
        self.view_mut().into_columns()
    }

    /// Row `index`. It stands for `&slice[index]`.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn at(&self, index: usize) -> Ref<'_, T> {
        let () = self.rows[index];
        // SAFETY: the row exists, and `self` shares it.
        unsafe { self.table.row(index) }
    }

    /// Row `index`, mutably. It stands for `&mut slice[index]`.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn at_mut(&mut self, index: usize) -> Mut<'_, T> {
        let () = self.rows[index];
        // SAFETY: the row exists, and `self` holds it exclusively.
        unsafe { self.table.row_mut(index) }
    }

    /// The row at an index or the view of a range, or `None` if that is out of bounds.
    #[inline]
    pub fn get<'a, I: SoaIndex<'a, T>>(&'a self, index: I) -> Option<I::Ref> {
        index.get(self.view())
    }

    /// The mutable form of [`get`](Self::get).
    #[inline]
    pub fn get_mut<'a, I: SoaIndex<'a, T>>(&'a mut self, index: I) -> Option<I::Mut> {
        index.get_mut(self.view_mut())
    }

    /// A view of some rows. It stands for `&slice[range]`.
    ///
    /// # Panics
    ///
    /// If the range is backwards or out of bounds.
    #[inline]
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> View<'_, T> {
        self.view().slice(range)
    }

    /// A mutable view of some rows. It stands for `&mut slice[range]`.
    ///
    /// # Panics
    ///
    /// If the range is backwards or out of bounds.
    #[inline]
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T> {
        self.view_mut().into_slice(range)
    }

    /// The rows before `mid`, and the rest.
    ///
    /// # Panics
    ///
    /// If `mid > len`.
    #[inline]
    #[track_caller]
    pub fn split_at(&self, mid: usize) -> (View<'_, T>, View<'_, T>) {
        self.view().split_at(mid)
    }

    /// The mutable form of [`split_at`](Self::split_at).
    #[inline]
    #[track_caller]
    pub fn split_at_mut(&mut self, mid: usize) -> (ViewMut<'_, T>, ViewMut<'_, T>) {
        self.view_mut().into_split_at(mid)
    }

    /// An iterator over the rows.
    #[inline]
    pub fn iter(&self) -> Iter<'_, T> {
        self.view().into_iter()
    }

    /// An iterator over the rows, mutably. [`for_each_mut`](Self::for_each_mut) is faster.
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        self.view_mut().into_iter()
    }
}
