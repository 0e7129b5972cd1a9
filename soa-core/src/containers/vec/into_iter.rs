//! The iterator that moves rows out of a [`SoaVec`].

use allocator_api2::alloc::{Allocator, Global};

use super::SoaVec;
use super::loose::Loose;
use crate::{CloneRow, DebugRow, Soa, View, ViewMut};

/// An iterator that moves the rows out of a [`SoaVec`].
pub struct IntoIter<T: Soa, A: Allocator = Global> {
    /// Declared first, so that it is dropped before its memory.
    pub(crate) rows: Loose<T>,
    memory: super::Buffer<T, A>,
}

impl<T: Soa, A: Allocator> IntoIterator for SoaVec<T, A> {
    type Item = T;
    type IntoIter = IntoIter<T, A>;

    #[inline]
    fn into_iter(self) -> IntoIter<T, A> {
        let this = core::mem::ManuallyDrop::new(self);
        // SAFETY: the list is never used again, so its rows and its memory pass to the iterator.
        unsafe {
            IntoIter {
                rows: Loose::new(this.buffer.table, 0..this.len),
                memory: core::ptr::read(&this.buffer),
            }
        }
    }
}

impl<T: Soa, A: Allocator> IntoIter<T, A> {
    /// The rows that are left.
    pub fn as_slice(&self) -> View<'_, T> {
        self.rows.view()
    }

    /// The rows that are left, mutably.
    pub fn as_mut_slice(&mut self) -> ViewMut<'_, T> {
        self.rows.view_mut()
    }
}

forward_iterator!([T: Soa, A: Allocator] IntoIter<T, A> => rows: T);
debug_as!([T: DebugRow, A: Allocator] IntoIter<T, A>, "IntoIter", |this| this.as_slice());

impl<T: Soa> Default for IntoIter<T> {
    fn default() -> Self {
        SoaVec::new().into_iter()
    }
}

impl<T: CloneRow, A: Allocator + Clone> Clone for IntoIter<T, A> {
    fn clone(&self) -> Self {
        let mut rows = SoaVec::with_capacity_in(self.len(), self.memory.allocator().clone());
        rows.extend_from_view(self.as_slice());
        rows.into_iter()
    }
}
