//! Device rows split at the caller's offsets, which lie on the host or on the device.

use soa_core::__private::kernel::RawView;
use soa_core::PodRow;
use soa_core::compose::Offset;

use super::{blank_rows, same_device};
use crate::borrows::{OnDevice, RawSlice, Span};
use crate::{DeviceSlice, Result};

/// Offsets and the rows that they split, shared. Kernels take it as they take a
/// [`DeviceAssociation`](crate::DeviceAssociation).
pub type DeviceAssociationView<'a, T = u32> = OnDevice<'a, RawAssociation<T>, false>;
/// Offsets, shared, and the rows that they split, mutable.
pub type DeviceAssociationViewMut<'a, T = u32> = OnDevice<'a, RawAssociation<T>, true>;

/// An association with no borrow.
///
/// The offsets can hold any numbers, so each use checks them. They are only ever shared. Rows at or
/// past the largest may be invalid.
pub struct RawAssociation<T: PodRow> {
    pub(crate) offsets: RawSlice<u32>,
    pub(crate) rows: RawView<T>,
}

impl<T: PodRow> Clone for RawAssociation<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: PodRow> Copy for RawAssociation<T> {}

impl<'a, F: Span, const MUT: bool> OnDevice<'a, F, MUT> {
    /// One view for each pair of neighbouring offsets: `offsets[i]..offsets[i + 1]`. They are mutable
    /// if these rows are. Rows before the first offset or after the last are left out.
    ///
    /// # Errors
    ///
    /// If an offset is negative, below the one before it, or past the end.
    pub fn split_by_offsets<O: Offset>(
        self,
        offsets: &[O],
    ) -> Result<impl ExactSizeIterator<Item = Self> + DoubleEndedIterator> {
        let _checked = blank_rows(self.len()).split_by_offsets(offsets)?;
        Ok(offsets.windows(2).map(move |pair| {
            let [start, end] = [pair[0], pair[1]].map(|offset| offset.widen() as usize);
            Self { form: self.form.part(start, end - start), device: self.device }
        }))
    }
}

impl<'a, T: PodRow, const MUT: bool> OnDevice<'a, RawView<T>, MUT> {
    /// These rows as an association for kernels, whose key `i` has `offsets[i]..offsets[i + 1]`.
    ///
    /// A kernel checks the two offsets of each key that it looks up.
    ///
    /// # Errors
    ///
    /// If the offsets are on another device.
    pub fn with_offsets(
        self,
        offsets: DeviceSlice<'a, u32>,
    ) -> Result<OnDevice<'a, RawAssociation<T>, MUT>> {
        same_device("rows and their offsets", self.device, offsets.device)?;
        let form = RawAssociation { offsets: offsets.form, rows: self.form };
        Ok(OnDevice { form, device: self.device })
    }
}

impl<T: PodRow, const MUT: bool> OnDevice<'_, RawAssociation<T>, MUT> {
    /// The number of keys.
    pub fn key_count(&self) -> usize {
        self.form.offsets.rows().saturating_sub(1)
    }
}
