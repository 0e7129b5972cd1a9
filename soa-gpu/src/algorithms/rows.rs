//! What the algorithms take, and the one form that they work on.

use std::ptr::NonNull;

use soa_core::__private::kernel::{Comparable, RawView};
use soa_core::PodRow;
use soa_core::shape::{Kind, LeafType, Number, columns};

use crate::backend::Memory;
use crate::borrows::{RawSlice, Span, pointer};
use crate::rows::{Exclusive, Shared};
use crate::vec::{Length, Storage};
use crate::{Device, DeviceVec, DeviceVecMut, Result};

/// Rows of `T` to read: a reference to a [`DeviceCollection`](crate::DeviceCollection), a [`DeviceVec`], a
/// [`DeviceArray`](crate::DeviceArray) or [`Mapped`](crate::Mapped) results, or any view or column of
/// those. Alone or beside those of `cpu`, containers and slices on the host will do too.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not lend rows of `{T}` to an algorithm",
    note = "pass a reference to a container, a view, or a column"
)]
pub trait Rows<'a, T: PodRow>: Shared<'a, Form: Into<Form<T>>> {}

#[diagnostic::do_not_recommend]
impl<'a, T: PodRow, A: Shared<'a, Form: Of<T>>> Rows<'a, T> for A {}

/// [`Rows`] that can be written: `&mut` of a container, or a mutable view or column.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not let an algorithm write rows of `{T}`",
    note = "pass `&mut` of a container, or a mutable view or column"
)]
pub trait RowsMut<'a, T: PodRow>: Rows<'a, T> + Exclusive<'a> {}

#[diagnostic::do_not_recommend]
impl<'a, T: PodRow, A: Exclusive<'a, Form: Of<T>>> RowsMut<'a, T> for A {}

/// [`RowsMut`] whose length can change: `&mut` of a [`DeviceVec`], or a [`DeviceVecMut`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot take a result whose length only the device knows",
    note = "pass `&mut` of a `DeviceVec`, or `collection.as_vec_mut(|s| s.count)?`"
)]
pub trait Vector<'a, T: PodRow>: RowsMut<'a, T> {}

impl<'a, T: PodRow> Vector<'a, T> for &'a mut DeviceVec<T> {}
impl<'a, T: PodRow> Vector<'a, T> for DeviceVecMut<'a, T> {}
impl<'a, T: PodRow> Vector<'a, T> for &'a mut DeviceVecMut<'_, T> {}

/// What rows are sorted and grouped by: a number of up to 64 bits, a `bool`, a `Leaf` enum or a `DevicePtr`.
///
/// Floats are in the order of `total_cmp`, so `-0.0` comes before `0.0`. Enums are in that of their discriminants.
pub trait Key: PodRow + Comparable<Base = Self> + Send + Sync {}

impl<K: PodRow + Comparable<Base = K> + Send + Sync> Key for K {}

/// An unsigned integer of up to 64 bits.
pub trait Unsigned: Key + Sealed {}

pub trait Sealed {}

macro_rules! unsigned {
    ($($ty:ty)*) => { $(impl Sealed for $ty {} impl Unsigned for $ty {})* };
}

unsigned!(u8 u16 u32 u64 usize);

/// Rows with no borrow. A `T` that is one leaf always counts as columns.
pub enum Form<T: PodRow> {
    Columns(RawView<T>),
    Structs(RawSlice<T>),
}

/// The forms of rows of `T`, from which `T` can be inferred.
pub trait Of<T: PodRow>: Into<Form<T>> {}

impl<T: PodRow> Of<T> for RawView<T> {}
impl<T: PodRow> Of<T> for RawSlice<T> {}

impl<T: PodRow> From<RawView<T>> for Form<T> {
    fn from(rows: RawView<T>) -> Self {
        Self::Columns(rows)
    }
}

impl<T: PodRow> From<RawSlice<T>> for Form<T> {
    fn from(rows: RawSlice<T>) -> Self {
        match columns::<T>() {
            [only] if only.size == size_of::<T>() => {
                Self::Columns(RawView::from_fn(rows.0.len(), |_| rows.0.cast()))
            }
            _ => Self::Structs(rows),
        }
    }
}

impl<T: PodRow> Clone for Form<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: PodRow> Copy for Form<T> {}

impl<T: PodRow> Span for Form<T> {
    fn rows(&self) -> usize {
        match self {
            Self::Columns(rows) => rows.rows(),
            Self::Structs(rows) => rows.rows(),
        }
    }

    fn part(self, start: usize, len: usize) -> Self {
        match self {
            Self::Columns(rows) => Self::Columns(rows.part(start, len)),
            Self::Structs(rows) => Self::Structs(rows.part(start, len)),
        }
    }
}

impl<T: PodRow> Form<T> {
    /// The address and the size of a value, for each stretch of memory: a column, or the structs.
    pub fn stretches(&self) -> impl Iterator<Item = (NonNull<u8>, usize)> {
        let (starts, structs) = match self {
            Self::Columns(rows) => (rows.starts(), None),
            Self::Structs(rows) => (&[][..], Some((rows.0.cast(), size_of::<T>()))),
        };
        let sizes = columns::<T>().iter().map(|column| column.size);
        starts.iter().copied().zip(sizes).chain(structs).filter(|&(_, size)| size > 0)
    }

    /// The leaves of the first row, and the distance to the next if it is a struct.
    #[inline(always)]
    pub fn leaves(self) -> (RawView<T>, Option<usize>) {
        match self {
            Self::Columns(rows) => (rows, None),
            Self::Structs(rows) => {
                let leaf = |k: usize| {
                    rows.0.cast().map_addr(|it| it.saturating_add(columns::<T>()[k].offset))
                };
                (RawView::from_fn(1, leaf), Some(size_of::<T>()))
            }
        }
    }
}

/// An argument of an algorithm, which is borrowed for `'a`.
pub struct Table<'a, T: PodRow> {
    /// With a `length`, only the rows below it may be read.
    pub form: Form<T>,
    pub length: Option<Length>,
    /// Whether the length is borrowed mutably.
    pub is_vector: bool,
    pub device: Option<&'a Device>,
}

impl<'a, T: PodRow> Table<'a, T> {
    pub fn of<A: Rows<'a, T>>(rows: A) -> Self {
        let length = rows.length();
        let (form, device) = rows.locate();
        Self { form: form.into(), length, is_vector: A::IS_VECTOR, device }
    }
}

impl<K: Key> Table<'_, K> {
    pub fn integers(&self) -> Integers {
        Integers::of::<K>(self.form.leaves().0.starts()[0])
    }
}

/// A column of keys, as unsigned integers of their size.
#[derive(Clone, Copy, Default)]
pub struct Integers {
    pub address: u64,
    pub size: usize,
}

impl Integers {
    pub fn of<K: Key>(start: NonNull<u8>) -> Self {
        const { assert!(size_of::<K>() <= 8, "a key has at most 64 bits; sort by each half in turn") };
        Self { address: start.as_ptr().expose_provenance() as u64, size: size_of::<K>() }
    }
}

/// Turns the bits of a key into an unsigned integer of the same order.
#[derive(Clone, Copy)]
pub struct Ordering {
    pub top: u64,
    /// The bits to flip in a key without the top bit, and in one with it.
    pub flip: [u64; 2],
}

impl Ordering {
    pub fn of<K: Key>() -> Self {
        let top = 1 << (8 * size_of::<K>() - 1);
        let flip = match K::SHAPE.kind() {
            Kind::Leaf(Some(LeafType::Number(number) | LeafType::Enum { repr: number, .. })) => {
                match number {
                    Number::Unsigned(_) => [0, 0],
                    Number::Signed(_) => [top, top],
                    Number::Float(_) | Number::BrainFloat(_) => [top, top | (top - 1)],
                }
            }
            _ => [0, 0],
        };
        Self { top, flip }
    }

    #[inline(always)]
    pub fn apply(self, bits: u64) -> u64 {
        bits ^ if bits & self.top == 0 { self.flip[0] } else { self.flip[1] }
    }
}

/// Room for rows, from a device's pool.
pub struct Spare<T: PodRow> {
    pub form: Form<T>,
    _storage: (Option<Storage<T>>, Option<Memory>),
}

impl<T: PodRow> Spare<T> {
    /// `len` is at most that of `rows`, whose layout it takes.
    pub fn like(device: &Device, rows: Form<T>, len: usize) -> Result<Self> {
        if let Form::Columns(_) = rows {
            let storage = Storage::new(device, len, false)?;
            return Ok(Self { form: storage.rows().into(), _storage: (Some(storage), None) });
        }
        let memory =
            device.runtime().allocate(len * size_of::<T>(), align_of::<T>().max(16), false)?;
        let form = Form::Structs(RawSlice::new(pointer(memory.address()), len));
        Ok(Self { form, _storage: (None, Some(memory)) })
    }
}
