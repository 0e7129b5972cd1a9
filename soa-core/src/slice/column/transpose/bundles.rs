//! Moves rows by index, several columns at a time.
//!
//! The leaves of a few columns are first packed side by side in scratch memory, as one bundle for each
//! row. A bundle then takes one random read, where each of its columns would take its own.

use core::ptr::NonNull;

use super::{ColumnSet, Route};
use crate::Soa;
use crate::bulk::{Index, Scratch};
use crate::row::cursor::Pointer;

/// Fewer rows do not repay the packing.
const FEWEST_ROWS: usize = 32;
/// The widest bundle of a sort. With an index, it takes the room that the keys were sorted in.
const SORTED_BYTES: usize = 12;
/// A narrow bundle is read and written as this many bytes, which can reach past the last.
const OVERHANG: usize = 16;
/// The bytes of a cache line.
const LINE: usize = 64;

/// Packs some leaves of the rows `first..len` of `from` in `spare`, and copies those of row
/// `indices[i]` to row `i` of `to`, from `first` on. The two may be the same columns. There are at
/// least [`FEWEST_ROWS`] of each.
pub(super) type BundlePass<I> = unsafe fn(
    from: (&[Pointer], usize),
    to: &[Pointer],
    first: usize,
    indices: &[I],
    spare: Pointer,
);

#[cfg(target_arch = "x86_64")]
use super::routes::{bundle_route as route, widest_bundle};

#[cfg(not(target_arch = "x86_64"))]
fn route<T: Soa, I: Index, const BYTES: usize>() -> Option<(&'static Route<BundlePass<I>>, usize)> {
    None
}

#[cfg(not(target_arch = "x86_64"))]
const fn widest_bundle<T: Soa, const BYTES: usize>() -> usize {
    0
}

/// Gathers the columns for which bundles pay, and returns which those are.
///
/// # Safety
///
/// As for [`gather`](crate::slice::column::indexed::gather).
#[inline]
pub(crate) unsafe fn gather<T: Soa, I: Index>(
    (from, len): (&[Pointer], usize),
    to: &[Pointer],
    indices: &[I],
) -> &'static ColumnSet {
    // Every row's bundle is written, so most rows must be wanted.
    if len < 4 * FEWEST_ROWS || indices.len() < len - len / 4 {
        return &ColumnSet::EMPTY;
    }
    // Bundles of a whole cache line gain in the second cache and in memory, but crowd the third.
    let lines = const { widest_bundle::<T, LINE>() > 32 } && !(1 << 13..1 << 20).contains(&len);
    let widest = if lines { route::<T, I, LINE>() } else { None };
    if let Some((route, bytes)) = widest.or_else(route::<T, I, 32>)
        && let Ok(spare) = Scratch::new()
            .words(unlike(len * bytes + LINE + OVERHANG, indices.len() * size_of::<T>()))
    {
        let spare = NonNull::from_mut(spare).cast::<u8>();
        // SAFETY: the caller's promise, and there is room to align a bundle for each row.
        return unsafe {
            let spare = spare.add(spare.addr().get().wrapping_neg() % LINE);
            run(route, (from, len), to, (0, indices), spare)
        };
    }
    &ColumnSet::EMPTY
}

/// At least `scratch` bytes, and not close to those of the `result`. glibc keeps freed memory up to
/// twice its largest block, so two of one size would be faulted in anew on every call.
fn unlike(scratch: usize, result: usize) -> usize {
    const APART: usize = 256 << 10;
    if scratch + result > APART / 4 && scratch.abs_diff(result) < APART {
        result + APART
    } else {
        scratch
    }
}

/// The room that [`permute`] needs for `len` rows. It does not depend on the instructions in use.
#[inline]
pub(crate) fn spare_to_permute<T: Soa>(len: usize) -> usize {
    match widest_bundle::<T, SORTED_BYTES>() {
        0 => 0,
        bytes => len.saturating_mul(bytes).saturating_add(OVERHANG),
    }
}

/// Puts row `order[i]` at `i`, from `first` on, in the columns for which bundles pay. It returns which
/// those are.
///
/// # Safety
///
/// `rows` has the columns of `T`, and nothing else uses them. From `first` on, `order` names each row
/// from `first` on once. `spare` has the room for its length.
#[inline]
pub(crate) unsafe fn permute<T: Soa, I: Index>(
    rows: &[Pointer],
    first: usize,
    order: &[I],
    spare: Pointer,
) -> &'static ColumnSet {
    match route::<T, I, SORTED_BYTES>().filter(|_| order.len() - first >= FEWEST_ROWS) {
        // SAFETY: the caller's promise.
        Some((route, _)) => unsafe { run(route, (rows, order.len()), rows, (first, order), spare) },
        None => &ColumnSet::EMPTY,
    }
}

/// # Safety
///
/// The contract of [`BundlePass`].
unsafe fn run<I>(
    route: &'static Route<BundlePass<I>>,
    from: (&[Pointer], usize),
    to: &[Pointer],
    (first, indices): (usize, &[I]),
    spare: Pointer,
) -> &'static ColumnSet {
    // SAFETY: the caller's promise.
    route.passes().for_each(|pass| unsafe { pass(from, to, first, indices, spare) });
    &route.carried
}
