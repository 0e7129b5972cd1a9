//! Row kernels on a device.

use std::ops::Range;
use std::sync::{Arc, MutexGuard};

use super::Device;
use super::queue::Queue;
use crate::backend::lock;
use crate::rows::Words;
use crate::rows::private::Program;
use crate::{Error, Result};

impl Device {
    /// Waits for the kernels and copies that were queued through this device and its clones.
    ///
    /// # Errors
    ///
    /// With the first failure since the last wait. The kernels after that one have run too.
    pub fn wait(&self) -> Result<()> {
        self.runtime().synchronize()?;
        self.queue().records.first_failure()
    }

    pub(crate) fn queue(&self) -> MutexGuard<'_, Queue> {
        lock(&self.0.queue)
    }

    pub(crate) fn shares_queue_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// # Safety
    ///
    /// As for [`Queue::launch`].
    pub(crate) unsafe fn launch_rows(
        &self,
        program: &'static Program,
        words: Words,
        indices: Range<usize>,
        wait: bool,
    ) -> Result<()> {
        let mut queue = self.queue();
        // SAFETY: the caller's promise.
        unsafe { queue.launch(self.runtime(), program, words, indices) }?;
        if wait { queue.wait(self.runtime()) } else { Ok(()) }
    }

    /// Treats a row kernel that has run natively as if it had been queued.
    pub(crate) fn after_native_rows(&self, failure: Option<Error>, wait: bool) -> Result<()> {
        let mut queue = self.queue();
        queue.records.note_last(failure)?;
        // `cpu` has done all its earlier work by now.
        if wait { queue.records.first_failure() } else { Ok(()) }
    }
}
