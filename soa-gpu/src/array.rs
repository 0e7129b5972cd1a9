//! An array of structs on a device.

use std::fmt;
use std::marker::PhantomData;

use soa_core::PodRow;

use crate::backend::Memory;
use crate::borrows::{OnDevice, RawSlice, pointer};
use crate::{Device, DeviceSlice, DeviceSliceMut, Result};

/// A `[T]` in a device's memory, laid out as in Rust.
///
/// A row kernel runs over it as it does over columns, so that the two layouts can be compared. It
/// also keeps a look-up table on the device between launches.
///
/// ```
/// use soa_gpu::{Device, DeviceArray};
///
/// let table = DeviceArray::upload(&Device::best()?, &[1.0f32, 2.0])?;
/// assert_eq!(table.download()?, [1.0, 2.0]);
/// # Ok::<(), soa_gpu::Error>(())
/// ```
pub struct DeviceArray<T: PodRow> {
    memory: Memory,
    len: usize,
    device: Device,
    values: PhantomData<fn(T) -> T>,
}

impl<T: PodRow> DeviceArray<T> {
    /// `len` values of zeros. It does not compile if an enum in `T` has no variant with the value 0.
    ///
    /// # Errors
    ///
    /// If the device has too little memory.
    pub fn zeroed(device: &Device, len: usize) -> Result<Self> {
        const { soa_core::__private::assert_zeroable::<T, ()>() };
        Self::allocate(device, len, true)
    }

    fn allocate(device: &Device, len: usize, zeroed: bool) -> Result<Self> {
        let bytes = std::alloc::Layout::array::<T>(len)
            .map_err(|_| soa_core::Error::CapacityOverflow { len })?
            .size();
        let memory = device.runtime().allocate(bytes, align_of::<T>().max(T::ALIGN), zeroed)?;
        Ok(Self { memory, len, device: device.clone(), values: PhantomData })
    }

    /// A copy of `values`.
    ///
    /// # Errors
    ///
    /// If the device has too little memory, or the transfer fails.
    pub fn upload(device: &Device, values: &[T]) -> Result<Self> {
        let mut new = Self::allocate(device, values.len(), false)?;
        new.as_mut_slice().upload_from(values).map(|()| new)
    }

    /// Waits for queued kernels, and copies the values to the host.
    ///
    /// # Errors
    ///
    /// As for [`DeviceCollection::download`](crate::DeviceCollection::download).
    pub fn download(&self) -> Result<Vec<T>> {
        self.as_slice().download()
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// All values, shared.
    pub fn as_slice(&self) -> DeviceSlice<'_, T> {
        self.borrow()
    }

    /// All values, mutable.
    pub fn as_mut_slice(&mut self) -> DeviceSliceMut<'_, T> {
        self.borrow()
    }

    fn borrow<const MUT: bool>(&self) -> OnDevice<'_, RawSlice<T>, MUT> {
        OnDevice {
            form: RawSlice::new(pointer(self.memory.address()), self.len),
            device: &self.device,
        }
    }
}

impl<T: PodRow> fmt::Debug for DeviceArray<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceArray").field("device", &self.device).field("len", &self.len).finish()
    }
}
