//! Copies of parts of a collection: ranges of rows, columns, and scalars.

use std::mem::MaybeUninit;
use std::ptr::NonNull;

use soa_core::__private::kernel::RawView;
use soa_core::layout::Plan;
use soa_core::shape::columns;
use soa_core::{AlignedBytes, Collection, PodRow, ScalarsOf, SoaSlice};

use super::pieces::{self, Pieces, Run, runs};
use super::{mismatch, same_length};
use crate::borrows::{OnDevice, RawScalars, RawSlice, tables};
use crate::{DeviceCollection, Result};

impl<F: Pieces> OnDevice<'_, F, true> {
    /// Copies rows, a column or scalars from any device or stream, and waits.
    ///
    /// # Errors
    ///
    /// If the lengths differ, or the transfer fails. If `source` is on another device or stream, also
    /// if a kernel that was queued there failed.
    pub fn copy_from(&mut self, source: OnDevice<'_, F, false>) -> Result<()> {
        if source.device != self.device {
            source.device.wait()?;
        }
        self.queue_copy_from(source)?;
        self.device.runtime().synchronize()
    }

    /// The same with no wait, unless the source is on other hardware. The copy comes after the
    /// earlier work of both streams, and before their later work.
    ///
    /// # Errors
    ///
    /// If the lengths differ, or the driver refuses.
    pub fn queue_copy_from(&mut self, source: OnDevice<'_, F, false>) -> Result<()> {
        same_length(
            (source.form.row_count(), Some(source.device)),
            (self.form.row_count(), Some(self.device)),
        )?;
        // SAFETY: both are borrowed, and this one exclusively.
        unsafe { pieces::copy(self.device, source.device, &runs(&self.form, &source.form)) }
    }

    /// # Safety
    ///
    /// `from` holds valid values, and is borrowed on the host.
    unsafe fn upload_form(&mut self, from: F) -> Result<()> {
        same_length((from.row_count(), None), (self.form.row_count(), Some(self.device)))?;
        let runtime = self.device.runtime();
        // SAFETY: the caller's promise, which lasts until the wait.
        runtime.finishing(|| unsafe { pieces::upload(runtime, &runs(&self.form, &from)) })
    }
}

impl<F: Pieces, const MUT: bool> OnDevice<'_, F, MUT> {
    /// # Safety
    ///
    /// `to` is borrowed exclusively on the host.
    unsafe fn download_form(&self, to: F) -> Result<()> {
        same_length((self.form.row_count(), Some(self.device)), (to.row_count(), None))?;
        // SAFETY: the caller's promise.
        unsafe { pieces::download_checked(self.device, &to, &self.form) }
    }

    /// Waits for queued kernels, and copies to memory that nothing reads if this fails.
    ///
    /// # Safety
    ///
    /// `to` has the same length, and is borrowed exclusively on the host. Its values are not checked.
    unsafe fn download_unchecked(&self, to: F) -> Result<()> {
        let runtime = self.device.runtime();
        self.device.wait()?;
        // SAFETY: the caller's promise, which lasts until the wait.
        runtime.finishing(|| unsafe { pieces::download(runtime, &runs(&to, &self.form)) })
    }
}

impl<T: PodRow> OnDevice<'_, RawView<T>, true> {
    /// Overwrites these rows with those of any container or view on the host, and waits.
    ///
    /// # Errors
    ///
    /// If the lengths differ, or the transfer fails.
    pub fn upload_from(&mut self, rows: &SoaSlice<T>) -> Result<()> {
        // SAFETY: the rows are borrowed.
        unsafe { self.upload_form(RawView::of(rows)) }
    }
}

impl<T: PodRow, const MUT: bool> OnDevice<'_, RawView<T>, MUT> {
    /// Waits for queued kernels, and copies these rows to a new collection.
    ///
    /// # Errors
    ///
    /// As for [`DeviceCollection::download`].
    pub fn download(&self) -> Result<Collection<T>> {
        let plan = Plan::<T>::new(self.len())?;
        // SAFETY: the bytes are new and fit the plan. Each is written, and the collection checks them.
        let bytes = unsafe {
            let bytes = AlignedBytes::uninitialised(plan.bytes(), T::ALIGN)?;
            plan.clear_padding(bytes.as_non_null());
            self.download_unchecked(tables(plan, bytes.as_non_null()).0).map(|()| bytes)?
        };
        Ok(Collection::from_aligned_bytes(bytes, self.len())?)
    }

    /// Waits for queued kernels, and overwrites any container or mutable view on the host.
    ///
    /// # Errors
    ///
    /// If the lengths differ, and as for [`DeviceCollection::download`]. `rows` is then unchanged.
    pub fn download_into(&self, rows: &mut SoaSlice<T>) -> Result<()> {
        // SAFETY: the rows are borrowed exclusively.
        unsafe { self.download_form(RawView::of(rows)) }
    }
}

impl<T: PodRow> OnDevice<'_, RawSlice<T>, true> {
    /// Overwrites these values with `values`, and waits.
    ///
    /// # Errors
    ///
    /// If the lengths differ, or the transfer fails.
    pub fn upload_from(&mut self, values: &[T]) -> Result<()> {
        // SAFETY: the values are borrowed.
        unsafe { self.upload_form(RawSlice::of(values)) }
    }
}

impl<T: PodRow, const MUT: bool> OnDevice<'_, RawSlice<T>, MUT> {
    /// Waits for queued kernels, and copies these values to the host.
    ///
    /// # Errors
    ///
    /// As for [`DeviceCollection::download`].
    pub fn download(&self) -> Result<Vec<T>> {
        // SAFETY: the slice is new, and every value is written and then checked.
        unsafe {
            new_vec(self.len(), |to| self.download_unchecked(to).and_then(|()| pieces::check(&to)))
        }
    }

    /// Waits for queued kernels, and overwrites `values`.
    ///
    /// # Errors
    ///
    /// If the lengths differ, and as for [`DeviceCollection::download`]. `values` is then unchanged.
    pub fn download_into(&self, values: &mut [T]) -> Result<()> {
        // SAFETY: the values are borrowed exclusively.
        unsafe { self.download_form(RawSlice::of(values)) }
    }
}

/// # Safety
///
/// If `fill` succeeds, it has written `len` valid values.
pub(super) unsafe fn new_vec<T>(
    len: usize,
    fill: impl FnOnce(RawSlice<T>) -> Result<()>,
) -> Result<Vec<T>> {
    let (mut values, bytes) = (Vec::<T>::new(), len.saturating_mul(size_of::<T>()));
    values.try_reserve_exact(len).map_err(|_| soa_core::Error::OutOfMemory { bytes })?;
    let start = NonNull::from(values.spare_capacity_mut()).cast();
    soa_core::__private::advise_huge_pages(start.as_ptr(), bytes);
    fill(RawSlice::new(start, len))?;
    // SAFETY: the caller's promise.
    unsafe { values.set_len(len) };
    Ok(values)
}

/// The leaves of one struct.
///
/// # Safety
///
/// `value` points into an allocation that holds an `S`.
pub(super) unsafe fn leaves<S: PodRow>(value: NonNull<S>) -> RawScalars<S> {
    // SAFETY: each leaf lies within the struct.
    RawScalars(RawView::from_fn(1, |k| unsafe { value.cast().add(columns::<S>()[k].offset) }))
}

impl<S: PodRow> OnDevice<'_, RawScalars<S>, true> {
    /// Overwrites the scalars, and waits.
    ///
    /// # Errors
    ///
    /// If the transfer fails.
    pub fn upload_from(&mut self, scalars: &S) -> Result<()> {
        // SAFETY: the struct is borrowed.
        unsafe { self.upload_form(leaves(scalars.into())) }
    }
}

impl<S: PodRow, const MUT: bool> OnDevice<'_, RawScalars<S>, MUT> {
    /// Waits for queued kernels, and copies the scalars alone to the host.
    ///
    /// # Errors
    ///
    /// As for [`DeviceCollection::download`].
    pub fn download(&self) -> Result<S> {
        let mut scalars = MaybeUninit::<S>::uninit();
        // SAFETY: each leaf is written and checked, and any valid leaves make a `pod` struct.
        unsafe {
            self.download_form(leaves(NonNull::from(&mut scalars).cast()))?;
            Ok(scalars.assume_init())
        }
    }
}

impl<T: PodRow, S: ScalarsOf<T>> DeviceCollection<T, S> {
    /// Copies the rows and scalars of `source`, from any device or stream, and waits. If `source` is
    /// shorter, the rows after its last stay as they are. Equal lengths take one transfer.
    ///
    /// # Errors
    ///
    /// If `source` is longer, and as for [`OnDevice::copy_from`].
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        if source.device() != self.device() {
            source.device().wait()?;
        }
        self.queue_copy_from(source)?;
        self.device().runtime().synchronize()
    }

    /// The same with no wait, as [`OnDevice::queue_copy_from`] is.
    ///
    /// # Errors
    ///
    /// If `source` is longer, or the driver refuses.
    pub fn queue_copy_from(&mut self, source: &Self) -> Result<()> {
        let (len, room) = (source.len(), self.len());
        let runs = match len.cmp(&room) {
            std::cmp::Ordering::Greater => {
                return Err(mismatch((len, Some(source.device())), (room, Some(self.device()))));
            }
            std::cmp::Ordering::Equal => {
                let (to, from) = (self.memory.address(), source.memory.address());
                vec![Run { to, from, bytes: self.plan.bytes() }]
            }
            std::cmp::Ordering::Less => [
                runs(&self.view().slice(..len).form, &source.view().form),
                runs(&self.scalars().form, &source.scalars().form),
            ]
            .concat(),
        };
        // SAFETY: both are borrowed, and this one exclusively.
        unsafe { pieces::copy(self.device(), source.device(), &runs) }
    }
}
