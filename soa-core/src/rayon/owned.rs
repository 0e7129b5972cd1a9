//! Moving rows into and out of a [`SoaVec`] in parallel.

use alloc::vec::Vec;
use core::ops::RangeBounds;

use ::rayon::iter::plumbing::{Consumer, ProducerCallback, UnindexedConsumer, bridge};
use ::rayon::iter::{
    FromParallelIterator, IndexedParallelIterator, IntoParallelIterator, ParallelDrainRange,
    ParallelExtend, ParallelIterator,
};
use allocator_api2::alloc::Allocator;

use super::Divisible;
use super::iter::{Share, parallel_iterator};
use crate::containers::vec::loose::Loose;
use crate::{Drain, IntoIter, Soa, SoaVec};

/// The indexed parallel iterator over the rows of an [`IntoIter`] or a [`Drain`].
#[derive(Debug)]
pub struct ParOwned<I>(I);

impl<T: Soa> Divisible for Loose<T> {
    fn divide(mut self, mid: usize) -> (Self, Self) {
        (self.take_first(mid), self)
    }
}

// The serial iterator keeps the memory until the callback returns. The callback is generic over its
// producer, with no `'static` bound, so it cannot keep a part of the rows any longer.
parallel_iterator!([T: Soa + Send, A: Allocator + Send] ParOwned<IntoIter<T, A>>, T, |mut holder| {
    holder.rows.take_first(usize::MAX)
});
parallel_iterator!([T: Soa + Send, A: Allocator + Send] ParOwned<Drain<'_, T, A>>, T, |mut holder| {
    holder.rows.take_first(usize::MAX)
});

impl<T: Soa + Send, A: Allocator + Send> IntoParallelIterator for SoaVec<T, A> {
    type Item = T;
    type Iter = ParOwned<IntoIter<T, A>>;

    fn into_par_iter(self) -> Self::Iter {
        ParOwned(self.into_iter())
    }
}

impl<'a, T: Soa + Send, A: Allocator + Send> ParallelDrainRange<usize> for &'a mut SoaVec<T, A> {
    type Item = T;
    type Iter = ParOwned<Drain<'a, T, A>>;

    fn par_drain<R: RangeBounds<usize>>(self, range: R) -> Self::Iter {
        ParOwned(self.drain(range))
    }
}

impl<T: Soa + Send, A: Allocator> ParallelExtend<T> for SoaVec<T, A> {
    /// Each thread fills lists of its own, which are then joined in order, column by column.
    fn par_extend<I: IntoParallelIterator<Item = T>>(&mut self, rows: I) {
        let push = |mut piece: SoaVec<T>, row| {
            piece.push(row);
            piece
        };
        let pieces: Vec<_> = rows.into_par_iter().fold(SoaVec::new, push).collect();
        self.reserve(pieces.iter().fold(0, |sum, piece| piece.len().saturating_add(sum)));
        pieces.into_iter().for_each(|mut piece| self.append(&mut piece));
    }
}

impl<'a, T: Soa + Copy + Send + Sync, A: Allocator> ParallelExtend<&'a T> for SoaVec<T, A> {
    fn par_extend<I: IntoParallelIterator<Item = &'a T>>(&mut self, rows: I) {
        self.par_extend(rows.into_par_iter().copied());
    }
}

impl<T: Soa + Send> FromParallelIterator<T> for SoaVec<T> {
    fn from_par_iter<I: IntoParallelIterator<Item = T>>(rows: I) -> Self {
        let mut new = Self::new();
        new.par_extend(rows);
        new
    }
}
