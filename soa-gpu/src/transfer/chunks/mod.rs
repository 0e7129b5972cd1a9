//! Rows that do not fit on a device pass through it in chunks.

mod pipeline;

use std::fmt;
use std::ops::Range;

use soa_core::__private::kernel::RawView;
use soa_core::shape::columns;
use soa_core::{PodRow, SoaSlice};

use super::same_length;
use crate::borrows::OnDevice;
use crate::{Device, DeviceView, DeviceViewMut, Result};
use pipeline::{Flow, Side};

/// A chunk of this size hides the cost of its calls, and two fit on any device.
const CHUNK_BYTES: usize = 32 << 20;

/// How far [`Chunks`] has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The rows that are finished, which are the first ones.
    pub done: usize,
    /// All rows.
    pub total: usize,
}

/// Passes host rows through a device, a chunk at a time. Get one from [`Device::chunks`].
///
/// The device holds two chunks. While the kernels of one run, the one before is downloaded and the one
/// after is uploaded, each on a stream of its own. `cpu` copies nothing, and lends the rows in place.
///
/// The closure gets each chunk, on this device, and the range of rows that it holds. It should
/// `queue` its kernels: `run` waits, so that less overlaps.
///
/// ```
/// use soa_core::{Collection, Soa};
/// use soa_gpu::{Device, kernel};
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Hit { energy: f32 }
///
/// #[kernel]
/// fn calibrate(_: usize, hit: HitMut<'_>, offset: f32) {
///     *hit.energy += offset;
/// }
///
/// let mut hits = Collection::<Hit>::zeroed(1_000_000);
/// Device::best()?
///     .chunks()
///     .progress(|it| println!("{} of {}", it.done, it.total))
///     .update(&mut hits, |chunk, _rows| calibrate::queue(chunk, 0.5))?;
/// assert_eq!(*hits.at(999_999).energy, 0.5);
/// # Ok::<(), soa_gpu::Error>(())
/// ```
///
/// # Errors
///
/// If a chunk fails, [`Error::InChunk`](crate::Error::InChunk) names its rows. Those before it are
/// finished, and those after it are unchanged. So are its own, except on `cpu`, where its kernels have
/// written them.
#[must_use]
pub struct Chunks<'a> {
    device: &'a Device,
    rows: Option<usize>,
    progress: Box<dyn FnMut(Progress) + 'a>,
}

impl Device {
    /// Passes host rows through this device in chunks, so they need not fit in its memory.
    pub fn chunks(&self) -> Chunks<'_> {
        Chunks { device: self, rows: None, progress: Box::new(drop) }
    }
}

fn row_bytes<T: PodRow>() -> usize {
    columns::<T>().iter().map(|column| column.size).sum()
}

impl<'a> Chunks<'a> {
    /// The most rows in a chunk. The default is what fills 32 MiB.
    ///
    /// # Panics
    ///
    /// If `rows` is 0.
    #[track_caller]
    pub fn rows(self, rows: usize) -> Self {
        assert!(rows > 0, "a chunk has at least one row");
        Self { rows: Some(rows), ..self }
    }

    /// Calls `report` each time that a chunk is finished.
    pub fn progress(self, report: impl FnMut(Progress) + 'a) -> Self {
        Self { progress: Box::new(report), ..self }
    }

    /// Uploads each chunk, and calls `work` on it. Its results stay on the device.
    pub fn read<T: PodRow>(
        self,
        rows: &SoaSlice<T>,
        mut work: impl FnMut(DeviceView<'_, T>, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let device = self.device;
        let work = |form, _, rows| work(OnDevice { form, device }, rows);
        // SAFETY: the rows are borrowed, and are lent only shared.
        unsafe { self.run(Side::new(rows, Flow::In), Side::none(rows.len()), work) }
    }

    /// Uploads each chunk, calls `work` on it, and downloads it to where it came from.
    pub fn update<T: PodRow>(
        self,
        rows: &mut SoaSlice<T>,
        mut work: impl FnMut(DeviceViewMut<'_, T>, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let device = self.device;
        let work = |form, _, rows| work(OnDevice { form, device }, rows);
        // SAFETY: the rows are borrowed exclusively.
        unsafe { self.run(Side::new(rows, Flow::InAndOut), Side::none(rows.len()), work) }
    }

    /// Uploads each chunk of `input`, calls `work` on it and on as many rows of zeros, and downloads
    /// those to `output`. The two must have one length. It does not compile if an enum in `U` has no
    /// variant with the value 0.
    pub fn map<T: PodRow, U: PodRow>(
        self,
        input: &SoaSlice<T>,
        output: &mut SoaSlice<U>,
        mut work: impl FnMut(DeviceView<'_, T>, DeviceViewMut<'_, U>, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        const { soa_core::__private::assert_zeroable::<U, ()>() };
        same_length((input.len(), None), (output.len(), None))?;
        let device = self.device;
        let work = |from: RawView<T>, to: RawView<U>, rows| {
            work(OnDevice { form: from, device }, OnDevice { form: to, device }, rows)
        };
        // SAFETY: both are borrowed, the output exclusively, and zeros are valid rows of it.
        unsafe { self.run(Side::new(input, Flow::In), Side::new(output, Flow::Out), work) }
    }

    /// # Safety
    ///
    /// As for [`pipeline::run`].
    unsafe fn run<T: PodRow, U: PodRow>(
        mut self,
        first: Side<T>,
        second: Side<U>,
        work: impl FnMut(RawView<T>, RawView<U>, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let fitting = CHUNK_BYTES.checked_div(row_bytes::<T>() + row_bytes::<U>());
        let step = self.rows.or(fitting).unwrap_or(usize::MAX).max(1);
        // SAFETY: the caller's promise.
        unsafe { pipeline::run(self.device, (first, second), step, work, &mut *self.progress) }
    }
}

impl fmt::Debug for Chunks<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunks").field("device", self.device).field("rows", &self.rows).finish()
    }
}
