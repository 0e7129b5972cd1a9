//! Associations and chains as row kernels see them on the CPU. `rows::translate::composed` has their
//! device side.

use soa_core::{Association, Chain, PodRow, Ref, View};

use crate::rows::private::{At, Outcome, Part};

/// An association, as a row kernel's parameter.
///
/// `run` takes `&` of an [`Association`] or a [`DeviceAssociation`](crate::DeviceAssociation), or
/// rows [with offsets](crate::OnDevice::with_offsets). Where a method would panic, a kernel fails its row.
///
/// ```
/// use soa_core::Association;
/// use soa_gpu::{AssociationView, kernel};
///
/// #[kernel]
/// fn count(track: usize, count: &mut usize, hits: AssociationView<'_>) {
///     *count = hits.at(track).len();
/// }
///
/// let mut counts = [0; 2];
/// count::run(&mut counts, &Association::<u32>::from_pairs(2, [(1, 7), (1, 8)])?)?;
/// assert_eq!(counts, [0, 2]);
/// # Ok::<(), soa_gpu::Error>(())
/// ```
pub struct AssociationView<'a, T: PodRow = u32> {
    pub(super) offsets: &'a [u32],
    /// Only rows below an offset may be read.
    pub(super) rows: View<'a, T>,
}

impl<'a, T: PodRow> AssociationView<'a, T> {
    /// The number of keys.
    #[inline]
    pub fn key_count(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    /// Where the rows of each key start in [`content`](Self::content), and then its length.
    #[inline]
    pub fn offsets(&self) -> &'a [u32] {
        self.offsets
    }

    /// The rows below the last offset.
    ///
    /// # Panics
    ///
    /// If that is past the end.
    #[inline]
    #[track_caller]
    pub fn content(&self) -> View<'a, T> {
        or_panic(self.checked_content())
    }

    /// The rows of `key`.
    ///
    /// # Panics
    ///
    /// If there is no such key, or its offsets fall or pass the end.
    #[inline]
    #[track_caller]
    pub fn at(&self, key: usize) -> View<'a, T> {
        or_panic(self.checked_at(key))
    }

    /// As [`at`](Self::at), but `None` if there is no such key.
    #[inline]
    #[track_caller]
    pub fn get(&self, key: usize) -> Option<View<'a, T>> {
        or_panic(self.checked_get(key))
    }

    #[inline(always)]
    pub(crate) fn checked_content(&self) -> Outcome<View<'a, T>> {
        self.between(0, self.offsets.last().copied().unwrap_or(0))
    }

    #[inline(always)]
    pub(crate) fn checked_at(&self, key: usize) -> Outcome<View<'a, T>> {
        At(key).check(self.key_count())?;
        self.between(self.offsets[key], self.offsets[key + 1])
    }

    #[inline(always)]
    pub(crate) fn checked_get(&self, key: usize) -> Outcome<Option<View<'a, T>>> {
        (key < self.key_count()).then(|| self.checked_at(key)).transpose()
    }

    #[inline(always)]
    fn between(&self, start: u32, end: u32) -> Outcome<View<'a, T>> {
        let part = Part(Some(start as usize), Some(end as usize), false);
        part.check(self.rows.len()).map(|(start, end)| self.rows.slice(start..end))
    }
}

#[inline]
#[track_caller]
fn or_panic<T>(outcome: Outcome<T>) -> T {
    match outcome {
        Ok(value) => value,
        Err(cause) => panic!("{cause}"),
    }
}

impl<'a, T: PodRow> From<&'a Association<T>> for AssociationView<'a, T> {
    fn from(all: &'a Association<T>) -> Self {
        Self { offsets: all.offsets(), rows: all.content() }
    }
}

/// A chain, as a row kernel's parameter. `run` takes `&` of a [`Chain`] of views, or of a
/// [`DeviceChain`](crate::DeviceChain).
pub struct ChainView<'a, T: PodRow>(&'a Chain<View<'a, T>>);

impl<'a, T: PodRow> ChainView<'a, T> {
    /// The number of rows in all.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Which view holds row `index`, and its index there; or `None` if it is out of bounds.
    #[inline]
    pub fn locate(&self, index: usize) -> Option<(usize, usize)> {
        self.0.locate(index)
    }

    /// Row `index`, or `None` if it is out of bounds.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Ref<'a, T>> {
        self.0.get(index)
    }

    /// Row `index`.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds. A kernel fails its row.
    #[inline]
    #[track_caller]
    pub fn at(&self, index: usize) -> Ref<'a, T> {
        self.0.at(index)
    }
}

impl<'a, T: PodRow> From<&'a Chain<View<'a, T>>> for ChainView<'a, T> {
    fn from(chain: &'a Chain<View<'a, T>>) -> Self {
        Self(chain)
    }
}
