//! A collection's scalar as the length of its rows.

use std::fmt;

use soa_core::__private::kernel::RawView;
use soa_core::{Columns, PodRow, ScalarsOf};

use super::{Length, LengthType, Live, LiveView, LiveViewMut};
use crate::borrows::{OnDevice, RawScalars, Span};
use crate::{
    DeviceCollection, DeviceColumns, DeviceSlice, DeviceSliceMut, DeviceViewMut, Error, Result,
};

/// Rows and their live length, both mutable: a vector that can be appended to and refilled, but
/// cannot grow past its capacity.
///
/// ```
/// use soa_core::Soa;
/// use soa_gpu::{Appender, Device, DeviceCollection, kernel};
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Track { chi2: f32 }
///
/// #[derive(Soa)]
/// #[soa(pod, scalars_of = Track)]
/// struct Found { tracks: i32 }
///
/// #[kernel]
/// fn find(i: usize, out: Appender<'_, Track>) { out.push(Track { chi2: i as f32 }); }
///
/// let device = Device::best()?;
/// let mut event = DeviceCollection::<Track, Found>::zeroed(&device, 1000)?;
/// find::run_over(&device, 0..7, event.as_vec_mut(|s| s.tracks)?)?;
/// assert_eq!(*event.download()?.scalars().tracks, 7);
/// # Ok::<(), soa_gpu::Error>(())
/// ```
pub struct DeviceVecMut<'a, T: PodRow> {
    /// Only its rows below the length may be read.
    pub(crate) room: DeviceViewMut<'a, T>,
    /// It is on the same device, and borrowed mutably for `'a`.
    pub(crate) length: Length,
}

impl<T: PodRow> DeviceVecMut<'_, T> {
    /// How many rows there is room for.
    pub fn capacity(&self) -> usize {
        self.room.len()
    }

    /// Sets the length to zero. It does not wait.
    pub fn clear(&mut self) -> Result<()> {
        // SAFETY: it is borrowed mutably, on that device.
        unsafe { self.length.upload(self.room.device, 0) }
    }

    /// The rows, shared.
    pub fn view(&self) -> LiveView<'_, T> {
        Live { room: self.room.share(), length: Some(self.length) }
    }

    /// The rows, mutable.
    pub fn view_mut(&mut self) -> LiveViewMut<'_, T> {
        Live { room: self.room.reborrow(), length: Some(self.length) }
    }

    /// The same borrow for a shorter time, so that this one can be used again.
    pub fn reborrow(&mut self) -> DeviceVecMut<'_, T> {
        DeviceVecMut { room: self.room.reborrow(), length: self.length }
    }
}

impl<T: PodRow> fmt::Debug for DeviceVecMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DeviceVecMut").field(&self.view()).finish()
    }
}

impl<'a, S: PodRow + 'a, const MUT: bool> OnDevice<'a, RawScalars<S>, MUT> {
    /// Lends out the scalars one by one, each as a column of one value.
    pub fn split(self) -> DeviceColumns<'a, S, MUT> {
        OnDevice { form: self.form.0, device: self.device }.split()
    }
}

impl<'a, F: Span, const MUT: bool> OnDevice<'a, F, MUT> {
    /// As many of these rows as the one value of `len` says when a kernel runs. If that is more than
    /// there are, or negative, it runs no row and ends in [`Error::Overflow`] or [`Error::NegativeLength`].
    ///
    /// # Errors
    ///
    /// If `len` is on another device, or is not one value.
    pub fn with_len<L: LengthType>(self, len: DeviceSlice<'a, L>) -> Result<Live<'a, F, MUT>> {
        if len.len() != 1 || len.device != self.device {
            return Err(Error::NotALength {
                values: len.len(),
                found: len.device.name().into(),
                device: self.device.name().into(),
            });
        }
        let length = Length::scalar::<L>(len.form.address());
        let rows = length.limit(self.len());
        Ok(Live { room: self.slice(..rows), length: Some(length) })
    }
}

impl<'a, T: PodRow> OnDevice<'a, RawView<T>, true> {
    /// [`with_len`](Self::with_len) for a length that can change, so that rows can be appended.
    pub fn into_vec_mut<L: LengthType>(
        self,
        len: DeviceSliceMut<'a, L>,
    ) -> Result<DeviceVecMut<'a, T>> {
        let Live { room, length } =
            self.with_len(OnDevice { form: len.form, device: len.device })?;
        Ok(DeviceVecMut { room, length: length.expect("it has just been given one") })
    }
}

impl<T: PodRow, S: ScalarsOf<T>> DeviceCollection<T, S> {
    /// The rows below the scalar that `pick` names, as in `tracks.live(|s| s.count)`.
    ///
    /// # Errors
    ///
    /// If the closure returns anything but one of the scalars that it is given, as empty columns.
    pub fn live<'a, L: LengthType>(
        &'a self,
        pick: impl FnOnce(Columns<'a, S>) -> &'a [L],
    ) -> Result<LiveView<'a, T>> {
        self.view().with_len(self.scalars().split().column(pick)?)
    }

    /// The collection as a vector, whose length is the scalar that `pick` names.
    ///
    /// # Errors
    ///
    /// As for [`live`](Self::live).
    pub fn as_vec_mut<'a, L: LengthType>(
        &'a mut self,
        pick: impl FnOnce(Columns<'a, S>) -> &'a [L],
    ) -> Result<DeviceVecMut<'a, T>> {
        let (rows, scalars) = self.parts_mut();
        rows.into_vec_mut(scalars.split().column_mut(pick)?)
    }
}
