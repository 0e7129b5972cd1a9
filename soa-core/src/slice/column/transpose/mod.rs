//! Copies between an array of structs and columns.
//!
//! With vector instructions, each row is cut into windows of a vector's width, and squares of windows
//! are transposed in registers. Leaves that no window carries are copied value by value, a block of
//! rows at a time. With no such instructions, that is all of them.

#[cfg(feature = "alloc")]
pub(crate) mod bundles;
#[cfg(target_arch = "x86_64")]
mod lanes;
#[cfg(target_arch = "x86_64")]
mod routes;
#[cfg(target_arch = "x86_64")]
mod window;
#[cfg(target_arch = "x86_64")]
mod x86;

use core::ptr::NonNull;

use crate::Soa;
use crate::loops::vectorised;
use crate::row::cursor::Pointer;
use crate::shape::{Column, columns};
use crate::slice::table::Table;

/// Fewer rows go through a typed loop.
const FEWEST_ROWS: usize = 16;
/// The narrowest window. That of a narrower row reaches into the next ones.
const NARROWEST: usize = 16;
/// The bytes of a block of structs. It stays in the first cache while it is read several times.
const BLOCK_BYTES: usize = 12 << 10;

/// Copies some leaves between the structs at `rows` and the columns at `starts`, for the `count` rows
/// from `first` on, which are at least [`FEWEST_ROWS`]. It may write zeros to other bytes of
/// structs, and use up to [`NARROWEST`] bytes from the start of each.
type Pass =
    unsafe fn(rows: Pointer, starts: &[Pointer], first: usize, count: usize, prefetch: bool);

/// Some of a struct's first 512 columns.
pub(crate) struct ColumnSet([u64; 8]);

impl ColumnSet {
    pub const EMPTY: Self = Self([0; _]);

    #[inline]
    pub fn has(&self, column: usize) -> bool {
        self.0.get(column / 64).is_some_and(|word| word >> (column % 64) & 1 == 1)
    }
}

/// How one struct is copied in one way, with one set of instructions.
struct Route<P = Pass> {
    passes: [Option<P>; 16],
    /// The columns that the passes copy, and their number.
    carried: ColumnSet,
    count: usize,
}

impl<P: Copy> Route<P> {
    const BY_VALUE: Self = Self { passes: [None; _], carried: ColumnSet::EMPTY, count: 0 };

    fn passes(&self) -> impl Iterator<Item = P> {
        self.passes.iter().map_while(|pass| *pass)
    }
}

/// Copies `len` structs to the first rows of `to`.
///
/// # Safety
///
/// `T` is `pod`. Both have that many rows and are apart; one may be read, and the other written.
#[inline]
pub(crate) unsafe fn to_columns<T: Soa>(from: NonNull<T>, to: &Table<T>, len: usize) {
    let table = *to;
    // SAFETY: the caller's promise.
    unsafe { copy::<T, true>(from, to, len, move |i| table.write(i, from.add(i).read())) }
}

/// Copies the first `len` rows of `from` to structs.
///
/// # Safety
///
/// As for [`to_columns`].
#[inline]
pub(crate) unsafe fn to_structs<T: Soa>(from: &Table<T>, to: NonNull<T>, len: usize) {
    let table = *from;
    // SAFETY: the caller's promise.
    unsafe { copy::<T, false>(to, from, len, move |i| to.add(i).write(table.read(i))) }
}

/// Copies from the structs to the columns if `SPLIT`, and else the other way, as `one_row` does.
#[inline(always)]
unsafe fn copy<T: Soa, const SPLIT: bool>(
    rows: NonNull<T>,
    table: &Table<T>,
    len: usize,
    one_row: impl Fn(usize),
) {
    if const { interleaves::<T>() } {
        return vectorised(move || (0..len).for_each(one_row));
    }
    #[cfg(target_arch = "x86_64")]
    let route = routes::route::<T, SPLIT>();
    #[cfg(not(target_arch = "x86_64"))]
    let route = None;
    // Value by value, structs are best written whole, and columns one at a time.
    let route = route.or((SPLIT && size_of::<T>() >= NARROWEST).then_some(&Route::BY_VALUE));
    let bulk = len.saturating_sub((NARROWEST - 1) / size_of::<T>().max(1));
    let done = route.filter(|_| bulk >= FEWEST_ROWS).map_or(0, |route| {
        // SAFETY: the caller's promise. Windows reach no further than the rows that are left over.
        unsafe {
            blocks::<SPLIT>(
                route,
                columns::<T>(),
                (rows.cast(), size_of::<T>()),
                table.pointers(),
                bulk,
            )
        };
        bulk
    });
    (done..len).for_each(one_row);
}

/// Whether rows are a few values of one size, which the compiler vectorises well by itself.
const fn interleaves<T: Soa>() -> bool {
    let mut rest = columns::<T>();
    while let [a, b, ..] = rest
        && a.size == b.size
    {
        rest = rest.split_at(1).1;
    }
    size_of::<T>() < 4
        || (size_of::<T>() < NARROWEST && rest.len() <= 1 && columns::<T>().len() <= 4)
}

#[inline]
unsafe fn blocks<const SPLIT: bool>(
    route: &Route,
    columns: &[Column],
    (rows, stride): (Pointer, usize),
    starts: &[Pointer],
    len: usize,
) {
    let block = (BLOCK_BYTES / stride).next_multiple_of(64).max(64);
    // One block may be a tile of a long list. A few are likely to be in a cache.
    let prefetch = len <= block || len * stride > 1 << 19;
    let mut next = 0;
    while next < len {
        // The last block may repeat some rows, which changes nothing.
        let first = next.min(len - FEWEST_ROWS);
        let count = block.min(len - first);
        next += block;
        // SAFETY: the block lies within the rows. Leaves that go by value are written last.
        unsafe {
            route.passes().for_each(|pass| pass(rows, starts, first, count, prefetch));
            if route.count == columns.len() {
                continue;
            }
            for (k, (column, start)) in columns.iter().zip(starts).enumerate() {
                if !route.carried.has(k) {
                    let leaves = rows.add(first * stride + column.offset);
                    by_value::<SPLIT>(
                        leaves,
                        stride,
                        start.add(first * column.size),
                        column.size,
                        count,
                    );
                }
            }
        }
    }
}

/// Copies `count` values between structs and a column.
#[inline(never)]
unsafe fn by_value<const SPLIT: bool>(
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
                super::copy_value(from, to, size);
            }
        }
    );
}
