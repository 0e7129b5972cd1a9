//! Orders of rows as lists of indices: finding one, and applying one.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::Scratch;
use super::index::{Index, check, check_count};
use crate::error::or_raise;
use crate::slice::column::permute;
use crate::slice::sort::order::Room;
use crate::{OrdRow, Ref, Soa, SoaSlice};

impl<T: Soa> SoaSlice<T> {
    /// The indices of the rows in the order that [`sort`](Self::sort) would give them.
    #[must_use]
    pub fn argsort(&self) -> Vec<usize>
    where
        T: OrdRow,
    {
        self.argsort_by(|a, b| T::cmp_rows(a, b))
    }

    /// The indices of the rows in the order that [`sort_by`](Self::sort_by) would give them.
    #[must_use]
    pub fn argsort_by<'a>(
        &'a self,
        mut compare: impl FnMut(Ref<'a, T>, Ref<'a, T>) -> Ordering,
    ) -> Vec<usize> {
        let (rows, mut order) = (self.view(), Vec::from_iter(0..self.len()));
        order.sort_by(|&a, &b| compare(rows.at(a), rows.at(b)));
        order
    }

    /// The indices of the rows in the order that [`sort_by_key`](Self::sort_by_key) would give them.
    /// The key may borrow from its row.
    ///
    /// ```
    /// use soa_core::{Soa, SoaVec};
    ///
    /// #[derive(Soa)]
    /// struct Town { name: String }
    ///
    /// let mut towns = SoaVec::from(["Meyrin", "Cessy", "Gex"].map(|name| Town { name: name.into() }));
    /// let order = towns.argsort_by_key(|town| town.name);
    /// assert_eq!(order, [1, 2, 0]);
    /// towns.permute(&order);
    /// assert_eq!(towns.columns().name, ["Cessy", "Gex", "Meyrin"]);
    /// ```
    #[must_use]
    pub fn argsort_by_key<'a, K: Ord>(&'a self, key: impl FnMut(Ref<'a, T>) -> K) -> Vec<usize> {
        let mut order = Vec::new();
        self.argsort_by_key_with(&mut Scratch::new(), &mut order, key);
        order
    }

    /// As [`argsort_by_key`](Self::argsort_by_key). The result replaces the contents of `order`.
    ///
    /// # Panics
    ///
    /// If an index does not fit in an `I`.
    #[track_caller]
    pub fn argsort_by_key_with<'a, K: Ord, I: Index>(
        &'a self,
        scratch: &mut Scratch,
        order: &mut Vec<I>,
        mut key: impl FnMut(Ref<'a, T>) -> K,
    ) {
        let (rows, len) = (self.view(), self.len());
        let last = len.saturating_sub(1);
        assert!(I::narrow(last).widen() == last, "the indices of {len} rows do not fit in a `u32`");
        let found = or_raise(Room::new(scratch, len).by_keys(|i| key(rows.at(i))));
        order.clear();
        order.extend(found.indices().map(I::narrow));
    }

    /// Moves the rows so that row `i` is the one that was at `order[i]`.
    ///
    /// # Panics
    ///
    /// Unless `order` names each row once. Then nothing has changed.
    #[track_caller]
    pub fn permute<I: Index>(&mut self, order: &[I]) {
        self.permute_with(&mut Scratch::new(), order);
    }

    /// As [`permute`](Self::permute), in memory that can be kept for the next call.
    #[track_caller]
    pub fn permute_with<I: Index>(&mut self, scratch: &mut Scratch, order: &[I]) {
        let len = self.len();
        check_count("indices", order.len(), len);
        check(order, len);
        // Two steps take their own room, with a copy of the order.
        let in_two_steps = permute::in_two_steps_suits::<T>(len);
        let bytes = if in_two_steps { 0 } else { permute::spare_bytes::<T>(len) };
        let spare = or_raise(scratch.words(bytes.max(len.div_ceil(8))));
        let seen = &mut spare[..len.div_ceil(64)];
        seen.fill(MaybeUninit::new(0));
        // SAFETY: each word was just written.
        let seen = unsafe { seen.assume_init_mut() };
        for (at, index) in order.iter().map(|index| index.widen()).enumerate() {
            let (word, bit) = (&mut seen[index / 64], 1 << (index % 64));
            assert!(*word & bit == 0, "not a permutation: index {index} repeats at position {at}");
            *word |= bit;
        }
        // SAFETY: `order` names each row once, `self` is exclusive, and `spare` is large enough.
        unsafe {
            if in_two_steps {
                return or_raise(self.reorder(scratch, |_, room| room.given(order)));
            }
            let spare = NonNull::from_mut(spare).cast();
            permute::directly::<T, _, _>(self.table().pointers(), order, spare);
        }
    }
}
