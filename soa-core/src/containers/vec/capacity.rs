//! How much room a [`SoaVec`] has.

use core::marker::PhantomData;

use allocator_api2::alloc::{Allocator, Global};

use super::{Buffer, SoaVec};
use crate::error::or_raise;
use crate::{Error, Soa};

impl<T: Soa> SoaVec<T> {
    /// An empty list with room for `capacity` rows.
    ///
    /// # Panics
    ///
    /// If that is more than `isize::MAX` bytes.
    #[inline]
    #[track_caller]
    pub fn with_capacity(capacity: usize) -> Self {
        Self::with_capacity_in(capacity, Global)
    }
}

impl<T: Soa, A: Allocator> SoaVec<T, A> {
    /// As [`with_capacity`](SoaVec::with_capacity), with memory from `allocator`.
    #[inline]
    #[track_caller]
    pub fn with_capacity_in(capacity: usize, allocator: A) -> Self {
        Self {
            buffer: or_raise(Buffer::with_capacity(capacity, allocator)),
            len: 0,
            owns: PhantomData,
        }
    }

    /// The number of rows that fit before it must allocate again.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.buffer.capacity()
    }

    /// Makes room for at least `additional` more rows.
    ///
    /// # Panics
    ///
    /// If that is more than `isize::MAX` bytes.
    #[inline]
    #[track_caller]
    pub fn reserve(&mut self, additional: usize) {
        if additional > self.capacity() - self.len {
            self.grow(additional);
        }
    }

    /// As [`reserve`](Self::reserve), with no room to spare for later growth.
    #[track_caller]
    pub fn reserve_exact(&mut self, additional: usize) {
        or_raise(self.try_reserve_exact(additional));
    }

    /// As [`reserve`](Self::reserve).
    ///
    /// # Errors
    ///
    /// If that is more than `isize::MAX` bytes, or the allocator refuses. The list is unchanged.
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), Error> {
        let spare = self.capacity() - self.len;
        if additional <= spare {
            return Ok(());
        }
        // Each column takes an alignment unit however short it is, so start with one that is full.
        let least =
            (T::ALIGN.saturating_mul(T::SHAPE.column_count()) / size_of::<T>().max(1)).clamp(1, 32);
        let generous = self.capacity().saturating_mul(2).max(least) - self.len;
        // Where twice the room is too much, the rows that are asked for may still fit.
        if generous > additional && self.try_reserve_exact(generous).is_ok() {
            return Ok(());
        }
        self.try_reserve_exact(additional)
    }

    /// As [`reserve_exact`](Self::reserve_exact).
    ///
    /// # Errors
    ///
    /// As for [`try_reserve`](Self::try_reserve).
    pub fn try_reserve_exact(&mut self, additional: usize) -> Result<(), Error> {
        let needed =
            self.len.checked_add(additional).ok_or(Error::CapacityOverflow { len: additional })?;
        if needed <= self.capacity() {
            return Ok(());
        }
        // SAFETY: the capacity rises.
        unsafe { self.buffer.grow(self.len, needed) }
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    pub(super) fn grow(&mut self, additional: usize) {
        or_raise(self.try_reserve(additional));
    }

    /// Gives back the room that no row uses.
    pub fn shrink_to_fit(&mut self) {
        self.shrink_to(0);
    }

    /// Lowers the capacity to `least`, or to the length if that is more.
    pub fn shrink_to(&mut self, least: usize) {
        let capacity = least.max(self.len);
        if capacity < self.capacity() {
            // SAFETY: the capacity falls, but not below the length.
            or_raise(unsafe { self.buffer.reallocate(self.len, capacity) });
        }
    }
}
