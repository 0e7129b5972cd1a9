//! Room for rows: one block, divided into staggered columns.

use allocator_api2::alloc::Allocator;

use crate::containers::block::Block;
use crate::shape::columns;
use crate::slice::table::Table;
use crate::{Error, Soa};

/// Room for `capacity` rows. It does not know which are live, and drops none.
pub(super) struct Buffer<T: Soa, A: Allocator> {
    /// Column `k` starts at the sum of the pitches before it, from the block's start.
    pub table: Table<T>,
    capacity: usize,
    block: Block<A>,
}

impl<T: Soa, A: Allocator> Buffer<T, A> {
    pub const fn new(allocator: A) -> Self {
        let capacity = if size_of::<T>() == 0 { usize::MAX } else { 0 };
        Self { table: Table::EMPTY, capacity, block: Block::empty(T::ALIGN, allocator) }
    }

    pub fn allocator(&self) -> &A {
        self.block.allocator()
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The distance from a column to the next: an odd number of alignment units. Columns a multiple
    /// of 4096 bytes apart would share cache sets, which makes a loop over many of them very slow.
    #[inline]
    fn pitch(size: usize, capacity: usize) -> Option<usize> {
        match size.checked_mul(capacity)? {
            0 => Some(0),
            bytes => (bytes.div_ceil(T::ALIGN) | 1).checked_mul(T::ALIGN),
        }
    }

    /// Room for `capacity` rows.
    #[inline]
    pub fn with_capacity(capacity: usize, allocator: A) -> Result<Self, Error> {
        let mut new = Self::new(allocator);
        if capacity > new.capacity {
            // SAFETY: there are no rows to keep.
            unsafe { new.reallocate(0, capacity)? };
        }
        Ok(new)
    }

    /// The sum of the pitches.
    #[inline]
    fn bytes(capacity: usize) -> Result<usize, Error> {
        columns::<T>()
            .iter()
            .try_fold(0usize, |sum, column| sum.checked_add(Self::pitch(column.size, capacity)?))
            .filter(|&bytes| bytes <= isize::MAX as usize - T::ALIGN - 16)
            .ok_or(Error::CapacityOverflow { len: capacity })
    }

    /// Changes to a new allocation, and keeps the first `len` rows. On an error nothing changes.
    ///
    /// # Safety
    ///
    /// `len` is at most the old capacity and the new.
    #[inline]
    pub unsafe fn reallocate(&mut self, len: usize, capacity: usize) -> Result<(), Error> {
        if size_of::<T>() == 0 {
            return Ok(());
        }
        self.block.replace(Self::bytes(capacity)?, T::ALIGN, |mut next| {
            for (start, column) in self.table.pointers_mut().iter_mut().zip(columns::<T>()) {
                let old = core::mem::replace(start, next);
                // SAFETY: the new block holds the sum of the pitches, and the old one is still live.
                unsafe {
                    old.copy_to_nonoverlapping(next, len * column.size);
                    next = next.add(Self::pitch(column.size, capacity).unwrap_unchecked());
                }
            }
            self.capacity = capacity;
        })
    }

    /// Raises the capacity, and keeps the first `len` rows. On an error nothing changes.
    ///
    /// # Safety
    ///
    /// `len` is at most the old capacity, and `capacity` is more.
    pub unsafe fn grow(&mut self, len: usize, capacity: usize) -> Result<(), Error> {
        let bytes = Self::bytes(capacity)?;
        let mut old_start = self.block.grow(bytes, T::ALIGN)?;
        let mut new_start = self.block.start(T::ALIGN);

        // The block has moved as a whole, and now each column moves within it. Pitches only grow, so
        // the columns that move down come first and can go in order. The rest go last to first.
        let mut old = self.table;
        let starts = old.pointers_mut().iter_mut().zip(self.table.pointers_mut());
        for ((from, to), column) in starts.zip(columns::<T>()) {
            (*from, *to) = (old_start, new_start);
            // SAFETY: both sums of pitches are at most `bytes`, and fit in the block from their starts.
            unsafe {
                if *to < *from {
                    from.copy_to(*to, len * column.size);
                }
                old_start =
                    old_start.add(Self::pitch(column.size, self.capacity).unwrap_unchecked());
                new_start = new_start.add(Self::pitch(column.size, capacity).unwrap_unchecked());
            }
        }
        let moves = old.pointers().iter().zip(self.table.pointers()).zip(columns::<T>());
        for ((from, to), column) in moves.rev().filter(|((from, to), _)| len > 0 && to > from) {
            // SAFETY: both ranges lie in the block, and later columns have already moved away.
            unsafe { from.copy_to(*to, len * column.size) };
        }
        self.capacity = capacity;
        Ok(())
    }
}
