//! Shares a loop among threads, when that pays.

use super::entry;
use super::rows::Rows;
use super::stopwatch::Stopwatch;

/// Less work than this is done sooner than sleeping threads can wake and share it.
const WORTH_SHARING_NANOS: u128 = 100_000;
/// The most rows that are timed to learn what a row costs.
const SAMPLE_ROWS: usize = 1024;
/// Pieces start at a multiple of this many rows, so that no two write to one cache line.
const GRAIN: usize = 64;
/// Spare pieces let a thread that finishes early take over work.
const PIECES_PER_THREAD: usize = 8;

/// Calls `body` once with each of the first `len` items of `rows`.
///
/// # Safety
///
/// As for [`entry::run`].
pub(super) unsafe fn run<R: Rows + Send, F: Fn(R::Item) + Sync>(rows: R, len: usize, body: &F) {
    // SAFETY: each part is run with its own length.
    unsafe {
        let threads = rayon_core::current_num_threads();
        if threads == 1 || len <= R::TILE {
            return share(rows, len, 1, body);
        }
        // With a thread for each row, none is spared for a sample: each may be a long job.
        if len <= threads {
            return share(rows, len, threads, body);
        }
        let most = (len / (4 * threads)).min(SAMPLE_ROWS);
        // A short loop times the rows that fill no vector. They would be run apart in any case.
        let odd = [len % 32, len % 16, len % 8].into_iter().find(|odd| (1..=most).contains(odd));
        let (sample, sampled, rest) = match odd.filter(|_| most < GRAIN && R::TILE == 1) {
            Some(odd) => {
                let (rest, sample) = rows.split_at(len - odd);
                (sample, odd, rest)
            }
            None => {
                let sampled = to_grain::<R>(most).max(R::TILE);
                let (sample, rest) = rows.split_at(sampled);
                (sample, sampled, rest)
            }
        };
        let start = Stopwatch::start();
        share(sample, sampled, 1, body);
        share(rest, len - sampled, pieces(start, sampled, len), body);
    }
}

/// How many jobs to make of `len` rows, given when the `sampled` ones started.
#[inline]
pub(super) fn pieces(start: Stopwatch, sampled: usize, len: usize) -> usize {
    if u128::from(start.nanos()) * (len as u128) < WORTH_SHARING_NANOS * sampled as u128 {
        return 1;
    }
    match rayon_core::current_num_threads() {
        1 => 1,
        threads => threads * PIECES_PER_THREAD,
    }
}

fn to_grain<R: Rows>(rows: usize) -> usize {
    // Even a short part is kept to whole vectors, or the loop would run it one row at a time.
    let rows = match rows {
        ..8 => rows,
        8..GRAIN => 1 << rows.ilog2(),
        _ => rows - rows % GRAIN,
    };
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
    let mid = to_grain::<R>(len / 2).max(R::TILE);
    if pieces == 1 || mid >= len {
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
