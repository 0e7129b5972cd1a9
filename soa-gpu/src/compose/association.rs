//! Runs of rows on a device, one for each key.

use std::fmt;

use soa_core::layout::Plan;
use soa_core::{AlignedBytes, Association, PodRow};

use super::{DeviceAssociationView, DeviceAssociationViewMut, RawAssociation};
use crate::backend::Memory;
use crate::borrows::{OnDevice, RawSlice, Span, pointer, tables};
use crate::vec::Length;
use crate::{Device, DeviceSlice, Live, LiveView, LiveViewMut, Result, Upload};

/// An [`Association`] in a device's memory: one allocation, with the same layout for its capacity.
///
/// A row kernel reads it as an [`AssociationView`](crate::AssociationView), and C++ as a
/// `soa::Association` or a `soa::AssociationMut`.
///
/// ```
/// use soa_gpu::{Device, DeviceArray, DeviceAssociation};
///
/// let device = Device::best()?;
/// let track_of_hit = DeviceArray::upload(&device, &[1u32, 0, 1])?;
/// let ids = DeviceArray::upload(&device, &[10u32, 11, 12])?;
/// let hits = DeviceAssociation::from_pairs(3, &track_of_hit, &ids)?.download()?;
/// assert_eq!(hits.at(1).columns(), [10, 12]);
/// # Ok::<(), soa_gpu::Error>(())
/// ```
pub struct DeviceAssociation<T: PodRow = u32> {
    memory: Memory,
    /// It lies in `memory`. The rows below the last offset are valid.
    pub(super) form: RawAssociation<T>,
    /// Whether the host knows that the last offset is the capacity.
    is_full: bool,
    pub(super) device: Device,
}

impl<T: PodRow> DeviceAssociation<T> {
    /// Its offsets are zeros, and so are its rows if `zeroed`.
    pub(super) fn allocate(
        device: &Device,
        keys: usize,
        capacity: usize,
        zeroed: bool,
    ) -> Result<Self> {
        let (start, bytes) = Association::<T>::plan(keys, capacity)?;
        let mut memory = device.runtime().allocate(bytes, Association::<T>::ALIGN, zeroed)?;
        if !zeroed {
            memory.fill(0..start, 0)?;
        }
        let offsets = RawSlice::new(pointer(memory.address()), keys + 1);
        let (rows, _) = tables(Plan::<T>::new(capacity)?, pointer(memory.address() + start as u64));
        let form = RawAssociation { offsets, rows };
        Ok(Self { memory, form, is_full: false, device: device.clone() })
    }

    /// Waits for queued kernels, and copies it to the host. One that was uploaded takes one transfer.
    ///
    /// # Errors
    ///
    /// As for [`DeviceCollection::download`](crate::DeviceCollection::download), and if the counts that
    /// it was made from come to more than its capacity.
    pub fn download(&self) -> Result<Association<T>> {
        self.device.wait()?;
        let (keys, rows) = (self.key_count(), self.content().fixed()?);
        let (start, size) = Association::<T>::plan(keys, rows.len())?;
        let mut bytes = AlignedBytes::zeroed(size, Association::<T>::ALIGN)?;
        if rows.len() == self.capacity() {
            self.memory.read(&mut bytes)?;
        } else {
            self.memory.read(&mut bytes[..start])?;
            bytes[start..].copy_from_slice(rows.download()?.as_bytes());
        }
        Ok(Association::from_bytes(&bytes, keys, rows.len())?)
    }

    /// The number of keys.
    pub fn key_count(&self) -> usize {
        self.view().key_count()
    }

    /// How many rows there is room for. The last offset is how many there are.
    pub fn capacity(&self) -> usize {
        self.form.rows.rows()
    }

    /// Where the rows of each key start in [`content`](Self::content), and then its length.
    pub fn offsets(&self) -> DeviceSlice<'_, u32> {
        OnDevice { form: self.form.offsets, device: &self.device }
    }

    /// The rows of all keys, in the order of the keys. Their length is live, unless it was uploaded.
    pub fn content(&self) -> LiveView<'_, T> {
        Live { room: OnDevice { form: self.form.rows, device: &self.device }, length: self.total() }
    }

    /// The mutable form of [`content`](Self::content).
    pub fn content_mut(&mut self) -> LiveViewMut<'_, T> {
        Live { room: OnDevice { form: self.form.rows, device: &self.device }, length: self.total() }
    }

    fn total(&self) -> Option<Length> {
        let last = self.form.offsets.part(self.key_count(), 1);
        (!self.is_full).then(|| Length::scalar::<u32>(last.address()))
    }

    /// The offsets and the rows, shared.
    pub fn view(&self) -> DeviceAssociationView<'_, T> {
        OnDevice { form: self.form, device: &self.device }
    }

    /// The offsets, shared, and the rows, mutable.
    pub fn view_mut(&mut self) -> DeviceAssociationViewMut<'_, T> {
        OnDevice { form: self.form, device: &self.device }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.device
    }
}

impl<T: PodRow> Upload for Association<T> {
    type Output = DeviceAssociation<T>;

    fn upload_to(&self, device: &Device) -> Result<Self::Output> {
        let (keys, len) = (self.key_count(), self.content().len());
        let mut there = DeviceAssociation::allocate(device, keys, len, false)?;
        there.memory.write(0, self.as_bytes())?;
        there.is_full = true;
        Ok(there)
    }
}

impl<T: PodRow> fmt::Debug for DeviceAssociation<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceAssociation")
            .field("device", &self.device)
            .field("keys", &self.key_count())
            .field("capacity", &self.capacity())
            .finish()
    }
}
