//! One pointer for each column: the raw form of every view and container.

use core::marker::PhantomData;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::num::NonZeroUsize;
use core::ops::Range;
use core::ptr::{self, NonNull};
use core::slice;

use super::column::{transpose, whole};
use crate::row::cursor::{Cursor, Pointer, Unpacker};
use crate::shape::{ColumnName, columns};
use crate::{Columns, ColumnsMut, Error, Mut, Proxies, Ref, RowSource, Soa};

/// The start of each column of `T`, aligned for its type.
///
/// Like a raw pointer, it has no length and grants no access. The caller of each unsafe method
/// promises that the rows it names lie within the columns, and that it may use them in that way:
/// they are live where they are read, and not otherwise borrowed for `'a`.
#[repr(transparent)]
pub struct Table<T: Soa>(T::Pointers, PhantomData<fn() -> T>);

// SAFETY: a table grants no access. Its holder says with a marker what may cross threads.
unsafe impl<T: Soa> Send for Table<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Soa> Sync for Table<T> {}
impl<T: Soa> Unpin for Table<T> {}
impl<T: Soa> core::panic::UnwindSafe for Table<T> {}
impl<T: Soa> core::panic::RefUnwindSafe for Table<T> {}

impl<T: Soa> Clone for Table<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Soa> Copy for Table<T> {}

impl<T: Soa> Table<T> {
    const COUNT: usize = {
        assert!(size_of::<T::Pointers>() == T::SHAPE.column_count() * size_of::<Pointer>());
        T::SHAPE.column_count()
    };

    /// Aligned pointers to no memory.
    pub(crate) const EMPTY: Self = {
        let dangling = Pointer::without_provenance(NonZeroUsize::new(T::ALIGN).unwrap());
        let mut table = MaybeUninit::<Self>::uninit();
        let mut i = 0;
        // SAFETY: a table is `COUNT` pointers, and the loop writes each.
        unsafe {
            while i < Self::COUNT {
                table.as_mut_ptr().cast::<Pointer>().add(i).write(dangling);
                i += 1;
            }
            table.assume_init()
        }
    };

    #[inline(always)]
    pub(crate) fn pointers(&self) -> &[Pointer] {
        // SAFETY: a table is `COUNT` pointers.
        unsafe { slice::from_raw_parts(ptr::from_ref(self).cast(), Self::COUNT) }
    }

    #[inline(always)]
    pub(crate) fn pointers_mut(&mut self) -> &mut [Pointer] {
        // SAFETY: a table is `COUNT` pointers.
        unsafe { slice::from_raw_parts_mut(ptr::from_mut(self).cast(), Self::COUNT) }
    }

    /// The table and common length of the slices that `unpack` hands over.
    #[inline]
    pub(crate) fn unpack(unpack: impl FnOnce(&mut Unpacker<'_>)) -> Result<(Self, usize), Error> {
        let mut table = Self::EMPTY;
        let mut to = Unpacker::new(table.pointers_mut());
        unpack(&mut to);
        let (expected, odd_one) = (to.len, to.odd_one);
        let name = |column| ColumnName::new(T::SHAPE, column);
        match odd_one {
            None => Ok((table, expected)),
            Some((odd, found)) => {
                Err(Error::UnequalColumns { column: name(odd), found, first: name(0), expected })
            }
        }
    }

    /// The table of one row that is an ordinary struct.
    #[inline(always)]
    pub(crate) unsafe fn of_struct(row: NonNull<T>) -> Self {
        // SAFETY: a struct is a tile of one row.
        unsafe { Self::of_tile(row, 1) }
    }

    /// The table of one of the [`Tiles`](super::store::Tiles) of `rows` rows.
    #[inline(always)]
    pub(crate) unsafe fn of_tile(tile: NonNull<T>, rows: usize) -> Self {
        let mut table = Self::EMPTY;
        let (starts, columns) = (table.pointers_mut().as_mut_ptr(), columns::<T>().as_ptr());
        let mut k = 0;
        while k < Self::COUNT {
            // SAFETY: both have `COUNT` entries, and each column lies within the tile.
            unsafe { *starts.add(k) = tile.cast::<u8>().add(rows * (*columns.add(k)).offset) };
            k += 1;
        }
        table
    }

    /// The table of the one row that a [`Ref`] or [`Mut`] of `T` borrows.
    #[inline(always)]
    pub(crate) unsafe fn of_proxy<P>(proxy: NonNull<P>) -> Self {
        // SAFETY: a proxy has the layout of a table.
        unsafe { proxy.cast::<Self>().read() }
    }

    /// The start and the element size of each column.
    #[inline(always)]
    pub(crate) fn sized_columns(&self) -> impl Iterator<Item = (Pointer, usize)> {
        self.pointers().iter().zip(columns::<T>()).map(|(&start, column)| (start, column.size))
    }

    /// The table that starts `rows` further on, which is at most the end of the columns.
    #[inline(always)]
    pub(crate) unsafe fn advance(mut self, rows: usize) -> Self {
        // A loop this plain is unrolled early enough that the pointers which go unused are dropped.
        let (starts, columns) = (self.pointers_mut().as_mut_ptr(), columns::<T>().as_ptr());
        let mut k = 0;
        while k < Self::COUNT {
            // SAFETY: both have `COUNT` entries, and the caller keeps `rows` within the columns.
            unsafe { *starts.add(k) = (*starts.add(k)).add(rows * (*columns.add(k)).size) };
            k += 1;
        }
        self
    }

    #[inline(always)]
    fn cursor(&self, rows: usize) -> Cursor {
        Cursor::new(self.pointers(), rows)
    }

    #[inline(always)]
    pub(crate) unsafe fn row<'a>(&self, i: usize) -> Ref<'a, T> {
        // SAFETY: the caller's promise.
        unsafe { <T as Proxies<'a>>::row(&mut self.cursor(i)) }
    }

    #[inline(always)]
    pub(crate) unsafe fn row_mut<'a>(&self, i: usize) -> Mut<'a, T> {
        // SAFETY: the caller's promise.
        unsafe { <T as Proxies<'a>>::row_mut(&mut self.cursor(i)) }
    }

    #[inline(always)]
    pub(crate) unsafe fn columns<'a>(&self, len: usize) -> Columns<'a, T> {
        // SAFETY: the caller's promise.
        unsafe { <T as Proxies<'a>>::column(&mut self.cursor(len)) }
    }

    #[inline(always)]
    pub(crate) unsafe fn columns_mut<'a>(&self, len: usize) -> ColumnsMut<'a, T> {
        // SAFETY: the caller's promise.
        unsafe { <T as Proxies<'a>>::column_mut(&mut self.cursor(len)) }
    }

    /// Moves row `i` out.
    #[inline(always)]
    pub(crate) unsafe fn read(&self, i: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { T::read_row(&mut self.cursor(i)) }
    }

    /// Moves `row` in, and does not drop what was there.
    #[inline(always)]
    pub(crate) unsafe fn write(&self, i: usize, row: T) {
        // SAFETY: the caller's promise; the original is not dropped, so the copy owns the fields.
        unsafe { T::write_row(&ManuallyDrop::new(row), &mut self.cursor(i)) }
    }

    /// Moves `row` in, and returns the row that was there.
    #[inline(always)]
    pub(crate) unsafe fn replace(&self, i: usize, row: T) -> T {
        // SAFETY: the caller's promise; nothing between the two steps can panic.
        unsafe {
            let old = self.read(i);
            self.write(i, row);
            old
        }
    }

    /// Writes the bits of `row` to the first `len` rows, and does not drop what was there.
    #[inline]
    pub(crate) unsafe fn repeat(&self, row: T, len: usize) {
        if len > 0 {
            // SAFETY: the caller's promise.
            unsafe {
                self.write(0, row);
                self.sized_columns()
                    .for_each(|(start, size)| whole::repeat_first(start, size, len));
            }
        }
    }

    /// Copies the bits of `rows` to the rows from `to` on. The two may overlap.
    #[inline]
    pub(crate) unsafe fn shift(&self, rows: Range<usize>, to: usize) {
        if rows.start != to && !rows.is_empty() {
            for (start, size) in self.sized_columns() {
                // SAFETY: the caller's promise.
                unsafe {
                    start.add(rows.start * size).copy_to(start.add(to * size), rows.len() * size)
                }
            }
        }
    }

    /// Copies the bits of the first `len` rows to `target`, which must not overlap them.
    #[inline]
    pub(crate) unsafe fn copy_to(&self, target: &Self, len: usize) {
        for ((from, to), column) in
            self.pointers().iter().zip(target.pointers()).zip(columns::<T>())
        {
            // SAFETY: the caller's promise.
            unsafe { from.copy_to_nonoverlapping(*to, len * column.size) }
        }
    }

    /// Copies the bits of `source` to the first rows in bulk, if it has `len` rows and shows how they
    /// are stored. It returns whether it did.
    #[inline]
    pub(crate) unsafe fn copy_from(
        &self,
        source: &(impl RowSource<Row = T> + ?Sized),
        len: usize,
    ) -> bool {
        // SAFETY: the caller's promise. The lengths are those of the rows themselves.
        unsafe {
            if let Some(rows) = source.as_view().filter(|rows| rows.len() == len) {
                rows.table().copy_to(self, len);
            } else if let Some(rows) =
                source.as_structs().filter(|rows| rows.len() == len && T::SHAPE.is_pod())
            {
                transpose::to_columns(NonNull::from_ref(rows).cast(), self, len);
            } else {
                return false;
            }
        }
        true
    }

    /// Drops the rows in order. If one panics, the rest are still dropped.
    pub(crate) unsafe fn drop_rows(&self, rows: Range<usize>) {
        struct Rest<'t, T: Soa>(&'t Table<T>, Range<usize>);

        impl<T: Soa> Rest<'_, T> {
            fn finish(&mut self) {
                for i in &mut self.1 {
                    // SAFETY: the caller gave up these rows, and the range yields each once.
                    drop(unsafe { self.0.read(i) });
                }
            }
        }

        impl<T: Soa> Drop for Rest<'_, T> {
            fn drop(&mut self) {
                self.finish();
            }
        }

        if core::mem::needs_drop::<T>() {
            Rest(self, rows).finish();
        }
    }
}
