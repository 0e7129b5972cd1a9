//! A fixed number of `pod` rows, and their scalars, in the bytes of CMS's layout.

use core::fmt;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

use super::AlignedBytes;
use super::fill::fill;
use crate::error::or_raise;
use crate::layout::Plan;
use crate::row::capabilities::Show;
use crate::slice::bytes::tables;
use crate::slice::column::transpose::to_columns;
use crate::slice::table::Table;
use crate::slice::traits::borrows_as_slice;
use crate::{
    DebugRow, EqRow, Error, Layout, Mut, PartialEqRow, PodRow, Ref, ScalarsOf, SoaSlice, ViewMut,
};

/// A fixed number of rows of `T`, and one `S`, in one buffer with the [`Layout`] of CMS's SoATemplate.
///
/// It has the methods of [`SoaSlice`]. Its padding is always zero, so equal contents give equal bytes.
///
/// ```
/// use soa_core::{Collection, Soa};
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Hit { energy: f32, id: u32 }
///
/// #[derive(Soa)]
/// #[soa(pod, scalars_of = Hit)]
/// struct Event { run: u32 }
///
/// let mut event = Collection::<Hit, Event>::zeroed(100);
/// *event.scalars_mut().run = 7;
/// *event.at_mut(3).energy = 1.5;
///
/// let again = Collection::<Hit, Event>::from_bytes(event.as_bytes(), 100)?;
/// assert_eq!((*again.scalars().run, *again.at(3).energy), (7, 1.5));
/// # Ok::<(), soa_core::Error>(())
/// ```
pub struct Collection<T: PodRow, S: ScalarsOf<T> = ()> {
    /// The tables point into `bytes`, which fits `plan` and holds valid values.
    rows: Table<T>,
    scalars: Table<S>,
    plan: Plan<T, S>,
    bytes: AlignedBytes,
    owns: PhantomData<(T, S)>,
}

impl<T: PodRow, S: ScalarsOf<T>> Collection<T, S> {
    /// # Safety
    ///
    /// `bytes` has the plan's size and alignment, and holds valid values before any is read.
    #[inline]
    unsafe fn assemble(plan: Plan<T, S>, bytes: AlignedBytes) -> Self {
        // SAFETY: the caller's promise.
        let (rows, scalars) = unsafe { tables(plan, bytes.as_non_null()) };
        Self { rows, scalars, plan, bytes, owns: PhantomData }
    }

    /// A collection with its scalars and its padding, but no rows yet.
    ///
    /// # Safety
    ///
    /// Each row is written before the collection is used in any other way than to drop it.
    #[track_caller]
    unsafe fn blank(len: usize, scalars: S) -> Self {
        let plan = or_raise(Plan::new(len));
        // SAFETY: the bytes fit the plan, which divides them into padding, scalars and rows.
        unsafe {
            let bytes = or_raise(AlignedBytes::uninitialised(plan.bytes(), T::ALIGN));
            plan.clear_padding(bytes.as_non_null());
            let new = Self::assemble(plan, bytes);
            new.scalars.write(0, scalars);
            new
        }
    }

    /// `len` rows of zeros, and zero scalars. It does not compile if an enum in either has no
    /// variant with the value 0.
    ///
    /// # Panics
    ///
    /// If the buffer would be larger than `isize::MAX` bytes.
    #[track_caller]
    pub fn zeroed(len: usize) -> Self {
        const { crate::__private::assert_zeroable::<T, S>() };
        let plan = or_raise(Plan::new(len));
        // SAFETY: the bytes fit the plan, and zero is valid for every value.
        unsafe { Self::assemble(plan, or_raise(AlignedBytes::zeroed(plan.bytes(), T::ALIGN))) }
    }

    /// `len` rows that `row` makes from their indices, and the given scalars.
    ///
    /// # Panics
    ///
    /// If the buffer would be larger than `isize::MAX` bytes.
    #[track_caller]
    pub fn from_fn(len: usize, scalars: S, row: impl FnMut(usize) -> T) -> Self {
        // SAFETY: every value is written. If `row` panics, the collection is dropped unread.
        unsafe {
            let new = Self::blank(len, scalars);
            fill(new.rows, 0..len, &mut 0, (0..len).map(row));
            new
        }
    }

    /// A copy of the rows of any container or view, and the given scalars.
    pub fn from_slice(rows: &SoaSlice<T>, scalars: S) -> Self {
        // SAFETY: every value is written, into a new buffer, and `pod` rows can be copied as bits.
        unsafe {
            let new = Self::blank(rows.len(), scalars);
            rows.table().copy_to(&new.rows, rows.len());
            new
        }
    }

    /// A copy of an array of structs, and the given scalars.
    pub fn from_structs(rows: &[T], scalars: S) -> Self {
        // SAFETY: every row is written, into a new buffer.
        unsafe {
            let new = Self::blank(rows.len(), scalars);
            to_columns(NonNull::from_ref(rows).cast(), &new.rows, rows.len());
            new
        }
    }

    /// A copy of stored bytes that hold `len` rows. They can have any alignment and any padding.
    ///
    /// # Errors
    ///
    /// If `bytes` does not have the layout's size, or holds an invalid `bool` or enum.
    pub fn from_bytes(bytes: &[u8], len: usize) -> Result<Self, Error> {
        Plan::<T, S>::new(len)?.check_size(bytes)?;
        Self::from_aligned_bytes(AlignedBytes::copy_of(bytes, T::ALIGN)?, len)
    }

    /// As [`from_bytes`](Self::from_bytes), but it takes over the buffer and makes no copy.
    ///
    /// # Errors
    ///
    /// Also if the buffer does not start at a multiple of `T::ALIGN`. To keep a buffer that may be
    /// refused, try [`View::from_bytes`](crate::View::from_bytes) on it first.
    pub fn from_aligned_bytes(bytes: AlignedBytes, len: usize) -> Result<Self, Error> {
        let plan = Plan::<T, S>::new(len)?;
        plan.check(&bytes)?;
        // SAFETY: the bytes were checked against the plan, and are ours.
        unsafe {
            plan.clear_padding(bytes.as_non_null());
            Ok(Self::assemble(plan, bytes))
        }
    }

    /// The whole buffer.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Where each column and scalar lies in [`as_bytes`](Self::as_bytes).
    pub fn layout(&self) -> Layout {
        self.plan.into()
    }

    /// The scalars.
    #[inline]
    pub fn scalars(&self) -> Ref<'_, S> {
        // SAFETY: the table holds one live value, which `self` shares.
        unsafe { self.scalars.row(0) }
    }

    /// The scalars, mutably.
    #[inline]
    pub fn scalars_mut(&mut self) -> Mut<'_, S> {
        self.parts_mut().1
    }

    /// The rows and the scalars, both mutable at once.
    #[inline]
    pub fn parts_mut(&mut self) -> (ViewMut<'_, T>, Mut<'_, S>) {
        // SAFETY: `self` holds both exclusively, and they do not overlap.
        unsafe { (ViewMut::from_table(self.rows, self.plan.rows()), self.scalars.row_mut(0)) }
    }
}

impl<T: PodRow, S: ScalarsOf<T>> Deref for Collection<T, S> {
    type Target = SoaSlice<T>;

    #[inline(always)]
    fn deref(&self) -> &SoaSlice<T> {
        // SAFETY: `self` owns the rows, and is shared for that long.
        unsafe { SoaSlice::from_table(&self.rows, self.plan.rows()) }
    }
}

impl<T: PodRow, S: ScalarsOf<T>> DerefMut for Collection<T, S> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut SoaSlice<T> {
        // SAFETY: `self` owns the rows, and is borrowed exclusively for that long.
        unsafe { SoaSlice::from_table_mut(&mut self.rows, self.plan.rows()) }
    }
}

borrows_as_slice!(mut [T: PodRow, S: ScalarsOf<T>] Collection<T, S>);

impl<T: PodRow, S: ScalarsOf<T>> Clone for Collection<T, S> {
    fn clone(&self) -> Self {
        // SAFETY: these are the bytes of a collection with the same plan.
        unsafe { Self::assemble(self.plan, or_raise(AlignedBytes::copy_of(&self.bytes, T::ALIGN))) }
    }

    /// It keeps the buffer if the lengths are equal.
    fn clone_from(&mut self, source: &Self) {
        if self.len() == source.len() {
            self.bytes.copy_from_slice(&source.bytes);
        } else {
            *self = source.clone();
        }
    }
}

impl<T: PodRow + DebugRow, S: ScalarsOf<T> + DebugRow> fmt::Debug for Collection<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("Collection");
        if S::SHAPE.column_count() > 0 {
            out.field("scalars", &Show::<S>(self.scalars()));
        }
        out.field("rows", &self.view()).finish()
    }
}

impl<T: PodRow + PartialEqRow, S: ScalarsOf<T> + PartialEqRow> PartialEq for Collection<T, S> {
    fn eq(&self, other: &Self) -> bool {
        S::eq_rows(self.scalars(), other.scalars()) && **self == **other
    }
}

impl<T: PodRow + EqRow, S: ScalarsOf<T> + EqRow> Eq for Collection<T, S> {}
