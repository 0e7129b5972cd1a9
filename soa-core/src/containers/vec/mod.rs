//! A growable container.

mod buffer;
mod capacity;
mod drain;
pub(crate) mod extend;
mod into_iter;
pub(crate) mod loose;
mod sieve;
mod traits;

use core::marker::PhantomData;
use core::mem::ManuallyDrop;

use allocator_api2::alloc::{Allocator, Global};
pub use drain::{Drain, Splice};
pub use into_iter::IntoIter;
pub use sieve::ExtractIf;

use super::aside::grow_aside;
use crate::slice::table::Table;
use crate::{Mut, Soa, SoaSlice, ViewMut};
use buffer::Buffer;

/// A growable list of rows, stored as aligned columns in one allocation.
///
/// It has the methods of `Vec`, and those of [`SoaSlice`].
///
/// ```
/// use soa_core::{Soa, SoaVec};
///
/// #[derive(Soa)]
/// struct Track { name: String, length: f32 }
///
/// let mut tracks = SoaVec::new();
/// tracks.push(Track { name: "muon".into(), length: 2.0 });
/// *tracks.at_mut(0).length += 1.0;
/// assert_eq!(tracks.columns().length, [3.0]);
/// ```
pub struct SoaVec<T: Soa, A: Allocator = Global> {
    /// Its first `len` rows are live.
    buffer: Buffer<T, A>,
    len: usize,
    owns: PhantomData<T>,
}

/// Makes a [`SoaVec`], as `vec!` makes a `Vec`.
///
/// ```
/// use soa_core::{Soa, soa_vec};
///
/// #[derive(Soa, Clone)]
/// struct Hit { id: u32 }
///
/// assert_eq!(soa_vec![Hit { id: 1 }, Hit { id: 2 }].columns().id, [1, 2]);
/// assert_eq!(soa_vec![Hit { id: 7 }; 3].columns().id, [7, 7, 7]);
/// ```
#[macro_export]
macro_rules! soa_vec {
    () => {
        $crate::SoaVec::new()
    };
    ($row:expr; $count:expr) => {
        $crate::SoaVec::from_row($row, $count)
    };
    ($($row:expr),+ $(,)?) => {
        <$crate::SoaVec<_> as ::core::convert::From<_>>::from([$($row),+])
    };
}

impl<T: Soa> SoaVec<T> {
    /// An empty list. It does not allocate.
    pub const fn new() -> Self {
        Self::new_in(Global)
    }
}

impl<T: Soa, A: Allocator> SoaVec<T, A> {
    /// An empty list that takes its memory from `allocator`.
    pub const fn new_in(allocator: A) -> Self {
        Self { buffer: Buffer::new(allocator), len: 0, owns: PhantomData }
    }

    /// The allocator.
    pub fn allocator(&self) -> &A {
        self.buffer.allocator()
    }

    /// All rows.
    #[inline]
    pub fn as_slice(&self) -> &SoaSlice<T> {
        self
    }

    /// All rows, mutably.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut SoaSlice<T> {
        self
    }

    /// Sets the length, and drops nothing.
    ///
    /// # Safety
    ///
    /// `len` is at most the capacity, and every column holds a live value in each of those rows.
    #[inline]
    pub unsafe fn set_len(&mut self, len: usize) {
        self.len = len;
    }

    /// Gives up the memory, so that the rows last for as long as the allocator's type does.
    pub fn leak<'a>(self) -> ViewMut<'a, T>
    where
        A: 'a,
    {
        let this = ManuallyDrop::new(self);
        // SAFETY: the rows are never dropped or freed, and nothing else can reach them.
        unsafe { ViewMut::from_table(this.buffer.table, this.len) }
    }

    /// Appends a row.
    #[inline]
    pub fn push(&mut self, row: T) {
        let len = self.len;
        let row =
            if len == self.capacity() { grow_aside(self, row, |list| list.grow(1)) } else { row };
        // SAFETY: there is room at `len`.
        unsafe { self.buffer.table.write(len, row) };
        self.len = len + 1;
    }

    /// Appends a row, and borrows it.
    #[inline]
    #[must_use = "if you do not need the row, use `push`"]
    pub fn push_mut(&mut self, row: T) -> Mut<'_, T> {
        let index = self.len;
        self.push(row);
        self.at_mut(index)
    }

    /// Removes the last row and returns it.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        // SAFETY: the row was live, and is no longer counted.
        Some(unsafe { self.buffer.table.read(self.len) })
    }

    /// Removes the last row and returns it, if `test` holds for it.
    pub fn pop_if(&mut self, test: impl FnOnce(Mut<'_, T>) -> bool) -> Option<T> {
        if test(self.last_mut()?) { self.pop() } else { None }
    }

    /// Inserts a row at `index`, and moves those after it up.
    ///
    /// # Panics
    ///
    /// If `index > len`.
    #[track_caller]
    pub fn insert(&mut self, index: usize, row: T) {
        let len = self.len;
        assert!(index <= len, "insertion index (is {index}) should be <= len (is {len})");
        self.reserve(1);
        // SAFETY: there is room for one more row, and the shift frees the place at `index`.
        unsafe {
            self.buffer.table.shift(index..len, index + 1);
            self.buffer.table.write(index, row);
        }
        self.len = len + 1;
    }

    /// As [`insert`](Self::insert), and borrows the row.
    #[must_use = "if you do not need the row, use `insert`"]
    #[track_caller]
    pub fn insert_mut(&mut self, index: usize, row: T) -> Mut<'_, T> {
        self.insert(index, row);
        self.at_mut(index)
    }

    /// Removes the row at `index` and returns it. Those after it move down.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[track_caller]
    pub fn remove(&mut self, index: usize) -> T {
        let len = self.len;
        assert!(index < len, "removal index (is {index}) should be < len (is {len})");
        self.len = len - 1;
        // SAFETY: the row is live, and the shift fills its place with the live rows after it.
        unsafe {
            let row = self.buffer.table.read(index);
            self.buffer.table.shift(index + 1..len, index);
            row
        }
    }

    /// Removes the row at `index` and returns it. The last row takes its place.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn swap_remove(&mut self, index: usize) -> T {
        let len = self.len;
        assert!(index < len, "swap_remove index (is {index}) should be < len (is {len})");
        let last = self.pop().expect("there is a row at `index`");
        if index == self.len { last } else { self.replace(index, last) }
    }

    /// Drops all rows from `len` on.
    pub fn truncate(&mut self, len: usize) {
        if len < self.len {
            let old = core::mem::replace(&mut self.len, len);
            // SAFETY: the rows were live, and are no longer counted.
            unsafe { self.buffer.table.drop_rows(len..old) }
        }
    }

    /// Drops all rows, and keeps the memory.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Moves all rows of `other` to the end of this list.
    pub fn append<B: Allocator>(&mut self, other: &mut SoaVec<T, B>) {
        self.take_from(other, 0);
    }

    /// Moves the rows from `at` on into a new list.
    ///
    /// # Panics
    ///
    /// If `at > len`.
    #[must_use = "if you do not need the other rows, use `truncate`"]
    #[track_caller]
    pub fn split_off(&mut self, at: usize) -> Self
    where
        A: Clone,
    {
        let len = self.len;
        assert!(at <= len, "`at` split index (is {at}) should be <= len (is {len})");
        let mut tail = Self::with_capacity_in(len - at, self.allocator().clone());
        tail.take_from(self, at);
        tail
    }

    /// Moves the rows of `other` from `start` on to the end of this list.
    fn take_from<B: Allocator>(&mut self, other: &mut SoaVec<T, B>, start: usize) {
        // SAFETY: `other` stops counting the rows as soon as they are copied.
        unsafe { self.append_bits(&other.slice(start..)) };
        other.len = start;
    }

    /// # Safety
    ///
    /// The originals are given up, or a copy of the bits of a `T` is a `T` of its own.
    unsafe fn append_bits(&mut self, rows: &SoaSlice<T>) {
        // SAFETY: the caller's promise, and `rows` cannot borrow the room.
        unsafe { self.append_with(rows.len(), |room| rows.table().copy_to(room, rows.len())) }
    }

    /// Appends `count` rows.
    ///
    /// # Safety
    ///
    /// `write` makes that many rows of its table live, and touches no other.
    #[inline]
    #[track_caller]
    pub(crate) unsafe fn append_with(&mut self, count: usize, write: impl FnOnce(&Table<T>)) {
        self.reserve(count);
        // SAFETY: the length is within the capacity.
        write(&unsafe { self.buffer.table.advance(self.len) });
        self.len += count;
    }
}
