//! The standard traits of a [`SoaVec`].

use core::borrow::{Borrow, BorrowMut};
use core::ops::{Deref, DerefMut};

use allocator_api2::alloc::Allocator;

use super::SoaVec;
use crate::slice::traits::{borrows_as_slice, compares_as_slice};
use crate::{CloneRow, Soa, SoaSlice};

impl<T: Soa, A: Allocator> Drop for SoaVec<T, A> {
    #[inline]
    fn drop(&mut self) {
        self.clear();
    }
}

impl<T: Soa> Default for SoaVec<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: CloneRow, A: Allocator + Clone> Clone for SoaVec<T, A> {
    fn clone(&self) -> Self {
        let mut new = Self::with_capacity_in(self.len, self.allocator().clone());
        new.extend_from_view(self.view());
        new
    }

    fn clone_from(&mut self, source: &Self) {
        self.clear();
        self.extend_from_view(source.view());
    }
}

impl<T: Soa, A: Allocator> Deref for SoaVec<T, A> {
    type Target = SoaSlice<T>;

    #[inline(always)]
    fn deref(&self) -> &SoaSlice<T> {
        // SAFETY: `self` owns `len` live rows, and is shared for that long.
        unsafe { SoaSlice::from_table(&self.buffer.table, self.len) }
    }
}

impl<T: Soa, A: Allocator> DerefMut for SoaVec<T, A> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut SoaSlice<T> {
        // SAFETY: `self` owns `len` live rows, and is borrowed exclusively for that long.
        unsafe { SoaSlice::from_table_mut(&mut self.buffer.table, self.len) }
    }
}

impl<T: Soa, A: Allocator> Borrow<SoaSlice<T>> for SoaVec<T, A> {
    fn borrow(&self) -> &SoaSlice<T> {
        self
    }
}

impl<T: Soa, A: Allocator> BorrowMut<SoaSlice<T>> for SoaVec<T, A> {
    fn borrow_mut(&mut self) -> &mut SoaSlice<T> {
        self
    }
}

borrows_as_slice!(mut [T: Soa, A: Allocator] SoaVec<T, A>);
compares_as_slice!([A: Allocator] SoaVec<T, A>);
