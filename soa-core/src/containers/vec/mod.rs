//! A growable container.

mod buffer;
mod into_iter;

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

pub use into_iter::IntoIter;

use crate::error::or_raise;
use crate::slice::traits::{borrows_as_slice, compares_as_slice};
use crate::{CloneRow, Error, Soa, SoaSlice, View};
use buffer::Buffer;

/// The most bytes reserved on the word of an iterator's size hint, which may be wrong.
const TRUSTED_HINT_BYTES: usize = 1 << 20;

/// A growable list of rows, stored as aligned columns in one allocation.
///
/// It has the methods of [`SoaSlice`].
///
/// ```
/// use soa_core::{Soa, SoaVec};
///
/// #[derive(Soa)]
/// struct Track { name: String, length: f32 }
///
/// let mut tracks = SoaVec::new();
/// tracks.push(Track { name: "muon".into(), length: 2.0 });
/// *tracks.at_mut(0).length += 1.0;
/// assert_eq!(tracks.columns().length, [3.0]);
/// ```
pub struct SoaVec<T: Soa> {
    /// Its first `len` rows are live.
    buffer: Buffer<T>,
    len: usize,
    owns: PhantomData<T>,
}

impl<T: Soa> SoaVec<T> {
    /// An empty list. It does not allocate.
    pub const fn new() -> Self {
        Self { buffer: Buffer::new(), len: 0, owns: PhantomData }
    }

    /// An empty list with room for `capacity` rows.
    ///
    /// # Panics
    ///
    /// If that is more than `isize::MAX` bytes.
    #[track_caller]
    pub fn with_capacity(capacity: usize) -> Self {
        let mut new = Self::new();
        if capacity > new.capacity() {
            // SAFETY: the capacity rises.
            or_raise(unsafe { new.buffer.grow(0, capacity) });
        }
        new
    }

    /// Collects from an iterator of the standard library, whose length can be believed.
    pub(super) fn from_exact(rows: impl ExactSizeIterator<Item = T>) -> Self {
        let mut new = Self::with_capacity(rows.len());
        new.fill_spare(rows);
        new
    }

    /// The number of rows that fit before it must allocate again.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.buffer.capacity()
    }

    /// Makes room for at least `additional` more rows.
    ///
    /// # Panics
    ///
    /// If that is more than `isize::MAX` bytes.
    #[inline]
    #[track_caller]
    pub fn reserve(&mut self, additional: usize) {
        if additional > self.capacity() - self.len {
            self.grow(additional);
        }
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn grow(&mut self, additional: usize) {
        let needed = or_raise(
            self.len.checked_add(additional).ok_or(Error::CapacityOverflow { len: additional }),
        );
        // Each column takes an alignment unit however short it is, so start with one that is full.
        let least = (T::ALIGN * T::SHAPE.column_count() / size_of::<T>().max(1)).clamp(1, 32);
        let capacity = needed.max(self.capacity().saturating_mul(2)).max(least);
        // SAFETY: the caller found that `needed` exceeds the capacity.
        or_raise(unsafe { self.buffer.grow(self.len, capacity) });
    }

    /// Appends a row.
    #[inline]
    pub fn push(&mut self, row: T) {
        let len = self.len;
        if len == self.capacity() {
            self.grow(1);
        }
        // SAFETY: there is room at `len`.
        unsafe { self.buffer.table.write(len, row) };
        self.len = len + 1;
    }

    /// Removes the last row and returns it.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        // SAFETY: the row was live, and is no longer counted.
        Some(unsafe { self.buffer.table.read(self.len) })
    }

    /// Drops all rows from `len` on.
    pub fn truncate(&mut self, len: usize) {
        if len < self.len {
            let old = core::mem::replace(&mut self.len, len);
            // SAFETY: the rows were live, and are no longer counted.
            unsafe { self.buffer.table.drop_rows(len..old) }
        }
    }

    /// Drops all rows, and keeps the memory.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Appends a clone of each struct in `rows`.
    pub fn extend_from_slice(&mut self, rows: &[T])
    where
        T: Clone,
    {
        self.reserve(rows.len());
        self.fill_spare(rows.iter().cloned());
    }

    /// Appends a clone of each row of a view.
    pub fn extend_from_view(&mut self, rows: View<'_, T>)
    where
        T: CloneRow,
    {
        self.reserve(rows.len());
        if T::SHAPE.is_pod() {
            // SAFETY: there is room after `len`, `rows` cannot borrow it, and `pod` rows are bits.
            unsafe { rows.table().copy_to(&self.buffer.table.advance(self.len), rows.len()) };
            self.len += rows.len();
        } else {
            self.fill_spare(rows.iter().map(T::clone_row));
        }
    }

    /// Appends rows until they end or the capacity is reached.
    #[inline]
    fn fill_spare(&mut self, rows: impl Iterator<Item = T>) {
        /// Keeps the length in a register, and stores it even if the iterator panics.
        struct Count<'a>(usize, &'a mut usize);

        impl Drop for Count<'_> {
            #[inline]
            fn drop(&mut self) {
                *self.1 = self.0;
            }
        }

        let (table, spare) = (self.buffer.table, self.len..self.capacity());
        let mut count = Count(self.len, &mut self.len);
        for (i, row) in spare.zip(rows) {
            // SAFETY: `i` is below the capacity, and is the first row that is not live.
            unsafe { table.write(i, row) };
            count.0 = i + 1;
        }
    }
}

impl<T: Soa> Drop for SoaVec<T> {
    fn drop(&mut self) {
        self.clear();
    }
}

impl<T: Soa> Default for SoaVec<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: CloneRow> Clone for SoaVec<T> {
    fn clone(&self) -> Self {
        Self::from(&**self)
    }

    fn clone_from(&mut self, source: &Self) {
        self.clear();
        self.extend_from_view(source.view());
    }
}

impl<T: Soa> Extend<T> for SoaVec<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, rows: I) {
        let mut rows = rows.into_iter();
        while let Some(row) = rows.next() {
            // The hint is believed only in proportion to the rows that have really come.
            let believable =
                self.len.saturating_mul(15).max(TRUSTED_HINT_BYTES / size_of::<T>().max(1));
            self.reserve(rows.size_hint().0.min(believable).saturating_add(1));
            self.push(row);
            self.fill_spare(rows.by_ref());
            if self.len < self.capacity() {
                break;
            }
        }
    }
}

impl<T: Soa> FromIterator<T> for SoaVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        let mut new = Self::new();
        new.extend(rows);
        new
    }
}

impl<T: Soa> Deref for SoaVec<T> {
    type Target = SoaSlice<T>;

    #[inline(always)]
    fn deref(&self) -> &SoaSlice<T> {
        // SAFETY: `self` owns `len` live rows, and is shared for that long.
        unsafe { SoaSlice::from_table(&self.buffer.table, self.len) }
    }
}

impl<T: Soa> DerefMut for SoaVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut SoaSlice<T> {
        // SAFETY: `self` owns `len` live rows, and is borrowed exclusively for that long.
        unsafe { SoaSlice::from_table_mut(&mut self.buffer.table, self.len) }
    }
}

borrows_as_slice!(mut [T: Soa] SoaVec<T>);
compares_as_slice!(SoaVec<T>);
