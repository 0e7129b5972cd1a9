//! Removing a range of rows from a [`SoaVec`], and putting others in their place.

use core::ops::{Range, RangeBounds};

use allocator_api2::alloc::{Allocator, Global};

use super::SoaVec;
use super::loose::Loose;
use crate::{DebugRow, Soa, View};

/// A list that is cut open. It counts only the rows in front of the gap, so if this is forgotten the
/// others leak. When it is dropped, the rows behind the gap move down to join them.
pub(super) struct Gap<'a, T: Soa, A: Allocator> {
    pub list: &'a mut SoaVec<T, A>,
    /// The live rows behind the gap. Unless it is empty, it starts at or after the list's length.
    pub tail: Range<usize>,
}

impl<'a, T: Soa, A: Allocator> Gap<'a, T, A> {
    /// Opens the list at `rows`, which lie within it. The caller now answers for dropping those.
    pub fn open(list: &'a mut SoaVec<T, A>, rows: Range<usize>) -> Self {
        let tail = rows.end..core::mem::replace(&mut list.len, rows.start);
        Self { list, tail }
    }

    fn close(&mut self) {
        // SAFETY: the tail is live, and moves down over places that are not.
        unsafe { self.list.buffer.table.shift(self.tail.clone(), self.list.len) };
        self.list.len += self.tail.len();
        self.tail = 0..0;
    }
}

impl<T: Soa, A: Allocator> Drop for Gap<'_, T, A> {
    fn drop(&mut self) {
        self.close();
    }
}

/// An iterator that moves a range of rows out of a [`SoaVec`]. See [`SoaVec::drain`].
pub struct Drain<'a, T: Soa, A: Allocator = Global> {
    /// The rows in the gap. Declared first, so that they are dropped before it closes.
    pub(crate) rows: Loose<T>,
    gap: Gap<'a, T, A>,
}

impl<T: Soa, A: Allocator> Drain<'_, T, A> {
    /// The rows that are left.
    pub fn as_slice(&self) -> View<'_, T> {
        self.rows.view()
    }
}

forward_iterator!([T: Soa, A: Allocator] Drain<'_, T, A> => rows: T);
debug_as!([T: DebugRow, A: Allocator] Drain<'_, T, A>, "Drain", |this| this.as_slice());

/// An iterator over the rows that [`SoaVec::splice`] removes. The new rows go in when it is dropped.
pub struct Splice<'a, I: Iterator<Item: Soa>, A: Allocator = Global> {
    removed: Drain<'a, I::Item, A>,
    new: I,
}

forward_iterator!([I: Iterator<Item: Soa>, A: Allocator] Splice<'_, I, A> => removed: I::Item);
debug_as!([I: Iterator<Item: DebugRow>, A: Allocator] Splice<'_, I, A>, "Splice", |this| this.removed.as_slice());

impl<I: Iterator<Item: Soa>, A: Allocator> Drop for Splice<'_, I, A> {
    fn drop(&mut self) {
        /// Moves the rows `tail` behind those that were appended, even if the iterator panics.
        struct Overtake<'a, T: Soa, A: Allocator> {
            list: &'a mut SoaVec<T, A>,
            tail: Range<usize>,
        }

        impl<T: Soa, A: Allocator> Drop for Overtake<'_, T, A> {
            fn drop(&mut self) {
                self.list.slice_mut(self.tail.start..).rotate_left(self.tail.len());
            }
        }

        let Drain { rows, gap } = &mut self.removed;
        drop(rows.take_first(usize::MAX));
        while gap.list.len < gap.tail.start {
            let Some(row) = self.new.next() else { return };
            // The gap lies within the capacity, so this never reallocates.
            gap.list.push(row);
        }
        let tail = gap.tail.clone();
        gap.close();
        let rest = Overtake { list: gap.list, tail };
        rest.list.extend(&mut self.new);
    }
}

impl<T: Soa, A: Allocator> SoaVec<T, A> {
    /// Removes the rows in `range`, and yields them. Those that are not taken are dropped.
    ///
    /// # Panics
    ///
    /// If the range is backwards or out of bounds.
    #[track_caller]
    pub fn drain(&mut self, range: impl RangeBounds<usize>) -> Drain<'_, T, A> {
        let range = self.resolve(range);
        // SAFETY: the gap gives up the rows, and borrows the list so that its memory stays.
        let rows = unsafe { Loose::new(self.buffer.table, range.clone()) };
        Drain { rows, gap: Gap::open(self, range) }
    }

    /// Replaces the rows in `range` with those of `new`, and yields the old ones.
    ///
    /// # Panics
    ///
    /// If the range is backwards or out of bounds.
    #[track_caller]
    pub fn splice<I: IntoIterator<Item = T>>(
        &mut self,
        range: impl RangeBounds<usize>,
        new: I,
    ) -> Splice<'_, I::IntoIter, A> {
        Splice { removed: self.drain(range), new: new.into_iter() }
    }
}
