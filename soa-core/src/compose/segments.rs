//! A view split at the caller's offsets.

use core::iter::FusedIterator;

use crate::slice::AnyView;
use crate::{Error, Soa, SoaSlice, View, ViewMut};

mod sealed {
    pub trait Sealed {}
}

/// An integer that offsets can be given in: `u16`, `u32`, `u64`, `usize`, `i32` or `i64`.
///
/// Offsets are checked once and then trusted, so no other type can be one.
///
/// ```compile_fail,E0277
/// #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
/// struct Fickle;
///
/// impl soa_core::compose::Offset for Fickle {
///     fn widen(self) -> i128 { 0 }
/// }
/// ```
pub trait Offset: Copy + Ord + Sync + sealed::Sealed {
    /// Its value.
    #[doc(hidden)]
    fn widen(self) -> i128;
}

macro_rules! offsets {
    ($($ty:ty)*) => {$(
        impl sealed::Sealed for $ty {}

        impl Offset for $ty {
            #[inline]
            fn widen(self) -> i128 {
                self as i128
            }
        }
    )*};
}

offsets!(u16 u32 u64 usize i32 i64);

/// The views between each offset and the next. See [`SoaSlice::split_by_offsets`].
///
/// With the feature `rayon`, `into_par_iter` shares them among threads.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct Segments<'o, V, O> {
    /// It owns only the rows from the first offset to the last. Others may have been handed out.
    rows: V,
    /// They never fall.
    offsets: &'o [O],
}

debug_as!([V, O: core::fmt::Debug] Segments<'_, V, O>, "Segments", |this| this.offsets);

/// Checks that the offsets never fall, and lie within `len` rows.
#[inline]
pub(super) fn check<O: Offset>(offsets: &[O], len: usize) -> Result<(), Error> {
    let (Some(first), Some(last)) = (offsets.first(), offsets.last()) else { return Ok(()) };
    // With no early exit, the pass over valid offsets is vectorised.
    let rise = offsets.iter().zip(&offsets[1..]).fold(true, |all, (a, b)| all & (a <= b));
    if rise && first.widen() >= 0 && last.widen() <= len as i128 {
        return Ok(());
    }
    let mut least = 0;
    for (index, offset) in offsets.iter().map(|offset| offset.widen()).enumerate() {
        if !(least as i128..=len as i128).contains(&offset) {
            return Err(Error::BadOffset { index, offset, least, most: len });
        }
        least = offset as usize;
    }
    Ok(())
}

impl<'o, V: AnyView, O: Offset> Segments<'o, V, O> {
    #[inline]
    fn new(rows: V, offsets: &'o [O]) -> Result<Self, Error> {
        check(offsets, rows.len()).map(|()| Self { rows, offsets })
    }

    /// # Safety
    ///
    /// The offsets have passed [`check`].
    #[cfg(feature = "alloc")]
    #[inline]
    pub(super) unsafe fn checked(rows: V, offsets: &'o [O]) -> Self {
        Self { rows, offsets }
    }

    /// Splits off the first `count` segments, or all that are left.
    #[inline]
    fn take_first(&mut self, count: usize) -> Self {
        let (offsets, count) = (self.offsets, count.min(self.len()));
        self.offsets = &offsets[count..];
        // SAFETY: a view is addresses and a length. The two copies own rows that do not overlap,
        // since the offsets never fall.
        let rows = unsafe { core::ptr::read(&self.rows) };
        Self { rows, offsets: offsets.get(..=count).unwrap_or_default() }
    }

    /// The rows of its first segment, if it has one.
    #[inline]
    fn into_first(self) -> Option<V> {
        let &[start, end, ..] = self.offsets else { return None };
        Some(self.rows.part(start.widen() as usize..end.widen() as usize))
    }
}

impl<V: AnyView, O: Offset> Iterator for Segments<'_, V, O> {
    type Item = V;

    #[inline]
    fn next(&mut self) -> Option<V> {
        (self.len() > 0).then(|| self.take_first(1))?.into_first()
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<V> {
        let _skipped = self.take_first(n);
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.offsets.len().saturating_sub(1);
        (len, Some(len))
    }

    counts_without_walking!();
}

impl<V: AnyView, O: Offset> DoubleEndedIterator for Segments<'_, V, O> {
    #[inline]
    fn next_back(&mut self) -> Option<V> {
        let others = self.take_first(self.len().checked_sub(1)?);
        core::mem::replace(self, others).into_first()
    }
}

impl<V: AnyView, O: Offset> ExactSizeIterator for Segments<'_, V, O> {}
impl<V: AnyView, O: Offset> FusedIterator for Segments<'_, V, O> {}

#[cfg(feature = "rayon")]
impl<V: AnyView, O: Offset> crate::rayon::Divisible for Segments<'_, V, O> {
    fn divide(mut self, mid: usize) -> (Self, Self) {
        (self.take_first(mid), self)
    }
}

#[cfg(feature = "rayon")]
impl<V: AnyView + Send, O: Offset> rayon::iter::IntoParallelIterator for Segments<'_, V, O> {
    type Item = V;
    type Iter = crate::rayon::Par<Self>;

    fn into_par_iter(self) -> Self::Iter {
        crate::rayon::Par(self)
    }
}

impl<T: Soa> SoaSlice<T> {
    /// One view for each pair of neighbouring offsets: `offsets[i]..offsets[i + 1]`.
    ///
    /// Rows before the first offset or after the last are left out.
    ///
    /// ```
    /// use soa_core::SoaVec;
    ///
    /// let rows = SoaVec::from([1, 2, 3]);
    /// let lengths: Vec<_> = rows.split_by_offsets(&[0, 2, 2, 3])?.map(|it| it.len()).collect();
    /// assert_eq!(lengths, [2, 0, 1]);
    /// # Ok::<(), soa_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an offset is negative, below the one before it, or past the end.
    pub fn split_by_offsets<'o, O: Offset>(
        &self,
        offsets: &'o [O],
    ) -> Result<Segments<'o, View<'_, T>, O>, Error> {
        Segments::new(self.view(), offsets)
    }

    /// The mutable form of [`split_by_offsets`](Self::split_by_offsets).
    pub fn split_by_offsets_mut<'o, O: Offset>(
        &mut self,
        offsets: &'o [O],
    ) -> Result<Segments<'o, ViewMut<'_, T>, O>, Error> {
        Segments::new(self.view_mut(), offsets)
    }
}

impl<T: Soa> View<'_, T> {
    /// See [`SoaSlice::split_by_offsets`].
    pub fn split_by_offsets<'o, O: Offset>(
        &self,
        offsets: &'o [O],
    ) -> Result<Segments<'o, Self, O>, Error> {
        Segments::new(*self, offsets)
    }
}

impl<T: Soa> ViewMut<'_, T> {
    /// See [`SoaSlice::split_by_offsets_mut`].
    pub fn into_split_by_offsets<O: Offset>(
        self,
        offsets: &[O],
    ) -> Result<Segments<'_, Self, O>, Error> {
        Segments::new(self, offsets)
    }
}
