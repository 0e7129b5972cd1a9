//! Appending many rows to a [`SoaVec`].

use core::iter;
use core::ops::RangeBounds;

use allocator_api2::alloc::Allocator;

use super::SoaVec;
use crate::containers::fill::{Count, fill};
use crate::{CloneRow, CloneSource, Ref, Soa, View};

/// The most bytes reserved on the word of an iterator's size hint, which may be wrong.
const TRUSTED_HINT_BYTES: usize = 1 << 20;

impl<T: Soa> SoaVec<T> {
    /// Collects from an iterator whose length can be believed.
    #[track_caller]
    pub(crate) fn from_exact(rows: impl ExactSizeIterator<Item = T>) -> Self {
        let mut new = Self::with_capacity(rows.len());
        new.fill_spare(rows);
        new
    }

    /// Moves `rows` into columns.
    #[track_caller]
    pub(crate) fn from_structs<R>(rows: R) -> Self
    where
        R: AsRef<[T]> + IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    {
        if !T::SHAPE.is_pod() {
            return Self::from_exact(rows.into_iter());
        }
        let rows = rows.as_ref();
        let mut new = Self::with_capacity(rows.len());
        // SAFETY: `pod` rows are bits, and a slice of them is always copied in bulk.
        unsafe { new.append_with(rows.len(), |room| _ = room.copy_from(rows, rows.len())) };
        new
    }

    /// Clones `rows` into columns.
    #[track_caller]
    pub(crate) fn from_source(rows: &(impl CloneSource<Row = T> + ?Sized)) -> Self {
        let mut new = Self::with_capacity(rows.row_count());
        new.extend_from_slice(rows);
        new
    }

    /// What `soa_vec![row; count]` calls.
    #[doc(hidden)]
    #[track_caller]
    pub fn from_row(row: T, count: usize) -> Self
    where
        T: Clone,
    {
        let mut new = Self::with_capacity(count);
        new.resize(count, row);
        new
    }
}

impl<T: Soa, A: Allocator> SoaVec<T, A> {
    /// Appends a clone of each row of `rows`, which may be structs or columns.
    #[track_caller]
    pub fn extend_from_slice(&mut self, rows: &(impl CloneSource<Row = T> + ?Sized)) {
        let count = rows.row_count();
        self.reserve(count);
        // SAFETY: `pod` rows are bits, and there is room after `len`, which `rows` cannot borrow.
        let copy = || unsafe { self.buffer.table.advance(self.len).copy_from(rows, count) };
        if T::SHAPE.is_pod() && copy() {
            self.len += count;
        } else {
            self.extend_by_index(count, |i| rows.clone_at(i));
        }
    }

    /// Appends a clone of each row of a view.
    pub fn extend_from_view(&mut self, rows: View<'_, T>)
    where
        T: CloneRow,
    {
        if T::SHAPE.is_pod() {
            // SAFETY: `pod` rows are bits.
            unsafe { self.append_bits(&rows) }
        } else {
            self.extend_by_index(rows.len(), |i| T::clone_row(rows.at(i)));
        }
    }

    /// What the derived `Extend` of shared proxies calls.
    #[doc(hidden)]
    pub fn extend_from_proxies<'a>(&mut self, rows: impl IntoIterator<Item = Ref<'a, T>>)
    where
        T: CloneRow + 'a,
    {
        self.extend(rows.into_iter().map(T::clone_row));
    }

    /// Appends a clone of each of its own rows in `range`.
    ///
    /// # Panics
    ///
    /// If the range is backwards or out of bounds.
    #[track_caller]
    pub fn extend_from_within(&mut self, range: impl RangeBounds<usize>)
    where
        T: CloneRow,
    {
        let range = self.resolve(range);
        self.reserve(range.len());
        // SAFETY: the rows are live. With room reserved, appending neither moves nor touches them.
        self.extend_from_view(unsafe { View::from_range(self.buffer.table, range) });
    }

    /// Sets the length, by dropping rows or by appending clones of `row`.
    #[track_caller]
    pub fn resize(&mut self, len: usize, row: T)
    where
        T: Clone,
    {
        self.truncate(len);
        let count = len - self.len;
        if T::SHAPE.is_pod() {
            // SAFETY: `pod` rows are bits, and each new row is written.
            unsafe { self.append_with(count, |room| room.repeat(row, count)) }
        } else {
            self.extend_exact(iter::repeat_n(row, count));
        }
    }

    /// Sets the length, by dropping rows or by appending what `make` returns.
    #[track_caller]
    pub fn resize_with(&mut self, len: usize, mut make: impl FnMut() -> T) {
        self.truncate(len);
        self.extend_exact((self.len..len).map(|_| make()));
    }

    #[inline]
    #[track_caller]
    pub(crate) fn extend_exact(&mut self, rows: impl ExactSizeIterator<Item = T>) {
        self.reserve(rows.len());
        self.fill_spare(rows);
    }

    /// Appends `row(0)`, `row(1)` and so on. Unlike an iterator's, they pass through no `Option`, which
    /// for a row with a `String` would be a copy that waits for the clone's writes.
    #[inline]
    #[track_caller]
    pub(crate) fn extend_by_index(&mut self, count: usize, mut row: impl FnMut(usize) -> T) {
        self.reserve(count);
        let (table, first, mut done) = (self.buffer.table, self.len, Count(0, &mut self.len));
        for i in 0..count {
            // SAFETY: that place is within the capacity, and holds no live row.
            unsafe { table.write(first + i, row(i)) };
            done.0 += 1;
        }
    }

    /// Appends rows until the capacity is reached, or they end. It returns whether they ended.
    #[inline]
    fn fill_spare(&mut self, rows: impl Iterator<Item = T>) -> bool {
        // SAFETY: those places are within the capacity, and hold no live row.
        unsafe { fill(self.buffer.table, self.len..self.capacity(), &mut self.len, rows) }
    }
}

/// The room to make for one row that has come, and `hint` that may follow: in proportion to the `len`
/// that have really come.
pub(crate) fn believed<T>(hint: usize, len: usize) -> usize {
    let most = len.saturating_mul(15).max(TRUSTED_HINT_BYTES / size_of::<T>().max(1));
    hint.min(most).saturating_add(1)
}

impl<T: Soa, A: Allocator> Extend<T> for SoaVec<T, A> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, rows: I) {
        let mut rows = rows.into_iter();
        while let Some(row) = rows.next() {
            if self.len == self.capacity() {
                self.grow(believed::<T>(rows.size_hint().0, self.len));
            }
            self.push(row);
            if self.fill_spare(rows.by_ref()) {
                break;
            }
        }
    }
}

impl<'a, T: Soa + Copy, A: Allocator> Extend<&'a T> for SoaVec<T, A> {
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, rows: I) {
        self.extend(rows.into_iter().copied());
    }
}

impl<T: Soa> FromIterator<T> for SoaVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        let mut new = Self::new();
        new.extend(rows);
        // Doubling leaves less room than this, so the size hint was too large.
        if new.capacity() / 2 > new.len.max(32) {
            new.shrink_to_fit();
        }
        new
    }
}
