//! Between arrays of structs and columns on a device.

use std::ops::Range;

use soa_core::__private::kernel::RawView;
use soa_core::{Collection, PodRow, ScalarsOf};

use super::pieces::{self, Pieces};
use super::transpose::Struct;
use super::views::new_vec;
use super::{mismatch, same_length};
use crate::backend::host::spread;
use crate::borrows::{OnDevice, RawSlice, Span, pointer};
use crate::{Backend, Device, DeviceCollection, DeviceSlice, DeviceView, Result, Source};

/// Structs from or for the host pass through this much device memory at a time.
const SCRATCH_BYTES: usize = 16 << 20;

/// Queues a copy in either direction.
///
/// # Safety
///
/// The two have one length. They are borrowed on `device`, the target exclusively, and the source
/// holds valid values.
unsafe fn convert<T: PodRow>(
    device: &Device,
    structs: RawSlice<T>,
    columns: RawView<T>,
    to_columns: bool,
) -> Result<()> {
    if size_of::<T>() == 0 {
        return Ok(());
    }
    if device.backend() != Backend::Cpu {
        let sides = (pieces::address(structs.0.cast()), columns.starts(), columns.rows());
        // SAFETY: the caller's promise.
        return unsafe { device.transpose(Struct::of::<T>(), sides, to_columns) };
    }
    spread(columns.rows(), size_of::<T>(), |rows| {
        let (structs, columns) =
            (structs.part(rows.start, rows.len()), columns.part(rows.start, rows.len()));
        // SAFETY: the caller's promise; the parts are disjoint, and `pod` rows are plain bytes.
        unsafe {
            if to_columns {
                columns.write_structs(structs.0.cast());
            } else {
                columns.read_structs(structs.0.cast());
            }
        }
    });
    Ok(())
}

/// Calls `work` with scratch structs on `device` for each part of `len` rows, and waits.
fn in_parts<T>(
    device: &Device,
    len: usize,
    mut work: impl FnMut(RawSlice<T>, Range<usize>) -> Result<()>,
) -> Result<()> {
    let fitting = SCRATCH_BYTES.checked_div(size_of::<T>());
    let step = fitting.map_or(len, |rows| rows.next_multiple_of(16)).clamp(1, len.max(1));
    let runtime = device.runtime();
    let scratch = runtime.allocate(step * size_of::<T>(), align_of::<T>().max(16), false)?;
    runtime.finishing(|| {
        (0..len).step_by(step).try_for_each(|first| {
            let rows = first..len.min(first + step);
            work(RawSlice::new(pointer(scratch.address()), rows.len()), rows)
        })
    })
}

fn same_place(from: (usize, &Device), to: (usize, &Device)) -> Result<()> {
    if from == to { Ok(()) } else { Err(mismatch((from.0, Some(from.1)), (to.0, Some(to.1)))) }
}

impl<T: PodRow> OnDevice<'_, RawView<T>, true> {
    /// Overwrites these rows with structs from the host, and waits. The device splits them into
    /// columns; if it has no compiler, the host does.
    ///
    /// # Errors
    ///
    /// If the lengths differ, or the transfer fails.
    pub fn upload_structs(&mut self, structs: &[T]) -> Result<()> {
        let (device, columns, host) = (self.device, self.form, RawSlice::of(structs));
        same_length((structs.len(), None), (self.len(), Some(device)))?;
        if device.backend() == Backend::Cpu {
            // SAFETY: both are borrowed, and the device's memory is the host's.
            return unsafe { convert(device, host, columns, true) };
        }
        if !device.can_transpose() {
            return self.upload_from(&Collection::from_structs(structs, ()));
        }
        // SAFETY: the structs are borrowed until the wait. Their padding is copied, but never read.
        in_parts(device, self.len(), |scratch, rows| unsafe {
            let runs = pieces::runs(&scratch, &host.part(rows.start, rows.len()));
            pieces::upload(device.runtime(), &runs)?;
            convert(device, scratch, columns.part(rows.start, rows.len()), true)
        })
    }

    /// Queues a copy of structs on the same stream, such as those of a
    /// [`DeviceArray`](crate::DeviceArray), into these columns.
    ///
    /// # Errors
    ///
    /// If the two differ in length, device or stream, or there is no compiler.
    pub fn queue_from_structs(&mut self, structs: DeviceSlice<'_, T>) -> Result<()> {
        same_place((structs.len(), structs.device), (self.len(), self.device))?;
        // SAFETY: both are borrowed, and this one exclusively.
        unsafe { convert(self.device, structs.form, self.form, true) }
    }
}

impl<T: PodRow> OnDevice<'_, RawSlice<T>, true> {
    /// Queues a copy of columns on the same stream into these structs.
    ///
    /// # Errors
    ///
    /// If the two differ in length, device or stream, or there is no compiler.
    pub fn queue_from_columns(&mut self, rows: DeviceView<'_, T>) -> Result<()> {
        same_place((rows.len(), rows.device), (self.len(), self.device))?;
        // SAFETY: both are borrowed, and this one exclusively.
        unsafe { convert(self.device, self.form, rows.form, false) }
    }
}

impl<T: PodRow, const MUT: bool> OnDevice<'_, RawView<T>, MUT> {
    /// Waits for queued kernels, and copies these rows to the host as structs. The device joins the
    /// columns; if it has no compiler, the host does.
    ///
    /// # Errors
    ///
    /// As for [`DeviceCollection::download`].
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let (device, columns) = (self.device, self.form);
        let native = device.backend() == Backend::Cpu;
        if !native && !device.can_transpose() {
            return self.download().map(|rows: Collection<T>| rows.to_vec());
        }
        device.wait()?;
        // SAFETY: the structs are new, and each is written. The leaves are checked on the side that
        // the host can reach.
        unsafe {
            new_vec(columns.row_count(), |host| {
                if native {
                    return pieces::check(&columns)
                        .and_then(|()| convert(device, host, columns, false));
                }
                in_parts(device, self.len(), |scratch, rows| {
                    convert(device, scratch, columns.part(rows.start, rows.len()), false)?;
                    let runs = pieces::runs(&host.part(rows.start, rows.len()), &scratch);
                    pieces::download(device.runtime(), &runs)
                })?;
                pieces::check(&host)
            })
        }
    }
}

impl<T: PodRow, S: ScalarsOf<T>> DeviceCollection<T, S> {
    /// Waits for queued kernels, and copies the rows to the host as structs, as a view's `to_vec` does.
    ///
    /// # Errors
    ///
    /// As for [`download`](Self::download).
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.view().to_vec()
    }

    /// The source of the kernel `transpose`, which goes between structs of `T` and their columns.
    #[doc(hidden)]
    pub fn transpose_source() -> Source {
        Struct::of::<T>().source()
    }
}
