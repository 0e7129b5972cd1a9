//! Sharing rows among threads, when that pays.

use std::ops::Range;

/// The most parts that rows are shared out in.
pub const PARTS: usize = 64;
/// A part has a multiple of this many rows.
pub const GRAIN: usize = 1 << 12;
/// The cost of a row is in bytes that could be streamed in the same time. This is that of a step that
/// goes to a random place, or waits for the last.
pub const STEP: usize = 16;
/// Work of a lower cost is done sooner than sleeping threads can wake and share it.
const WORTH_SHARING: usize = 4 << 20;

pub fn is_worth_sharing(rows: usize, cost: usize) -> bool {
    rows.saturating_mul(cost) >= WORTH_SHARING
}

/// Rows in consecutive parts. Unless they are [`long`](Self::long), they depend on nothing but the
/// number of rows and the cost of each, so that floats are always combined in the same order.
#[derive(Clone, Copy)]
pub struct Parts {
    rows: usize,
    each: usize,
    shared: bool,
}

impl Parts {
    /// One part, unless several are worth sharing.
    pub fn of(rows: usize, cost: usize) -> Self {
        let parts = Self::short(rows, cost);
        if parts.shared { parts } else { Self { each: rows.max(1), ..parts } }
    }

    /// Short parts even for one thread, which keep a sum of floats accurate.
    pub fn short(rows: usize, cost: usize) -> Self {
        let each = rows.div_ceil(PARTS).next_multiple_of(GRAIN).max(GRAIN);
        Self { rows, each, shared: is_worth_sharing(rows, cost) }
    }

    /// At most one part for each thread, for work whose result does not depend on the parts.
    pub fn long(rows: usize, cost: usize) -> Self {
        let parts = Self::of(rows, cost);
        if !parts.shared {
            return parts;
        }
        let each = rows.div_ceil(rayon_core::current_num_threads()).next_multiple_of(GRAIN);
        Self { each: each.max(parts.each), ..parts }
    }

    pub fn count(self) -> usize {
        self.rows.div_ceil(self.each)
    }

    pub fn range(self, part: usize) -> Range<usize> {
        part * self.each..self.rows.min((part + 1) * self.each)
    }

    /// Calls `work` with the rows and the slot of each part.
    pub fn with<R: Send>(self, slots: &mut [R], work: impl Fn(Range<usize>, &mut R) + Sync) {
        share(&mut slots[..self.count()], self.shared, &|part, slot| work(self.range(part), slot));
    }

    pub fn run(self, work: impl Fn(Range<usize>) + Sync) {
        self.with(&mut [(); PARTS], |range, ()| work(range));
    }
}

/// Calls `work` with each slot and its position, on all cores if they are `shared`.
pub fn share<R: Send>(slots: &mut [R], shared: bool, work: &(dyn Fn(usize, &mut R) + Sync)) {
    fn split<R: Send>(slots: &mut [R], first: usize, work: &(dyn Fn(usize, &mut R) + Sync)) {
        if let [slot] = slots {
            return work(first, slot);
        }
        let (head, tail) = slots.split_at_mut(slots.len() / 2);
        let second = first + head.len();
        rayon_core::join(|| split(head, first, work), || split(tail, second, work));
    }
    match slots.len() {
        2.. if shared => split(slots, 0, work),
        _ => slots.iter_mut().enumerate().for_each(|(k, slot)| work(k, slot)),
    }
}

/// [`share`] with no slots.
pub fn share_jobs(jobs: usize, shared: bool, work: &(dyn Fn(usize) + Sync)) {
    share(&mut vec![(); jobs], shared, &|job, ()| work(job));
}
