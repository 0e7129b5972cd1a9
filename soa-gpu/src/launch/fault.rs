//! How the failed checks of a C++ kernel reach the host.

use std::sync::Arc;

use crate::backend::{Fault, Function};
use crate::device::Pending;
use crate::{Device, Error, Result};

/// What a fault record of `kernel` says went wrong.
pub(crate) fn failure(kernel: &str, fault: Fault) -> Option<Error> {
    let failed = |what| Error::call("running the kernel", format!("`{kernel}` {what}"));
    // The first word is a `Failure` of soa.cuh.
    Some(match fault {
        [0, ..] => return None,
        [2, came, all] => failed(format!(
            "copies tiles with only {came} of a block's {all} threads; none may return early"
        )),
        [3, column, _] => {
            failed(format!("stages column {column} twice; `update` both reads and writes one"))
        }
        [_, index, len] => {
            Error::IndexOutOfRange { kernel: kernel.into(), index: index as i64, len }
        }
    })
}

/// Leaves the outcome of the last launch of `function`, which is loaded on `device`, for the next wait.
///
/// The kernel's next launch clears its record, so a copy goes among those of the queue.
pub(super) fn defer(device: &Device, kernel: &Arc<str>, function: &Function) -> Result<()> {
    let Some(fault) = function.fault_record() else { return Ok(()) };
    // With the queue locked, no wait takes the record before the copy is queued.
    let mut queue = device.queue();
    queue.records.reserve(device.runtime(), 1)?;
    let record = queue.records.add(Pending::Fault(kernel.clone()));
    // SAFETY: both records have room for a `Fault`, and outlast the work of this stream.
    unsafe { device.runtime().copy(record, fault, size_of::<Fault>()) }
}
