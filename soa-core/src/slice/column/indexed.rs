//! Moves of whole rows by index, one column at a time.
//!
//! Each function copies bits. Its caller promises that the stores have `columns` and the rows that
//! are named, that it may read the one and write the other, and that each copy may stand for a row.

use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::transpose::ColumnSet;
use super::{copy_value, prefetch};
use crate::bulk::Index;
use crate::row::cursor::Pointer;
use crate::shape::Column;
use crate::slice::store::{Store, Strip};

/// Each column of two stores, and the size of its values.
#[inline(always)]
pub(super) unsafe fn pairs<A: Store, B: Store>(
    columns: &[Column],
    from: A,
    to: B,
) -> impl Iterator<Item = (A::Strip, B::Strip, usize)> {
    // SAFETY: both stores have these columns.
    columns.iter().enumerate().map(move |(k, column)| unsafe {
        (from.strip(k, column), to.strip(k, column), column.size)
    })
}

/// Those of the [`pairs`] whose columns are not `done`.
#[inline(always)]
pub(super) unsafe fn pairs_left<A: Store, B: Store>(
    columns: &[Column],
    from: A,
    to: B,
    done: &ColumnSet,
) -> impl Iterator<Item = (A::Strip, B::Strip, usize)> {
    // SAFETY: both stores have these columns.
    let all = unsafe { pairs(columns, from, to) };
    all.enumerate().filter_map(|(k, pair)| (!done.has(k)).then_some(pair))
}

/// Copies `len` values. If they overlap, they move down.
#[inline]
pub(super) unsafe fn copy_values<A: Strip, B: Strip>(
    (from, mut source): (A, usize),
    (to, mut target): (B, usize),
    size: usize,
    mut len: usize,
) {
    while len > 0 {
        let run = len.min(from.run(source)).min(to.run(target));
        // SAFETY: both runs lie within their columns.
        unsafe { from.at(source, size).copy_to(to.at(target, size), run * size) };
        (source, target, len) = (source + run, target + run, len - run);
    }
}

/// Copies `len` rows, from and to the given ones on. If they overlap, they move down.
pub(crate) unsafe fn copy<A: Store, B: Store>(
    columns: &[Column],
    (from, source): (A, usize),
    (to, target): (B, usize),
    len: usize,
) {
    // Tiles are visited a few at a time, so that all their columns move while they are in the cache.
    let step = if A::Strip::FLAT && B::Strip::FLAT { usize::MAX } else { 256 };
    for done in (0..len).step_by(step) {
        // SAFETY: the caller's promise.
        unsafe {
            for (from, to, size) in pairs(columns, from, to) {
                copy_values((from, source + done), (to, target + done), size, step.min(len - done));
            }
        }
    }
}

/// Copies value `indices[i]` to place `target + i`, for each `i` in turn.
pub(super) unsafe fn gather_values<B: Strip, I: Copy>(
    from: Pointer,
    (to, target): (B, usize),
    size: usize,
    indices: &[I],
    widen: impl Fn(I) -> usize,
) {
    // SAFETY: the caller's promise.
    by_size!(size, unsafe {
        let mut done = 0;
        while done < indices.len() {
            let run = &indices[done..][..to.run(target + done).min(indices.len() - done)];
            let to = to.at(target + done, size);
            let copy = |index: I, to: Pointer| copy_value(from.add(widen(index) * size), to, size);
            // Small values are collected in a register, and stored together.
            let (groups, rest) = if size <= 4 { run.as_chunks::<8>() } else { (&[][..], run) };
            for (g, group) in groups.iter().enumerate() {
                let mut values = MaybeUninit::<[u32; 8]>::uninit();
                let values = NonNull::from_mut(&mut values).cast::<u8>();
                (0..8).for_each(|j| copy(group[j], values.add(j * size)));
                values.copy_to_nonoverlapping(to.add(8 * g * size), 8 * size);
            }
            rest.iter()
                .zip(8 * groups.len()..)
                .for_each(|(&index, i)| copy(index, to.add(i * size)));
            done += run.len();
        }
    });
}

/// As [`gather_values`], where the indices range over `len` values.
#[inline]
pub(super) unsafe fn gather_from_column<B: Strip, I: Index>(
    (from, len): (Pointer, usize),
    (to, target): (B, usize),
    size: usize,
    indices: &[I],
) {
    // SAFETY: the caller's promise.
    unsafe {
        if size <= 32 || len * size < 1 << 21 {
            return gather_values(from, (to, target), size, indices, I::widen);
        }
        // Few copies of a large value fit in the processor's window, so it cannot read ahead by itself.
        for (i, index) in indices.iter().enumerate() {
            let later = indices.get(i + 16).unwrap_or(index).widen();
            prefetch(from.as_ptr().wrapping_add(later * size));
            prefetch(from.as_ptr().wrapping_add(later * size + size - 1));
            copy_value(from.add(index.widen() * size), to.at(target + i, size), size);
        }
    }
}

/// Copies row `indices[i]` of the `len` that `from` has to row `i` of `to`, in each column that is
/// not `done` yet.
pub(crate) unsafe fn gather<I: Index>(
    columns: &[Column],
    (from, len): (&[Pointer], usize),
    to: &[Pointer],
    indices: &[I],
    done: &ColumnSet,
) {
    // SAFETY: the caller's promise.
    unsafe {
        for (from, to, size) in pairs_left(columns, from, to, done) {
            warm(from, size, len, indices.len());
            gather_from_column((from, len), (to, 0), size, indices);
        }
    }
}

/// Copies row `i` of `from` to row `indices[i]` of the `len` that `to` has, for each `i` in turn.
pub(crate) unsafe fn scatter<I: Index>(
    columns: &[Column],
    from: &[Pointer],
    (to, len): (&[Pointer], usize),
    indices: &[I],
) {
    // SAFETY: the caller's promise.
    unsafe {
        for (from, to, size) in pairs(columns, from, to) {
            warm(to, size, len, indices.len());
            by_size!(size, {
                let copy = |i: usize, index: I| {
                    copy_value(from.add(i * size), to.add(index.widen() * size), size)
                };
                let (groups, rest) = indices.as_chunks::<8>();
                for (g, group) in groups.iter().enumerate() {
                    (0..8).for_each(|j| copy(8 * g + j, group[j]));
                }
                (8 * groups.len()..).zip(rest).for_each(|(i, &index)| copy(i, index));
            });
        }
    }
}

/// Reads through a column that is about to be hit at random in most of its cache lines. In order,
/// they arrive several times faster.
#[inline]
pub(super) unsafe fn warm(values: Pointer, size: usize, len: usize, hits: usize) {
    const LINE: usize = 64;
    /// Smaller columns are in a cache already or cost little, and larger ones would not stay there.
    const BYTES: core::ops::Range<usize> = 1 << 16..1 << 25;
    if BYTES.contains(&(len * size)) && size <= LINE && hits >= len * size / LINE {
        for i in (0..len).step_by(LINE / size) {
            // SAFETY: the value exists, and its first byte is read as one that may be padding.
            unsafe { values.at(i, size).cast::<MaybeUninit<u8>>().read_volatile() };
        }
    }
}
