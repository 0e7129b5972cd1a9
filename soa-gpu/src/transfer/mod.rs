//! Copies between the host and a device, and between devices.

mod chunks;
mod pieces;
mod pinned;
mod queued;
mod structs;
mod transpose;
mod upload;
mod views;

pub use chunks::{Chunks, Progress};
pub use pinned::PinnedCollection;
pub(crate) use transpose::Transposers;
pub use upload::Upload;

use crate::{Device, Error, Result};

/// The error for a copy whose two sides do not fit. Each is a number of rows, on a device or the host.
fn mismatch(from: (usize, Option<&Device>), to: (usize, Option<&Device>)) -> Error {
    let describe = |(rows, device): (usize, Option<&Device>)| match device {
        Some(device) => format!("{rows} rows on `{}`", device.name()),
        None => format!("{rows} rows on the host"),
    };
    Error::CannotCopy { from: describe(from), to: describe(to) }
}

fn same_length(from: (usize, Option<&Device>), to: (usize, Option<&Device>)) -> Result<()> {
    if from.0 == to.0 { Ok(()) } else { Err(mismatch(from, to)) }
}
