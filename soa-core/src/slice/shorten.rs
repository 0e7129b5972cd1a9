//! The methods that take rows off one end of a view.

use core::ops::{RangeBounds, RangeFrom, RangeTo, RangeToInclusive};

use super::borrowed::{take_back, take_front};
use super::{AnyView, View, ViewMut};
use crate::{Mut, Ref, Soa};

/// A range that reaches one end: `a..`, `..b` or `..=b`.
pub trait OneSidedRange: RangeBounds<usize> {
    /// Where the rows divide, and whether the range is the part in front.
    #[doc(hidden)]
    fn divide(self) -> Option<(usize, bool)>;
}

impl OneSidedRange for RangeFrom<usize> {
    fn divide(self) -> Option<(usize, bool)> {
        Some((self.start, false))
    }
}

impl OneSidedRange for RangeTo<usize> {
    fn divide(self) -> Option<(usize, bool)> {
        Some((self.end, true))
    }
}

impl OneSidedRange for RangeToInclusive<usize> {
    fn divide(self) -> Option<(usize, bool)> {
        Some((self.end.checked_add(1)?, true))
    }
}

/// Declares the methods that shorten a view.
macro_rules! split_off {
    ($view:ident of $row:ident: $range:ident $first:ident $last:ident) => {
        impl<'a, T: Soa> $view<'a, T> {
            /// Removes `range` from the view and returns it, or `None` if it is out of bounds.
            #[inline]
            pub fn $range(&mut self, range: impl OneSidedRange) -> Option<Self> {
                let (mid, front) = range.divide()?;
                let after = self.len().checked_sub(mid)?;
                Some(if front { take_front(self, mid) } else { take_back(self, after) })
            }

            /// Removes the first row from the view and returns it.
            #[inline]
            pub fn $first(&mut self) -> Option<$row<'a, T>> {
                self.$range(..1).map(|first| first.pick(0))
            }

            /// Removes the last row from the view and returns it.
            #[inline]
            pub fn $last(&mut self) -> Option<$row<'a, T>> {
                self.$range(self.len().checked_sub(1)?..).map(|last| last.pick(0))
            }
        }
    };
}

split_off!(View of Ref: split_off split_off_first split_off_last);
split_off!(ViewMut of Mut: split_off_mut split_off_first_mut split_off_last_mut);
