//! Standard traits of [`SoaSlice`], and their forwarding from containers and views.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};

use super::{SoaSlice, View, ViewMut};
use crate::row::capabilities::Show;
use crate::{DebugRow, EqRow, HashRow, OrdRow, PartialEqRow, PartialOrdRow, RowSource, Soa};

impl<T: DebugRow> fmt::Debug for SoaSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(Show::<T>)).finish()
    }
}

impl<T: PartialEqRow, R: RowSource<Row = T> + ?Sized> PartialEq<R> for SoaSlice<T> {
    fn eq(&self, other: &R) -> bool {
        self.len() == other.row_count()
            && self.iter().enumerate().all(|(i, row)| T::eq_rows(row, other.row_at(i)))
    }
}

impl<T: EqRow> Eq for SoaSlice<T> {}

impl<T: PartialOrdRow, R: RowSource<Row = T> + ?Sized> PartialOrd<R> for SoaSlice<T> {
    fn partial_cmp(&self, other: &R) -> Option<Ordering> {
        let len = other.row_count();
        let mut orders =
            self.iter().zip(0..len).map(|(row, i)| T::partial_cmp_rows(row, other.row_at(i)));
        orders.find(|order| *order != Some(Ordering::Equal)).unwrap_or(Some(self.len().cmp(&len)))
    }
}

impl<T: OrdRow> Ord for SoaSlice<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        let mut orders = self.iter().zip(other).map(|(a, b)| T::cmp_rows(a, b));
        orders.find(|order| order.is_ne()).unwrap_or(self.len().cmp(&other.len()))
    }
}

impl<T: HashRow> Hash for SoaSlice<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.len().hash(state);
        self.iter().for_each(|row| T::hash_row(row, state));
    }
}

impl<T: Soa> AsRef<Self> for SoaSlice<T> {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl<T: Soa> AsMut<Self> for SoaSlice<T> {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl<'a, T: Soa> From<&'a SoaSlice<T>> for View<'a, T> {
    fn from(rows: &'a SoaSlice<T>) -> Self {
        rows.view()
    }
}

impl<'a, T: Soa> From<&'a mut SoaSlice<T>> for ViewMut<'a, T> {
    fn from(rows: &'a mut SoaSlice<T>) -> Self {
        rows.view_mut()
    }
}

impl<'a, T: Soa> From<ViewMut<'a, T>> for View<'a, T> {
    fn from(rows: ViewMut<'a, T>) -> Self {
        rows.into_view()
    }
}

/// Lets `&$ty`, and `&mut $ty` if asked, be iterated as its `view` and `view_mut` are.
macro_rules! iterates_as_view {
    ([$($generics:tt)*] $ty:ty) => {
        $crate::slice::traits::iterates_as_view!(@one ['r, $($generics)*] 'r, &'r $ty, view, Ref, Iter, [T: Sync]);
    };
    (mut [$($generics:tt)*] $ty:ty) => {
        $crate::slice::traits::iterates_as_view!([$($generics)*] $ty);
        $crate::slice::traits::iterates_as_view!(@one ['r, $($generics)*] 'r, &'r mut $ty, view_mut, Mut, IterMut, [T: Send]);
    };
    (@one [$($generics:tt)*] $r:lifetime, $borrow:ty, $view:ident, $item:ident, $iter:ident, [$($threads:tt)*]) => {
        impl<$($generics)*> IntoIterator for $borrow {
            type Item = $crate::$item<$r, T>;
            type IntoIter = $crate::$iter<$r, T>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.$view().into_iter()
            }
        }

        #[cfg(feature = "rayon")]
        impl<$($generics)*> ::rayon::iter::IntoParallelIterator for $borrow
        where
            $($threads)*,
            $crate::$item<$r, T>: Send,
        {
            type Item = $crate::$item<$r, T>;
            type Iter = $crate::rayon::Par<$crate::$iter<$r, T>>;

            fn into_par_iter(self) -> Self::Iter {
                $crate::rayon::Par(self.into_iter())
            }
        }
    };
}
pub(crate) use iterates_as_view;

/// Lets `&$ty`, and `&mut $ty` if asked, stand for the slice that it dereferences to.
macro_rules! borrows_as_slice {
    ([$($generics:tt)*] $ty:ty) => {
        $crate::slice::traits::borrows_as_slice!(@shared [$($generics)*] $ty);
        $crate::slice::traits::iterates_as_view!([$($generics)*] $ty);
    };
    (mut [$($generics:tt)*] $ty:ty) => {
        $crate::slice::traits::borrows_as_slice!(@shared [$($generics)*] $ty);
        $crate::slice::traits::iterates_as_view!(mut [$($generics)*] $ty);

        impl<$($generics)*> AsMut<$crate::SoaSlice<T>> for $ty {
            #[inline]
            fn as_mut(&mut self) -> &mut $crate::SoaSlice<T> {
                self
            }
        }
    };
    (@shared [$($generics:tt)*] $ty:ty) => {
        $crate::slice::source::same_source!([$($generics)*] $ty => $crate::SoaSlice<T>, T);

        impl<$($generics)*> AsRef<$crate::SoaSlice<T>> for $ty {
            #[inline]
            fn as_ref(&self) -> &$crate::SoaSlice<T> {
                self
            }
        }
    };
}
pub(crate) use borrows_as_slice;

/// Prints, compares, hashes and serialises `$ty` as the slice of its `view`.
macro_rules! compares_as_slice {
    ([$($generics:tt)*] $ty:ty) => {
        impl<T: $crate::DebugRow, $($generics)*> core::fmt::Debug for $ty {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                (*self.view()).fmt(f)
            }
        }

        impl<T: $crate::PartialEqRow, R: $crate::RowSource<Row = T> + ?Sized, $($generics)*> PartialEq<R> for $ty {
            fn eq(&self, other: &R) -> bool {
                *self.view() == *other
            }
        }

        impl<T: $crate::EqRow, $($generics)*> Eq for $ty {}

        impl<T: $crate::PartialOrdRow, R: $crate::RowSource<Row = T> + ?Sized, $($generics)*> PartialOrd<R> for $ty {
            fn partial_cmp(&self, other: &R) -> Option<core::cmp::Ordering> {
                (*self.view()).partial_cmp(other)
            }
        }

        impl<T: $crate::OrdRow, $($generics)*> Ord for $ty {
            fn cmp(&self, other: &Self) -> core::cmp::Ordering {
                (*self.view()).cmp(&other.view())
            }
        }

        impl<T: $crate::HashRow, $($generics)*> core::hash::Hash for $ty {
            fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
                (*self.view()).hash(state);
            }
        }

        #[cfg(feature = "serde")]
        impl<T: $crate::serde::SerializeRow, $($generics)*> ::serde::Serialize for $ty {
            fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                (*self.view()).serialize(serializer)
            }
        }

        $crate::slice::traits::compares_as_slice!(@from [$($generics)*] $ty, [T]);
        $crate::slice::traits::compares_as_slice!(@from [$($generics)*] $ty, &[T]);
        $crate::slice::traits::compares_as_slice!(@from [const LEN: usize, $($generics)*] $ty, [T; LEN]);
        #[cfg(feature = "alloc")]
        $crate::slice::traits::compares_as_slice!(@from [$($generics)*] $ty, alloc::vec::Vec<T>);
    };
    (@from [$($generics:tt)*] $ty:ty, $structs:ty) => {
        impl<T: $crate::PartialEqRow, $($generics)*> PartialEq<$ty> for $structs {
            fn eq(&self, other: &$ty) -> bool {
                *other == *self
            }
        }
    };
}
pub(crate) use compares_as_slice;

borrows_as_slice!([T: Soa] View<'_, T>);
borrows_as_slice!(mut [T: Soa] ViewMut<'_, T>);
compares_as_slice!([] View<'_, T>);
compares_as_slice!([] ViewMut<'_, T>);
