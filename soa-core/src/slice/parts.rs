//! The methods that borrow parts of a slice.
//!
//! Each has four forms with one body: shared and mutable on [`SoaSlice`], and on the two views with
//! results that outlive the view.

use super::borrowed::to_array;
use super::{
    AnyView, ArrayWindows, ChunkBy, Chunks, ChunksExact, SoaSlice, Split, SplitInclusive, SplitN,
    View, ViewMut, Windows,
};
use crate::{Mut, PartialEqRow, Ref, RowSource, Soa};

/// Declares methods in their four forms. In `$output`, `$view` is the view and `$row` its proxy.
macro_rules! parts {
    ($(
        $(#[$doc:meta])*
        [$($safety:tt)?] $name:ident $name_mut:ident $into:ident [$($generics:tt)*] ($rows:ident $(, $argument:ident: $ty:ty)*)
            -> $output:tt $body:block
    )*) => {$(
        impl<T: Soa> SoaSlice<T> {
            $(#[$doc])*
            #[inline]
            #[track_caller]
            pub $($safety)? fn $name<$($generics)*>(&self $(, $argument: $ty)*) -> output!(View<'_, T>, Ref<'_, T>, $output) {
                let $rows = self.view();
                $body
            }

            #[doc = concat!("The mutable form of [`", stringify!($name), "`](Self::", stringify!($name), ").")]
            $(#[doc = concat!("\n\n# Safety\n\nAs for that `", stringify!($safety), "` method.")])?
            #[inline]
            #[track_caller]
            pub $($safety)? fn $name_mut<$($generics)*>(&mut self $(, $argument: $ty)*) -> output!(ViewMut<'_, T>, Mut<'_, T>, $output) {
                let $rows = self.view_mut();
                $body
            }
        }

        impl<'a, T: Soa> View<'a, T> {
            #[doc = concat!("See [`SoaSlice::", stringify!($name), "`].")]
            $(#[doc = concat!("\n\n# Safety\n\nAs for that `", stringify!($safety), "` method.")])?
            #[inline]
            #[track_caller]
            pub $($safety)? fn $name<$($generics)*>(&self $(, $argument: $ty)*) -> output!(Self, Ref<'a, T>, $output) {
                let $rows = *self;
                $body
            }
        }

        impl<'a, T: Soa> ViewMut<'a, T> {
            #[doc = concat!("See [`SoaSlice::", stringify!($name_mut), "`].")]
            $(#[doc = concat!("\n\n# Safety\n\nAs for that `", stringify!($safety), "` method.")])?
            #[inline]
            #[track_caller]
            pub $($safety)? fn $into<$($generics)*>(self $(, $argument: $ty)*) -> output!(Self, Mut<'a, T>, $output) {
                let $rows = self;
                $body
            }
        }
    )*};
}

/// A type in which the words `Rows` and `Row` stand for a view and its proxy.
macro_rules! output {
    ($view:ty, $row:ty, Rows) => { $view };
    ($view:ty, $row:ty, Row) => { $row };
    ($view:ty, $row:ty, [Row; $len:ident]) => { [$row; $len] };
    ($view:ty, $row:ty, ($a:tt, $b:tt)) => { (output!($view, $row, $a), output!($view, $row, $b)) };
    ($view:ty, $row:ty, {$outer:ident<$first:tt $(, $rest:ident)?>}) => { $outer<output!($view, $row, $first) $(, $rest)?> };
}

parts! {
    /// The first row, or `None` if there are none.
    [] first first_mut into_first [] (rows) -> {Option<Row>} {
        rows.into_iter().next()
    }

    /// The last row, or `None` if there are none.
    [] last last_mut into_last [] (rows) -> {Option<Row>} {
        rows.into_iter().next_back()
    }

    /// The first row and the rest, or `None` if there are none.
    [] split_first split_first_mut into_split_first [] (rows) -> {Option<(Row, Rows)>} {
        cut_checked(rows, 1).map(|(first, rest)| (first.pick(0), rest))
    }

    /// The last row and the rest, or `None` if there are none.
    [] split_last split_last_mut into_split_last [] (rows) -> {Option<(Row, Rows)>} {
        cut_from_end(rows, 1).map(|(rest, last)| (last.pick(0), rest))
    }

    /// The proxies of the first `N` rows, or `None` if there are fewer.
    [] first_chunk first_chunk_mut into_first_chunk [const N: usize] (rows) -> {Option<[Row; N]>} {
        (N <= rows.len()).then(|| to_array(rows))
    }

    /// The proxies of the last `N` rows, or `None` if there are fewer.
    [] last_chunk last_chunk_mut into_last_chunk [const N: usize] (rows) -> {Option<[Row; N]>} {
        cut_from_end(rows, N).map(|(_, last)| to_array(last))
    }

    /// The proxies of the first `N` rows and a view of the rest, or `None` if there are fewer.
    [] split_first_chunk split_first_chunk_mut into_split_first_chunk [const N: usize] (rows)
        -> {Option<([Row; N], Rows)>}
    {
        cut_checked(rows, N).map(|(first, rest)| (to_array(first), rest))
    }

    /// A view of the rest and the proxies of the last `N` rows, or `None` if there are fewer.
    [] split_last_chunk split_last_chunk_mut into_split_last_chunk [const N: usize] (rows)
        -> {Option<(Rows, [Row; N])>}
    {
        cut_from_end(rows, N).map(|(rest, last)| (rest, to_array(last)))
    }

    /// The proxies of all rows, or `None` unless there are exactly `N`.
    [] as_array as_mut_array into_array [const N: usize] (rows) -> {Option<[Row; N]>} {
        (N == rows.len()).then(|| to_array(rows))
    }

    /// The rows before `mid` and the rest, or `None` if `mid > len`.
    [] split_at_checked split_at_mut_checked into_split_at_checked [] (rows, mid: usize) -> {Option<(Rows, Rows)>} {
        cut_checked(rows, mid)
    }

    /// As [`split_at`](Self::split_at), with no check.
    ///
    /// # Safety
    ///
    /// `mid` is at most the length.
    [unsafe] split_at_unchecked split_at_mut_unchecked into_split_at_unchecked [] (rows, mid: usize) -> (Rows, Rows) {
        // SAFETY: the caller's promise.
        unsafe { cut_checked(rows, mid).unwrap_unchecked() }
    }

    /// Views of `size` rows each, from the front. The last may be shorter.
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    [] chunks chunks_mut into_chunks [] (rows, size: usize) -> {Chunks<Rows>} {
        Chunks::new(rows, size, false)
    }

    /// As [`chunks`](Self::chunks), from the back.
    [] rchunks rchunks_mut into_rchunks [] (rows, size: usize) -> {Chunks<Rows>} {
        Chunks::new(rows, size, true)
    }

    /// As [`chunks`](Self::chunks), but a shorter last one is left as the remainder.
    [] chunks_exact chunks_exact_mut into_chunks_exact [] (rows, size: usize) -> {ChunksExact<Rows>} {
        ChunksExact::new(rows, size, false)
    }

    /// As [`chunks_exact`](Self::chunks_exact), from the back.
    [] rchunks_exact rchunks_exact_mut into_rchunks_exact [] (rows, size: usize) -> {ChunksExact<Rows>} {
        ChunksExact::new(rows, size, true)
    }

    /// The longest runs in which `together` holds for each row and the next.
    [] chunk_by chunk_by_mut into_chunk_by [F: for<'r> FnMut(Ref<'r, T>, Ref<'r, T>) -> bool] (rows, together: F)
        -> {ChunkBy<Rows, F>}
    {
        ChunkBy::new(rows, together)
    }

    /// The pieces between the rows that `is_separator` picks, which are left out.
    [] split split_mut into_split [F: FnMut(Ref<'_, T>) -> bool] (rows, is_separator: F) -> {Split<Rows, F>} {
        Split::new(rows, is_separator, false)
    }

    /// As [`split`](Self::split), from the back.
    [] rsplit rsplit_mut into_rsplit [F: FnMut(Ref<'_, T>) -> bool] (rows, is_separator: F) -> {Split<Rows, F>} {
        Split::new(rows, is_separator, true)
    }

    /// As [`split`](Self::split), but each separator ends its piece, and no piece is empty.
    [] split_inclusive split_inclusive_mut into_split_inclusive [F: FnMut(Ref<'_, T>) -> bool] (rows, is_separator: F)
        -> {SplitInclusive<Rows, F>}
    {
        SplitInclusive::new(rows, is_separator)
    }

    /// As [`split`](Self::split), into at most `n` pieces. The last holds all that is left.
    [] splitn splitn_mut into_splitn [F: FnMut(Ref<'_, T>) -> bool] (rows, n: usize, is_separator: F) -> {SplitN<Rows, F>} {
        SplitN::new(Split::new(rows, is_separator, false), n)
    }

    /// As [`splitn`](Self::splitn), from the back.
    [] rsplitn rsplitn_mut into_rsplitn [F: FnMut(Ref<'_, T>) -> bool] (rows, n: usize, is_separator: F) -> {SplitN<Rows, F>} {
        SplitN::new(Split::new(rows, is_separator, true), n)
    }
}

#[inline]
fn cut_checked<V: AnyView>(rows: V, mid: usize) -> Option<(V, V)> {
    (mid <= rows.len()).then(|| rows.cut(mid))
}

#[inline]
fn cut_from_end<V: AnyView>(rows: V, count: usize) -> Option<(V, V)> {
    rows.len().checked_sub(count).map(|mid| rows.cut(mid))
}

/// Declares the methods that have only a shared form, whose results borrow for `$life`.
macro_rules! shared_parts {
    ([$($generics:tt)*] $ty:ty, $life:lifetime, $this:ident => $view:expr) => {
        impl<$($generics)*> $ty {
            /// Each run of `size` rows in turn, so that they overlap.
            ///
            /// # Panics
            ///
            /// If `size` is 0.
            #[inline]
            #[track_caller]
            pub fn windows(&$this, size: usize) -> Windows<$life, T> {
                Windows::new($view, size)
            }

            /// As [`windows`](Self::windows), as arrays of proxies.
            #[inline]
            #[track_caller]
            pub fn array_windows<const N: usize>(&$this) -> ArrayWindows<$life, T, N> {
                ArrayWindows(Windows::new($view, N))
            }

            /// The rows after `prefix`, or `None` if they do not start with it.
            pub fn strip_prefix(&$this, prefix: &(impl RowSource<Row = T> + ?Sized)) -> Option<View<$life, T>>
            where
                T: PartialEqRow,
            {
                cut_checked($view, prefix.row_count()).filter(|(head, _)| *head == prefix).map(|(_, rest)| rest)
            }

            /// The rows before `suffix`, or `None` if they do not end with it.
            pub fn strip_suffix(&$this, suffix: &(impl RowSource<Row = T> + ?Sized)) -> Option<View<$life, T>>
            where
                T: PartialEqRow,
            {
                cut_from_end($view, suffix.row_count()).filter(|(_, tail)| *tail == suffix).map(|(rest, _)| rest)
            }
        }
    };
}

shared_parts!([T: Soa] SoaSlice<T>, '_, self => self.view());
shared_parts!(['a, T: Soa] View<'a, T>, 'a, self => *self);
