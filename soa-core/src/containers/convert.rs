//! Conversions between rows and columns, and between containers.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::{BinaryHeap, VecDeque};
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ptr::NonNull;

use allocator_api2::alloc::Allocator;

use super::block::advise_huge_pages;
use super::{Collection, SoaVec};
use crate::slice::column::transpose::to_structs;
use crate::{CloneRow, PodRow, Soa, SoaArray, SoaSlice, View, ViewMut};

/// An empty `Vec` with room for `len` rows, on huge pages if it is large.
pub(crate) fn room_for<T>(len: usize) -> Vec<T> {
    let mut rows = Vec::<T>::with_capacity(len);
    advise_huge_pages(rows.as_mut_ptr().cast(), len * size_of::<T>());
    rows
}

/// Appends a copy of each of `rows`, if they are `pod`, and returns whether it did.
#[inline]
pub(crate) fn append_pod<T: Soa>(rows: &SoaSlice<T>, to: &mut Vec<T>) -> bool {
    if T::SHAPE.is_pod() {
        to.reserve(rows.len());
        // SAFETY: the rows are `pod`, there is room for them, and each is written.
        unsafe {
            to_structs(rows.table(), NonNull::from_mut(to.spare_capacity_mut()).cast(), rows.len());
            to.set_len(to.len() + rows.len());
        }
    }
    T::SHAPE.is_pod()
}

// The bounds are on the methods, since only there does the error name the missing attribute.
impl<T: Soa> SoaSlice<T> {
    /// A copy of the rows as an array of structs.
    pub fn to_vec(&self) -> Vec<T>
    where
        T: CloneRow,
    {
        let mut rows = room_for(self.len());
        self.append_to_vec(&mut rows);
        rows
    }

    /// Appends a copy of the rows to an array of structs, whose memory a frame loop can keep.
    pub fn append_to_vec(&self, target: &mut Vec<T>)
    where
        T: CloneRow,
    {
        if !append_pod(self, target) {
            let rows = self.view();
            target.extend((0..rows.len()).map(move |i| T::clone_row(rows.at(i))));
        }
    }

    /// A copy of the rows, still as columns.
    pub fn to_soa_vec(&self) -> SoaVec<T>
    where
        T: CloneRow,
    {
        self.repeat(1)
    }

    /// The rows, `n` times over.
    ///
    /// # Panics
    ///
    /// If that is more than `isize::MAX` bytes.
    #[track_caller]
    pub fn repeat(&self, n: usize) -> SoaVec<T>
    where
        T: CloneRow,
    {
        let len = self.len().checked_mul(n).expect("capacity overflow");
        let mut new = SoaVec::with_capacity(len);
        if len > 0 {
            new.extend_from_view(self.view());
        }
        while new.len() < len {
            new.extend_from_within(..new.len().min(len - new.len()));
        }
        new
    }
}

impl<T: CloneRow> alloc::borrow::ToOwned for SoaSlice<T> {
    type Owned = SoaVec<T>;

    fn to_owned(&self) -> SoaVec<T> {
        self.to_soa_vec()
    }
}

impl<T: Soa, A: Allocator> SoaVec<T, A> {
    /// The rows as an array of structs.
    pub fn into_vec(self) -> Vec<T> {
        self.into()
    }

    /// The rows as a boxed array of structs.
    pub fn into_boxed_slice(self) -> Box<[T]> {
        self.into_vec().into_boxed_slice()
    }
}

/// Declares conversions out of a `SoaVec` that pass through a `Vec`.
macro_rules! through_vec {
    ($($ty:ty $(: $bound:ident)?),*) => {$(
        impl<T: Soa $(+ $bound)?, A: Allocator> From<SoaVec<T, A>> for $ty {
            fn from(rows: SoaVec<T, A>) -> Self {
                rows.into_vec().into()
            }
        }
    )*};
}

through_vec!(Box<[T]>, Rc<[T]>, VecDeque<T>, BinaryHeap<T>: Ord);
#[cfg(target_has_atomic = "ptr")]
through_vec!(alloc::sync::Arc<[T]>);

impl<T: CloneRow> From<&SoaSlice<T>> for Vec<T> {
    fn from(rows: &SoaSlice<T>) -> Self {
        rows.to_vec()
    }
}

impl<T: CloneRow> From<View<'_, T>> for Vec<T> {
    fn from(rows: View<'_, T>) -> Self {
        rows.to_vec()
    }
}

impl<T: Soa, A: Allocator, const N: usize> TryFrom<SoaVec<T, A>> for [T; N] {
    /// The list, unchanged, if it does not have `N` rows.
    type Error = SoaVec<T, A>;

    fn try_from(rows: SoaVec<T, A>) -> Result<Self, Self::Error> {
        if rows.len() != N {
            return Err(rows);
        }
        let mut rows = rows.into_iter();
        Ok(core::array::from_fn(|_| rows.next().expect("the length was checked")))
    }
}

impl<T: Soa, A: Allocator, const N: usize> TryFrom<SoaVec<T, A>> for SoaArray<T, N> {
    /// The list, unchanged, if it does not have `N` rows.
    type Error = SoaVec<T, A>;

    fn try_from(rows: SoaVec<T, A>) -> Result<Self, Self::Error> {
        <[T; N]>::try_from(rows).map(Self::new)
    }
}

impl<T: Soa, A: Allocator> From<SoaVec<T, A>> for Vec<T> {
    fn from(rows: SoaVec<T, A>) -> Self {
        let mut structs = room_for(rows.len());
        if !append_pod(&rows, &mut structs) {
            let (len, mut rows) = (rows.len(), rows.into_iter());
            structs.extend((0..len).map(|_| rows.next().expect("the iterator knows its length")));
        }
        structs
    }
}

/// Declares conversions into a `SoaVec`.
macro_rules! into_soa_vec {
    ($(|$rows:ident| $convert:expr, for $([$($generics:tt)*] $ty:ty),*;)*) => {$($(
        impl<$($generics)*> From<$ty> for SoaVec<T> {
            fn from($rows: $ty) -> Self {
                $convert
            }
        }
    )*)*};
}

into_soa_vec! {
    |rows| Self::from_source(&rows), for
        [T: Soa + Clone] &[T],
        [T: Soa + Clone] &mut [T],
        [T: Soa + Clone, const N: usize] &[T; N],
        [T: Soa + Clone, const N: usize] &mut [T; N];
    |rows| Self::from_structs(rows), for
        [T: Soa] Vec<T>,
        [T: Soa] Box<[T]>,
        [T: Soa, const N: usize] [T; N];
    |rows| Self::from_exact(rows.into_iter()), for
        [T: Soa] VecDeque<T>,
        [T: Soa, const N: usize] SoaArray<T, N>;
    |rows| rows.into_owned().into(), for
        [T: Soa + Clone] Cow<'_, [T]>;
    |rows| rows.to_soa_vec(), for
        [T: CloneRow] &SoaSlice<T>,
        [T: CloneRow] View<'_, T>,
        [T: CloneRow] ViewMut<'_, T>;
}

impl<T: PodRow> From<&[T]> for Collection<T> {
    fn from(rows: &[T]) -> Self {
        Self::from_structs(rows, ())
    }
}

impl<T: PodRow> From<&SoaSlice<T>> for Collection<T> {
    fn from(rows: &SoaSlice<T>) -> Self {
        Self::from_slice(rows, ())
    }
}

impl<T: PodRow, A: Allocator> From<&SoaVec<T, A>> for Collection<T> {
    fn from(rows: &SoaVec<T, A>) -> Self {
        Self::from_slice(rows, ())
    }
}

impl<T: PodRow> From<View<'_, T>> for Collection<T> {
    fn from(rows: View<'_, T>) -> Self {
        Self::from_slice(&rows, ())
    }
}
