//! Runs of rows, one for each key.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Range;

use super::block_list::{Rules, plan};
use super::{Segments, segments};
use crate::error::or_raise;
use crate::layout::Plan;
use crate::slice::bytes::tables;
use crate::slice::table::Table;
use crate::{AlignedBytes, DebugRow, Error, PartialEqRow, PodRow, View, ViewMut};

/// One-to-many: each of the keys `0..keys` has a run of rows, such as the hits of a track.
///
/// It is one buffer: `keys + 1` offsets of type `u32`, zero padding up to a multiple of `T::ALIGN`,
/// and then the bytes of a `Collection<T>`. The offsets rise from 0 to the number of rows.
///
/// ```
/// use soa_core::Association;
///
/// let track_of_hit = [1, 0, 1];
/// let hits = Association::<u32>::from_pairs(3, track_of_hit.into_iter().zip(0..))?;
/// assert_eq!(hits.at(1).columns(), [0, 2]);
/// assert_eq!(hits.offsets(), [0, 1, 3, 3]);
/// # Ok::<(), soa_core::Error>(())
/// ```
pub struct Association<T: PodRow = u32> {
    /// Has that layout for `keys` and `len`. The rows are valid once a `Filler` lets go of it.
    bytes: AlignedBytes,
    /// The rows in `bytes`.
    pub(super) rows: Table<T>,
    keys: usize,
    len: usize,
    owns: PhantomData<T>,
}

impl<T: PodRow> Association<T> {
    /// The alignment of the buffer.
    pub const ALIGN: usize = if T::ALIGN > 4 { T::ALIGN } else { 4 };

    /// Where the rows start, and the size of the buffer, for `keys` keys with `len` rows in all.
    ///
    /// # Errors
    ///
    /// If `len` is more than `u32::MAX`, or the buffer would be larger than `isize::MAX` bytes.
    pub fn plan(keys: usize, len: usize) -> Result<(usize, usize), Error> {
        u32::try_from(len).map_err(|_| Error::AssociationTooLarge)?;
        let rows = Plan::<T>::new(len)?.bytes();
        let sizes = || {
            let start = keys.checked_add(1)?.checked_mul(4)?.checked_next_multiple_of(T::ALIGN)?;
            let end = start.checked_add(rows)?;
            (end <= isize::MAX as usize - Self::ALIGN).then_some((start, end))
        };
        sizes().ok_or(Error::CapacityOverflow { len: keys })
    }

    /// # Safety
    ///
    /// `bytes` has the size and alignment of the plan, and its rows are valid before any is read.
    unsafe fn assemble(bytes: AlignedBytes, keys: usize, len: usize) -> Self {
        let (start, _) = or_raise(Self::plan(keys, len));
        // SAFETY: the rows lie within the bytes, at a multiple of their alignment.
        let (rows, _) = unsafe { tables(plan::<T, ()>(len), bytes.as_non_null().add(start)) };
        Self { bytes, rows, keys, len, owns: PhantomData }
    }

    /// Room for `counts[key]` rows for each key.
    ///
    /// # Safety
    ///
    /// Each row is written before it is read.
    pub(super) unsafe fn blank(counts: &[u32]) -> Result<Self, Error> {
        let total = counts.iter().try_fold(0_u32, |sum, &count| sum.checked_add(count));
        let (keys, len) = (counts.len(), total.ok_or(Error::AssociationTooLarge)? as usize);
        let mut bytes = AlignedBytes::zeroed(Self::plan(keys, len)?.1, Self::ALIGN)?;
        let offsets: &mut [u32] = bytemuck::cast_slice_mut(&mut bytes[..4 * (keys + 1)]);
        let mut end = 0;
        for (offset, count) in offsets[1..].iter_mut().zip(counts) {
            end += count;
            *offset = end;
        }
        // SAFETY: the bytes fit the plan, and the caller answers for the rows.
        Ok(unsafe { Self::assemble(bytes, keys, len) })
    }

    /// A copy of stored bytes that hold `keys` keys and `len` rows. They can have any alignment.
    ///
    /// # Errors
    ///
    /// If `bytes` has another size, holds an invalid `bool` or enum, or has offsets that do not
    /// rise from 0 to `len`.
    pub fn from_bytes(bytes: &[u8], keys: usize, len: usize) -> Result<Self, Error> {
        let ((start, needed), found) = (Self::plan(keys, len)?, bytes.len());
        if found != needed {
            return Err(Error::BlocksSize { needed, found });
        }
        let mut bytes = AlignedBytes::copy_of(bytes, Self::ALIGN)?;
        let (head, rows) = bytes.split_at_mut(start);
        let (offsets, padding) = head.split_at_mut(4 * (keys + 1));
        let offsets: &[u32] = bytemuck::cast_slice(offsets);
        for (index, exact) in [(0, 0), (keys, len)] {
            if offsets[index] as usize != exact {
                let offset = offsets[index].into();
                return Err(Error::BadOffset { index, offset, least: exact, most: exact });
            }
        }
        segments::check(offsets, len)?;
        let rules = Rules::of::<T, ()>();
        (rules.check)(rows, len)?;
        (rules.clean)(rows, len);
        padding.fill(0);
        // SAFETY: the bytes fit the plan, and the rows were checked.
        Ok(unsafe { Self::assemble(bytes, keys, len) })
    }

    /// The whole buffer.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The number of keys.
    pub fn key_count(&self) -> usize {
        self.keys
    }

    /// Where the rows of each key start in [`content`](Self::content), and then its length.
    #[inline]
    pub fn offsets(&self) -> &[u32] {
        // SAFETY: the buffer starts with them, aligned, and they never change. The reference
        // covers none of the rows.
        unsafe {
            core::slice::from_raw_parts(self.bytes.as_non_null().as_ptr().cast(), self.keys + 1)
        }
    }

    /// The rows of all keys, in the order of the keys.
    #[inline]
    pub fn content(&self) -> View<'_, T> {
        // SAFETY: the rows are valid, and `self` shares them.
        unsafe { View::from_table(self.rows, self.len) }
    }

    /// The mutable form of [`content`](Self::content).
    #[inline]
    pub fn content_mut(&mut self) -> ViewMut<'_, T> {
        // SAFETY: the rows are valid, and `self` holds them exclusively.
        unsafe { ViewMut::from_table(self.rows, self.len) }
    }

    /// The rows of `key`, as a range of the content.
    #[inline]
    pub(super) fn range(&self, key: usize) -> Result<Range<usize>, Error> {
        if key >= self.keys {
            return Err(Error::KeyOutOfRange { key, keys: self.keys });
        }
        let (starts, ends) = (&self.offsets()[..self.keys], &self.offsets()[1..]);
        Ok(starts[key] as usize..ends[key] as usize)
    }

    /// The rows of `key`, or `None` if there is no such key.
    #[inline]
    pub fn get(&self, key: usize) -> Option<View<'_, T>> {
        self.range(key).ok().map(|rows| self.content().slice(rows))
    }

    /// The mutable form of [`get`](Self::get).
    #[inline]
    pub fn get_mut(&mut self, key: usize) -> Option<ViewMut<'_, T>> {
        self.range(key).ok().map(|rows| self.content_mut().into_slice(rows))
    }

    /// The rows of `key`.
    ///
    /// # Panics
    ///
    /// If there is no such key.
    #[inline]
    #[track_caller]
    pub fn at(&self, key: usize) -> View<'_, T> {
        self.content().slice(or_raise(self.range(key)))
    }

    /// The mutable form of [`at`](Self::at).
    #[inline]
    #[track_caller]
    pub fn at_mut(&mut self, key: usize) -> ViewMut<'_, T> {
        let rows = or_raise(self.range(key));
        self.content_mut().into_slice(rows)
    }

    /// The rows of each key in turn.
    pub fn iter(&self) -> Segments<'_, View<'_, T>, u32> {
        // SAFETY: the offsets rise from 0 to the number of rows.
        unsafe { Segments::checked(self.content(), self.offsets()) }
    }

    /// The mutable form of [`iter`](Self::iter).
    pub fn iter_mut(&mut self) -> Segments<'_, ViewMut<'_, T>, u32> {
        // SAFETY: the rows are valid, `self` holds them exclusively, and the offsets lie apart.
        // Those rise from 0 to the number of rows.
        unsafe { Segments::checked(ViewMut::from_table(self.rows, self.len), self.offsets()) }
    }
}

impl<'a, T: PodRow> IntoIterator for &'a Association<T> {
    type Item = View<'a, T>;
    type IntoIter = Segments<'a, View<'a, T>, u32>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: PodRow> IntoIterator for &'a mut Association<T> {
    type Item = ViewMut<'a, T>;
    type IntoIter = Segments<'a, ViewMut<'a, T>, u32>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

/// Equal if each key has equal rows.
impl<T: PodRow + PartialEqRow> PartialEq for Association<T> {
    fn eq(&self, other: &Self) -> bool {
        self.offsets() == other.offsets() && self.content() == other.content()
    }
}

impl<T: PodRow> Clone for Association<T> {
    fn clone(&self) -> Self {
        let bytes = or_raise(AlignedBytes::copy_of(&self.bytes, Self::ALIGN));
        // SAFETY: these are the bytes of an association with the same plan.
        unsafe { Self::assemble(bytes, self.keys, self.len) }
    }
}

impl<T: PodRow + DebugRow> fmt::Debug for Association<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter().enumerate()).finish()
    }
}
