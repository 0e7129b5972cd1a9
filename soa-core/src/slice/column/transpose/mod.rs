//! Copies between an array of structs and columns.
//!
//! Rows go a block at a time. Each row is cut into windows of a vector's width, and a square of
//! windows is transposed in registers into planes: one for each four bytes. A four-byte leaf's plane
//! is its column. Leaves of one, two and eight bytes pass through planes on the stack, and any other
//! leaf is copied value by value.

mod planes;
#[cfg(target_arch = "x86_64")]
mod x86;

use core::ptr::NonNull;

use crate::Soa;
use crate::loops::vectorised;
use crate::row::cursor::Pointer;
use crate::shape::{Column, columns};
use crate::slice::table::Table;
use planes::{BLOCK, Window};

/// Fewer rows, or narrower ones, go through a typed loop, which the compiler does well on.
const FEWEST_ROWS: usize = 16;
const NARROWEST_ROW: usize = 16;

/// Copies `len` structs to the first rows of `to`.
///
/// # Safety
///
/// `T` is `pod`. Both have that many rows and are apart; one may be read, and the other written.
#[inline]
pub(crate) unsafe fn to_columns<T: Soa>(from: NonNull<T>, to: &Table<T>, len: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        if size_of::<T>() >= NARROWEST_ROW && len >= FEWEST_ROWS {
            blocks::<true>(columns::<T>(), from.cast(), size_of::<T>(), to.pointers(), len);
        } else {
            let to = *to;
            each_row::<T>(len, move |i| to.write(i, from.add(i).read()));
        }
    }
}

/// Copies the first `len` rows of `from` to structs.
///
/// # Safety
///
/// As for [`to_columns`].
#[inline]
pub(crate) unsafe fn to_structs<T: Soa>(from: &Table<T>, to: NonNull<T>, len: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        if size_of::<T>() >= NARROWEST_ROW && len >= FEWEST_ROWS {
            blocks::<false>(columns::<T>(), to.cast(), size_of::<T>(), from.pointers(), len);
        } else {
            let from = *from;
            each_row::<T>(len, move |i| to.add(i).write(from.read(i)));
        }
    }
}

#[inline(always)]
fn each_row<T>(len: usize, row: impl Fn(usize)) {
    if const { size_of::<T>() < NARROWEST_ROW } && len >= FEWEST_ROWS {
        vectorised(move || (0..len).for_each(row));
    } else {
        (0..len).for_each(row);
    }
}

/// Copies from the structs at `rows` to the columns at `starts` if `SPLIT`, and else the other way.
unsafe fn blocks<const SPLIT: bool>(
    columns: &[Column],
    rows: Pointer,
    stride: usize,
    starts: &[Pointer],
    len: usize,
) {
    #[cfg(target_arch = "x86_64")]
    let engine = x86::engine(stride);
    #[cfg(not(target_arch = "x86_64"))]
    let engine: Option<planes::Engine> = None;

    // SAFETY: each block lies within the rows. The last may repeat some, which changes nothing.
    vectorised(|| unsafe {
        for next in (0..len).step_by(BLOCK) {
            let first = next.min(len - FEWEST_ROWS);
            let (count, rows) = (BLOCK.min(len - first), rows.add(first * stride));
            let leaves = || {
                let pairs = columns.iter().zip(starts);
                pairs.map(|(column, start)| (column, start.add(first * column.size)))
            };
            // A window is written whole, so one that was moved back over its neighbour goes first.
            for window in engine.iter().flat_map(|engine| Window::all(engine, stride)).rev() {
                let own = leaves().filter(|(column, _)| window.carries(column));
                if SPLIT { window.split(rows, count, own) } else { window.join(rows, count, own) }
            }
            for (column, values) in leaves() {
                if !engine
                    .as_ref()
                    .is_some_and(|engine| Window::any_carries(engine, stride, column))
                {
                    strided::<SPLIT>(rows.add(column.offset), stride, values, column.size, count);
                }
            }
        }
    });
}

/// Copies `count` values between structs and a column.
#[inline(never)]
unsafe fn strided<const SPLIT: bool>(
    leaves: Pointer,
    stride: usize,
    values: Pointer,
    size: usize,
    count: usize,
) {
    by_size!(
        size,
        for i in 0..count {
            // SAFETY: the caller's promise.
            unsafe {
                let (leaf, value) = (leaves.add(i * stride), values.add(i * size));
                let (from, to) = if SPLIT { (leaf, value) } else { (value, leaf) };
                from.copy_to_nonoverlapping(to, size);
            }
        }
    );
}
