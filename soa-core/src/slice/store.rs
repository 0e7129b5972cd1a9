//! Where the values of rows lie, in columns or in tiles. Bulk moves are written once against this.

use core::ptr::NonNull;

use super::table::Table;
use crate::Soa;
use crate::row::cursor::Pointer;
use crate::shape::Column;

/// The values of one column. Like a raw pointer, it has no length and grants no access.
pub(crate) trait Strip: Copy {
    /// Whether each value directly follows the one before.
    const FLAT: bool;

    /// Value `i`, which is at most the first past the end.
    unsafe fn at(self, i: usize, size: usize) -> Pointer;

    /// How many values from `i` on lie side by side.
    fn run(self, i: usize) -> usize;
}

impl Strip for Pointer {
    const FLAT: bool = true;

    #[inline(always)]
    unsafe fn at(self, i: usize, size: usize) -> Pointer {
        // SAFETY: the caller's promise.
        unsafe { self.add(i * size) }
    }

    #[inline(always)]
    fn run(self, _: usize) -> usize {
        usize::MAX
    }
}

/// The columns of some struct, whose type is erased so that moves are compiled once for all.
///
/// The caller of each method promises that the store has that column or row.
pub(crate) trait Store: Copy {
    type Strip: Strip;

    /// The start of each column, if they are flat.
    fn flat(&self) -> Option<&[Pointer]>;

    /// Column `k`, which `column` describes.
    unsafe fn strip(self, k: usize, column: &Column) -> Self::Strip;

    /// A table that holds row `i` of this store of `T`, and the row's index in it.
    unsafe fn locate<T: Soa>(self, i: usize) -> (Table<T>, usize);
}

/// The pointers of a [`Table`].
impl Store for &[Pointer] {
    type Strip = Pointer;

    #[inline(always)]
    fn flat(&self) -> Option<&[Pointer]> {
        Some(self)
    }

    #[inline(always)]
    unsafe fn strip(self, k: usize, _: &Column) -> Pointer {
        self[k]
    }

    #[inline(always)]
    unsafe fn locate<T: Soa>(self, i: usize) -> (Table<T>, usize) {
        // SAFETY: a table is one pointer for each column.
        (unsafe { self.as_ptr().cast::<Table<T>>().read() }, i)
    }
}

/// Tiles of `N` rows. A tile takes the room of `N` structs, and each of its columns starts at `N`
/// times the offset of its leaf in the struct. So tiles of one row are an array of structs.
#[derive(Clone, Copy)]
pub(crate) struct Tiles<const N: usize> {
    pub start: Pointer,
    pub row_bytes: usize,
}

impl<const N: usize> Tiles<N> {
    #[inline(always)]
    pub fn of<T>(start: NonNull<T>) -> Self {
        Self { start: start.cast(), row_bytes: size_of::<T>() }
    }
}

/// As a strip, `start` is that of the column in the first tile.
impl<const N: usize> Strip for Tiles<N> {
    const FLAT: bool = false;

    #[inline(always)]
    unsafe fn at(self, i: usize, size: usize) -> Pointer {
        // SAFETY: the offset does not wrap. The place past the end can lie outside the tiles.
        unsafe {
            let offset = (i - i % N) * self.row_bytes + i % N * size;
            NonNull::new_unchecked(self.start.as_ptr().wrapping_add(offset))
        }
    }

    #[inline(always)]
    fn run(self, i: usize) -> usize {
        N - i % N
    }
}

impl<const N: usize> Store for Tiles<N> {
    type Strip = Self;

    #[inline(always)]
    fn flat(&self) -> Option<&[Pointer]> {
        None
    }

    #[inline(always)]
    unsafe fn strip(self, _: usize, column: &Column) -> Self {
        // SAFETY: the offset does not wrap. With no tiles, the pointer is never followed.
        let start =
            unsafe { NonNull::new_unchecked(self.start.as_ptr().wrapping_add(N * column.offset)) };
        Self { start, ..self }
    }

    #[inline(always)]
    unsafe fn locate<T: Soa>(self, i: usize) -> (Table<T>, usize) {
        // SAFETY: the tile of row `i` exists.
        (unsafe { Table::of_tile(self.start.cast::<T>().add(i - i % N), N) }, i % N)
    }
}

/// Runs a method of [`Table`] on row `$i` of a [`Store`] of `$row`.
macro_rules! on_row {
    ($store:expr, $row:ty, $method:ident($i:expr $(, $argument:expr)?)) => {{
        let (table, i) = $crate::slice::store::Store::locate::<$row>($store, $i);
        table.$method(i $(, $argument)?)
    }};
}
pub(crate) use on_row;
