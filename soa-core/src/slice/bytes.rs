//! Between `pod` rows and bytes, with no copy.

use core::ptr::NonNull;

use super::table::Table;
use super::{SoaSlice, View, ViewMut};
use crate::layout::{MemberKind, Plan};
use crate::shape::columns;
use crate::{Error, Mut, PodRow, Ref, ScalarsOf};

/// The tables of the rows and of the scalars in a buffer.
///
/// # Safety
///
/// `buffer` is aligned to `T::ALIGN` and has `plan.bytes()` bytes, or the plan has no bytes.
#[inline]
pub(crate) unsafe fn tables<T: PodRow, S: ScalarsOf<T>>(
    plan: Plan<T, S>,
    buffer: NonNull<u8>,
) -> (Table<T>, Table<S>) {
    let (mut rows, mut scalars) = (Table::<T>::EMPTY, Table::<S>::EMPTY);
    if plan.bytes() > 0 {
        plan.for_each(|slot| {
            let table = match slot.kind {
                MemberKind::Column => rows.pointers_mut(),
                MemberKind::Scalar => scalars.pointers_mut(),
            };
            // SAFETY: each slot lies within the plan's bytes.
            table[slot.index] = unsafe { buffer.add(slot.offset) };
        });
    }
    (rows, scalars)
}

impl<T: PodRow> SoaSlice<T> {
    /// The bytes of one column. `index` counts as [`shape::columns`](crate::shape::columns) does.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn column_bytes(&self, index: usize) -> &[u8] {
        let size = columns::<T>()[index].size * self.len();
        // SAFETY: `self` shares the column, and a `pod` leaf has no padding or interior mutability.
        unsafe { core::slice::from_raw_parts(self.table.pointers()[index].as_ptr(), size) }
    }
}

impl<'a, T: PodRow> View<'a, T> {
    /// A view of `len` rows in the [layout](crate::Layout) of a `Collection<T>`, with no copy.
    ///
    /// # Errors
    ///
    /// If `bytes` does not have the layout's size, does not start at a multiple of `T::ALIGN`, or
    /// holds an invalid `bool` or enum.
    pub fn from_bytes(bytes: &'a [u8], len: usize) -> Result<Self, Error> {
        Self::from_bytes_with_scalars::<()>(bytes, len).map(|(rows, ())| rows)
    }

    /// As [`from_bytes`](Self::from_bytes), for the layout of a `Collection<T, S>`.
    pub fn from_bytes_with_scalars<S: ScalarsOf<T> + 'a>(
        bytes: &'a [u8],
        len: usize,
    ) -> Result<(Self, Ref<'a, S>), Error> {
        let plan = Plan::<T, S>::new(len)?;
        plan.check(bytes)?;
        // SAFETY: the bytes fit the plan, hold valid values, and are shared for `'a`.
        unsafe {
            let (rows, scalars) = tables(plan, NonNull::from(bytes).cast());
            Ok((Self::from_table(rows, len), scalars.row(0)))
        }
    }
}

impl<'a, T: PodRow> ViewMut<'a, T> {
    /// The mutable form of [`View::from_bytes`].
    pub fn from_bytes(bytes: &'a mut [u8], len: usize) -> Result<Self, Error> {
        Self::from_bytes_with_scalars::<()>(bytes, len).map(|(rows, ())| rows)
    }

    /// The mutable form of [`View::from_bytes_with_scalars`].
    pub fn from_bytes_with_scalars<S: ScalarsOf<T> + 'a>(
        bytes: &'a mut [u8],
        len: usize,
    ) -> Result<(Self, Mut<'a, S>), Error> {
        let plan = Plan::<T, S>::new(len)?;
        plan.check(bytes)?;
        // SAFETY: the bytes fit the plan, hold valid values, and are borrowed exclusively for `'a`.
        // The slots do not overlap, and leaves have no padding, so the bytes stay initialised.
        unsafe {
            let (rows, scalars) = tables(plan, NonNull::from(bytes).cast());
            Ok((Self::from_table(rows, len), scalars.row_mut(0)))
        }
    }
}
