//! Shares a loop among threads, when that pays.

use std::time::{Duration, Instant};

use super::entry;
use super::operand::Rows;

/// Less work than this is done sooner than sleeping threads can wake and share it.
pub(super) const WORTH_SHARING: Duration = Duration::from_micros(100);
/// The most rows that are timed to learn what a row costs.
const SAMPLE_ROWS: usize = 1024;
/// Pieces start at a multiple of this many rows, so that no two write to one cache line.
const GRAIN: usize = 64;
/// Spare pieces let a thread that finishes early take over work.
pub(super) const PIECES_PER_THREAD: usize = 8;

/// Calls `body` once with each of the first `len` items of `rows`.
///
/// # Safety
///
/// As for [`entry::run`].
pub(super) unsafe fn run<R: Rows + Send, F: Fn(R::Item) + Sync>(rows: R, len: usize, body: &F) {
    // SAFETY: each part is run with its own length.
    unsafe {
        let threads = rayon_core::current_num_threads();
        if threads == 1 {
            return share(rows, len, 1, body);
        }
        let sampled = to_grain::<R>((len / (4 * threads)).min(SAMPLE_ROWS));
        let (sample, rest) = rows.split_at(sampled);
        let start = Instant::now();
        share(sample, sampled, 1, body);
        // Too few rows to spare a sample are shared out at once: each may be a long job.
        let cheap =
            start.elapsed().as_nanos() * (len as u128) < WORTH_SHARING.as_nanos() * sampled as u128;
        share(rest, len - sampled, if cheap { 1 } else { threads * PIECES_PER_THREAD }, body);
    }
}

fn to_grain<R: Rows>(rows: usize) -> usize {
    let rows = if rows < GRAIN { rows } else { rows - rows % GRAIN };
    rows - rows % R::TILE
}

/// Runs the rows as `pieces` jobs. This is the closure's only call site, which lets it be inlined.
#[inline(never)]
unsafe fn share<R: Rows + Send, F: Fn(R::Item) + Sync>(
    rows: R,
    len: usize,
    pieces: usize,
    body: &F,
) {
    let mid = to_grain::<R>(len / 2);
    if pieces == 1 || mid == 0 {
        // The standard `FnMut for &F` is not `#[inline]`, and would keep the closure out of the loop.
        #[allow(clippy::redundant_closure)]
        let mut body = |item| body(item);
        // SAFETY: the caller's promise.
        return unsafe { entry::run(rows, len, &mut body) };
    }
    let (head, tail) = rows.split_at(mid);
    rayon_core::join(
        // SAFETY: the head has `mid` rows.
        || unsafe { share(head, mid, pieces.div_ceil(2), body) },
        // SAFETY: the tail has the others.
        || unsafe { share(tail, len - mid, pieces.div_ceil(2), body) },
    );
}
