//! Iterators over pieces that a predicate marks out.

use core::fmt::Debug;
use core::iter::FusedIterator;

use super::AnyView;
use super::borrowed::{take_back, take_front};
use crate::Ref;

/// The pieces between separators. See [`SoaSlice::split`](super::SoaSlice::split) and
/// [`rsplit`](super::SoaSlice::rsplit).
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct Split<V, F> {
    /// `None` once the last piece is gone, since a piece can be empty.
    rest: Option<V>,
    is_separator: F,
    reversed: bool,
}

impl<V: AnyView, F: FnMut(Ref<'_, V::Row>) -> bool> Split<V, F> {
    pub(super) fn new(rows: V, is_separator: F, reversed: bool) -> Self {
        Self { rest: Some(rows), is_separator, reversed }
    }

    #[inline]
    fn take_piece(&mut self, from_back: bool) -> Option<V> {
        let rest = self.rest.as_mut()?;
        let (mut indices, is_separator) =
            (0..rest.len(), |&i: &usize| (self.is_separator)(rest.at(i)));
        let found =
            if from_back { indices.rfind(is_separator) } else { indices.find(is_separator) };
        match found {
            None => self.rest.take(),
            Some(at) if from_back => Some(take_back(rest, rest.len() - at).part(1..)),
            Some(at) => Some(take_front(rest, at + 1).part(..at)),
        }
    }
}

impl<V: AnyView, F: FnMut(Ref<'_, V::Row>) -> bool> Iterator for Split<V, F> {
    type Item = V;

    #[inline]
    fn next(&mut self) -> Option<V> {
        self.take_piece(self.reversed)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rest.as_ref().map_or((0, Some(0)), |rest| (1, rest.len().checked_add(1)))
    }
}

impl<V: AnyView, F: FnMut(Ref<'_, V::Row>) -> bool> DoubleEndedIterator for Split<V, F> {
    #[inline]
    fn next_back(&mut self) -> Option<V> {
        self.take_piece(!self.reversed)
    }
}

impl<V: AnyView, F: FnMut(Ref<'_, V::Row>) -> bool> FusedIterator for Split<V, F> {}

/// A limited number of pieces. See [`SoaSlice::splitn`](super::SoaSlice::splitn) and
/// [`rsplitn`](super::SoaSlice::rsplitn).
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct SplitN<V, F> {
    pieces: Split<V, F>,
    left: usize,
}

impl<V, F> SplitN<V, F> {
    pub(super) fn new(pieces: Split<V, F>, left: usize) -> Self {
        Self { pieces, left }
    }
}

impl<V: AnyView, F: FnMut(Ref<'_, V::Row>) -> bool> Iterator for SplitN<V, F> {
    type Item = V;

    #[inline]
    fn next(&mut self) -> Option<V> {
        self.left = self.left.checked_sub(1)?;
        if self.left == 0 { self.pieces.rest.take() } else { self.pieces.next() }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let (least, most) = self.pieces.size_hint();
        (least.min(self.left), Some(most.unwrap_or(usize::MAX).min(self.left)))
    }
}

impl<V: AnyView, F: FnMut(Ref<'_, V::Row>) -> bool> FusedIterator for SplitN<V, F> {}

/// Declares an iterator over runs that are never empty. `$ends` says whether one ends after row `$i`.
/// Going forward, the last `$untested` rows are not asked about, as in the standard iterator.
macro_rules! runs {
    ($(#[$doc:meta])* $name:ident, [$($bound:tt)*], $untested:literal, |$test:ident, $rows:ident, $i:ident| $ends:expr) => {
        $(#[$doc])*
        #[derive(Clone)]
        #[must_use = "iterators are lazy"]
        pub struct $name<V, F> {
            rest: V,
            test: F,
        }

        impl<V: AnyView, F: $($bound)*> $name<V, F> {
            pub(super) fn new(rest: V, test: F) -> Self {
                Self { rest, test }
            }

            #[inline]
            fn ends_after(&mut self, $i: usize) -> bool {
                let Self { rest: $rows, test: $test } = self;
                $ends
            }
        }

        impl<V: AnyView, F: $($bound)*> Iterator for $name<V, F> {
            type Item = V;

            #[inline]
            fn next(&mut self) -> Option<V> {
                let last = self.rest.len().checked_sub(1)?;
                let end = (0..self.rest.len() - $untested).find(|&i| self.ends_after(i)).unwrap_or(last);
                Some(take_front(&mut self.rest, end + 1))
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.rest.len().min(1), Some(self.rest.len()))
            }
        }

        impl<V: AnyView, F: $($bound)*> DoubleEndedIterator for $name<V, F> {
            #[inline]
            fn next_back(&mut self) -> Option<V> {
                let last = self.rest.len().checked_sub(1)?;
                let count = (0..last).rfind(|&i| self.ends_after(i)).map_or(last + 1, |end| last - end);
                Some(take_back(&mut self.rest, count))
            }
        }

        impl<V: AnyView, F: $($bound)*> FusedIterator for $name<V, F> {}
    };
}

runs! {
    /// Pieces that end with their separators. See
    /// [`SoaSlice::split_inclusive`](super::SoaSlice::split_inclusive).
    SplitInclusive, [FnMut(Ref<'_, V::Row>) -> bool], 0, |is_separator, rows, i| is_separator(rows.at(i))
}

runs! {
    /// Runs of rows that belong together. See [`SoaSlice::chunk_by`](super::SoaSlice::chunk_by).
    ChunkBy, [for<'r> FnMut(Ref<'r, V::Row>, Ref<'r, V::Row>) -> bool], 1, |together, rows, i| !together(rows.at(i), rows.at(i + 1))
}

debug_as!([V: Debug, F] Split<V, F>, "Split", |this| this.rest);
debug_as!([V: Debug, F] SplitN<V, F>, "SplitN", |this| this.pieces.rest);
debug_as!([V: Debug, F] SplitInclusive<V, F>, "SplitInclusive", |this| this.rest);
debug_as!([V: Debug, F] ChunkBy<V, F>, "ChunkBy", |this| this.rest);
