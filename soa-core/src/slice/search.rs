//! Searches, and tests of order.

use core::cmp::Ordering;

use super::SoaSlice;
use crate::{AsRow, OrdRow, PartialEqRow, PartialOrdRow, Ref, RowSource, Soa};

impl<T: Soa> SoaSlice<T> {
    /// Whether any row equals `row`, which may be a struct or a proxy.
    pub fn contains(&self, row: &impl AsRow<Row = T>) -> bool
    where
        T: PartialEqRow,
    {
        let row = row.as_row();
        self.iter().any(|own| T::eq_rows(own, row))
    }

    /// Whether the first rows equal `prefix`.
    pub fn starts_with(&self, prefix: &(impl RowSource<Row = T> + ?Sized)) -> bool
    where
        T: PartialEqRow,
    {
        self.strip_prefix(prefix).is_some()
    }

    /// Whether the last rows equal `suffix`.
    pub fn ends_with(&self, suffix: &(impl RowSource<Row = T> + ?Sized)) -> bool
    where
        T: PartialEqRow,
    {
        self.strip_suffix(suffix).is_some()
    }

    /// Finds `row` among sorted rows.
    ///
    /// # Errors
    ///
    /// If it is absent, the index at which it could be inserted.
    pub fn binary_search(&self, row: &impl AsRow<Row = T>) -> Result<usize, usize>
    where
        T: OrdRow,
    {
        let row = row.as_row();
        self.binary_search_by(|own| T::cmp_rows(own, row))
    }

    /// As [`binary_search`](Self::binary_search). `compare` says how a row stands to the target.
    ///
    /// # Errors
    ///
    /// If no row is equal, the index at which one could be inserted.
    pub fn binary_search_by<'a>(
        &'a self,
        mut compare: impl FnMut(Ref<'a, T>) -> Ordering,
    ) -> Result<usize, usize> {
        // Of equal rows this finds the last, as the standard slice does.
        let after = self.partition_point(|row| compare(row).is_le());
        after.checked_sub(1).filter(|&last| compare(self.at(last)).is_eq()).ok_or(after)
    }

    /// As [`binary_search`](Self::binary_search), among rows that are sorted by `key`.
    ///
    /// # Errors
    ///
    /// If no row has the key, the index at which one could be inserted.
    pub fn binary_search_by_key<'a, K: Ord>(
        &'a self,
        target: &K,
        mut key: impl FnMut(Ref<'a, T>) -> K,
    ) -> Result<usize, usize> {
        self.binary_search_by(|row| key(row).cmp(target))
    }

    /// The index of the first row for which `in_front` is false, given that all the true ones come first.
    pub fn partition_point<'a>(&'a self, mut in_front: impl FnMut(Ref<'a, T>) -> bool) -> usize {
        // The answer lies in `low..=low + span`.
        let (mut low, mut span) = (0, self.len());
        while span > 0 {
            let probe = span / 2;
            let passed = in_front(self.at(low + probe));
            low = core::hint::select_unpredictable(passed, low + (span - probe), low);
            span = probe;
        }
        low
    }

    /// Whether no row is greater than the next, or unordered with it.
    pub fn is_sorted(&self) -> bool
    where
        T: PartialOrdRow,
    {
        self.is_sorted_by(|a, b| T::partial_cmp_rows(a, b).is_some_and(Ordering::is_le))
    }

    /// Whether `in_order` holds for each row and the next.
    pub fn is_sorted_by<'a>(
        &'a self,
        mut in_order: impl FnMut(Ref<'a, T>, Ref<'a, T>) -> bool,
    ) -> bool {
        self.iter().is_sorted_by(|&a, &b| in_order(a, b))
    }

    /// Whether the keys of the rows are sorted.
    pub fn is_sorted_by_key<'a, K: PartialOrd>(&'a self, key: impl FnMut(Ref<'a, T>) -> K) -> bool {
        self.iter().map(key).is_sorted()
    }
}
