//! Conversions to and from a [`Tiled`], and its standard traits.

use alloc::vec::Vec;
use core::fmt;

use allocator_api2::alloc::Allocator;

use super::Tiled;
use crate::containers::convert::{append_pod, room_for};
use crate::containers::fill::{fill, one_by_one};
use crate::containers::vec::extend::believed;
use crate::row::capabilities::Show;
use crate::shape::columns;
use crate::slice::column::indexed;
use crate::slice::store::Store;
use crate::{
    CloneRow, CloneSource, DebugRow, EqRow, PartialEqRow, Ref, RowSource, Soa, SoaSlice, SoaVec,
    View,
};

impl<T: Soa, const N: usize> Tiled<T, N> {
    /// Appends a clone of each row of `rows`, which may be in any layout.
    #[track_caller]
    pub fn extend_from_slice(&mut self, rows: &(impl CloneSource<Row = T> + ?Sized)) {
        match (rows.as_view(), rows.as_structs()) {
            (Some(rows), _) if T::SHAPE.is_pod() => {
                self.reserve(rows.len());
                let (from, to) = ((rows.table().pointers(), 0), (self.store(), self.len));
                // SAFETY: there is room, and `pod` rows are bits.
                unsafe { indexed::copy(columns::<T>(), from, to, rows.len()) };
                self.len += rows.len();
            }
            (_, Some(rows)) if T::SHAPE.is_pod() => self.append_pod(rows),
            _ => self.extend_exact((0..rows.row_count()).map(|i| rows.clone_at(i))),
        }
    }

    fn append_pod(&mut self, mut rows: &[T]) {
        assert!(T::SHAPE.is_pod());
        self.reserve(rows.len());
        while let Some(part) = rows.split_off(..rows.len().min(N - self.len % N))
            && !part.is_empty()
        {
            // SAFETY: the part fits in what is left of one tile, and `pod` rows are bits.
            unsafe {
                let (tile, first) = self.store().locate::<T>(self.len);
                tile.advance(first).copy_from(part, part.len());
            }
            self.len += part.len();
        }
    }

    /// A copy of the rows as an array of structs.
    pub fn to_vec(&self) -> Vec<T>
    where
        T: CloneRow,
    {
        let mut rows = room_for(self.len);
        self.append_to_vec(&mut rows);
        rows
    }

    /// See [`SoaSlice::append_to_vec`].
    pub fn append_to_vec(&self, target: &mut Vec<T>)
    where
        T: CloneRow,
    {
        target.reserve(self.len);
        self.tiles().for_each(|tile| tile.append_to_vec(target));
    }

    /// A copy of the rows as whole columns.
    pub fn to_soa_vec(&self) -> SoaVec<T>
    where
        T: CloneRow,
    {
        self.pod_columns().unwrap_or_else(|| SoaVec::from_source(self))
    }

    fn pod_columns(&self) -> Option<SoaVec<T>> {
        let mut rows = T::SHAPE.is_pod().then(|| SoaVec::with_capacity(self.len))?;
        // SAFETY: `pod` rows are bits, and each new row is written.
        unsafe {
            rows.append_with(self.len, |room| {
                indexed::copy(columns::<T>(), (self.store(), 0), (room.pointers(), 0), self.len)
            });
        }
        Some(rows)
    }

    fn from_source(rows: &(impl CloneSource<Row = T> + ?Sized)) -> Self {
        let mut new = Self::new();
        new.extend_from_slice(rows);
        new
    }

    fn from_exact(rows: impl ExactSizeIterator<Item = T>) -> Self {
        let mut new = Self::new();
        new.extend_exact(rows);
        new
    }

    #[inline]
    pub(super) fn extend_exact(&mut self, rows: impl ExactSizeIterator<Item = T>) {
        self.reserve(rows.len());
        self.extend(rows);
    }
}

impl<T: Soa, const N: usize> Extend<T> for Tiled<T, N> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, rows: I) {
        let mut rows = rows.into_iter();
        while let Some(row) = rows.next() {
            if self.len == self.capacity {
                self.reserve(believed::<T>(rows.size_hint().0, self.len));
            }
            self.push(row);
            // SAFETY: the tile of the last row exists, and the rest of it holds no live row.
            let ended = unsafe {
                let (tile, last) = self.store().locate::<T>(self.len - 1);
                let (places, len, rows) = (last + 1..N, &mut self.len, rows.by_ref());
                // Short tiles have too few rows to convert in bulk.
                if N < 32 {
                    one_by_one(tile, places, len, rows)
                } else {
                    fill(tile, places, len, rows)
                }
            };
            if ended {
                break;
            }
        }
    }
}

impl<T: Soa, const N: usize> FromIterator<T> for Tiled<T, N> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        let mut new = Self::new();
        new.extend(rows);
        // Doubling leaves less room than this, so the size hint was too large.
        if new.capacity / 2 > new.len.max(N) {
            new.shrink_to_fit();
        }
        new
    }
}

/// Declares conversions into a `Tiled`.
macro_rules! into_tiled {
    ($(|$rows:ident| $convert:expr, for $([$($generics:tt)*] $ty:ty),*;)*) => {$($(
        impl<$($generics)*, const N: usize> From<$ty> for Tiled<T, N> {
            fn from($rows: $ty) -> Self {
                $convert
            }
        }
    )*)*};
}

into_tiled! {
    |rows| Self::from_source(&rows), for
        [T: Soa + Clone] &[T],
        [T: CloneRow] &SoaSlice<T>,
        [T: CloneRow, A: Allocator] &SoaVec<T, A>,
        [T: CloneRow] View<'_, T>;
    |rows| Self::from_exact(rows.into_iter()), for
        [T: Soa, A: Allocator] SoaVec<T, A>,
        [T: Soa, const LEN: usize] [T; LEN];
}

impl<T: Soa, const N: usize> From<Vec<T>> for Tiled<T, N> {
    fn from(rows: Vec<T>) -> Self {
        if !T::SHAPE.is_pod() {
            return Self::from_exact(rows.into_iter());
        }
        let mut new = Self::new();
        new.append_pod(&rows);
        new
    }
}

impl<T: Soa, const N: usize> From<Tiled<T, N>> for Vec<T> {
    fn from(rows: Tiled<T, N>) -> Self {
        let mut structs = room_for(rows.len);
        if !rows.tiles().all(|tile| append_pod(&tile, &mut structs)) {
            structs.extend(rows);
        }
        structs
    }
}

impl<T: Soa, const N: usize> From<Tiled<T, N>> for SoaVec<T> {
    fn from(rows: Tiled<T, N>) -> Self {
        rows.pod_columns().unwrap_or_else(|| Self::from_exact(rows.into_iter()))
    }
}

impl<T: Soa, const N: usize> RowSource for Tiled<T, N> {
    type Row = T;

    #[inline]
    fn row_count(&self) -> usize {
        self.len
    }

    #[inline]
    fn row_at(&self, index: usize) -> Ref<'_, T> {
        self.at(index)
    }
}

impl<T: CloneRow, const N: usize> CloneSource for Tiled<T, N> {
    #[inline]
    fn clone_at(&self, index: usize) -> T {
        T::clone_row(self.at(index))
    }
}

impl<T: CloneRow, const N: usize> Clone for Tiled<T, N> {
    fn clone(&self) -> Self {
        let mut new = Self::new();
        new.clone_from(self);
        new
    }

    fn clone_from(&mut self, source: &Self) {
        self.clear();
        if !T::SHAPE.is_pod() {
            return self.extend_from_slice(source);
        }
        self.reserve(source.len);
        // SAFETY: there is room for as many tiles, and `pod` rows are bits.
        unsafe {
            source
                .start()
                .cast::<u8>()
                .copy_to_nonoverlapping(self.start().cast(), source.live_bytes())
        };
        self.len = source.len;
    }
}

impl<T: DebugRow, const N: usize> fmt::Debug for Tiled<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(Show::<T>)).finish()
    }
}

impl<T: PartialEqRow, R: RowSource<Row = T> + ?Sized, const N: usize> PartialEq<R> for Tiled<T, N> {
    fn eq(&self, other: &R) -> bool {
        self.len == other.row_count()
            && (0..self.len).all(|i| T::eq_rows(self.at(i), other.row_at(i)))
    }
}

impl<T: EqRow, const N: usize> Eq for Tiled<T, N> {}
