//! The results of a `#[kernel(map)]` function.

use std::fmt;

use soa_core::{Collection, PodRow};

use super::{Length, Live, LiveView, Storage};
use crate::Result;
use crate::borrows::OnDevice;

/// What a `#[kernel(map)]` function gave for each row, on the device.
///
/// A reference to it is an argument for [algorithms](crate::algorithms) and row kernels. Its memory
/// comes from the device's pool, and it can be dropped while queued work still uses it.
pub struct Mapped<T: PodRow> {
    pub(crate) storage: Storage<T>,
    /// `None` if every row that there is room for has a result.
    pub(crate) length: Option<Length>,
}

impl<T: PodRow> Mapped<T> {
    /// The results. Their length is live if that of the arguments was.
    pub fn view(&self) -> LiveView<'_, T> {
        let room = OnDevice { form: self.storage.rows(), device: self.storage.device() };
        Live { room, length: self.length }
    }

    /// Waits, and copies the results to the host.
    ///
    /// # Errors
    ///
    /// If the function or another queued kernel failed, or the transfer does.
    pub fn download(&self) -> Result<Collection<T>> {
        self.view().fixed()?.download()
    }
}

impl<T: PodRow> fmt::Debug for Mapped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mapped").field(&self.view()).finish()
    }
}
