//! A new order for rows, and how it is applied.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use crate::shape::columns;
use crate::slice::{SoaSlice, View, column};
use crate::{Error, Soa};

/// For each place, the index of the row that goes there.
///
/// It holds each index below its length once. The sorts of the standard library and of rayon keep
/// that so, whatever the comparison does.
pub(crate) struct Order(Vec<usize>);

/// A key, and the index of its row.
pub(crate) struct Keyed<K>(K, usize);

impl<K> Keyed<K> {
    #[inline(always)]
    pub fn key(&self) -> &K {
        &self.0
    }
}

impl Order {
    /// The order that changes nothing.
    pub fn new(len: usize) -> Result<Self, Error> {
        collect(0..len).map(Self)
    }

    /// The order in which `sort` leaves `keys`. It can only exchange them, as it cannot make a pair.
    pub fn by_keys<K>(
        keys: impl ExactSizeIterator<Item = K>,
        sort: impl FnOnce(&mut [Keyed<K>]),
    ) -> Result<Self, Error> {
        let mut pairs = collect(keys.enumerate().map(|(index, key)| Keyed(key, index)))?;
        sort(&mut pairs);
        collect(pairs.iter().map(|pair| pair.1)).map(Self)
    }

    pub fn sort_by(&mut self, mut compare: impl FnMut(usize, usize) -> Ordering) {
        self.0.sort_by(|&a, &b| compare(a, b));
    }

    pub fn arrange_by(
        &mut self,
        nth: Option<usize>,
        mut compare: impl FnMut(usize, usize) -> Ordering,
    ) {
        arrange(&mut self.0, nth, |&a, &b| compare(a, b));
    }

    #[cfg(feature = "rayon")]
    pub fn par_sort_by(&mut self, stable: bool, compare: impl Fn(usize, usize) -> Ordering + Sync) {
        par_sort(&mut self.0, stable, |&a, &b| compare(a, b));
    }
}

/// Sorts far enough that item `nth` is in its place, or else fully.
#[inline]
pub(super) fn arrange<I>(
    items: &mut [I],
    nth: Option<usize>,
    compare: impl FnMut(&I, &I) -> Ordering,
) {
    match nth {
        Some(nth) => drop(items.select_nth_unstable_by(nth, compare)),
        None => items.sort_unstable_by(compare),
    }
}

#[cfg(feature = "rayon")]
pub(crate) fn par_sort<I: Send>(
    items: &mut [I],
    stable: bool,
    compare: impl Fn(&I, &I) -> Ordering + Sync,
) {
    use rayon::slice::ParallelSliceMut;

    if stable { items.par_sort_by(compare) } else { items.par_sort_unstable_by(compare) }
}

fn with_capacity<I>(len: usize) -> Result<Vec<I>, Error> {
    let mut items = Vec::new();
    let bytes = len.saturating_mul(size_of::<I>());
    items.try_reserve_exact(len).map_err(|_| Error::OutOfMemory { bytes })?;
    Ok(items)
}

fn collect<I>(items: impl ExactSizeIterator<Item = I>) -> Result<Vec<I>, Error> {
    let mut all = with_capacity(items.len())?;
    all.extend(items);
    Ok(all)
}

impl<T: Soa> SoaSlice<T> {
    /// Puts the rows in the order that `find` gives, with one column of scratch. On an error, or a
    /// panic, they stay as they were.
    pub(crate) fn reorder(
        &mut self,
        find: impl FnOnce(View<'_, T>) -> Result<Order, Error>,
    ) -> Result<(), Error> {
        let len = self.len();
        if len < 2 || size_of::<T>() == 0 {
            return Ok(());
        }
        let Order(order) = find(self.view())?;
        assert_eq!(order.len(), len, "an order has one index for each row");

        // Rows at either end that are already in place need not move.
        let moves = |(place, &index): (usize, &usize)| place != index;
        let Some(first) = order.iter().enumerate().position(moves) else { return Ok(()) };
        let last = order.iter().enumerate().rposition(moves).unwrap_or(first);
        let order = &order[first..=last];

        let widest = columns::<T>().iter().map(|column| column.size).max().unwrap_or(0);
        let mut scratch = with_capacity::<MaybeUninit<u8>>(order.len() * widest)?;
        let scratch = NonNull::from_mut(scratch.spare_capacity_mut()).cast();
        for (start, size) in self.table.sized_columns() {
            // SAFETY: `order` names each row of `first..=last` once, so each value moves to one new
            // place. The scratch has room for them, and nothing here can panic between two columns.
            unsafe {
                column::gather(start, scratch, size, order);
                scratch.copy_to_nonoverlapping(start.add(first * size), order.len() * size);
            }
        }
        Ok(())
    }
}
