//! How rows in each form reach each kind of parameter: natively, and as the words of a launch.

#![allow(missing_docs, clippy::missing_safety_doc)]

use soa_core::__private::kernel::{Groups, KernelType, RawView, Repeat, fields, fields_mut, kind};
use soa_core::{Mut, Operand, PodRow, Ref, View, ViewMut};

use super::translate::HEAD;
use super::translate::ty::Ty;
use crate::backend::Memory;
use crate::borrows::RawSlice;
use crate::{Device, Result};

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
    /// Every index reads it, and the launch takes a copy along if it is on the host.
    Copied,
}

/// The parameter of a launch.
pub struct Words {
    pub words: Vec<u64>,
    /// A bit for each argument whose rows lie in an array of structs.
    pub structs: u128,
    pub argument: u32,
    /// Copies of the host's slices, which must last until the kernel has ended.
    pub uploads: Vec<Memory>,
}

impl Words {
    pub fn new() -> Self {
        let mut words = Vec::with_capacity(32);
        words.resize(HEAD, 0);
        Self { words, structs: 0, argument: 0, uploads: Vec::new() }
    }

    fn columns<T: PodRow>(&mut self, rows: &RawView<T>) {
        self.words.extend(rows.starts().iter().map(|start| start.addr().get() as u64));
    }

    fn structs<T>(&mut self, rows: &RawSlice<T>) {
        self.structs |= 1 << self.argument;
        self.words.push(rows.address());
    }
}

/// The bytes of `values` as they lie in memory, with zeros for their padding.
pub fn padded_bytes<T: Plain>(values: &[T]) -> std::borrow::Cow<'_, [u8]> {
    let mut leaves = Vec::new();
    Ty::for_each_leaf(T::TYPE, 0, &mut |offset, size| leaves.push((offset, size)));
    let start = values.as_ptr().cast::<u8>();
    // SAFETY: each range lies within the values, and holds only leaves, which have no padding.
    let bytes = |offset, size| unsafe { std::slice::from_raw_parts(start.add(offset), size) };
    if leaves.iter().map(|(_, size)| size).sum::<usize>() == size_of::<T>() {
        return bytes(0, size_of_val(values)).into();
    }
    let mut copy = vec![0; size_of_val(values)];
    for row in (0..copy.len()).step_by(size_of::<T>()) {
        leaves.iter().for_each(|&(offset, size)| {
            copy[row + offset..][..size].copy_from_slice(bytes(row + offset, size))
        });
    }
    copy.into()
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
        |it| Role::Shared, |to| { to.columns(it); to.words.push(it.rows() as u64) }, Repeat(it.view()), |view| view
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
    [T: Plain + 'a] RawSlice<T> => kind::Element<T, false>, &'a [T] {
        |it| each(it.0.len(), 1), |to| to.words.push(it.address()), it.0.as_ref(), |value| value
    }
    [T: Plain + 'a] RawSlice<T> => kind::Element<T, true>, &'a mut [T] {
        |it| each(it.0.len(), 1), |to| to.words.push(it.address()), { it.0 }.as_mut(), |value| value
    }
}

impl<'a, T: Plain + 'a> Feed<'a, kind::Slice<T>> for RawSlice<T> {
    type Operand = Repeat<&'a [T]>;

    fn role(&self) -> Role {
        Role::Copied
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
        let (bytes, start) = (padded_bytes(std::slice::from_ref(&self.0)), to.words.len());
        to.words.resize(start + bytes.len().div_ceil(8).max(1), 0);
        bytemuck::cast_slice_mut(&mut to.words[start..])[..bytes.len()].copy_from_slice(&bytes);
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
