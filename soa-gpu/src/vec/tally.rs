//! The end of a vector, while a native run appends to it.

use std::cell::UnsafeCell;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use soa_core::__private::kernel::RawView;
use soa_core::PodRow;

use super::{Length, Problem};
use crate::borrows::Span;

/// A thread's batch stays in the first cache.
const BATCH_BYTES: usize = 8 << 10;

/// It has its cache lines to itself.
#[repr(align(128))]
struct Apart<T>(T);

pub struct Tally<T: PodRow> {
    /// They are borrowed mutably, in host memory.
    room: RawView<T>,
    /// Where the count goes. A scalar that starts out of range is left as it is.
    length: Result<Length, Problem>,
    /// The index that the next row gets, which goes on past the capacity.
    next: Apart<AtomicUsize>,
    /// The rows that wait for their indices: those of a thread outside the pool, and then of each in it.
    /// Claiming many at once spares the threads their contest for `next`.
    batches: Vec<Apart<UnsafeCell<Vec<T>>>>,
}

// SAFETY: each index is given out once, and a batch is used by one thread at a time.
unsafe impl<T: PodRow + Send> Sync for Tally<T> {}

impl<T: PodRow> Tally<T> {
    const BATCH: usize = BATCH_BYTES.div_ceil(size_of::<T>() + 1);

    /// With `in_batches`, the kernel must not look at what a push gives.
    ///
    /// # Safety
    ///
    /// The rows and their length are in host memory, and borrowed mutably for as long as this lives.
    pub unsafe fn new(room: RawView<T>, length: Length, in_batches: bool) -> Self {
        // SAFETY: the caller's promise.
        let len = unsafe { length.on_host(room.rows()) };
        let threads = if in_batches { 1 + rayon_core::current_num_threads() } else { 0 };
        Self {
            room,
            length: len.map(|_| length),
            next: Apart(len.unwrap_or(room.rows()).into()),
            batches: (0..threads).map(|_| Apart(Vec::new().into())).collect(),
        }
    }

    pub fn capacity(&self) -> usize {
        self.room.rows()
    }

    #[inline]
    pub fn push(&self, row: T) -> Option<usize> {
        let index = self.next.0.fetch_add(1, Relaxed);
        (index < self.capacity()).then(|| {
            // SAFETY: there is room for this row, and no other call got its index.
            unsafe { self.room.write(index, row) };
            index
        })
    }

    /// # Safety
    ///
    /// This is the thread that made the tally, or one of the rayon pool that was current there.
    #[inline(always)]
    pub unsafe fn push_from_kernel(&self, row: T) -> Option<usize> {
        let thread = rayon_core::current_thread_index().map_or(0, |index| index + 1);
        let Some(Apart(batch)) = self.batches.get(thread) else { return self.push(row) };
        // SAFETY: by the caller's promise no other thread has this batch, and nothing here runs a row.
        let batch = unsafe { &mut *batch.get() };
        if batch.len() == batch.capacity() {
            self.flush(batch);
            batch.reserve_exact(Self::BATCH);
        }
        batch.push(row);
        None
    }

    #[cold]
    fn flush(&self, batch: &mut Vec<T>) {
        if batch.is_empty() {
            return;
        }
        let start = self.next.0.fetch_add(batch.len(), Relaxed).min(self.capacity());
        let room = self.room.part(start, batch.len().min(self.capacity() - start));
        // SAFETY: these rows are in the room, and no other call got their indices.
        unsafe { room.write_structs(NonNull::from_ref(&batch[..]).cast()) };
        batch.clear();
    }
}

/// A [`Tally`] of any rows.
pub trait Close {
    /// Stores the new length.
    ///
    /// # Safety
    ///
    /// Nothing appends any more.
    unsafe fn close(&self) -> Option<Problem>;
}

impl<T: PodRow> Close for Tally<T> {
    unsafe fn close(&self) -> Option<Problem> {
        // SAFETY: the caller's promise.
        self.batches.iter().for_each(|batch| self.flush(unsafe { &mut *batch.0.get() }));
        let (len, capacity) = (self.next.0.load(Relaxed), self.capacity());
        match self.length {
            // SAFETY: it is still borrowed, and each index below the capacity that was given out was written.
            Ok(length) => unsafe { length.set_on_host(len.min(capacity)) },
            Err(problem) if problem.is_negative() && len > capacity => return Some(problem),
            Err(_) => {}
        }
        (len > capacity).then_some(Problem::Overflow { len, capacity })
    }
}
