//! The iterator that moves rows out of a [`SoaVec`].

use core::marker::PhantomData;
use core::ops::Range;

use super::{Buffer, SoaVec};
use crate::Soa;

/// An iterator that moves the rows out of a [`SoaVec`].
pub struct IntoIter<T: Soa> {
    /// Its rows `rest` are live.
    buffer: Buffer<T>,
    rest: Range<usize>,
    owns: PhantomData<T>,
}

impl<T: Soa> IntoIterator for SoaVec<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    #[inline]
    fn into_iter(mut self) -> IntoIter<T> {
        let rest = 0..core::mem::take(&mut self.len);
        IntoIter {
            buffer: core::mem::replace(&mut self.buffer, Buffer::new()),
            rest,
            owns: PhantomData,
        }
    }
}

impl<T: Soa> Iterator for IntoIter<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        // SAFETY: the row was live, and has just left `rest`.
        self.rest.next().map(|i| unsafe { self.buffer.table.read(i) })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rest.size_hint()
    }
}

impl<T: Soa> DoubleEndedIterator for IntoIter<T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        // SAFETY: the row was live, and has just left `rest`.
        self.rest.next_back().map(|i| unsafe { self.buffer.table.read(i) })
    }
}

impl<T: Soa> ExactSizeIterator for IntoIter<T> {}
impl<T: Soa> core::iter::FusedIterator for IntoIter<T> {}

impl<T: Soa> Drop for IntoIter<T> {
    fn drop(&mut self) {
        // SAFETY: these rows are live, and are never used again.
        unsafe { self.buffer.table.drop_rows(self.rest.clone()) }
    }
}
