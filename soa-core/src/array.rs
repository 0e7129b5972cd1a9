//! A fixed number of rows, with no heap.

use core::marker::PhantomData;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr::NonNull;

use crate::shape::{Kind, Shape, columns};
use crate::slice::table::Table;
use crate::slice::traits::{compares_as_slice, iterates_as_view};
use crate::{
    CloneRow, CloneSource, Columns, ColumnsMut, Iter, IterMut, Mut, Ref, RowSource, Soa, SoaIndex,
    View, ViewMut,
};

/// `N` rows, stored as columns inside the value itself: what `[T; N]` is to `Vec<T>`.
///
/// It holds no pointers, so it does not dereference to a [`SoaSlice`](crate::SoaSlice). It has the
/// commonest methods itself, and [`view`](Self::view) and [`view_mut`](Self::view_mut) have all.
/// Each column is aligned for its own type, not to `T::ALIGN`.
///
/// ```
/// use soa_core::{Soa, SoaArray};
///
/// #[derive(Soa)]
/// struct Sensor { gain: f32, id: u8 }
///
/// static SENSORS: SoaArray<Sensor, 2> =
///     SoaArray::new([Sensor { gain: 0.5, id: 7 }, Sensor { gain: 2.0, id: 3 }]);
/// assert_eq!(SENSORS.columns().id, [7, 3]);
///
/// let mut sensors = SoaArray::<_, 3>::from_fn(|i| Sensor { gain: 1.0, id: i as u8 });
/// sensors.view_mut().reverse();
/// assert_eq!(sensors.columns().id, [2, 1, 0]);
/// ```
pub struct SoaArray<T: Soa, const N: usize> {
    /// Holds `N` live rows.
    columns: MaybeUninit<T::Arrays<N>>,
    owns: PhantomData<T>,
}

// SAFETY: it is `N` values of `T`, in another order.
unsafe impl<T: Soa + Send, const N: usize> Send for SoaArray<T, N> {}
// SAFETY: as for `Send`.
unsafe impl<T: Soa + Sync, const N: usize> Sync for SoaArray<T, N> {}

/// Notes where each leaf of `shape` starts in its `Arrays<len>`, which is laid out by the rules of
/// `repr(C)` from `offset` on. It returns the end.
const fn place(
    shape: &Shape,
    len: usize,
    offset: usize,
    starts: &mut [usize],
    mut leaf: usize,
) -> usize {
    let mut end = offset.next_multiple_of(shape.column_align());
    let mut i = 0;
    match shape.kind() {
        Kind::Leaf(_) => {
            starts[leaf] = end;
            end += shape.size() * len;
        }
        Kind::Array { element, .. } => {
            while i * element.column_count() < shape.column_count() {
                end = place(element, len, end, starts, leaf + i * element.column_count());
                i += 1;
            }
        }
        Kind::Struct { fields, .. } => {
            while i < fields.len() {
                end = place(fields[i].shape, len, end, starts, leaf);
                leaf += fields[i].shape.column_count();
                i += 1;
            }
        }
    }
    end.next_multiple_of(shape.column_align())
}

impl<T: Soa, const N: usize> SoaArray<T, N> {
    /// The byte offset of each column, as a `usize` in the room of each pointer.
    const STARTS: MaybeUninit<T::Pointers> = {
        let mut room = MaybeUninit::<T::Pointers>::zeroed();
        // SAFETY: there is one pointer for each column, and zero is a valid `usize`.
        let starts = unsafe {
            core::slice::from_raw_parts_mut(room.as_mut_ptr().cast(), columns::<T>().len())
        };
        assert!(place(T::SHAPE, N, 0, starts, 0) == size_of::<T::Arrays<N>>());
        room
    };

    /// Where column `k` starts.
    ///
    /// # Safety
    ///
    /// The column exists, and `starts` is [`STARTS`](Self::STARTS).
    #[inline(always)]
    const unsafe fn start(starts: &MaybeUninit<T::Pointers>, k: usize) -> usize {
        // SAFETY: the caller's promise.
        unsafe { starts.as_ptr().cast::<usize>().add(k).read() }
    }

    /// Moves `rows` into columns.
    pub const fn new(rows: [T; N]) -> Self {
        let rows = ManuallyDrop::new(rows);
        let mut stored = MaybeUninit::<T::Arrays<N>>::uninit();
        let (from, to) = ((&raw const rows).cast::<u8>(), stored.as_mut_ptr().cast::<u8>());
        let (starts, mut k) = (Self::STARTS, 0);
        while k < columns::<T>().len() {
            let (column, mut i) = (&columns::<T>()[k], 0);
            while i < N && column.size > 0 {
                // SAFETY: this is leaf `k` of row `i` and its place. Each moves once.
                unsafe {
                    let value = from.add(i * size_of::<T>() + column.offset);
                    value.copy_to_nonoverlapping(
                        to.add(Self::start(&starts, k) + i * column.size),
                        column.size,
                    );
                }
                i += 1;
            }
            k += 1;
        }
        Self { columns: stored, owns: PhantomData }
    }

    /// The rows that `row` makes from their indices.
    pub fn from_fn(row: impl FnMut(usize) -> T) -> Self {
        Self::new(core::array::from_fn(row))
    }

    /// The rows as an array of structs.
    pub fn into_array(self) -> [T; N] {
        let this = ManuallyDrop::new(self);
        let table = Self::table(NonNull::from_ref(&this.columns));
        // SAFETY: each row is live and is read once, and the originals are not dropped.
        core::array::from_fn(|i| unsafe { table.read(i) })
    }

    #[inline(always)]
    fn table(columns: NonNull<MaybeUninit<T::Arrays<N>>>) -> Table<T> {
        let (mut table, starts) = (Table::EMPTY, Self::STARTS);
        for (k, start) in table.pointers_mut().iter_mut().enumerate() {
            // SAFETY: the callers pass their own field, and each column lies within it.
            *start = unsafe { columns.cast::<u8>().add(Self::start(&starts, k)) };
        }
        table
    }

    /// All rows as a shared view.
    #[inline]
    pub fn view(&self) -> View<'_, T> {
        // SAFETY: `self` owns `N` live rows, and is shared for that lifetime.
        unsafe { View::from_table(Self::table(NonNull::from_ref(&self.columns)), N) }
    }

    /// All rows as a mutable view.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        // SAFETY: `self` owns `N` live rows, and is borrowed exclusively for that lifetime.
        unsafe { ViewMut::from_table(Self::table(NonNull::from_mut(&mut self.columns)), N) }
    }

    /// `N`.
    pub const fn len(&self) -> usize {
        N
    }

    /// Whether `N` is 0.
    pub const fn is_empty(&self) -> bool {
        N == 0
    }

    /// See [`SoaSlice::columns`](crate::SoaSlice::columns).
    #[inline]
    pub fn columns(&self) -> Columns<'_, T> {
        self.view().columns()
    }

    /// See [`SoaSlice::columns_mut`](crate::SoaSlice::columns_mut).
    #[inline]
    pub fn columns_mut(&mut self) -> ColumnsMut<'_, T> {
        self.view_mut().into_columns()
    }

    /// See [`SoaSlice::at`](crate::SoaSlice::at).
    #[inline]
    #[track_caller]
    pub fn at(&self, index: usize) -> Ref<'_, T> {
        self.view().at(index)
    }

    /// See [`SoaSlice::at_mut`](crate::SoaSlice::at_mut).
    #[inline]
    #[track_caller]
    pub fn at_mut(&mut self, index: usize) -> Mut<'_, T> {
        self.view_mut().into_at(index)
    }

    /// See [`SoaSlice::get`](crate::SoaSlice::get).
    #[inline]
    pub fn get<'a, I: SoaIndex<'a, T>>(&'a self, index: I) -> Option<I::Ref> {
        index.get(self.view())
    }

    /// See [`SoaSlice::get_mut`](crate::SoaSlice::get_mut).
    #[inline]
    pub fn get_mut<'a, I: SoaIndex<'a, T>>(&'a mut self, index: I) -> Option<I::Mut> {
        index.get_mut(self.view_mut())
    }

    /// See [`SoaSlice::iter`](crate::SoaSlice::iter).
    #[inline]
    pub fn iter(&self) -> Iter<'_, T> {
        self.into_iter()
    }

    /// See [`SoaSlice::iter_mut`](crate::SoaSlice::iter_mut).
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        self.into_iter()
    }

    /// See [`SoaSlice::for_each_mut`](crate::SoaSlice::for_each_mut).
    #[inline]
    pub fn for_each_mut<'a>(&'a mut self, body: impl FnMut(Mut<'a, T>)) {
        crate::zip(self).for_each(body);
    }
}

impl<T: Soa, const N: usize> Drop for SoaArray<T, N> {
    fn drop(&mut self) {
        // SAFETY: the rows are live, and are never used again.
        unsafe { Self::table(NonNull::from_mut(&mut self.columns)).drop_rows(0..N) }
    }
}

impl<T: CloneRow, const N: usize> Clone for SoaArray<T, N> {
    fn clone(&self) -> Self {
        Self::from_fn(|i| self.clone_at(i))
    }
}

impl<T: Soa + Default, const N: usize> Default for SoaArray<T, N> {
    fn default() -> Self {
        Self::from_fn(|_| T::default())
    }
}

impl<T: Soa, const N: usize> From<[T; N]> for SoaArray<T, N> {
    fn from(rows: [T; N]) -> Self {
        Self::new(rows)
    }
}

impl<T: Soa, const N: usize> From<SoaArray<T, N>> for [T; N] {
    fn from(rows: SoaArray<T, N>) -> Self {
        rows.into_array()
    }
}

impl<T: Soa, const N: usize> IntoIterator for SoaArray<T, N> {
    type Item = T;
    type IntoIter = core::array::IntoIter<T, N>;

    fn into_iter(self) -> Self::IntoIter {
        self.into_array().into_iter()
    }
}

impl<T: Soa, const N: usize> RowSource for SoaArray<T, N> {
    type Row = T;

    fn row_count(&self) -> usize {
        N
    }

    #[inline]
    fn row_at(&self, index: usize) -> Ref<'_, T> {
        self.at(index)
    }

    fn as_view(&self) -> Option<View<'_, T>> {
        Some(self.view())
    }
}

impl<T: CloneRow, const N: usize> CloneSource for SoaArray<T, N> {
    #[inline]
    fn clone_at(&self, index: usize) -> T {
        T::clone_row(self.at(index))
    }
}

iterates_as_view!(mut [T: Soa, const N: usize] SoaArray<T, N>);
compares_as_slice!([const N: usize] SoaArray<T, N>);
