//! Iterators over pieces of a fixed size.

use core::iter::FusedIterator;

use super::borrowed::{take_back, take_front, to_array};
use super::{AnyView, View, ViewMut};
use crate::{Ref, Soa};

/// Views that do not overlap. See [`SoaSlice::chunks`](super::SoaSlice::chunks) and
/// [`rchunks`](super::SoaSlice::rchunks).
#[derive(Clone, Debug)]
#[must_use = "iterators are lazy"]
pub struct Chunks<V> {
    rest: V,
    size: usize,
    /// Whether the chunks count from the back, so that the short one is in front.
    reversed: bool,
}

impl<V: AnyView> Chunks<V> {
    #[inline]
    #[track_caller]
    pub(super) fn new(rest: V, size: usize, reversed: bool) -> Self {
        assert!(size != 0, "chunk size must be non-zero");
        Self { rest, size, reversed }
    }

    /// Splits off the first `chunks`, or all that are left.
    #[inline(always)]
    pub(crate) fn take_first(&mut self, chunks: usize) -> Self {
        let count = chunks.saturating_mul(self.size).min(self.rest.len());
        let rest = &mut self.rest;
        let rest = if self.reversed { take_back(rest, count) } else { take_front(rest, count) };
        Self { rest, ..*self }
    }

    /// Splits off the last `chunks`, or all that are left.
    #[inline(always)]
    fn take_last(&mut self, chunks: usize) -> Self {
        let first = self.take_first(self.len().saturating_sub(chunks));
        core::mem::replace(self, first)
    }
}

impl<V: AnyView> Iterator for Chunks<V> {
    type Item = V;

    #[inline(always)]
    fn next(&mut self) -> Option<V> {
        (!self.rest.is_empty()).then(|| self.take_first(1).rest)
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<V> {
        let _skipped = self.take_first(n);
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.rest.len().div_ceil(self.size);
        (len, Some(len))
    }

    counts_without_walking!();
}

impl<V: AnyView> DoubleEndedIterator for Chunks<V> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<V> {
        (!self.rest.is_empty()).then(|| self.take_last(1).rest)
    }

    #[inline]
    fn nth_back(&mut self, n: usize) -> Option<V> {
        let _skipped = self.take_last(n);
        self.next_back()
    }
}

impl<V: AnyView> ExactSizeIterator for Chunks<V> {}
impl<V: AnyView> FusedIterator for Chunks<V> {}

/// Views of one size. See [`SoaSlice::chunks_exact`](super::SoaSlice::chunks_exact) and
/// [`rchunks_exact`](super::SoaSlice::rchunks_exact).
#[derive(Clone, Debug)]
#[must_use = "iterators are lazy"]
pub struct ChunksExact<V> {
    pub(crate) whole: Chunks<V>,
    pub(crate) remainder: V,
}

impl<V: AnyView> ChunksExact<V> {
    #[inline]
    #[track_caller]
    pub(super) fn new(rows: V, size: usize, reversed: bool) -> Self {
        let mut all = Chunks::new(rows, size, reversed);
        Self { whole: all.take_first(all.rest.len() / size), remainder: all.rest }
    }
}

impl<'a, T: Soa> ChunksExact<View<'a, T>> {
    /// The rows that fill no chunk.
    pub fn remainder(&self) -> View<'a, T> {
        self.remainder
    }
}

impl<'a, T: Soa> ChunksExact<ViewMut<'a, T>> {
    /// The rows that fill no chunk.
    pub fn into_remainder(self) -> ViewMut<'a, T> {
        self.remainder
    }
}

forward_iterator!([V: AnyView] ChunksExact<V> => whole: V);

/// Views that overlap. See [`SoaSlice::windows`](super::SoaSlice::windows).
#[must_use = "iterators are lazy"]
pub struct Windows<'a, T: Soa> {
    rows: View<'a, T>,
    size: usize,
    /// The first rows of the windows that are left.
    pub(crate) starts: core::ops::Range<usize>,
}

impl<'a, T: Soa> Windows<'a, T> {
    #[inline]
    #[track_caller]
    pub(super) fn new(rows: View<'a, T>, size: usize) -> Self {
        assert!(size != 0, "window size must be non-zero");
        Self { rows, size, starts: 0..rows.len().saturating_sub(size - 1) }
    }

    #[inline]
    fn window(&self, start: usize) -> View<'a, T> {
        self.rows.slice(start..start + self.size)
    }
}

forward_iterator!(['a, T: Soa] Windows<'a, T> => starts: View<'a, T>, |this, start| this.window(start));

/// Arrays of proxies that overlap. See [`SoaSlice::array_windows`](super::SoaSlice::array_windows).
#[must_use = "iterators are lazy"]
pub struct ArrayWindows<'a, T: Soa, const N: usize>(pub(super) Windows<'a, T>);

forward_iterator!(['a, T: Soa, const N: usize] ArrayWindows<'a, T, N> => 0: [Ref<'a, T>; N], |_this, rows| to_array(rows));

impl<T: Soa> Clone for Windows<'_, T> {
    fn clone(&self) -> Self {
        Self { starts: self.starts.clone(), ..*self }
    }
}

impl<T: Soa, const N: usize> Clone for ArrayWindows<'_, T, N> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

debug_as!([T: crate::DebugRow] Windows<'_, T>, "Windows", |this| this.rows.slice(this.starts.start..));
debug_as!([T: crate::DebugRow, const N: usize] ArrayWindows<'_, T, N>, "ArrayWindows", |this| this.0);
