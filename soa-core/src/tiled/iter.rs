//! Iterators over the rows of a [`Tiled`].

use core::marker::PhantomData;
use core::ops::Range;

use super::Tiled;
use crate::Operand;
use crate::loops::rows::Rows;
use crate::slice::store::{Tiles, on_row};
use crate::{Mut, Ref, Soa};

/// An iterator over the shared rows of a [`Tiled`].
#[must_use = "iterators are lazy"]
pub struct Iter<'a, T: Soa, const N: usize> {
    rows: &'a Tiled<T, N>,
    rest: Range<usize>,
}

/// An iterator over the mutable rows of a [`Tiled`].
#[must_use = "iterators are lazy"]
pub struct IterMut<'a, T: Soa, const N: usize> {
    rows: super::rows::TileRows<&'a mut T, N>,
    rest: Range<usize>,
}

/// An iterator that moves the rows out of a [`Tiled`].
pub struct IntoIter<T: Soa, const N: usize> {
    /// Declared first, so that it is dropped before its memory.
    rows: Loose<T, N>,
    _memory: Tiled<T, N>,
}

/// Folds a run of rows at a time, which the compiler can vectorise.
///
/// # Safety
///
/// As for [`Rows::item`], for each index in `rest`.
#[inline(always)]
unsafe fn fold<R: Rows, B>(
    rows: R,
    mut rest: Range<usize>,
    mut value: B,
    mut step: impl FnMut(B, R::Item) -> B,
) -> B {
    while !rest.is_empty() {
        let (first, count) = (rest.start, rest.len().min(R::RUN - rest.start % R::RUN));
        // SAFETY: the caller's promise, and these rows share a run.
        value = (0..count).fold(value, |value, i| step(value, unsafe { rows.run_item(first, i) }));
        rest.start += count;
    }
    value
}

macro_rules! iterator {
    ($name:ident, $item:ident, |$this:ident| $rows:expr) => {
        forward_iterator!(['a, T: Soa, const N: usize] $name<'a, T, N> => rest: $item<'a, T>, |$this, i| {
            // SAFETY: `i` has just left `rest`, so its borrow passes to the proxy.
            unsafe { $rows.item(i) }
        }, {
            #[inline]
            fn fold<B, F: FnMut(B, Self::Item) -> B>(self, first: B, step: F) -> B {
                let $this = self;
                // SAFETY: the iterator is used up, so the borrows of `rest` pass to the proxies.
                unsafe { fold($rows, $this.rest, first, step) }
            }
        });
    };
}

iterator!(Iter, Ref, |this| this.rows.into_rows());
iterator!(IterMut, Mut, |this| this.rows);
debug_as!([T: Soa, const N: usize] Iter<'_, T, N>, "Iter", |this| this.rest);
debug_as!([T: Soa, const N: usize] IterMut<'_, T, N>, "IterMut", |this| this.rest);
debug_as!([T: Soa, const N: usize] IntoIter<T, N>, "IntoIter", |this| this.rows.rest);

impl<T: Soa, const N: usize> Clone for Iter<'_, T, N> {
    fn clone(&self) -> Self {
        Self { rows: self.rows, rest: self.rest.clone() }
    }
}

/// Owns the live rows `rest` of tiles, but not their memory, and drops those that are left.
pub(super) struct Loose<T: Soa, const N: usize> {
    tiles: Tiles<N>,
    rest: Range<usize>,
    owns: PhantomData<T>,
}

// SAFETY: it stands for its rows.
unsafe impl<T: Soa + Send, const N: usize> Send for Loose<T, N> {}
// SAFETY: as for `Send`.
unsafe impl<T: Soa + Sync, const N: usize> Sync for Loose<T, N> {}

impl<T: Soa, const N: usize> Loose<T, N> {
    /// # Safety
    ///
    /// The rows are live and given up, and their memory outlasts the result.
    pub unsafe fn new(tiles: Tiles<N>, rest: Range<usize>) -> Self {
        Self { tiles, rest, owns: PhantomData }
    }

    #[inline]
    fn take(&mut self, end: impl FnOnce(&mut Range<usize>) -> Option<usize>) -> Option<T> {
        // SAFETY: the row was live, and has just left `rest`.
        end(&mut self.rest).map(|i| unsafe { on_row!(self.tiles, T, read(i)) })
    }
}

impl<T: Soa, const N: usize> Drop for Loose<T, N> {
    fn drop(&mut self) {
        if core::mem::needs_drop::<T>() && !self.rest.is_empty() {
            // If a row's drop panics, this one goes on with the rest.
            let mut rest = Self { rest: core::mem::take(&mut self.rest), ..*self };
            while rest.take(Range::next).is_some() {}
        }
    }
}

impl<T: Soa, const N: usize> Iterator for IntoIter<T, N> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.rows.take(Range::next)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.rest.size_hint()
    }
}

impl<T: Soa, const N: usize> DoubleEndedIterator for IntoIter<T, N> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        self.rows.take(Range::next_back)
    }
}

impl<T: Soa, const N: usize> ExactSizeIterator for IntoIter<T, N> {}
impl<T: Soa, const N: usize> core::iter::FusedIterator for IntoIter<T, N> {}

impl<T: Soa, const N: usize> Tiled<T, N> {
    /// An iterator over the rows. [`map_reduce`](Self::map_reduce) and [`zip`](crate::zip) are faster.
    #[inline]
    pub fn iter(&self) -> Iter<'_, T, N> {
        Iter { rows: self, rest: 0..self.len }
    }

    /// An iterator over the rows, mutably. [`for_each_mut`](Self::for_each_mut) is faster.
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, T, N> {
        IterMut { rest: 0..self.len, rows: self.into_rows() }
    }
}

impl<'a, T: Soa, const N: usize> IntoIterator for &'a Tiled<T, N> {
    type Item = Ref<'a, T>;
    type IntoIter = Iter<'a, T, N>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: Soa, const N: usize> IntoIterator for &'a mut Tiled<T, N> {
    type Item = Mut<'a, T>;
    type IntoIter = IterMut<'a, T, N>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T: Soa, const N: usize> IntoIterator for Tiled<T, N> {
    type Item = T;
    type IntoIter = IntoIter<T, N>;

    fn into_iter(mut self) -> Self::IntoIter {
        let rows = 0..core::mem::take(&mut self.len);
        // SAFETY: the list no longer counts the rows, and its memory goes with them.
        IntoIter { rows: unsafe { Loose::new(self.store(), rows) }, _memory: self }
    }
}
