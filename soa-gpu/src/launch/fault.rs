//! How the failed checks of a C++ kernel reach the host.

use std::sync::Arc;

use crate::backend::Fault;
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

/// Runs `launch`, which queues the kernel whose record lies at `fault`, and leaves its outcome for the
/// next wait. A copy of the record goes among those of the queue, which keeps failures in order.
///
/// `launch` gets the batch of that copy, which is also the result.
pub(super) fn defer(
    device: &Device,
    kernel: &Arc<str>,
    fault: u64,
    launch: impl FnOnce(u64) -> Result<()>,
) -> Result<u64> {
    // With the queue locked, no wait takes the record before the copy is queued.
    let mut queue = device.queue();
    queue.records.reserve(device.runtime(), 1)?;
    let batch = queue.records.batch();
    launch(batch)?;
    let record = queue.records.add(Pending::Fault(kernel.clone()));
    // SAFETY: both records have room for a `Fault`, and outlast the work of this stream.
    unsafe { device.runtime().copy(record, fault, size_of::<Fault>()) }.map(|()| batch)
}
