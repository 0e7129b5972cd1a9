//! Rows on a device whose number the device knows.

mod append;
mod borrowed;
mod length;
mod live;
mod mapped;
mod storage;
mod tally;

use std::fmt;

use soa_core::{Collection, PodRow, SoaSlice};

pub use append::Appender;
pub use borrowed::DeviceVecMut;
pub use length::LengthType;
pub(crate) use length::{LENGTHS, Length, Problem};
pub use live::{Live, LiveColumns, LiveSlice, LiveSliceMut, LiveView, LiveViewMut};
pub use mapped::Mapped;
pub(crate) use storage::Storage;
pub(crate) use tally::Close;

pub use crate::atomic::Atomic;
use crate::borrows::OnDevice;
use crate::{Device, DeviceView, DeviceViewMut, Error, Result};

/// Columns on a device, with a capacity that the host knows and a length that lies on the device.
///
/// A row kernel appends to it through an [`Appender`], an [algorithm](crate::algorithms) fills it, and
/// the next one runs over the rows that it then has, all with no wait. It never grows by itself there:
/// rows that do not fit are an [`Error::Overflow`].
///
/// The methods that need the length wait for the device, and so also return the failure of a kernel
/// that was queued before them. They change nothing then.
///
/// ```
/// use soa_core::{AsRow, Soa, SoaVec};
/// use soa_gpu::{Appender, Device, DeviceVec, kernel};
///
/// #[derive(Soa, Clone, Copy)]
/// #[soa(pod)]
/// struct Hit { energy: f32 }
///
/// #[kernel]
/// fn select(_: usize, hit: HitRef<'_>, out: Appender<'_, Hit>) {
///     if *hit.energy > 1.0 { out.push(hit.to_row()); }
/// }
///
/// #[kernel]
/// fn double(_: usize, hit: HitMut<'_>) { *hit.energy *= 2.0; }
///
/// let device = Device::best()?;
/// let hits = device.upload(&SoaVec::from([Hit { energy: 0.5 }, Hit { energy: 3.0 }]))?;
/// let mut hot = DeviceVec::with_capacity(&device, 100)?;
/// select::queue(&hits, &mut hot)?;
/// double::queue(&mut hot)?;
/// assert_eq!(hot.download()?.columns().energy, [6.0]);
/// # Ok::<(), soa_gpu::Error>(())
/// ```
pub struct DeviceVec<T: PodRow> {
    /// The rows below the length, which is at most the capacity, are valid.
    storage: Storage<T>,
    length: Length,
}

impl<T: PodRow> DeviceVec<T> {
    /// No rows, and room for `capacity`. It does not wait.
    ///
    /// # Errors
    ///
    /// If the device has too little memory.
    pub fn with_capacity(device: &Device, capacity: usize) -> Result<Self> {
        let storage = Storage::new(device, capacity, false)?;
        Ok(Self { length: storage.empty_length()?, storage })
    }

    /// How many rows there is room for.
    pub fn capacity(&self) -> usize {
        self.storage.rows().rows()
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.storage.device()
    }

    /// Waits, and gives the number of rows.
    pub fn len(&self) -> Result<usize> {
        self.view().len()
    }

    /// Waits, and tells whether there are no rows.
    pub fn is_empty(&self) -> Result<bool> {
        self.view().is_empty()
    }

    /// Waits, and copies the rows to the host.
    pub fn download(&self) -> Result<Collection<T>> {
        self.view().fixed()?.download()
    }

    /// Removes all rows. It does not wait.
    pub fn clear(&mut self) -> Result<()> {
        self.as_vec_mut().clear()
    }

    /// Waits, and keeps at most `len` rows.
    pub fn truncate(&mut self, len: usize) -> Result<()> {
        let kept = self.len()?.min(len);
        // SAFETY: it is borrowed mutably, and does not grow.
        unsafe { self.length.upload(self.device(), kept) }
    }

    /// Waits, and makes room for `additional` more rows. When it grows it doubles, if memory allows.
    ///
    /// # Errors
    ///
    /// If the device has too little memory. The rows are kept.
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        self.room_for(additional).map(drop)
    }

    /// Waits, and appends rows from the host. It grows as [`reserve`](Self::reserve) does.
    pub fn extend(&mut self, rows: &SoaSlice<T>) -> Result<()> {
        self.append(rows.len(), |mut room| room.upload_from(rows))
    }

    /// The same for an array of structs.
    pub fn extend_from_slice(&mut self, rows: &[T]) -> Result<()> {
        self.append(rows.len(), |mut room| room.upload_structs(rows))
    }

    /// The same for rows on this device.
    pub fn extend_from_view(&mut self, rows: DeviceView<'_, T>) -> Result<()> {
        self.append(rows.len(), |mut room| room.copy_from(rows))
    }

    /// `write` must write every row that it gets, and read none.
    fn append(
        &mut self,
        count: usize,
        write: impl FnOnce(DeviceViewMut<'_, T>) -> Result<()>,
    ) -> Result<()> {
        let len = self.room_for(count)?;
        write(self.room().slice(len..len + count))?;
        // SAFETY: it is borrowed mutably, and the new rows have been written.
        unsafe { self.length.upload(self.device(), len + count) }
    }

    /// Reserves, and gives the length.
    fn room_for(&mut self, additional: usize) -> Result<usize> {
        let len = self.len()?;
        let needed = len.saturating_add(additional);
        if needed > self.capacity() {
            let doubled = needed.max(2 * self.capacity());
            let grown = match Self::with_capacity(self.device(), doubled) {
                Err(Error::OutOfMemory { .. }) if needed < doubled => {
                    Self::with_capacity(self.device(), needed)
                }
                other => other,
            }?;
            grown.room().slice(..len).queue_copy_from(self.room().slice(..len))?;
            // SAFETY: nothing else has it, and the copy comes first.
            unsafe { grown.length.upload(self.device(), len) }?;
            *self = grown;
        }
        Ok(len)
    }

    /// All rows up to the capacity, of which only those below the length may be read.
    fn room<const MUT: bool>(&self) -> OnDevice<'_, soa_core::__private::kernel::RawView<T>, MUT> {
        OnDevice { form: self.storage.rows(), device: self.device() }
    }

    /// The rows, shared.
    pub fn view(&self) -> LiveView<'_, T> {
        Live { room: self.room(), length: Some(self.length) }
    }

    /// The rows, mutable. They can be split into columns.
    pub fn view_mut(&mut self) -> LiveViewMut<'_, T> {
        Live { room: self.room(), length: Some(self.length) }
    }

    /// The rows and the length, both mutable.
    pub fn as_vec_mut(&mut self) -> DeviceVecMut<'_, T> {
        DeviceVecMut { room: self.room(), length: self.length }
    }
}

impl<T: PodRow> fmt::Debug for DeviceVec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceVec")
            .field("device", self.device())
            .field("capacity", &self.capacity())
            .finish()
    }
}
