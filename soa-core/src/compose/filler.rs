//! Building an association: count, then fill.

use alloc::vec::Vec;

use super::Association;
use crate::{Error, PodRow};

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
        let mut next = room_for(counts.len())?;
        next.extend_from_slice(counts);
        Filler::new(next)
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
        let (pairs, mut counts) = (pairs.into_iter(), room_for(keys)?);
        counts.resize(keys, 0);
        let mut room = u32::MAX;
        for (key, _) in pairs.clone() {
            room = room.checked_sub(1).ok_or(Error::AssociationTooLarge)?;
            *counts.get_mut(key).ok_or(Error::KeyOutOfRange { key, keys })? += 1;
        }
        let mut filler = Filler::new(counts)?;
        filler.fill_apart(pairs)?;
        filler.finish()
    }
}

/// An empty list with room for a number for each key.
fn room_for(keys: usize) -> Result<Vec<u32>, Error> {
    let mut list = Vec::new();
    list.try_reserve_exact(keys).map_err(|_| Error::OutOfMemory { bytes: 4 * keys })?;
    Ok(list)
}

impl<T: PodRow> Filler<T> {
    fn new(mut counts: Vec<u32>) -> Result<Self, Error> {
        // SAFETY: the filler lets go of it only once each row is written.
        let target = unsafe { Association::blank(&counts) }?;
        counts.copy_from_slice(&target.offsets()[..target.key_count()]);
        Ok(Self { target, next: counts })
    }

    /// Appends a row to those of `key`.
    ///
    /// # Errors
    ///
    /// If there is no such key, or it already has the rows that were counted. Nothing changes.
    #[inline]
    pub fn push(&mut self, key: usize, row: T) -> Result<(), Error> {
        self.fill([(key, row)])
    }

    /// In a function of its own, the loop has registers enough.
    #[inline(never)]
    fn fill_apart(&mut self, pairs: impl Iterator<Item = (usize, T)>) -> Result<(), Error> {
        self.fill(pairs)
    }

    #[inline(always)]
    fn fill(&mut self, pairs: impl IntoIterator<Item = (usize, T)>) -> Result<(), Error> {
        // These copies stay in registers, since no write of a row can change them.
        let (rows, next) = (self.target.rows, &mut self.next[..]);
        let ends = &self.target.offsets()[1..][..next.len()];
        for (key, row) in pairs {
            if key >= next.len() || next[key] == ends[key] {
                let counted = self.target.range(key)?.len();
                return Err(Error::Miscounted { key, counted, given: counted + 1 });
            }
            let place = next[key];
            next[key] += 1;
            // SAFETY: the place lies within the key's rows, which `self` holds exclusively.
            unsafe { rows.write(place as usize, row) };
        }
        Ok(())
    }

    /// The association.
    ///
    /// # Errors
    ///
    /// If a key has fewer rows than were counted.
    pub fn finish(self) -> Result<Association<T>, Error> {
        let ends = &self.target.offsets()[1..];
        if self.next == ends {
            return Ok(self.target);
        }
        let key = self.next.iter().zip(ends).take_while(|(next, end)| next == end).count();
        let room = self.target.range(key)?;
        let given = self.next[key] as usize - room.start;
        Err(Error::Miscounted { key, counted: room.len(), given })
    }
}

debug_as!([T: PodRow] Filler<T>, "Filler", |this| this.next);
