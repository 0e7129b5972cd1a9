//! The blocked layout on a device.

use std::fmt;
use std::marker::PhantomData;

use soa_core::tiled::RawTiles;
use soa_core::{PodRow, Tiled};

use crate::backend::Memory;
use crate::borrows::{Span, pointer};
use crate::{Device, Result};

/// A [`Tiled`] in a device's memory. A row kernel runs over it as it does over columns or structs, so
/// that the layouts can be compared. `N` must be a power of two.
///
/// ```
/// use soa_core::{Soa, Tiled};
/// use soa_gpu::{Device, DeviceTiled, kernel};
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Body { x: f32, vx: f32 }
///
/// #[kernel]
/// fn drift(_: usize, body: BodyMut<'_>) {
///     *body.x += *body.vx;
/// }
///
/// let bodies: Tiled<Body, 32> = (0..100).map(|i| Body { x: 1.0, vx: i as f32 }).collect();
/// let mut there = DeviceTiled::upload(&Device::best()?, &bodies)?;
/// drift::run(&mut there)?;
/// assert_eq!(*there.download()?.at(99).x, 100.0);
/// # Ok::<(), soa_gpu::Error>(())
/// ```
pub struct DeviceTiled<T: PodRow, const N: usize> {
    /// Holds the tiles of `len` valid rows. Only row kernels can change them.
    memory: Memory,
    len: usize,
    device: Device,
    rows: PhantomData<fn(T) -> T>,
}

impl<T: PodRow, const N: usize> DeviceTiled<T, N> {
    /// A copy of `rows`.
    ///
    /// # Errors
    ///
    /// If the device has too little memory, or the transfer fails.
    pub fn upload(device: &Device, rows: &Tiled<T, N>) -> Result<Self> {
        const { assert!(N.is_power_of_two(), "on a device, the rows of a tile must be a power of two") };
        let memory = device.copy_of(&RawTiles::bytes_of(rows), RawTiles::<T, N>::ALIGN)?;
        Ok(Self { memory, len: rows.len(), device: device.clone(), rows: PhantomData })
    }

    /// Waits for queued kernels, and copies the rows to the host.
    ///
    /// # Errors
    ///
    /// If a queued kernel or the transfer failed.
    pub fn download(&self) -> Result<Tiled<T, N>> {
        self.device.wait()?;
        // SAFETY: the memory holds the tiles of `len` valid rows.
        unsafe { RawTiles::read(self.len, |bytes| self.memory.read(bytes)) }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn raw(&self) -> (RawTiles<T, N>, Option<&Device>) {
        (RawTiles::new(pointer(self.memory.address()), self.len), Some(&self.device))
    }
}

impl<T: PodRow, const N: usize> fmt::Debug for DeviceTiled<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceTiled").field("device", &self.device).field("len", &self.len).finish()
    }
}

impl<T: PodRow, const N: usize> Span for RawTiles<T, N> {
    fn rows(&self) -> usize {
        self.len
    }

    fn part(self, start: usize, len: usize) -> Self {
        assert!(start == 0, "tiles are only cut short");
        Self::new(self.start, len)
    }
}
