//! A flattened array: the columns of each element in turn, with arrays as its proxies.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::mem::MaybeUninit;

use super::capabilities::{
    CloneRow, DebugRow, EqRow, HashRow, OrdRow, PartialEqRow, PartialOrdRow, Show,
};
use super::cursor::{Cursor, Unpacker};
use super::{Columns, ColumnsMut, Mut, PodRow, Proxies, Ref, Soa};
use crate::shape::Shape;

/// An array of `N` values of `$value`, which cannot panic.
///
/// `array::from_fn` would do, but a loop is only vectorised if all of this is inlined into it.
macro_rules! repeat {
    ($value:expr) => {{
        let mut array = MaybeUninit::<[_; N]>::uninit();
        let first = first_element(&mut array);
        let mut i = 0;
        while i < N {
            core::ptr::write(<*mut _>::add(first, i), $value);
            i += 1;
        }
        array.assume_init()
    }};
}

#[inline(always)]
fn first_element<E, const N: usize>(array: &mut MaybeUninit<[E; N]>) -> *mut E {
    array.as_mut_ptr().cast()
}

macro_rules! builders {
    ($($function:ident $form:ident)*) => {$(
        type $form = [$form<'a, T>; N];

        #[inline(always)]
        unsafe fn $function(at: &mut Cursor) -> Self::$form {
            // SAFETY: the caller's promise covers each element, and `repeat` fills the array.
            unsafe { repeat!(<T as Proxies<'a>>::$function(at)) }
        }
    )*};
}

impl<'a, T: Soa, const N: usize> Proxies<'a> for [T; N] {
    builders!(row Ref row_mut Mut column Columns column_mut ColumnsMut);

    #[inline]
    fn unpack(columns: Self::Columns, to: &mut Unpacker<'_>) {
        for element in columns {
            <T as Proxies<'a>>::unpack(element, to);
        }
    }

    #[inline]
    fn unpack_mut(columns: Self::ColumnsMut, to: &mut Unpacker<'_>) {
        for element in columns {
            <T as Proxies<'a>>::unpack_mut(element, to);
        }
    }
}

// SAFETY: the shape, the pointers and each function repeat those of `T`, `N` times.
unsafe impl<T: Soa, const N: usize> Soa for [T; N] {
    const SHAPE: &'static Shape = &Shape::of_array::<T, N>(T::SHAPE);
    type Pointers = [T::Pointers; N];
    type Arrays<const LEN: usize> = [T::Arrays<LEN>; N];

    #[inline(always)]
    unsafe fn read_row(at: &mut Cursor) -> Self {
        // SAFETY: the caller's promise covers each element, and `repeat` fills the array.
        unsafe { repeat!(T::read_row(at)) }
    }

    #[inline(always)]
    unsafe fn write_row(row: &Self, at: &mut Cursor) {
        for element in row {
            // SAFETY: the caller's promise covers each element.
            unsafe { T::write_row(element, at) }
        }
    }
}

// SAFETY: its leaves are those of `T`, and any elements make an array.
unsafe impl<T: PodRow, const N: usize> PodRow for [T; N] {}

impl<T: CloneRow, const N: usize> CloneRow for [T; N] {
    #[inline]
    fn clone_row(row: Ref<'_, Self>) -> Self {
        row.map(T::clone_row)
    }
}

impl<T: DebugRow, const N: usize> DebugRow for [T; N] {
    fn fmt_row(row: Ref<'_, Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(row.map(Show::<T>)).finish()
    }
}

impl<T: PartialEqRow, const N: usize> PartialEqRow for [T; N] {
    #[inline]
    fn eq_rows(a: Ref<'_, Self>, b: Ref<'_, Self>) -> bool {
        (0..N).all(|i| T::eq_rows(a[i], b[i]))
    }
}

impl<T: EqRow, const N: usize> EqRow for [T; N] {}

impl<T: PartialOrdRow, const N: usize> PartialOrdRow for [T; N] {
    #[inline]
    fn partial_cmp_rows(a: Ref<'_, Self>, b: Ref<'_, Self>) -> Option<Ordering> {
        let equal = Some(Ordering::Equal);
        (0..N)
            .map(|i| T::partial_cmp_rows(a[i], b[i]))
            .find(|order| *order != equal)
            .unwrap_or(equal)
    }
}

impl<T: OrdRow, const N: usize> OrdRow for [T; N] {
    #[inline]
    fn cmp_rows(a: Ref<'_, Self>, b: Ref<'_, Self>) -> Ordering {
        (0..N)
            .map(|i| T::cmp_rows(a[i], b[i]))
            .find(|order| order.is_ne())
            .unwrap_or(Ordering::Equal)
    }
}

impl<T: HashRow, const N: usize> HashRow for [T; N] {
    fn hash_row<H: Hasher>(row: Ref<'_, Self>, state: &mut H) {
        N.hash(state);
        for element in row {
            T::hash_row(element, state);
        }
    }
}
