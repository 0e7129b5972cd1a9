//! How rows in each form reach each kind of parameter: natively, and as the words of a launch.

#![allow(missing_docs, clippy::missing_safety_doc)]

use std::rc::Rc;

use soa_core::__private::kernel::{
    Comparable, Groups, KernelType, RawView, Repeat, fields, fields_mut, kind,
};
use soa_core::tiled::{RawTiles, TileRows};
use soa_core::{Mut, Operand, PodRow, Ref, View, ViewMut};

use super::words::{Words, padded_bytes, push_bytes};
use crate::atomic::{Atomic, AtomicNumber};
use crate::borrows::{RawSlice, Span};
use crate::vec::Close;
use crate::{Appender, Device, Result};

/// The type of a parameter of this kind.
pub trait Parameter<'a> {
    type Type;
}

macro_rules! parameters {
    ($([$($generics:tt)*] $kind:ty => $ty:ty;)*) => {$(
        impl<'a, $($generics)*> Parameter<'a> for $kind {
            type Type = $ty;
        }
    )*};
}

parameters! {
    [T] kind::Value<T> => T;
    [T] kind::Other<T> => T;
    [T, C] kind::Columns<T, C> => C;
    [K: Parameter<'a>, const N: usize] kind::Array<K, N> => [K::Type; N];
    [T: 'a] kind::Element<T, false> => &'a T;
    [T: 'a] kind::Element<T, true> => &'a mut T;
    [T: 'a] kind::Slice<T> => &'a [T];
    [T: PodRow + 'a] kind::Row<T, false> => Ref<'a, T>;
    [T: PodRow + 'a] kind::Row<T, true> => Mut<'a, T>;
    [T: PodRow + 'a] kind::Scalars<T, false> => Ref<'a, T>;
    [T: PodRow + 'a] kind::Scalars<T, true> => Mut<'a, T>;
    [T: PodRow + 'a] kind::View<T> => View<'a, T>;
    [T: PodRow + 'a] kind::Appender<T> => Appender<'a, T>;
}

/// The kinds of plain data: values, and arrays of them.
pub trait PlainKind {}

impl<T> PlainKind for kind::Value<T> {}
impl<K: PlainKind, const N: usize> PlainKind for kind::Array<K, N> {}

pub trait Plain: KernelType<Kind: PlainKind> + Send + Sync {}

impl<T: KernelType<Kind: PlainKind> + Send + Sync> Plain for T {}

/// What an argument is to a launch.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It has this many rows, and each index owns `per_index` of them.
    Rows { rows: usize, per_index: usize },
    /// Every index reads it where it lies.
    Shared,
    /// Every index uses its one value. It has this many.
    One(usize),
    /// Every index reads it, and the launch takes a copy along if it is on the host.
    Copied,
}

/// Feeds a parameter of kind `K`.
///
/// The unsafe methods need the rows to be in host memory, and borrowed for `'a` as `K` says.
pub trait Feed<'a, K: Parameter<'a>> {
    type Operand: Operand<Rows: Send>;

    fn role(&self) -> Role;
    /// `upload_to` is the device of the launch, if this lies on the host.
    unsafe fn encode(&self, to: &mut Words, upload_to: Option<&Device>) -> Result<()>;
    unsafe fn operand(self) -> Self::Operand;
    /// How many rows it has.
    fn rows(&self) -> usize {
        0
    }
    /// Keeps that many of its rows, before a native run.
    fn cut(&mut self, _rows: usize) {}
    /// Gets ready to count what a native run appends. The count must outlive the operand.
    #[inline]
    unsafe fn tally(&mut self, _in_batches: bool) -> Option<Rc<dyn Close + 'a>> {
        None
    }
    fn parameter(item: <Self::Operand as Operand>::Item) -> K::Type;
}

macro_rules! feeds {
    ($(
        [$($generics:tt)*] $form:ty => $kind:ty, $operand:ty {
            |$this:ident| $role:expr, |$to:ident| $encode:expr, $make:expr, |$item:ident| $parameter:expr
        }
    )*) => {$(
        impl<'a, $($generics)*> Feed<'a, $kind> for $form {
            type Operand = $operand;

            #[inline]
            #[allow(unused_variables)]
            fn role(&self) -> Role {
                let $this = self;
                $role
            }

            fn rows(&self) -> usize {
                Span::rows(self)
            }

            fn cut(&mut self, rows: usize) {
                *self = self.part(0, rows);
            }

            unsafe fn encode(&self, $to: &mut Words, _: Option<&Device>) -> Result<()> {
                let $this = self;
                $encode;
                Ok(())
            }

            #[inline]
            unsafe fn operand(self) -> $operand {
                let $this = self;
                // SAFETY: the caller's promise.
                unsafe { $make }
            }

            #[inline(always)]
            fn parameter($item: <$operand as Operand>::Item) -> <$kind as Parameter<'a>>::Type {
                $parameter
            }
        }
    )*};
}

fn each(rows: usize, per_index: usize) -> Role {
    Role::Rows { rows, per_index }
}

/// A row that can be fed, and cross threads.
pub trait Row: PodRow + Send + Sync {}

impl<T: PodRow + Send + Sync> Row for T {}

/// A number, a `bool`, an enum or a pointer: a row that is one column.
pub trait Single: Row + Plain + Comparable<Base = Self> {}

impl<T: Row + Plain + Comparable<Base = T>> Single for T {}

fn column<T: Single>(rows: RawView<T>) -> RawSlice<T> {
    const { assert!(T::SHAPE.column_count() == 1) };
    RawSlice::new(rows.starts()[0], rows.rows())
}

feeds! {
    [T: Row + 'a] RawView<T> => kind::Row<T, false>, View<'a, T> {
        |it| each(it.rows(), 1), |to| to.columns(it), it.view(), |row| row
    }
    [T: Row + 'a] RawView<T> => kind::Row<T, true>, ViewMut<'a, T> {
        |it| each(it.rows(), 1), |to| to.columns(it), it.view_mut(), |row| row
    }
    [T: Row + 'a, const K: usize] RawView<T> => kind::Array<kind::Row<T, true>, K>, Groups<'a, T, K> {
        |it| each(it.rows(), K), |to| to.columns(it), Groups(it.view_mut()), |rows| rows
    }
    [T: Row + 'a] RawView<T> => kind::Scalars<T, false>, Repeat<View<'a, T>> {
        |it| Role::Shared, |to| to.columns(it), Repeat(it.view()), |scalars| scalars.at(0)
    }
    [T: Row + 'a] RawView<T> => kind::Scalars<T, true>, ViewMut<'a, T> {
        |it| each(1, 1), |to| to.columns(it), it.view_mut(), |scalars| scalars
    }
    [T: Row + 'a] RawView<T> => kind::View<T>, Repeat<View<'a, T>> {
        |it| Role::Shared, |to| to.view(it), Repeat(it.view()), |view| view
    }
    [T: Row + 'a] RawSlice<T> => kind::Row<T, false>, &'a [T] {
        |it| each(it.0.len(), 1), |to| to.structs(it), it.0.as_ref(), |row| fields(row)
    }
    [T: Row + 'a] RawSlice<T> => kind::Row<T, true>, &'a mut [T] {
        |it| each(it.0.len(), 1), |to| to.structs(it), { it.0 }.as_mut(), |row| fields_mut(row)
    }
    [T: Row + 'a, const K: usize] RawSlice<T> => kind::Array<kind::Row<T, true>, K>, &'a mut [[T; K]] {
        |it| each(it.0.len(), K), |to| to.structs(it), { it.0 }.as_mut().as_chunks_mut().0, |rows| rows.each_mut().map(fields_mut)
    }
    [T: Row + 'a, const N: usize] RawTiles<T, N> => kind::Row<T, false>, TileRows<&'a T, N> {
        |it| each(it.len, 1), |to| to.tiles(it), it.operand_rows(), |row| row
    }
    [T: Row + 'a, const N: usize] RawTiles<T, N> => kind::Row<T, true>, TileRows<&'a mut T, N> {
        |it| each(it.len, 1), |to| to.tiles(it), it.operand_rows(), |row| row
    }
    [T: Plain + 'a] RawSlice<T> => kind::Element<T, false>, &'a [T] {
        |it| each(it.0.len(), 1), |to| to.words.push(it.address()), it.0.as_ref(), |value| value
    }
    [T: Plain + 'a] RawSlice<T> => kind::Element<T, true>, &'a mut [T] {
        |it| each(it.0.len(), 1), |to| to.words.push(it.address()), { it.0 }.as_mut(), |value| value
    }
    [T: AtomicNumber] RawSlice<T> => kind::Slice<Atomic<T>>, Repeat<&'a [Atomic<T>]> {
        |it| Role::Shared, |to| to.words.extend([it.address(), it.0.len() as u64]),
        Repeat(Atomic::from_mut_slice({ it.0 }.as_mut())), |values| values
    }
    [T: AtomicNumber] RawSlice<T> => kind::Element<Atomic<T>, false>, Repeat<&'a Atomic<T>> {
        |it| Role::One(it.0.len()), |to| to.words.push(it.address()),
        Repeat(Atomic::from_mut(it.0.cast().as_mut())), |value| value
    }
    [T: Single + 'a] RawView<T> => kind::Element<T, false>, &'a [T] {
        |it| each(it.rows(), 1), |to| to.columns(it), column(it).0.as_ref(), |value| value
    }
    [T: Single + 'a] RawView<T> => kind::Element<T, true>, &'a mut [T] {
        |it| each(it.rows(), 1), |to| to.columns(it), column(it).0.as_mut(), |value| value
    }
    [T: Single + 'a] RawView<T> => kind::Slice<T>, Repeat<&'a [T]> {
        |it| Role::Shared, |to| to.view(it), Repeat(column(it).0.as_ref()), |values| values
    }
    [T: Single + AtomicNumber] RawView<T> => kind::Slice<Atomic<T>>, Repeat<&'a [Atomic<T>]> {
        |it| Role::Shared, |to| to.view(it), Repeat(Atomic::from_mut_slice(column(it).0.as_mut())), |values| values
    }
}

impl<'a, T: Plain + 'a> Feed<'a, kind::Slice<T>> for RawSlice<T> {
    type Operand = Repeat<&'a [T]>;

    fn role(&self) -> Role {
        Role::Copied
    }

    fn rows(&self) -> usize {
        self.0.len()
    }

    fn cut(&mut self, rows: usize) {
        *self = self.part(0, rows);
    }

    unsafe fn encode(&self, to: &mut Words, upload_to: Option<&Device>) -> Result<()> {
        let mut address = self.address();
        if let Some(device) = upload_to {
            // SAFETY: the slice is on the host, and borrowed.
            let copy =
                device.copy_of(&padded_bytes(unsafe { self.0.as_ref() }), align_of::<T>())?;
            address = to.uploads.push_mut(copy).address();
        }
        to.words.extend([address, self.0.len() as u64]);
        Ok(())
    }

    #[inline]
    unsafe fn operand(self) -> Self::Operand {
        // SAFETY: the caller's promise.
        Repeat(unsafe { self.0.as_ref() })
    }

    #[inline(always)]
    fn parameter(slice: &'a [T]) -> &'a [T] {
        slice
    }
}

/// A value that every row gets.
pub struct Given<T>(pub T);

impl<'a, T: Plain + Copy, K: Parameter<'a, Type = T>> Feed<'a, K> for Given<T> {
    type Operand = Repeat<T>;

    fn role(&self) -> Role {
        Role::Copied
    }

    unsafe fn encode(&self, to: &mut Words, _: Option<&Device>) -> Result<()> {
        push_bytes(&mut to.words, &padded_bytes(std::slice::from_ref(&self.0)));
        Ok(())
    }

    #[inline]
    unsafe fn operand(self) -> Repeat<T> {
        Repeat(self.0)
    }

    #[inline(always)]
    fn parameter(value: T) -> T {
        value
    }
}
