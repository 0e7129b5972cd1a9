//! Removing the rows that fail a test, in one pass.

use core::marker::PhantomData;
use core::mem::{MaybeUninit, needs_drop};

use super::column::indexed;
use super::column::select::{BATCH, Selection};
use super::store::{Store, on_row};
use crate::Soa;
use crate::shape::columns;

/// Tests rows a batch at a time, and then moves the kept ones down column by column.
///
/// The live rows are the first `*len`, and those of `next..end` that `mask` does not rule out.
struct Sieve<'a, T: Soa, S: Store> {
    rows: S,
    len: &'a mut usize,
    next: usize,
    end: usize,
    /// Its first `batch` entries stand for the rows from `next` on. Untested rows count as kept.
    mask: &'a mut [MaybeUninit<bool>; BATCH],
    batch: usize,
    row: PhantomData<T>,
}

impl<T: Soa, S: Store> Sieve<'_, T, S> {
    fn flush(&mut self) {
        let batch = core::mem::take(&mut self.batch);
        // SAFETY: the batch's entries are written. Its rows move down, over rows that are not live.
        unsafe {
            let kept = Selection::new(self.mask[..batch].assume_init_ref());
            let (rows, first, mut target) = (self.rows, self.next, *self.len);
            match rows.flat() {
                _ if kept.picked() == batch && first == target => {}
                Some(rows) => kept.copy(
                    (columns::<T>(), T::SHAPE.is_pod()),
                    (rows, first),
                    (rows, target),
                    batch,
                ),
                None => kept.for_each(0, |i| {
                    on_row!(rows, T, write(target, on_row!(rows, T, read(first + i))));
                    target += 1;
                }),
            }
            *self.len += kept.picked();
        }
        self.next += batch;
    }
}

impl<T: Soa, S: Store> Drop for Sieve<'_, T, S> {
    #[inline]
    fn drop(&mut self) {
        if self.next < self.end {
            self.flush();
            let rest = self.end - self.next;
            // SAFETY: the rows that a panic left untested move down, over rows that are not live.
            unsafe {
                indexed::copy(columns::<T>(), (self.rows, self.next), (self.rows, *self.len), rest)
            };
            *self.len += rest;
        }
    }
}

/// Drops each row from `start` on for which `keep` is false, and closes the gaps.
///
/// `keep` gets the index of that row, which is live and can be borrowed. Rows move between batches,
/// so it also gets the first row of the batch, and the number of rows that were kept before that.
///
/// # Safety
///
/// `rows` holds `*len` live rows of `T` that the caller owns, and `start` is at most that.
#[inline]
pub(crate) unsafe fn sift<T: Soa, S: Store>(
    rows: S,
    len: &mut usize,
    start: usize,
    mut keep: impl FnMut(usize, (usize, usize)) -> bool,
) {
    let (end, mask) = (core::mem::replace(len, start), &mut [MaybeUninit::uninit(); BATCH]);
    let mut sieve = Sieve::<T, S> { rows, len, next: start, end, mask, batch: 0, row: PhantomData };
    while sieve.next < end {
        let (first, before, keep) = (sieve.next, *sieve.len, &mut keep);
        sieve.batch = BATCH.min(end - first);
        let mask = &mut sieve.mask[..sieve.batch];
        mask.fill(MaybeUninit::new(true));
        crate::loops::each_entry(mask, move |k, entry| {
            let kept = keep(first + k, (first, before));
            entry.write(kept);
            if needs_drop::<T>() && !kept {
                // SAFETY: the row was live, and the mask now rules it out.
                drop(unsafe { on_row!(rows, T, read(first + k)) });
            }
        });
        sieve.flush();
    }
}
