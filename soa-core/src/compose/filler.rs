//! Building an association: count, then fill.

use alloc::vec::Vec;

use super::Association;
use crate::{AlignedBytes, Error, PodRow};

/// An [`Association`] whose rows have been counted, and are now given in any order.
///
/// ```
/// use soa_core::Association;
///
/// let mut filler = Association::<u32>::with_counts(&[1, 2])?;
/// for (track, hit) in [(1, 10), (0, 11), (1, 12)] {
///     filler.push(track, hit)?;
/// }
/// assert_eq!(filler.finish()?.at(1).columns(), [10, 12]);
/// # Ok::<(), soa_core::Error>(())
/// ```
pub struct Filler<T: PodRow> {
    /// The rows of each key are written up to `next[key]`. None is read until all are.
    target: Association<T>,
    next: Vec<u32>,
}

impl<T: PodRow> Association<T> {
    /// Makes room for `counts[key]` rows for each key.
    ///
    /// # Errors
    ///
    /// If that is more than `u32::MAX` rows, or the memory cannot be had.
    pub fn with_counts(counts: &[u32]) -> Result<Filler<T>, Error> {
        // SAFETY: the filler lets go of it only once each row is written.
        let target = unsafe { Self::blank(counts) }?;
        Ok(Filler { next: target.offsets()[..counts.len()].to_vec(), target })
    }

    /// Groups rows by their keys, which are below `keys`. The rows of a key keep their order.
    ///
    /// It runs through `pairs` twice: to count, and to fill.
    ///
    /// # Errors
    ///
    /// If a key is out of range, the two runs differ, or as for [`with_counts`](Self::with_counts).
    pub fn from_pairs(
        keys: usize,
        pairs: impl IntoIterator<Item = (usize, T), IntoIter: Clone>,
    ) -> Result<Self, Error> {
        Self::plan(keys, 0)?;
        let (pairs, mut bytes) = (pairs.into_iter(), AlignedBytes::zeroed(4 * keys, 4)?);
        let counts: &mut [u32] = bytemuck::cast_slice_mut(&mut bytes);
        for (seen, (key, _)) in pairs.clone().enumerate() {
            if seen >= u32::MAX as usize {
                return Err(Error::AssociationTooLarge);
            }
            *counts.get_mut(key).ok_or(Error::KeyOutOfRange { key, keys })? += 1;
        }
        let mut filler = Self::with_counts(counts)?;
        for (key, row) in pairs {
            filler.push(key, row)?;
        }
        filler.finish()
    }
}

impl<T: PodRow> Filler<T> {
    /// Appends a row to those of `key`.
    ///
    /// # Errors
    ///
    /// If there is no such key, or it already has the rows that were counted. Nothing changes.
    #[inline]
    pub fn push(&mut self, key: usize, row: T) -> Result<(), Error> {
        let room = self.target.range(key)?;
        let place = self.next[key] as usize;
        if place == room.end {
            return Err(Error::Miscounted { key, counted: room.len(), given: room.len() + 1 });
        }
        // SAFETY: the place lies within the key's rows, which `self` holds exclusively.
        unsafe { self.target.rows.write(place, row) };
        self.next[key] += 1;
        Ok(())
    }

    /// The association.
    ///
    /// # Errors
    ///
    /// If a key has fewer rows than were counted.
    pub fn finish(self) -> Result<Association<T>, Error> {
        for (key, &next) in self.next.iter().enumerate() {
            let room = self.target.range(key)?;
            if next as usize != room.end {
                let given = next as usize - room.start;
                return Err(Error::Miscounted { key, counted: room.len(), given });
            }
        }
        Ok(self.target)
    }
}

debug_as!([T: PodRow] Filler<T>, "Filler", |this| this.next);
