//! The device twins of [`soa_core::compose`]. Each takes its layout and its rules from the host's.

mod association;
mod blocks;
mod chain;
mod feed;
mod fill;
mod projection;
mod segments;
mod views;

use soa_core::__private::kernel::RawView;
use soa_core::View;

pub use association::DeviceAssociation;
pub use blocks::{DeviceBlock, DeviceBlockList, DeviceBlockMut, DeviceBlockRef, DeviceBlocks};
pub use chain::DeviceChain;
pub use projection::DeviceProjector;
pub(crate) use segments::RawAssociation;
pub use segments::{DeviceAssociationView, DeviceAssociationViewMut};
pub use views::{AssociationView, ChainView};

use crate::{Device, Error, Result};

/// The C++ side.
pub(crate) const DEVICE_SOURCE: &str = crate::header::device_files!("compose.cuh");

/// Rows with no columns. They stand in for a device's rows where the host's code needs only a length.
fn blank_rows(len: usize) -> View<'static, ()> {
    // SAFETY: there are no columns, and so nothing to borrow.
    unsafe { RawView::from_fn(len, |_| unreachable!("`()` has no columns")).view() }
}

/// Borrows that become one must have their work in one queue.
fn same_device(what: &'static str, first: &Device, other: &Device) -> Result<()> {
    if first.shares_queue_with(other) {
        return Ok(());
    }
    Err(Error::DifferentDevices { what, first: first.name().into(), other: other.name().into() })
}
