//! Borrows of device rows whose length lies on the device.

use std::fmt;

use soa_core::__private::kernel::{KernelType, RawView};
use soa_core::{Columns, PodRow};

use super::{DeviceVec, DeviceVecMut, Length, Mapped};
use crate::borrows::{OnDevice, RawSlice, Span};
use crate::rows::{Exclusive, Shared};
use crate::split::ColumnsOf;
use crate::{Device, DeviceColumns, Result};

/// Rows with a live length, shared.
pub type LiveView<'a, T> = Live<'a, RawView<T>, false>;
/// Rows with a live length, mutable.
pub type LiveViewMut<'a, T> = Live<'a, RawView<T>, true>;
/// A column with a live length, shared.
pub type LiveSlice<'a, T> = Live<'a, RawSlice<T>, false>;
/// A column with a live length, mutable.
pub type LiveSliceMut<'a, T> = Live<'a, RawSlice<T>, true>;

/// A borrow of as many rows as a number on the device says. Name it as [`LiveView`], [`LiveSlice`] or
/// their mutable forms.
///
/// It comes from a [`DeviceVec`], or from [`OnDevice::with_len`]. Row kernels and algorithms take it
/// as they take any view, and read the length when they run.
pub struct Live<'a, Form, const MUT: bool> {
    /// Only its rows below the length may be read.
    pub(crate) room: OnDevice<'a, Form, MUT>,
    /// It is on the same device, and shared for `'a`. With `None`, all rows count.
    pub(crate) length: Option<Length>,
}

impl<F: Copy> Clone for Live<'_, F, false> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: Copy> Copy for Live<'_, F, false> {}

impl<'a, F: Span, const MUT: bool> Live<'a, F, MUT> {
    /// The most rows that it can have.
    pub fn capacity(&self) -> usize {
        self.room.len()
    }

    /// Waits for the device, and gives the number of rows.
    ///
    /// # Errors
    ///
    /// If a queued kernel failed, or the length is a scalar that is negative or past the capacity.
    pub fn len(&self) -> Result<usize> {
        match self.length {
            // SAFETY: it is borrowed, on that device.
            Some(length) => unsafe { length.download(self.room.device, self.capacity()) },
            None => Ok(self.capacity()),
        }
    }

    /// Waits as [`len`](Self::len) does, and tells whether there are no rows.
    pub fn is_empty(&self) -> Result<bool> {
        self.len().map(|len| len == 0)
    }

    /// Waits as [`len`](Self::len) does, and gives the rows as a plain view, to slice or to copy.
    pub fn fixed(self) -> Result<OnDevice<'a, F, MUT>> {
        self.len().map(|len| self.room.slice(..len))
    }
}

impl<F: Copy> Live<'_, F, true> {
    /// The same borrow for a shorter time, so that this one can be used again.
    pub fn reborrow(&mut self) -> Live<'_, F, true> {
        Live { room: self.room.reborrow(), length: self.length }
    }

    /// The same rows, shared.
    pub fn share(&self) -> Live<'_, F, false> {
        Live { room: self.room.share(), length: self.length }
    }
}

impl<F: Span, const MUT: bool> fmt::Debug for Live<'_, F, MUT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Live")
            .field("device", self.room.device)
            .field("capacity", &self.capacity())
            .finish()
    }
}

impl<'a, T: PodRow + 'a, const MUT: bool> Live<'a, RawView<T>, MUT> {
    /// Lends out the columns one by one, each with the live length.
    pub fn split(self) -> LiveColumns<'a, T, MUT> {
        LiveColumns { columns: self.room.split(), length: self.length }
    }

    /// One column, as in `view.column(|c| c.energy)`.
    ///
    /// # Errors
    ///
    /// If the closure returns anything but one of its columns.
    pub fn column<F: KernelType + 'a>(
        self,
        pick: impl FnOnce(Columns<'a, T>) -> &'a [F],
    ) -> Result<LiveSlice<'a, F>> {
        self.split().column(pick)
    }
}

/// [`DeviceColumns`] with a live length.
pub struct LiveColumns<'a, T: PodRow, const MUT: bool = true> {
    columns: DeviceColumns<'a, T, MUT>,
    length: Option<Length>,
}

macro_rules! lenders {
    ($column:ident $slice:ident $rows:ident $view:ident) => {
        #[doc = concat!("As [`DeviceColumns::", stringify!($column), "`].")]
        pub fn $column<F: KernelType + 'a>(
            &mut self,
            pick: impl FnOnce(Columns<'a, T>) -> &'a [F],
        ) -> Result<$slice<'a, F>> {
            self.columns.$column(pick).map(|room| Live { room, length: self.length })
        }

        #[doc = concat!("As [`DeviceColumns::", stringify!($rows), "`].")]
        pub fn $rows<U: PodRow + 'a, C: ColumnsOf<'a, U>>(
            &mut self,
            pick: impl FnOnce(Columns<'a, T>) -> C,
        ) -> Result<$view<'a, U>> {
            self.columns.$rows(pick).map(|room| Live { room, length: self.length })
        }
    };
}

impl<'a, T: PodRow + 'a, const MUT: bool> LiveColumns<'a, T, MUT> {
    lenders!(column LiveSlice rows LiveView);
}

impl<'a, T: PodRow + 'a> LiveColumns<'a, T, true> {
    lenders!(column_mut LiveSliceMut rows_mut LiveViewMut);
}

macro_rules! borrows {
    ($($($exclusive:ident)? [$($generics:tt)*] $ty:ty => $form:ty, $is_vector:literal, |$it:ident| $live:expr;)*) => {$(
        impl<'a, $($generics)*> Shared<'a> for $ty {
            type Form = $form;
            const IS_VECTOR: bool = $is_vector;

            #[inline]
            fn locate(self) -> ($form, Option<&'a Device>) {
                let $it = self;
                let live = $live;
                (live.room.form, Some(live.room.device))
            }

            #[inline]
            fn length(&self) -> Option<Length> {
                self.length.into()
            }
        }
        borrows!(@exclusive [$($generics)*] $ty $(: $exclusive)?);
    )*};
    (@exclusive [$($generics:tt)*] $ty:ty) => {};
    (@exclusive [$($generics:tt)*] $ty:ty: $exclusive:ident) => { impl<'a, $($generics)*> $exclusive<'a> for $ty {} };
}

borrows! {
    [F: Copy] Live<'a, F, false> => F, false, |live| live;
    [F: Copy, const MUT: bool] &'a Live<'_, F, MUT> => F, false, |live| live;
    [T: PodRow] &'a Mapped<T> => RawView<T>, false, |results| results.view();
    [T: PodRow] &'a DeviceVec<T> => RawView<T>, false, |vec| vec.view();
    [T: PodRow] &'a DeviceVecMut<'_, T> => RawView<T>, false, |vec| vec;
    Exclusive [F: Copy] Live<'a, F, true> => F, false, |live| live;
    Exclusive [F: Copy] &'a mut Live<'_, F, true> => F, false, |live| live;
    Exclusive [T: PodRow] &'a mut DeviceVec<T> => RawView<T>, true, |vec| vec.view_mut();
    Exclusive [T: PodRow] DeviceVecMut<'a, T> => RawView<T>, true, |vec| vec;
    Exclusive [T: PodRow] &'a mut DeviceVecMut<'_, T> => RawView<T>, true, |vec| vec;
}
