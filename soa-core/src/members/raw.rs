//! The pieces from which the derive builds a walk. It is not public interface.

#![allow(missing_docs)]

use core::marker::PhantomData;

use super::{Members, Mutable, Shared, Visitor, VisitorMut};
use crate::row::cursor::Cursor;
use crate::shape::{ColumnName, Shape};
use crate::{DevicePtr, Soa, SoaSlice, Whole};

/// A place among the columns of some rows.
pub struct Walk {
    cursor: Cursor,
    shape: &'static Shape,
    next: usize,
}

impl Walk {
    #[inline]
    pub(super) fn new<T: Soa>(rows: &SoaSlice<T>) -> Self {
        Self { cursor: Cursor::new(rows.table().pointers(), rows.len()), shape: T::SHAPE, next: 0 }
    }

    #[inline]
    fn next_name(&mut self) -> ColumnName {
        self.next += 1;
        ColumnName::new(self.shape, self.next - 1)
    }
}

/// A type that the derives made, and that generic code may build.
#[diagnostic::on_unimplemented(
    message = "generic code cannot reach the fields of `{Self}`",
    note = "it needs `#[derive(Soa)]`, and either `#[soa(pod)]` or every field as visible as the struct"
)]
pub trait Derived {
    /// [`Struct`] or [`Enum`].
    type Kind;
}

pub enum Struct {}
pub enum Enum {}

/// A field that is stored whole.
pub struct Column<F>(PhantomData<F>);
/// Some fields, and those that follow them.
pub struct Both<A, B>(PhantomData<(A, B)>);

// SAFETY: it visits one column of `F`.
unsafe impl<F, V: Visitor<F>> Members<V, Shared> for Column<F> {
    #[inline]
    unsafe fn walk(at: &mut Walk, visitor: &mut V) {
        // SAFETY: the caller's promise.
        visitor.visit(at.next_name(), unsafe { at.cursor.column() });
    }
}

// SAFETY: it visits one column of `F`.
unsafe impl<F, V: VisitorMut<F>> Members<V, Mutable> for Column<F> {
    #[inline]
    unsafe fn walk(at: &mut Walk, visitor: &mut V) {
        // SAFETY: the caller's promise.
        visitor.visit_mut(at.next_name(), unsafe { at.cursor.column_mut() });
    }
}

// SAFETY: it visits the columns of each part in turn.
unsafe impl<V, X, A: Members<V, X>, B: Members<V, X>> Members<V, X> for Both<A, B> {
    #[inline]
    unsafe fn walk(at: &mut Walk, visitor: &mut V) {
        // SAFETY: the caller's promise covers both.
        unsafe {
            A::walk(at, visitor);
            B::walk(at, visitor);
        }
    }
}

// SAFETY: it visits the columns of each element in turn.
unsafe impl<V, X, T: Members<V, X>, const N: usize> Members<V, X> for [T; N] {
    #[inline]
    unsafe fn walk(at: &mut Walk, visitor: &mut V) {
        for _ in 0..N {
            // SAFETY: the caller's promise covers each element.
            unsafe { T::walk(at, visitor) }
        }
    }
}

// SAFETY: there are no leaves.
unsafe impl<V, X> Members<V, X> for () {
    unsafe fn walk(_: &mut Walk, _: &mut V) {}
}

/// Implements `Members` for rows of one column.
#[doc(hidden)]
#[macro_export]
macro_rules! __leaf_members {
    ($([$($parameter:ident)?] $ty:ty),*) => {$(
        // SAFETY: the row is one column of its own type.
        unsafe impl<__V, __X $(, $parameter)?> $crate::members::Members<__V, __X> for $ty
        where
            $crate::__private::members::Column<Self>: $crate::members::Members<__V, __X>,
        {
            #[inline]
            unsafe fn walk(__at: &mut $crate::__private::members::Walk, __visitor: &mut __V) {
                // SAFETY: the caller's promise.
                unsafe {
                    <$crate::__private::members::Column<Self> as $crate::members::Members<__V, __X>>::walk(__at, __visitor)
                }
            }
        }
    )*};
}

__leaf_members! {
    [] u8, [] u16, [] u32, [] u64, [] u128, [] usize, [] i8, [] i16, [] i32, [] i64, [] i128, [] isize,
    [] f32, [] f64, [] bool, [T] DevicePtr<T>, [T] Whole<T>
}
