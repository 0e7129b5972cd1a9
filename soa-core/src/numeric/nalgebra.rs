#![doc = include_str!("nalgebra.md")]

use core::fmt;
use core::ops::{AddAssign, DivAssign, Index, IndexMut, MulAssign, SubAssign};

use nalgebra::{ArrayStorage, SMatrix, Scalar};

use crate::members::Members;
use crate::members::raw::Walk;
use crate::row::cursor::{Cursor, Unpacker};
use crate::shape::Shape;
use crate::{AsRow, AsRowMut, CloneRow, DebugRow, Leaf, PartialEqRow, PodRow, Proxies, Ref, Soa};

/// A leaf that can be the component of a matrix, such as `f32`.
pub trait Component:
    Scalar
    + Leaf
    + PodRow
    + for<'a> Proxies<
        'a,
        Ref = &'a Self,
        Mut = &'a mut Self,
        Columns = &'a [Self],
        ColumnsMut = &'a mut [Self],
    >
{
}

macro_rules! components {
    ($($ty:ty)*) => { $(impl Component for $ty {})* };
}

components!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64 bool);
#[cfg(feature = "half")]
components!(half::f16 half::bf16);

/// A shared borrow of one matrix.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct MatrixRef<'a, S, const R: usize, const C: usize>([[&'a S; R]; C]);

/// A mutable borrow of one matrix.
#[repr(transparent)]
pub struct MatrixMut<'a, S, const R: usize, const C: usize>([[&'a mut S; R]; C]);

macro_rules! builders {
    ($($function:ident $form:ident $wrap:expr;)*) => {$(
        #[inline(always)]
        unsafe fn $function(at: &mut Cursor) -> Self::$form {
            // SAFETY: the caller's promise, for the same columns.
            $wrap(unsafe { <[[S; R]; C] as Proxies<'a>>::$function(at) })
        }
    )*};
}

impl<'a, S: Component, const R: usize, const C: usize> Proxies<'a> for SMatrix<S, R, C> {
    type Ref = MatrixRef<'a, S, R, C>;
    type Mut = MatrixMut<'a, S, R, C>;
    type Columns = [[&'a [S]; R]; C];
    type ColumnsMut = [[&'a mut [S]; R]; C];

    builders! {
        row Ref MatrixRef;
        row_mut Mut MatrixMut;
        column Columns core::convert::identity;
        column_mut ColumnsMut core::convert::identity;
    }

    #[inline]
    fn unpack(columns: Self::Columns, to: &mut Unpacker<'_>) {
        <[[S; R]; C] as Proxies<'a>>::unpack(columns, to);
    }

    #[inline]
    fn unpack_mut(columns: Self::ColumnsMut, to: &mut Unpacker<'_>) {
        <[[S; R]; C] as Proxies<'a>>::unpack_mut(columns, to);
    }
}

// SAFETY: the matrix is `repr(C)` around `[[S; R]; C]`, and everything here is that array's.
unsafe impl<S: Component, const R: usize, const C: usize> Soa for SMatrix<S, R, C> {
    const SHAPE: &'static Shape = {
        assert!(size_of::<Self>() == size_of::<[[S; R]; C]>());
        if C == 1 { <[S; R]>::SHAPE } else { <[[S; R]; C]>::SHAPE }
    };
    type Pointers = <[[S; R]; C] as Soa>::Pointers;
    type Arrays<const LEN: usize> = <[[S; R]; C] as Soa>::Arrays<LEN>;

    #[inline(always)]
    unsafe fn read_row(at: &mut Cursor) -> Self {
        // SAFETY: the caller's promise.
        Self::from_array_storage(ArrayStorage(unsafe { Soa::read_row(at) }))
    }

    #[inline(always)]
    unsafe fn write_row(row: &Self, at: &mut Cursor) {
        // SAFETY: the caller's promise.
        unsafe { Soa::write_row(&row.data.0, at) }
    }
}

// SAFETY: its leaves are those of `S`, and any components make a matrix.
unsafe impl<S: Component, const R: usize, const C: usize> PodRow for SMatrix<S, R, C> {}

// SAFETY: it has the leaves of the array.
unsafe impl<V, X, S: Component, const R: usize, const C: usize> Members<V, X> for SMatrix<S, R, C>
where
    [[S; R]; C]: Members<V, X>,
{
    #[inline]
    unsafe fn walk(at: &mut Walk, visitor: &mut V) {
        // SAFETY: the caller's promise.
        unsafe { <[[S; R]; C]>::walk(at, visitor) }
    }
}

impl<S: Component, const R: usize, const C: usize> CloneRow for SMatrix<S, R, C> {
    #[inline(always)]
    fn clone_row(row: Ref<'_, Self>) -> Self {
        crate::proxy::copy_pod::<Self>(row)
    }
}

impl<S: Component, const R: usize, const C: usize> DebugRow for SMatrix<S, R, C> {
    fn fmt_row(row: Ref<'_, Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&row.get(), f)
    }
}

impl<S: Component, const R: usize, const C: usize> PartialEqRow for SMatrix<S, R, C> {
    #[inline]
    fn eq_rows(a: Ref<'_, Self>, b: Ref<'_, Self>) -> bool {
        a.0 == b.0
    }
}

// SAFETY: it is the row itself.
unsafe impl<S: Component, const R: usize, const C: usize> AsRow for SMatrix<S, R, C> {
    type Row = Self;
    const IS_PROXY: bool = false;
}

// SAFETY: it is the row itself.
unsafe impl<S: Component, const R: usize, const C: usize> AsRowMut for SMatrix<S, R, C> {}
// SAFETY: it is the mutable proxy.
unsafe impl<S: Component, const R: usize, const C: usize> AsRowMut for MatrixMut<'_, S, R, C> {}

macro_rules! proxies {
    ($($proxy:ident)*) => {$(
        // SAFETY: it is a proxy of the matrix.
        unsafe impl<S: Component, const R: usize, const C: usize> AsRow for $proxy<'_, S, R, C> {
            type Row = SMatrix<S, R, C>;
        }

        impl<S: Component, const R: usize, const C: usize> $proxy<'_, S, R, C> {
            /// The value.
            #[inline(always)]
            pub fn get(&self) -> SMatrix<S, R, C> {
                self.to_row()
            }
        }

        /// The component at `(row, column)`.
        impl<S, const R: usize, const C: usize> Index<(usize, usize)> for $proxy<'_, S, R, C> {
            type Output = S;

            #[inline(always)]
            fn index(&self, (row, column): (usize, usize)) -> &S {
                self.0[column][row]
            }
        }

        /// The components, column by column.
        impl<S, const R: usize, const C: usize> Index<usize> for $proxy<'_, S, R, C> {
            type Output = S;

            #[inline(always)]
            fn index(&self, index: usize) -> &S {
                self.0.as_flattened()[index]
            }
        }

        impl<S: Component, const R: usize, const C: usize> fmt::Debug for $proxy<'_, S, R, C> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.get().fmt(f)
            }
        }
    )*};
}

proxies!(MatrixRef MatrixMut);

impl<S: Component, const R: usize, const C: usize> MatrixMut<'_, S, R, C> {
    /// Stores a value.
    #[inline(always)]
    pub fn set(&mut self, value: SMatrix<S, R, C>) {
        self.set_row(value);
    }
}

impl<S, const R: usize, const C: usize> IndexMut<(usize, usize)> for MatrixMut<'_, S, R, C> {
    #[inline(always)]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut S {
        self.0[column][row]
    }
}

impl<S, const R: usize, const C: usize> IndexMut<usize> for MatrixMut<'_, S, R, C> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut S {
        self.0.as_flattened_mut()[index]
    }
}

macro_rules! assignments {
    ($($name:ident $method:ident)*) => {$(
        impl<S: Component, O, const R: usize, const C: usize> $name<O> for MatrixMut<'_, S, R, C>
        where
            SMatrix<S, R, C>: $name<O>,
        {
            #[inline(always)]
            fn $method(&mut self, operand: O) {
                self.with_row(|matrix| matrix.$method(operand));
            }
        }
    )*};
}

assignments!(AddAssign add_assign SubAssign sub_assign MulAssign mul_assign DivAssign div_assign);
