//! Removing the rows that fail a test, in one pass.

use core::marker::PhantomData;
use core::mem::{MaybeUninit, needs_drop};

use super::column::indexed;
use super::column::select::{BATCH, SPAN, Selection, each_picked};
use super::store::{Store, Strip, on_row};
use crate::Soa;
use crate::shape::columns;

/// Fewer rows move sooner one by one.
const FEWEST_BY_COLUMN: usize = 128;

/// Tests a span of rows, a batch at a time, and then moves the kept ones down column by column.
///
/// The live rows are the first `*len`, and those of `next..end` that neither `kept` nor `mask` rules out.
struct Sieve<'a, T: Soa, S: Store> {
    rows: S,
    len: &'a mut usize,
    next: usize,
    end: usize,
    /// It stands for the rows from `next` on.
    kept: Selection<'a>,
    /// Its first `batch` entries stand for the rows after those. Untested rows count as kept.
    mask: &'a mut [MaybeUninit<bool>; BATCH],
    batch: usize,
    row: PhantomData<T>,
}

impl<T: Soa, S: Store> Sieve<'_, T, S> {
    #[inline]
    fn end_batch(&mut self) {
        let batch = core::mem::take(&mut self.batch);
        // SAFETY: the batch's entries are written.
        self.kept.extend(unsafe { self.mask[..batch].assume_init_ref() });
    }

    fn flush(&mut self) {
        let (rows, kept, first, mut target) = (self.rows, &self.kept, self.next, *self.len);
        // SAFETY: the span's rows move down, over rows that are not live.
        unsafe {
            match rows.flat() {
                _ if kept.picked() == kept.len() && first == target => {}
                Some(rows) if kept.len() >= FEWEST_BY_COLUMN => {
                    let columns = (columns::<T>(), T::SHAPE.is_pod());
                    kept.copy(columns, (rows, first), (rows, target), kept.len());
                }
                _ => each_picked(kept.words(), |i| {
                    on_row!(rows, T, write(target, on_row!(rows, T, read(first + i))));
                    target += 1;
                }),
            }
        }
        *self.len += kept.picked();
        self.next += kept.len();
        self.kept.clear();
    }
}

impl<T: Soa, S: Store> Drop for Sieve<'_, T, S> {
    #[inline]
    fn drop(&mut self) {
        if self.next < self.end {
            self.end_batch();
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
/// `keep` gets the index of that row, which is live and can be borrowed. Rows move between spans,
/// so it also gets the first row of the span, and the number of rows that were kept before that.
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
    let (bits, mask) = (&mut [MaybeUninit::uninit(); _], &mut [MaybeUninit::uninit(); _]);
    let (end, kept) = (core::mem::replace(len, start), Selection::new(bits));
    let mut sieve =
        Sieve::<T, S> { rows, len, next: start, end, kept, mask, batch: 0, row: PhantomData };
    // Rows that move whole do so while they are still in a cache.
    let most = if S::Strip::FLAT { SPAN } else { BATCH };
    while sieve.next < end {
        let (span, keep) = ((sieve.next, *sieve.len), &mut keep);
        let first = sieve.next + sieve.kept.len();
        sieve.batch = BATCH.min(end - first);
        let mask = &mut sieve.mask[..sieve.batch];
        mask.fill(MaybeUninit::new(true));
        crate::loops::each_entry(mask, move |k, entry| {
            let kept = keep(first + k, span);
            entry.write(kept);
            if needs_drop::<T>() && !kept {
                // SAFETY: the row was live, and the mask now rules it out.
                drop(unsafe { on_row!(rows, T, read(first + k)) });
            }
        });
        sieve.end_batch();
        if sieve.kept.len() == most.min(end - sieve.next) {
            sieve.flush();
        }
    }
}
