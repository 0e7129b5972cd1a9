//! The order in which chunks are uploaded, worked on and downloaded.

use std::ops::Range;
use std::ptr::NonNull;

use soa_core::__private::kernel::RawView;
use soa_core::layout::Plan;
use soa_core::{PodRow, SoaSlice};

use super::Progress;
use crate::backend::host::copy_all;
use crate::backend::{Mark, Memory, PinnedBytes, Runtime};
use crate::borrows::{Span, pointer, tables};
use crate::transfer::pieces::{self, Pieces, address, runs};
use crate::{Backend, Device, Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    In,
    InAndOut,
    /// Each chunk starts as zeros.
    Out,
}

/// Rows on the host, and the way that they go.
pub struct Side<T: PodRow> {
    host: RawView<T>,
    flow: Flow,
}

impl<T: PodRow> Side<T> {
    pub fn new(rows: &SoaSlice<T>, flow: Flow) -> Self {
        Self { host: RawView::of(rows), flow }
    }

    fn part(&self, rows: &Range<usize>) -> RawView<T> {
        self.host.part(rows.start, rows.len())
    }

    /// The rows themselves as a chunk, on a device whose memory is the host's.
    unsafe fn in_place(&self, runtime: &Runtime, rows: &Range<usize>) -> Result<RawView<T>> {
        let part = self.part(rows);
        for (start, bytes) in part.pieces().filter(|_| self.flow == Flow::Out) {
            // SAFETY: the promise of `run`'s caller.
            unsafe { runtime.fill(address(start), 0, bytes) }?;
        }
        Ok(part)
    }
}

impl Side<()> {
    /// Rows with no columns.
    pub fn none(len: usize) -> Self {
        Self { host: RawView::from_fn(len, |_| NonNull::dangling()), flow: Flow::In }
    }
}

/// Room for one chunk of one side, on the device and in pinned memory, laid out alike.
struct Buffer<'a, T: PodRow> {
    side: &'a Side<T>,
    memory: Memory,
    pinned: PinnedBytes,
}

// Each unsafe method needs the promise of `run`'s caller, a chunk that fits, and that no other
// step is using the memory that it touches.
impl<'a, T: PodRow> Buffer<'a, T> {
    fn new(runtime: &Runtime, side: &'a Side<T>, rows: usize) -> Result<Self> {
        let bytes = Plan::<T>::new(rows)?.bytes();
        let memory = runtime.allocate(bytes, T::ALIGN, false)?;
        Ok(Self { side, memory, pinned: runtime.allocate_pinned(bytes, T::ALIGN)? })
    }

    /// The size of a chunk, and its columns on the device and in pinned memory.
    fn chunk(&self, rows: &Range<usize>) -> (usize, RawView<T>, RawView<T>) {
        let plan = Plan::<T>::new(rows.len()).expect("a larger chunk was planned");
        let columns = |start| tables(plan, start).0;
        (plan.bytes(), columns(pointer(self.memory.address())), columns(self.pinned.start()))
    }

    unsafe fn send(&self, stream: &Runtime, rows: &Range<usize>) -> Result<()> {
        let (bytes, _, pinned) = self.chunk(rows);
        // SAFETY: the caller's promise.
        unsafe {
            if self.side.flow == Flow::Out {
                return stream.fill(self.memory.address(), 0, bytes);
            }
            copy(&pinned, &self.side.part(rows));
            stream.upload(self.memory.address(), self.pinned.start().as_ptr(), bytes)
        }
    }

    unsafe fn fetch(&self, stream: &Runtime, rows: &Range<usize>) -> Result<()> {
        let bytes = if self.side.flow == Flow::In { 0 } else { self.chunk(rows).0 };
        // SAFETY: the caller's promise.
        unsafe { stream.download(self.pinned.start().as_ptr(), self.memory.address(), bytes) }
    }

    /// Checks what was fetched, and writes it to the host's rows.
    unsafe fn deliver(&self, rows: &Range<usize>) -> Result<()> {
        if self.side.flow == Flow::In {
            return Ok(());
        }
        let pinned = self.chunk(rows).2;
        // SAFETY: the caller's promise.
        unsafe { pieces::check(&pinned).map(|()| copy(&self.side.part(rows), &pinned)) }
    }
}

/// # Safety
///
/// Both lie on the host and have one length, and `to` is borrowed exclusively.
unsafe fn copy<T: PodRow>(to: &RawView<T>, from: &RawView<T>) {
    // SAFETY: the caller's promise.
    unsafe { copy_all(runs(to, from).iter()) }
}

fn in_chunk(rows: &Range<usize>) -> impl Fn(Error) -> Error {
    |error| Error::InChunk { rows: rows.clone(), error: Box::new(error) }
}

/// Calls `work` with each chunk of `step` rows on `device`.
///
/// # Safety
///
/// The sides have one length, and are borrowed: exclusively if they flow out, and then zeros are
/// valid rows unless they also flow in. `work` writes only to a side that flows out, and keeps neither.
pub unsafe fn run<T: PodRow, U: PodRow>(
    device: &Device,
    sides: (Side<T>, Side<U>),
    step: usize,
    mut work: impl FnMut(RawView<T>, RawView<U>, Range<usize>) -> Result<()>,
    progress: &mut dyn FnMut(Progress),
) -> Result<()> {
    let (runtime, total) = (device.runtime(), sides.0.host.rows());
    let chunks = (0..total).step_by(step).map(|first| first..first + step.min(total - first));
    device.wait()?;
    if device.backend() == Backend::Cpu {
        for rows in chunks {
            // SAFETY: the caller's promise.
            let (a, b) =
                unsafe { (sides.0.in_place(runtime, &rows)?, sides.1.in_place(runtime, &rows)?) };
            let queued = work(a, b, rows.clone());
            device.wait().and(queued).map_err(in_chunk(&rows))?;
            progress(Progress { done: rows.end, total });
        }
        return Ok(());
    }

    let slot = |first: usize| {
        let rows = step.min(total.saturating_sub(first));
        Ok::<_, Error>((
            Buffer::new(runtime, &sides.0, rows)?,
            Buffer::new(runtime, &sides.1, rows)?,
        ))
    };
    let slots = [slot(0)?, slot(step)?];
    // Dropping a stream waits for it, so however this ends, no copy outlives the slots.
    let (up, down) = (runtime.new_stream()?, runtime.new_stream()?);
    up.hold_until(&runtime.mark(false)?)?;

    let mut finish =
        |(rows, fetched, slot): (Range<usize>, Mark, &(Buffer<'_, T>, Buffer<'_, U>))| {
            // SAFETY: the download has ended, and the slot's next chunk has not begun.
            let delivered = fetched
                .wait()
                .and_then(|()| unsafe { slot.0.deliver(&rows).and(slot.1.deliver(&rows)) });
            delivered
                .map_err(in_chunk(&rows))
                .map(|()| progress(Progress { done: rows.end, total }))
        };
    let mut previous: Option<(Range<usize>, _, _)> = None;
    for (rows, slot) in chunks.zip(slots.iter().cycle()) {
        // SAFETY: the slot's last chunk is finished.
        let sent = up
            .marking(|| unsafe { slot.0.send(&up, &rows).and_then(|()| slot.1.send(&up, &rows)) });
        if let Some((rows, ..)) = &previous {
            device.wait().map_err(in_chunk(rows))?;
        }
        let fetched = sent.and_then(|sent| {
            runtime.hold_until(&sent)?;
            work(slot.0.chunk(&rows).1, slot.1.chunk(&rows).1, rows.clone())?;
            down.hold_until(&runtime.mark(false)?)?;
            // SAFETY: the download comes after the chunk's upload and its kernels.
            down.marking(|| unsafe {
                slot.0.fetch(&down, &rows).and_then(|()| slot.1.fetch(&down, &rows))
            })
        });
        // After a failure, what this chunk queued must not be blamed on whatever the caller does next.
        let abandon = |_: &Error| _ = device.wait();
        previous.take().map_or(Ok(()), &mut finish).inspect_err(abandon)?;
        let fetched = fetched.map_err(in_chunk(&rows)).inspect_err(abandon)?;
        previous = Some((rows, fetched, slot));
    }
    let Some(last) = previous else { return Ok(()) };
    device.wait().map_err(in_chunk(&last.0))?;
    finish(last)
}
