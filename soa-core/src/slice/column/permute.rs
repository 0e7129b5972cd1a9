//! Puts rows in a new order, one column at a time.

use core::ops::Range;
use core::slice;

use super::indexed::{copy_values, gather_from_column, gather_values, pairs, pairs_left, warm};
use super::prefetch;
use super::transpose::{ColumnSet, bundles};
use crate::Soa;
use crate::bulk::Index;
use crate::row::cursor::Pointer;
use crate::shape::{Column, columns};
use crate::slice::store::Store;

/// Columns of more rows are too long for random reads to stay in a cache.
const MOST_CACHED: usize = 3 << 19;
/// The rows of a block. It fits the second cache, and blocks do not share cache sets.
const BLOCK: usize = 60_016;

/// Whether [`in_two_steps`] repays its set-up, which a few columns do only when they are very long.
pub(crate) fn in_two_steps_suits<T: Soa>(len: usize) -> bool {
    len > MOST_CACHED && u32::try_from(len).is_ok() && {
        let moved = columns::<T>().iter().filter(|column| column.size > 0).count();
        len.saturating_mul(moved.min(4)) > 4 * MOST_CACHED
    }
}

/// The room that either way needs to move `len` rows.
#[inline]
pub(crate) fn spare_bytes<T: Soa>(len: usize) -> usize {
    let per_row = widest::<T>().saturating_add(if in_two_steps_suits::<T>(len) { 2 } else { 0 });
    len.saturating_mul(per_row).max(bundles::spare_to_permute::<T>(len))
}

/// The size of the largest leaf of `T`.
#[inline]
pub(crate) fn widest<T: Soa>() -> usize {
    columns::<T>().iter().map(|column| column.size).max().unwrap_or(0)
}

/// The places from the first to the last that `order` changes.
fn moved<I: Index>(order: &[I]) -> Range<usize> {
    let moves = |(place, index): (usize, &I)| place != index.widen();
    let end = order.iter().enumerate().rposition(moves).map_or(0, |last| last + 1);
    order[..end].iter().enumerate().position(moves).unwrap_or(0)..end
}

/// Puts row `order[i]` at `i`.
///
/// # Safety
///
/// `rows` has the columns of `T`, and nothing else uses them. `order` names each row once, and `spare`
/// has the [`spare_bytes`] for them.
#[inline]
pub(crate) unsafe fn directly<T: Soa, S: Store, I: Index>(rows: S, order: &[I], spare: Pointer) {
    let Range { start, end } = moved(order);
    // SAFETY: the caller's promise. Rows that move take the places of rows that move.
    unsafe {
        let done = match rows.flat() {
            Some(rows) => bundles::permute::<T, I>(rows, start, &order[..end], spare),
            None => &ColumnSet::EMPTY,
        };
        by_column(columns::<T>(), done, rows, (start, &order[start..end]), spare);
    }
}

/// Moves each column that is not `done`. `order` is for the places from `start` on.
unsafe fn by_column<S: Store, I: Index>(
    columns: &[Column],
    done: &ColumnSet,
    rows: S,
    (start, order): (usize, &[I]),
    spare: Pointer,
) {
    // SAFETY: each value moves to one new place, and nothing can panic between two columns.
    unsafe {
        for (values, _, size) in pairs_left(columns, rows, rows, done) {
            copy_values((values, start), (spare, start), size, order.len());
            gather_from_column((spare, order.len()), (values, start), size, order);
        }
    }
}

/// The same with no random read from memory. Each block of a column is first copied in the order in
/// which its values are wanted, and the blocks are then merged. It overwrites `order`.
///
/// # Safety
///
/// As for [`directly`], `spare` is aligned for `u32`, and two steps suit the rows.
pub(crate) unsafe fn in_two_steps(
    columns: &[Column],
    rows: &[Pointer],
    order: &mut [u32],
    spare: Pointer,
) {
    let moved = moved(order);
    let (first, len, order) = (moved.start, moved.len(), &mut order[moved]);
    // SAFETY: the caller's promise. A block is named once for each of its rows, so its part of
    // `within` is filled, and each value moves to one new place.
    unsafe {
        let (within, spare) = (spare.cast::<u16>(), spare.add(2 * len));
        // The counts are done with before the first column needs their room.
        spare.write_bytes(0, 2 * len.div_ceil(BLOCK));
        let next = slice::from_raw_parts_mut(spare.cast::<u16>().as_ptr(), len.div_ceil(BLOCK));
        for index in order.iter_mut() {
            let row = *index as usize - first;
            let (block, taken) = (row - row % BLOCK, &mut next[row / BLOCK]);
            *index = (block + usize::from(*taken)) as u32;
            within.add(*index as usize).write((row - block) as u16);
            *taken += 1;
        }
        let within = slice::from_raw_parts(within.as_ptr(), len);
        for (values, _, size) in pairs(columns, rows, rows) {
            for (block, within) in (0..).step_by(BLOCK).zip(within.chunks(BLOCK)) {
                let from = values.add((first + block) * size);
                warm(from, size, within.len(), within.len());
                gather_values(from, (spare, block), size, within, usize::from);
            }
            gather_values(spare, (values, first), size, order, |index| {
                // There are more blocks than the processor can follow by itself.
                prefetch(spare.as_ptr().wrapping_add(index as usize * size + 128));
                index as usize
            });
        }
    }
}
