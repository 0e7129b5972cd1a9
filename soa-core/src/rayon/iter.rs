//! One parallel iterator over any serial one that can be divided.

use ::rayon::iter::plumbing::{Consumer, Producer, ProducerCallback, UnindexedConsumer, bridge};
use ::rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use crate::slice::{AnyView, Chunks, ChunksExact, Windows};
use crate::{Iter, IterMut, Mut, Ref, Soa, SoaSlice, View, ViewMut};

/// An iterator of this crate that can be divided at any item in constant time.
pub trait Divisible: DoubleEndedIterator + ExactSizeIterator + Sized {
    /// The first `mid` items, and the rest. `mid` is at most the length.
    fn divide(self, mid: usize) -> (Self, Self);
}

impl<T: Soa> Divisible for Iter<'_, T> {
    fn divide(self, mid: usize) -> (Self, Self) {
        let (head, tail) = self.as_slice().split_at(mid);
        (head.into_iter(), tail.into_iter())
    }
}

impl<T: Soa> Divisible for IterMut<'_, T> {
    fn divide(self, mid: usize) -> (Self, Self) {
        let (head, tail) = self.into_slice().into_split_at(mid);
        (head.into_iter(), tail.into_iter())
    }
}

impl<V: AnyView> Divisible for Chunks<V> {
    fn divide(mut self, mid: usize) -> (Self, Self) {
        (self.take_first(mid), self)
    }
}

impl<V: AnyView> Divisible for ChunksExact<V> {
    fn divide(mut self, mid: usize) -> (Self, Self) {
        (Self { whole: self.whole.take_first(mid), remainder: V::default() }, self)
    }
}

impl<T: Soa> Divisible for Windows<'_, T> {
    fn divide(mut self, mid: usize) -> (Self, Self) {
        let (mut head, mid) = (self.clone(), self.starts.start + mid.min(self.len()));
        (head.starts.end, self.starts.start) = (mid, mid);
        (head, self)
    }
}

/// The indexed parallel iterator over the items of `I`.
#[derive(Clone, Debug)]
#[must_use = "iterators are lazy"]
pub struct Par<I>(pub(crate) I);

/// What rayon divides among its threads.
pub(super) struct Share<I>(pub I);

impl<I: Divisible + Send> Producer for Share<I> {
    type Item = I::Item;
    type IntoIter = I;

    fn into_iter(self) -> I {
        self.0
    }

    fn split_at(self, mid: usize) -> (Self, Self) {
        let (head, tail) = self.0.divide(mid);
        (Self(head), Self(tail))
    }
}

/// Makes `$ty`, which holds a serial iterator, an indexed parallel one over what `$share` gives.
macro_rules! parallel_iterator {
    ([$($generics:tt)*] $ty:ty, $item:ty, |$this:pat_param| $share:expr) => {
        impl<$($generics)*> ParallelIterator for $ty {
            type Item = $item;

            fn drive_unindexed<C: UnindexedConsumer<$item>>(self, consumer: C) -> C::Result {
                bridge(self, consumer)
            }

            fn opt_len(&self) -> Option<usize> {
                Some(self.0.len())
            }
        }

        impl<$($generics)*> IndexedParallelIterator for $ty {
            fn len(&self) -> usize {
                self.0.len()
            }

            fn drive<C: Consumer<$item>>(self, consumer: C) -> C::Result {
                bridge(self, consumer)
            }

            fn with_producer<C: ProducerCallback<$item>>(self, callback: C) -> C::Output {
                let $this = self.0;
                callback.callback(Share($share))
            }
        }
    };
}
pub(super) use parallel_iterator;

parallel_iterator!([I: Divisible<Item: Send> + Send] Par<I>, I::Item, |items| items);

macro_rules! borrowed {
    ($($rows:ty => $iter:ident of $item:ident if $threads:ident;)*) => {$(
        impl<'a, T: Soa + $threads> IntoParallelIterator for $rows
        where
            $item<'a, T>: Send,
        {
            type Item = $item<'a, T>;
            type Iter = Par<$iter<'a, T>>;

            fn into_par_iter(self) -> Self::Iter {
                Par(self.into_iter())
            }
        }
    )*};
}

borrowed! {
    View<'a, T> => Iter of Ref if Sync;
    &'a SoaSlice<T> => Iter of Ref if Sync;
    ViewMut<'a, T> => IterMut of Mut if Send;
    &'a mut SoaSlice<T> => IterMut of Mut if Send;
}
