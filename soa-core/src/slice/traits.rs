//! Standard traits of [`SoaSlice`], and their forwarding from what dereferences to it.

use core::fmt;

use super::{SoaSlice, View, ViewMut};
use crate::row::capabilities::Show;
use crate::{DebugRow, EqRow, PartialEqRow, Soa};

impl<T: DebugRow> fmt::Debug for SoaSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(Show::<T>)).finish()
    }
}

impl<T: PartialEqRow> PartialEq for SoaSlice<T> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(a, b)| T::eq_rows(a, b))
    }
}

impl<T: EqRow> Eq for SoaSlice<T> {}

impl<T: Soa> AsRef<Self> for SoaSlice<T> {
    fn as_ref(&self) -> &Self {
        self
    }
}

/// Lets `&$ty`, and `&mut $ty` if asked, stand for the slice that it dereferences to.
macro_rules! borrows_as_slice {
    ([$($generics:tt)*] $ty:ty) => {
        impl<$($generics)*> AsRef<$crate::SoaSlice<T>> for $ty {
            #[inline]
            fn as_ref(&self) -> &$crate::SoaSlice<T> {
                self
            }
        }

        impl<'r, $($generics)*> IntoIterator for &'r $ty {
            type Item = $crate::Ref<'r, T>;
            type IntoIter = $crate::Iter<'r, T>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                $crate::SoaSlice::iter(self)
            }
        }
    };
    (mut [$($generics:tt)*] $ty:ty) => {
        $crate::slice::traits::borrows_as_slice!([$($generics)*] $ty);

        impl<$($generics)*> AsMut<$crate::SoaSlice<T>> for $ty {
            #[inline]
            fn as_mut(&mut self) -> &mut $crate::SoaSlice<T> {
                self
            }
        }

        impl<'r, $($generics)*> IntoIterator for &'r mut $ty {
            type Item = $crate::Mut<'r, T>;
            type IntoIter = $crate::IterMut<'r, T>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                $crate::SoaSlice::iter_mut(self)
            }
        }
    };
}
pub(crate) use borrows_as_slice;

/// Prints and compares `$ty` as the slice that it dereferences to.
macro_rules! compares_as_slice {
    ($ty:ty) => {
        impl<T: $crate::DebugRow> core::fmt::Debug for $ty {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                (**self).fmt(f)
            }
        }

        impl<T: $crate::PartialEqRow, R: AsRef<$crate::SoaSlice<T>> + ?Sized> PartialEq<R> for $ty {
            fn eq(&self, other: &R) -> bool {
                **self == *other.as_ref()
            }
        }

        impl<T: $crate::EqRow> Eq for $ty {}
    };
}
#[cfg(feature = "alloc")]
pub(crate) use compares_as_slice;

borrows_as_slice!([T: Soa] View<'_, T>);
borrows_as_slice!(mut [T: Soa] ViewMut<'_, T>);
compares_as_slice!(View<'_, T>);
compares_as_slice!(ViewMut<'_, T>);
