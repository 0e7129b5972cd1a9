//! Copies from and to pinned memory, which the host does not wait for.

use soa_core::__private::kernel::RawView;
use soa_core::{PodRow, ScalarsOf};

use super::pieces::{self, Run, address, runs};
use super::pinned::{Download, PinnedCollection};
use super::{mismatch, same_length};
use crate::backend::lock;
use crate::borrows::{OnDevice, Span};
use crate::{Device, DeviceCollection, Result};

impl<T: PodRow, S: ScalarsOf<T>> PinnedCollection<T, S> {
    /// `len` of its rows from `first` on, if it has them.
    fn rows_from(&self, first: usize, len: usize) -> Option<RawView<T>> {
        (first.checked_add(len)? <= self.len()).then(|| self.tables().0.part(first, len))
    }

    /// # Safety
    ///
    /// The runs go from this buffer to memory that is borrowed exclusively on `device`.
    unsafe fn send(&self, device: &Device, runs: &[Run]) -> Result<()> {
        let (runtime, mut traffic) = (device.runtime(), lock(&self.traffic));
        traffic.writes.last().map_or(Ok(()), |last| runtime.hold_until(&last.end))?;
        // SAFETY: the caller's promise. The mark keeps the buffer as it is until the copy is done.
        let end = runtime.marking(|| unsafe { pieces::upload(runtime, runs) })?;
        traffic.reads.retain(|(other, end)| other != device && !end.is_done().unwrap_or(false));
        traffic.reads.push((device.clone(), end));
        Ok(())
    }

    /// # Safety
    ///
    /// The runs go from memory that is borrowed on `device` to this buffer.
    unsafe fn receive(&mut self, device: &Device, runs: &[Run]) -> Result<()> {
        let (runtime, mut traffic) = (device.runtime(), lock(&self.traffic));
        let reads = traffic.reads.iter().map(|(other, end)| (other, end));
        for (other, end) in reads.chain(traffic.writes.last().map(|last| (&last.device, &last.end)))
        {
            if other != device {
                runtime.hold_until(end)?;
            }
        }
        // With the queue locked, its records stay where they are.
        let queue = device.queue();
        let ((failed, records), count) = (queue.records.evidence(), queue.records.count());
        let copy = records.map(|(_, bytes)| runtime.allocate_pinned(bytes, 8)).transpose()?;
        let evidence = records.zip(copy.as_ref());
        let evidence =
            evidence.map(|((from, bytes), to)| Run { to: address(to.start()), from, bytes });
        traffic.unchecked = true;
        // SAFETY: the caller's promise. The mark keeps both buffers unused until the copy is done.
        let end = runtime.marking(|| unsafe {
            pieces::download(runtime, runs)
                .and_then(|()| pieces::download(runtime, evidence.as_slice()))
        })?;
        drop(queue);
        // A failure stays with its queue until it is reported, so the new evidence covers the old.
        traffic.writes.retain(|old| {
            let in_use = old.records.is_some() && !old.end.is_done().unwrap_or(false);
            in_use || !old.device.shares_queue_with(device)
        });
        traffic.writes.push(Download { device: device.clone(), end, failed, records: copy, count });
        Ok(())
    }
}

impl<T: PodRow, S: ScalarsOf<T>> DeviceCollection<T, S> {
    /// Queues one transfer that overwrites the rows and the scalars.
    ///
    /// # Errors
    ///
    /// If the lengths differ, or the driver refuses.
    pub fn queue_upload(&mut self, from: &PinnedCollection<T, S>) -> Result<()> {
        same_length((from.len(), None), (self.len(), Some(self.device())))?;
        let (to, bytes) = (self.memory.address(), self.plan.bytes());
        // SAFETY: both buffers have that size, and this one is borrowed exclusively.
        unsafe { from.send(self.device(), &[Run { to, from: address(from.bytes.start()), bytes }]) }
    }

    /// Queues one transfer of the rows and the scalars to the host. `to` waits for it when it is read.
    ///
    /// # Errors
    ///
    /// If the lengths differ, or the driver refuses.
    pub fn queue_download(&self, to: &mut PinnedCollection<T, S>) -> Result<()> {
        same_length((self.len(), Some(self.device())), (to.len(), None))?;
        let (from, bytes) = (self.memory.address(), self.plan.bytes());
        // SAFETY: both buffers have that size.
        unsafe { to.receive(self.device(), &[Run { to: address(to.bytes.start()), from, bytes }]) }
    }
}

impl<T: PodRow> OnDevice<'_, RawView<T>, true> {
    /// Queues a copy that overwrites these rows with those of `from`, starting at its row `first`.
    ///
    /// # Errors
    ///
    /// If `from` has too few rows from there on, or the driver refuses.
    pub fn queue_upload<S: ScalarsOf<T>>(
        &mut self,
        from: &PinnedCollection<T, S>,
        first: usize,
    ) -> Result<()> {
        let rows = from.rows_from(first, self.len()).ok_or_else(|| {
            mismatch((from.len().saturating_sub(first), None), (self.len(), Some(self.device)))
        })?;
        // SAFETY: the rows lie in the buffer, and these are borrowed exclusively.
        unsafe { from.send(self.device, &runs(&self.form, &rows)) }
    }
}

impl<T: PodRow, const MUT: bool> OnDevice<'_, RawView<T>, MUT> {
    /// Queues a copy of these rows over those of `to`, starting at its row `first`.
    ///
    /// # Errors
    ///
    /// If `to` has too few rows from there on, or the driver refuses.
    pub fn queue_download<S: ScalarsOf<T>>(
        &self,
        to: &mut PinnedCollection<T, S>,
        first: usize,
    ) -> Result<()> {
        let rows = to.rows_from(first, self.len()).ok_or_else(|| {
            mismatch((self.len(), Some(self.device)), (to.len().saturating_sub(first), None))
        })?;
        // SAFETY: the rows lie in the buffer, and these are borrowed.
        unsafe { to.receive(self.device, &runs(&rows, &self.form)) }
    }
}
