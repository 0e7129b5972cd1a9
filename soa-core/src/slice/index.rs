//! Indices and ranges.

use core::ops::{
    Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};

use super::{SoaSlice, View, ViewMut};
use crate::{Mut, Ref, Soa};

/// What [`get`](super::SoaSlice::get) takes: a `usize` for a row, or any range for a view.
pub trait SoaIndex<'a, T: Soa + 'a> {
    /// The shared result.
    type Ref;
    /// The mutable result.
    type Mut;

    /// The result, or `None` if it is out of bounds.
    fn get(self, rows: View<'a, T>) -> Option<Self::Ref>;
    /// The mutable result, or `None` if it is out of bounds.
    fn get_mut(self, rows: ViewMut<'a, T>) -> Option<Self::Mut>;
}

impl<'a, T: Soa + 'a> SoaIndex<'a, T> for usize {
    type Ref = Ref<'a, T>;
    type Mut = Mut<'a, T>;

    #[inline]
    fn get(self, rows: View<'a, T>) -> Option<Self::Ref> {
        (self < rows.len()).then(|| rows.at(self))
    }

    #[inline]
    fn get_mut(self, rows: ViewMut<'a, T>) -> Option<Self::Mut> {
        (self < rows.len()).then(|| rows.into_at(self))
    }
}

macro_rules! ranges {
    ($bounds:ident: $($range:ty),*) => {$(
        impl<'a, T: Soa + 'a> SoaIndex<'a, T> for $range {
            type Ref = View<'a, T>;
            type Mut = ViewMut<'a, T>;

            #[inline]
            fn get(self, rows: View<'a, T>) -> Option<Self::Ref> {
                within($bounds(&self), rows.len()).map(|range| rows.slice(range))
            }

            #[inline]
            fn get_mut(self, rows: ViewMut<'a, T>) -> Option<Self::Mut> {
                within($bounds(&self), rows.len()).map(|range| rows.into_slice(range))
            }
        }
    )*};
}

ranges!(inclusive_bounds: RangeInclusive<usize>);
ranges!(
    bounds: Range<usize>,
    RangeFrom<usize>,
    RangeFull,
    RangeTo<usize>,
    RangeToInclusive<usize>,
    (Bound<usize>, Bound<usize>)
);

type Bounds = (Bound<usize>, Bound<usize>);

#[inline]
fn bounds(range: &impl RangeBounds<usize>) -> Bounds {
    (range.start_bound().cloned(), range.end_bound().cloned())
}

/// As an index, a range that has been iterated to its end lies just past that end.
#[inline]
fn inclusive_bounds(range: &RangeInclusive<usize>) -> Bounds {
    match bounds(range) {
        (_, Bound::Excluded(end)) => (Bound::Excluded(end), Bound::Included(end)),
        unspent => unspent,
    }
}

/// The rows that `range` names, which lie within `rows`. It panics as slicing does.
#[inline]
#[track_caller]
pub(crate) fn resolve(range: impl RangeBounds<usize>, rows: &[()]) -> Range<usize> {
    // The bounds are read once: a user's `RangeBounds` may answer differently each time.
    let bounds = bounds(&range);
    match within(bounds, rows.len()) {
        Some(range) => range,
        None => refuse(bounds, rows),
    }
}

/// The standard slice makes the same check, but for a pair of bounds it is never inlined.
#[inline(always)]
fn within((start, end): Bounds, len: usize) -> Option<Range<usize>> {
    let start = match start {
        Bound::Included(start) => start,
        Bound::Excluded(before) => before.checked_add(1)?,
        Bound::Unbounded => 0,
    };
    let end = match end {
        Bound::Included(last) => last.checked_add(1)?,
        Bound::Excluded(end) => end,
        Bound::Unbounded => len,
    };
    (start <= end && end <= len).then_some(start..end)
}

#[cold]
#[track_caller]
fn refuse(bounds: Bounds, rows: &[()]) -> ! {
    let _ = &rows[bounds];
    unreachable!("the standard slice refuses the same ranges")
}

impl<T: Soa> SoaSlice<T> {
    /// As [`get`](Self::get), with no check.
    ///
    /// # Safety
    ///
    /// `index` is in bounds.
    #[inline]
    pub unsafe fn get_unchecked<'a, I: SoaIndex<'a, T>>(&'a self, index: I) -> I::Ref {
        // SAFETY: the caller's promise.
        unsafe { self.view().get_unchecked(index) }
    }

    /// As [`get_mut`](Self::get_mut), with no check.
    ///
    /// # Safety
    ///
    /// `index` is in bounds.
    #[inline]
    pub unsafe fn get_unchecked_mut<'a, I: SoaIndex<'a, T>>(&'a mut self, index: I) -> I::Mut {
        // SAFETY: the caller's promise.
        unsafe { self.get_mut(index).unwrap_unchecked() }
    }
}

impl<'a, T: Soa> View<'a, T> {
    /// See [`SoaSlice::get_unchecked`].
    ///
    /// # Safety
    ///
    /// `index` is in bounds.
    #[inline]
    pub unsafe fn get_unchecked<I: SoaIndex<'a, T>>(&self, index: I) -> I::Ref {
        // SAFETY: the caller's promise.
        unsafe { self.get(index).unwrap_unchecked() }
    }
}
