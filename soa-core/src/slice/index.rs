//! Indices and ranges.

use core::ops::{
    Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};

use super::{View, ViewMut};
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

    #[inline(always)]
    fn get(self, rows: View<'a, T>) -> Option<Self::Ref> {
        (self < rows.len()).then(|| rows.at(self))
    }

    #[inline(always)]
    fn get_mut(self, rows: ViewMut<'a, T>) -> Option<Self::Mut> {
        (self < rows.len()).then(|| rows.into_at(self))
    }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl<'a, T: Soa + 'a> SoaIndex<'a, T> for $range {
            type Ref = View<'a, T>;
            type Mut = ViewMut<'a, T>;

            #[inline(always)]
            fn get(self, rows: View<'a, T>) -> Option<Self::Ref> {
                rows.rows.get(bounds(&self)).is_some().then(|| rows.slice(self))
            }

            #[inline(always)]
            fn get_mut(self, rows: ViewMut<'a, T>) -> Option<Self::Mut> {
                rows.rows.get(bounds(&self)).is_some().then(|| rows.into_slice(self))
            }
        }
    )*};
}

ranges!(
    Range<usize>,
    RangeFrom<usize>,
    RangeFull,
    RangeInclusive<usize>,
    RangeTo<usize>,
    RangeToInclusive<usize>,
    (Bound<usize>, Bound<usize>)
);

#[inline(always)]
fn bounds(range: &impl RangeBounds<usize>) -> (Bound<usize>, Bound<usize>) {
    (range.start_bound().cloned(), range.end_bound().cloned())
}

/// The rows that `range` names, which lie within `rows`. It panics as slicing does.
#[inline(always)]
#[track_caller]
pub(crate) fn resolve(range: impl RangeBounds<usize>, rows: &[()]) -> Range<usize> {
    // The bounds are read once: a user's `RangeBounds` may answer differently each time.
    let bounds = bounds(&range);
    let len = rows[bounds].len();
    let start = match bounds.0 {
        Bound::Included(start) => start,
        Bound::Excluded(before) => before + 1,
        Bound::Unbounded => 0,
    };
    start..start + len
}
