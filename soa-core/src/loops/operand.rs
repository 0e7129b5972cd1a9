//! What a loop can run over.

use super::rows::{Indices, Rows, SliceMut};
use crate::{Soa, SoaSlice, View, ViewMut};

/// An operand of [`zip`](super::zip) that gives the loop the index of each row.
#[derive(Clone, Copy, Debug)]
pub struct RowIndex;

/// Something that [`zip`](super::zip) can run over.
///
/// | operand | the closure gets |
/// |---|---|
/// | [`RowIndex`] | `usize` |
/// | `&` a container or [`SoaSlice`], or a [`View`] | `HitRef` |
/// | `&mut` a container or [`SoaSlice`], or a [`ViewMut`] | `HitMut` |
/// | `&` a slice, array or `Vec` | `&T` |
/// | `&mut` a slice, array or `Vec` | `&mut T` |
/// | a tuple of up to 12 operands | a tuple |
#[diagnostic::on_unimplemented(
    message = "a loop cannot run over `{Self}`",
    note = "operands are `RowIndex`, views, references to containers and slices, and tuples of those"
)]
pub trait Operand {
    /// What the closure gets for each row.
    type Item;
    #[doc(hidden)]
    type Rows: Rows<Item = Self::Item>;
    #[doc(hidden)]
    fn into_rows(self) -> Self::Rows;
}

macro_rules! operands {
    ($($(#[$cfg:meta])? [$($generics:tt)*] $operand:ty => $rows:ty, |$it:pat_param| $convert:expr;)*) => {$(
        $(#[$cfg])?
        impl<$($generics)*> Operand for $operand {
            type Item = <$rows as Rows>::Item;
            type Rows = $rows;

            #[inline]
            fn into_rows(self) -> $rows {
                let $it = self;
                $convert
            }
        }
    )*};
}

operands! {
    [] RowIndex => Indices, |_| Indices(0);
    ['a, T: Soa] View<'a, T> => View<'a, T>, |rows| rows;
    ['a, T: Soa] ViewMut<'a, T> => ViewMut<'a, T>, |rows| rows;
    ['a, T: Soa] &'a SoaSlice<T> => View<'a, T>, |rows| rows.view();
    ['a, T: Soa] &'a View<'_, T> => View<'a, T>, |rows| rows.view();
    ['a, T: Soa] &'a ViewMut<'_, T> => View<'a, T>, |rows| rows.view();
    ['a, T: Soa] &'a mut SoaSlice<T> => ViewMut<'a, T>, |rows| rows.view_mut();
    ['a, T: Soa] &'a mut ViewMut<'_, T> => ViewMut<'a, T>, |rows| rows.view_mut();
    ['a, T: Soa, const N: usize] &'a crate::SoaArray<T, N> => View<'a, T>, |rows| rows.view();
    ['a, T: Soa, const N: usize] &'a mut crate::SoaArray<T, N> => ViewMut<'a, T>, |rows| rows.view_mut();
    ['a, F] &'a [F] => &'a [F], |values| values;
    ['a, F] &'a mut [F] => SliceMut<'a, F>, |values| values.into();
    ['a, F, const N: usize] &'a [F; N] => &'a [F], |values| values;
    ['a, F, const N: usize] &'a mut [F; N] => SliceMut<'a, F>, |values| values.as_mut_slice().into();
    #[cfg(feature = "alloc")]
    ['a, F] &'a alloc::vec::Vec<F> => &'a [F], |values| values;
    #[cfg(feature = "alloc")]
    ['a, F] &'a mut alloc::vec::Vec<F> => SliceMut<'a, F>, |values| values.as_mut_slice().into();
    #[cfg(feature = "alloc")]
    ['a, T: Soa, A: allocator_api2::alloc::Allocator] &'a crate::SoaVec<T, A> => View<'a, T>, |rows| rows.view();
    #[cfg(feature = "alloc")]
    ['a, T: Soa, A: allocator_api2::alloc::Allocator] &'a mut crate::SoaVec<T, A> => ViewMut<'a, T>, |rows| rows.view_mut();
    #[cfg(feature = "alloc")]
    ['a, T: crate::PodRow, S: crate::ScalarsOf<T>] &'a crate::Collection<T, S> => View<'a, T>, |rows| rows.view();
    #[cfg(feature = "alloc")]
    ['a, T: crate::PodRow, S: crate::ScalarsOf<T>] &'a mut crate::Collection<T, S> => ViewMut<'a, T>, |rows| rows.view_mut();
}
