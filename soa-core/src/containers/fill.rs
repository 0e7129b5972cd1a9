//! Moves the rows of an iterator into columns.

use core::mem::MaybeUninit;
use core::ops::Range;
use core::ptr::NonNull;

use crate::Soa;
use crate::slice::column::transpose::to_columns;
use crate::slice::table::Table;

/// The rows that are collected as structs before they are converted.
const STAGED_ROWS: usize = 64;

/// Keeps a count in a register, and adds it even after a panic.
pub(super) struct Count<'a>(pub usize, pub &'a mut usize);

impl Drop for Count<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.1 += self.0;
    }
}

/// Moves rows to `places` until either ends, and adds their number to `len`. It returns whether the
/// rows ended first.
///
/// # Safety
///
/// The table has those places, and they hold no live row.
#[inline(always)]
pub(crate) unsafe fn fill<T: Soa>(
    table: Table<T>,
    places: Range<usize>,
    len: &mut usize,
    rows: impl Iterator<Item = T>,
) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        if const { gains_from_staging::<T>() } {
            in_stages(table, places, len, rows)
        } else {
            one_by_one(table, places, len, rows)
        }
    }
}

/// # Safety
///
/// As for [`fill`].
#[inline(always)]
pub(crate) unsafe fn one_by_one<T: Soa>(
    table: Table<T>,
    places: Range<usize>,
    len: &mut usize,
    rows: impl Iterator<Item = T>,
) -> bool {
    let (room, mut count) = (places.len(), Count(0, len));
    for (i, row) in places.zip(rows) {
        // SAFETY: the caller's promise.
        unsafe { table.write(i, row) };
        count.0 += 1;
    }
    count.0 < room
}

/// A processor commits stores to a few cache lines together, but those to many columns one by one.
/// So many small leaves get there sooner by way of structs, where vectors can convert those.
/// The choice is made while compiling, since a second loop would keep the iterator from being inlined.
const fn gains_from_staging<T: Soa>() -> bool {
    let columns = T::SHAPE.column_count();
    cfg!(all(target_arch = "x86_64", feature = "std"))
        && T::SHAPE.is_pod()
        && columns >= 16
        && size_of::<T>() <= 6 * columns
        && size_of::<T>() <= 256
}

/// The first `count` of `rows` are live, and belong at `place` of `table`.
struct Stage<'a, T: Soa> {
    rows: NonNull<T>,
    count: usize,
    table: &'a Table<T>,
    place: usize,
    len: &'a mut usize,
}

/// It also runs if the iterator panics, which keeps the rows so far.
impl<T: Soa> Drop for Stage<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        unsafe fn convert<T: Soa>(rows: NonNull<T>, table: &Table<T>, place: usize, count: usize) {
            // SAFETY: the caller's promise.
            unsafe { to_columns(rows, &table.advance(place), count) }
        }
        // SAFETY: the rows are live and `pod`, and the table has those places.
        unsafe { convert(self.rows, self.table, self.place, self.count) };
        *self.len += self.count;
    }
}

/// # Safety
///
/// As for [`fill`], and `T` is `pod`.
#[inline(always)]
unsafe fn in_stages<T: Soa>(
    table: Table<T>,
    mut places: Range<usize>,
    len: &mut usize,
    mut rows: impl Iterator<Item = T>,
) -> bool {
    let mut room = MaybeUninit::<[T; STAGED_ROWS]>::uninit();
    let room = NonNull::from_mut(&mut room).cast::<T>();
    while !places.is_empty() {
        let most = STAGED_ROWS.min(places.len());
        let mut stage = Stage { rows: room, count: 0, table: &table, place: places.start, len };
        while stage.count < most {
            let Some(row) = rows.next() else { return true };
            // SAFETY: there is room for `STAGED_ROWS`.
            unsafe { room.add(stage.count).write(row) };
            stage.count += 1;
        }
        places.start += most;
    }
    false
}
