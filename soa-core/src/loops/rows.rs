//! Operands in the form that the loop drives.

use core::ptr::NonNull;

use crate::row::cursor::Pointer;
use crate::shape::columns;
use crate::{Error, Mut, Ref, Soa, View, ViewMut};

/// The rows of an operand, in the form that the loop drives. It cannot be named outside this crate.
///
/// # Safety
///
/// The exclusive columns do not overlap, and are reached only through this value.
pub unsafe trait Rows: Sized {
    type Item;
    /// The number of columns that are borrowed exclusively.
    const EXCLUSIVE: usize = 0;
    /// The rows can be split only at a multiple of this many.
    const TILE: usize = 1;
    /// Values lie side by side only within runs of this many rows, or throughout if it is 0.
    const RUN: usize = 0;

    /// Whether it is an array of structs too wide to load as vectors.
    const STRIDED: bool = false;

    /// Checks this operand's length against that of those before it.
    fn measure(&self, lengths: &mut Lengths) -> Result<(), Error>;

    /// Splits at `mid`, which is at most the length, and a multiple of `TILE`.
    fn split_at(self, mid: usize) -> (Self, Self);

    /// The start of exclusive column `k`, which is below `EXCLUSIVE`, and its bytes for `len` rows.
    #[inline(always)]
    fn exclusive(&self, _k: usize, _len: usize) -> (Pointer, usize) {
        (NonNull::dangling(), 0)
    }

    /// Reaches the first exclusive columns through `starts`, as many as it has.
    ///
    /// # Safety
    ///
    /// Each pointer is derived from the one that it replaces, and covers the same bytes.
    #[inline(always)]
    unsafe fn rebind(&mut self, _starts: &[Pointer]) {}

    /// # Safety
    ///
    /// `i` is below the length, and is asked for once.
    unsafe fn item(&self, i: usize) -> Self::Item;

    /// Item `first + i`, which lies in the same run as item `first`.
    ///
    /// # Safety
    ///
    /// As for [`item`](Self::item).
    #[inline(always)]
    unsafe fn run_item(&self, first: usize, i: usize) -> Self::Item {
        // SAFETY: the caller's promise.
        unsafe { self.item(first + i) }
    }
}

/// The compiler takes elements of up to this many bytes apart with shuffles.
const WIDEST_INTERLEAVED: usize = 16;

/// The common length of the operands seen so far.
#[derive(Default)]
pub struct Lengths {
    seen: usize,
    pub(super) common: Option<usize>,
}

impl Lengths {
    #[inline]
    pub(crate) fn add(&mut self, found: usize) -> Result<(), Error> {
        let (operand, expected) = (self.seen, *self.common.get_or_insert(found));
        self.seen += 1;
        if found == expected {
            Ok(())
        } else {
            Err(Error::UnequalOperands { operand, found, expected })
        }
    }
}

/// Row indices from a first one on.
pub struct Indices(pub(super) usize);

// SAFETY: it has no columns.
unsafe impl Rows for Indices {
    type Item = usize;

    #[inline]
    fn measure(&self, lengths: &mut Lengths) -> Result<(), Error> {
        lengths.seen += 1;
        Ok(())
    }

    fn split_at(self, mid: usize) -> (Self, Self) {
        (Self(self.0), Self(self.0 + mid))
    }

    #[inline(always)]
    unsafe fn item(&self, i: usize) -> usize {
        self.0 + i
    }
}

// SAFETY: it has no exclusive columns.
unsafe impl<'a, T: Soa> Rows for View<'a, T> {
    type Item = Ref<'a, T>;

    #[inline]
    fn measure(&self, lengths: &mut Lengths) -> Result<(), Error> {
        lengths.add(self.len())
    }

    fn split_at(self, mid: usize) -> (Self, Self) {
        View::split_at(&self, mid)
    }

    #[inline(always)]
    unsafe fn item(&self, i: usize) -> Ref<'a, T> {
        // SAFETY: the row exists, and is shared for `'a`.
        unsafe { self.table().row(i) }
    }
}

// SAFETY: a mutable view borrows each of its columns exclusively.
unsafe impl<'a, T: Soa> Rows for ViewMut<'a, T> {
    type Item = Mut<'a, T>;
    const EXCLUSIVE: usize = T::SHAPE.column_count();

    #[inline]
    fn measure(&self, lengths: &mut Lengths) -> Result<(), Error> {
        lengths.add(self.len())
    }

    fn split_at(self, mid: usize) -> (Self, Self) {
        self.into_split_at(mid)
    }

    #[inline(always)]
    fn exclusive(&self, k: usize, len: usize) -> (Pointer, usize) {
        (self.table().pointers()[k], len * columns::<T>()[k].size)
    }

    #[inline(always)]
    unsafe fn rebind(&mut self, starts: &[Pointer]) {
        let (mut table, count) = (
            *self.table(),
            if starts.len() < Self::EXCLUSIVE { starts.len() } else { Self::EXCLUSIVE },
        );
        // SAFETY: both have `count` pointers, and the new ones reach the same rows.
        unsafe {
            starts.as_ptr().copy_to_nonoverlapping(table.pointers_mut().as_mut_ptr(), count);
            *self = Self::from_table(table, self.len());
        }
    }

    #[inline(always)]
    unsafe fn item(&self, i: usize) -> Mut<'a, T> {
        // SAFETY: the row exists, is held exclusively for `'a`, and is handed out once.
        unsafe { self.table().row_mut(i) }
    }
}

// SAFETY: it has no exclusive columns.
unsafe impl<'a, F> Rows for &'a [F] {
    type Item = &'a F;
    const STRIDED: bool = size_of::<F>() > WIDEST_INTERLEAVED;

    #[inline]
    fn measure(&self, lengths: &mut Lengths) -> Result<(), Error> {
        lengths.add(self.len())
    }

    fn split_at(self, mid: usize) -> (Self, Self) {
        <[F]>::split_at(self, mid)
    }

    #[inline(always)]
    unsafe fn item(&self, i: usize) -> &'a F {
        // SAFETY: `i` is in bounds.
        unsafe { &*self.as_ptr().add(i) }
    }
}

/// A `&'a mut [F]` as a raw pointer, from which one element at a time can be borrowed.
pub struct SliceMut<'a, F>(NonNull<[F]>, core::marker::PhantomData<&'a mut [F]>);

// SAFETY: it stands for a `&mut [F]`.
unsafe impl<F: Send> Send for SliceMut<'_, F> {}

impl<'a, F> From<&'a mut [F]> for SliceMut<'a, F> {
    #[inline]
    fn from(slice: &'a mut [F]) -> Self {
        Self(slice.into(), core::marker::PhantomData)
    }
}

// SAFETY: the slice is borrowed exclusively.
unsafe impl<'a, F> Rows for SliceMut<'a, F> {
    type Item = &'a mut F;
    const STRIDED: bool = size_of::<F>() > WIDEST_INTERLEAVED;
    const EXCLUSIVE: usize = 1;

    #[inline]
    fn measure(&self, lengths: &mut Lengths) -> Result<(), Error> {
        lengths.add(self.0.len())
    }

    fn split_at(mut self, mid: usize) -> (Self, Self) {
        // SAFETY: it stands for a `&'a mut [F]`, and is consumed.
        let (head, tail) = unsafe { self.0.as_mut() }.split_at_mut(mid);
        (head.into(), tail.into())
    }

    #[inline(always)]
    fn exclusive(&self, _: usize, len: usize) -> (Pointer, usize) {
        (self.0.cast(), len * size_of::<F>())
    }

    #[inline(always)]
    unsafe fn rebind(&mut self, starts: &[Pointer]) {
        if let [start, ..] = starts {
            self.0 = NonNull::slice_from_raw_parts(start.cast(), self.0.len());
        }
    }

    #[inline(always)]
    unsafe fn item(&self, i: usize) -> &'a mut F {
        // SAFETY: `i` is in bounds, and is handed out once.
        unsafe { self.0.cast::<F>().add(i).as_mut() }
    }
}
