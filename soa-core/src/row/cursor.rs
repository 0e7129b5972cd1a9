//! How generated code walks a table of column pointers, one leaf at a time.

#![allow(missing_docs, clippy::missing_safety_doc)]

use core::ptr::NonNull;
use core::slice;

/// The start of a column.
pub type Pointer = NonNull<u8>;

/// A place in a table of column pointers, with a row index or a length.
///
/// Each method takes the next column. Its caller promises that there is one, that its type is `F`,
/// and that the access which the method names is allowed.
pub struct Cursor {
    next: *const Pointer,
    rows: usize,
}

impl Cursor {
    #[inline(always)]
    pub(crate) fn new(table: &[Pointer], rows: usize) -> Self {
        Self { next: table.as_ptr(), rows }
    }

    #[inline(always)]
    unsafe fn take<F>(&mut self) -> *mut F {
        // SAFETY: the caller promises that a column is left in the table.
        unsafe {
            let column = *self.next;
            self.next = self.next.add(1);
            column.as_ptr().cast()
        }
    }

    #[inline(always)]
    pub unsafe fn read<F>(&mut self) -> F {
        // SAFETY: the caller's promise.
        unsafe { self.take::<F>().add(self.rows).read() }
    }

    #[inline(always)]
    pub unsafe fn write<F>(&mut self, value: &F) {
        // SAFETY: the caller's promise.
        unsafe { self.take::<F>().add(self.rows).write(core::ptr::read(value)) }
    }

    #[inline(always)]
    pub unsafe fn row<'a, F>(&mut self) -> &'a F {
        // SAFETY: the caller's promise.
        unsafe { &*self.take::<F>().add(self.rows) }
    }

    #[inline(always)]
    pub unsafe fn row_mut<'a, F>(&mut self) -> &'a mut F {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.take::<F>().add(self.rows) }
    }

    #[inline(always)]
    pub unsafe fn column<'a, F>(&mut self) -> &'a [F] {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(self.take(), self.rows) }
    }

    #[inline(always)]
    pub unsafe fn column_mut<'a, F>(&mut self) -> &'a mut [F] {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts_mut(self.take(), self.rows) }
    }
}

/// Fills a table of column pointers from slices, and notes the first whose length differs.
pub struct Unpacker<'a> {
    table: &'a mut [Pointer],
    next: usize,
    pub(crate) len: usize,
    /// The index and length of the first column that differs from column 0.
    pub(crate) odd_one: Option<(usize, usize)>,
}

impl<'a> Unpacker<'a> {
    #[inline]
    pub(crate) fn new(table: &'a mut [Pointer]) -> Self {
        Self { table, next: 0, len: 0, odd_one: None }
    }

    #[inline]
    pub fn unpack<F>(&mut self, column: &[F]) {
        self.push(column.len(), NonNull::from(column).cast());
    }

    #[inline]
    pub fn unpack_mut<F>(&mut self, column: &mut [F]) {
        self.push(column.len(), NonNull::from(column).cast());
    }

    #[inline]
    fn push(&mut self, len: usize, start: Pointer) {
        if self.next == 0 {
            self.len = len;
        } else if len != self.len {
            self.odd_one.get_or_insert((self.next, len));
        }
        self.table[self.next] = start;
        self.next += 1;
    }
}
