//! Copies of anything that is a few runs of bytes: rows, a column, or scalars.

use std::ptr::NonNull;

use soa_core::__private::kernel::RawView;
use soa_core::layout::Plan;
use soa_core::shape::columns;
use soa_core::{AlignedBytes, PodRow};

pub use crate::backend::Run;
use crate::backend::Runtime;
use crate::backend::host::copy_all;
use crate::borrows::{RawScalars, RawSlice, pointer};
use crate::{Device, Result};

/// Pinning more than this for one copy costs more than it saves.
const MOST_PINNED: usize = 256 << 20;
/// What passes through the host at a time, between GPUs of two vendors. No leaf is cut in two.
const RELAY_BYTES: usize = 16 << 20;

/// A form that can be copied. It cannot be named outside this crate.
pub trait Pieces: Copy {
    fn row_count(&self) -> usize;
    /// The start and the size of each run.
    fn pieces(&self) -> impl Iterator<Item = (NonNull<u8>, usize)>;
    /// Checks the `bool`s and enums in the bytes of each run.
    fn check<'a>(run: impl Fn(usize) -> &'a [u8]) -> Result<(), soa_core::Error>;
}

impl<T: PodRow> Pieces for RawView<T> {
    fn row_count(&self) -> usize {
        self.rows()
    }

    fn pieces(&self) -> impl Iterator<Item = (NonNull<u8>, usize)> {
        self.starts().iter().zip(columns::<T>()).map(|(&start, it)| (start, it.size * self.rows()))
    }

    fn check<'a>(run: impl Fn(usize) -> &'a [u8]) -> Result<(), soa_core::Error> {
        let mut outcome = Ok(());
        Plan::<T>::new(0)?.for_each(|slot| {
            outcome = outcome.and_then(|()| Plan::<T>::check_values(slot, run(slot.index)));
        });
        outcome
    }
}

impl<S: PodRow> Pieces for RawScalars<S> {
    fn row_count(&self) -> usize {
        1
    }

    fn pieces(&self) -> impl Iterator<Item = (NonNull<u8>, usize)> {
        self.0.pieces()
    }

    fn check<'a>(run: impl Fn(usize) -> &'a [u8]) -> Result<(), soa_core::Error> {
        RawView::<S>::check(run)
    }
}

impl<T: PodRow> Pieces for RawSlice<T> {
    fn row_count(&self) -> usize {
        self.0.len()
    }

    fn pieces(&self) -> impl Iterator<Item = (NonNull<u8>, usize)> {
        std::iter::once((self.0.cast(), self.0.len() * size_of::<T>()))
    }

    fn check<'a>(run: impl Fn(usize) -> &'a [u8]) -> Result<(), soa_core::Error> {
        soa_core::__private::check_structs::<T>(run(0))
    }
}

pub fn address(start: NonNull<u8>) -> u64 {
    start.expose_provenance().get() as u64
}

/// What copies `from` to `to`, which has the same length.
pub fn runs<F: Pieces>(to: &F, from: &F) -> Vec<Run> {
    debug_assert_eq!(to.row_count(), from.row_count());
    let run = |((to, _), (from, bytes))| Run { to: address(to), from: address(from), bytes };
    to.pieces().zip(from.pieces()).map(run).collect()
}

/// Checks values in host memory.
///
/// # Safety
///
/// The pieces are live, and nothing is writing them.
pub unsafe fn check<F: Pieces>(form: &F) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { check_sources::<F>(&runs(form, form)) }
}

/// # Safety
///
/// The sources are the pieces of an `F`, as [`check`] needs them.
unsafe fn check_sources<F: Pieces>(runs: &[Run]) -> Result<()> {
    let bytes = |k: usize| NonNull::slice_from_raw_parts(pointer(runs[k].from), runs[k].bytes);
    // SAFETY: the caller's promise.
    Ok(F::check(|k| unsafe { bytes(k).as_ref() })?)
}

/// Queues copies from the host.
///
/// # Safety
///
/// As for [`Runtime::upload`].
pub unsafe fn upload(runtime: &Runtime, runs: &[Run]) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        if runtime.is_host() {
            copy_all(runs.iter());
            return Ok(());
        }
        runs.iter()
            .try_for_each(|run| runtime.upload(run.to, pointer(run.from).as_ptr(), run.bytes))
    }
}

/// Queues copies to the host.
///
/// # Safety
///
/// As for [`Runtime::download`].
pub unsafe fn download(runtime: &Runtime, runs: &[Run]) -> Result<()> {
    // SAFETY: the caller's promise. Between two places on the host, the direction is the same.
    unsafe {
        if runtime.is_host() {
            return upload(runtime, runs);
        }
        runs.iter()
            .try_for_each(|run| runtime.download(pointer(run.to).as_ptr(), run.from, run.bytes))
    }
}

/// Waits for queued kernels, and copies to the host all of `from` or, on any error, none of it.
///
/// # Safety
///
/// The two have one length. `to` is borrowed exclusively on the host, and `from` on `device`.
pub unsafe fn download_checked<F: Pieces>(device: &Device, to: &F, from: &F) -> Result<()> {
    device.wait()?;
    let (runtime, mut runs) = (device.runtime(), runs(to, from));
    if runtime.is_host() {
        // SAFETY: the caller's promise, and the device's memory is the host's.
        return unsafe { check(from).and_then(|()| download(runtime, &runs)) };
    }
    let total = runs.iter().map(|run| run.bytes).sum();
    let (pinned, pageable);
    let start = if total <= MOST_PINNED {
        pinned = runtime.allocate_pinned(total, 1)?;
        pinned.start()
    } else {
        pageable = AlignedBytes::zeroed(total, 1)?;
        pageable.as_non_null()
    };
    let (mut next, mut first_leg) = (address(start), runs.clone());
    for (first, second) in first_leg.iter_mut().zip(&mut runs) {
        (first.to, second.from) = (next, next);
        next += first.bytes as u64;
    }
    // SAFETY: the staged runs tile the buffer, which outlives the wait; the caller answers for the rest.
    unsafe {
        runtime.finishing(|| download(runtime, &first_leg))?;
        check_sources::<F>(&runs)?;
        copy_all(runs.iter());
    }
    Ok(())
}

/// Copies between any two devices, in the order of both. It waits only if their hardware differs.
///
/// # Safety
///
/// The targets are borrowed exclusively on `to`, and the sources are borrowed on `from`.
pub unsafe fn copy(to: &Device, from: &Device, runs: &[Run]) -> Result<()> {
    let (target, source) = (to.runtime(), from.runtime());
    // SAFETY: the caller's promise. Each arm keeps the source's later work behind the copy.
    unsafe {
        let on_device = || runs.iter().try_for_each(|run| target.copy(run.to, run.from, run.bytes));
        if source.is_host() {
            target.finishing(|| upload(target, runs))
        } else if target.is_host() {
            source.finishing(|| download(source, runs))
        } else if to == from {
            on_device()
        } else if to.hardware() == from.hardware() {
            target.hold_until(&source.mark(false)?)?;
            let copied = target.marking(on_device)?;
            source.hold_until(&copied).inspect_err(|_| copied.settle())
        } else if let Some(peer) = source.reach(target)? {
            target.synchronize()?;
            source.finishing(|| runs.iter().try_for_each(|&run| source.copy_to_peer(peer, run)))
        } else {
            relay(target, source, runs)
        }
    }
}

/// Copies from one GPU to another through two pinned buffers: one fills while the other drains.
unsafe fn relay(target: &Runtime, source: &Runtime, runs: &[Run]) -> Result<()> {
    let room = runs.iter().map(|run| run.bytes).max().unwrap_or(0).min(RELAY_BYTES);
    let buffers = [source.allocate_pinned(room, 1)?, source.allocate_pinned(room, 1)?];
    let parts = runs.iter().flat_map(|&Run { to, from, bytes }| {
        let part = move |at| Run {
            to: to + at as u64,
            from: from + at as u64,
            bytes: room.min(bytes - at),
        };
        (0..bytes).step_by(RELAY_BYTES).map(part)
    });
    let mut filled = None;
    for (part, buffer) in parts.map(Some).chain([None]).zip(buffers.iter().cycle()) {
        let buffer = address(buffer.start());
        // SAFETY: the promise of `copy`'s caller; each buffer holds a part, and both copies are waited for.
        target.finishing(|| unsafe {
            upload(target, filled.as_slice())?;
            source.finishing(|| {
                download(source, part.map(|part| Run { to: buffer, ..part }).as_slice())
            })
        })?;
        filled = part.map(|part| Run { from: buffer, ..part });
    }
    Ok(())
}
