//! Picks the faster of AVX-512 and AVX2 for a long loop, by timing its first rows with each.
//!
//! A loop that computes gains from the wider vectors. One that waits for memory can lose a tenth of
//! its speed to them, and nothing but a trial tells which kind a closure is.

use std::time::{Duration, Instant};

use super::rows::Rows;
use super::{SimdLevel, entry};

/// Shorter loops mostly stay in the caches, and their trials would be too brief to time.
pub(super) const LEAST_ROWS: usize = 1 << 20;
/// Each level's best trial counts, so that one interruption decides nothing.
const TRIALS: usize = 3;
/// The rows of one trial. In all, the slower level gets under 2% of the shortest loop.
pub(super) const TRIAL_ROWS: usize = 6144;

/// # Safety
///
/// As for [`entry::run`], and the processor has AVX-512.
#[cold]
#[inline] // In the caller's unit of code, it shares the loops that shorter lengths use.
pub(super) unsafe fn run<R: Rows, F: FnMut(R::Item)>(mut rows: R, mut len: usize, body: &mut F) {
    const LEVELS: [SimdLevel; 2] = [SimdLevel::Avx512, SimdLevel::Avx2];
    let mut best = [Duration::MAX; 2];
    let count = TRIAL_ROWS - TRIAL_ROWS % R::TILE;
    // SAFETY: each part is run with its own length, and a processor with AVX-512 has AVX2.
    unsafe {
        for round in 0..2 * TRIALS {
            let (now, later) = rows.split_at(count);
            let start = Instant::now();
            entry::run_at(LEVELS[round % 2], now, count, body);
            best[round % 2] = best[round % 2].min(start.elapsed());
            (rows, len) = (later, len - count);
        }
        entry::run_at(LEVELS[usize::from(best[1] < best[0])], rows, len, body);
    }
}
