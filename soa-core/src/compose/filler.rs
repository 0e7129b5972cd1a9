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
    /// Each key has written from its offset up to `next[key]`, which is within the rows. None is read
    /// until each key has ended at the next offset.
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
        filler.fill(pairs)?;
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
        let room = self.target.range(key)?;
        let place = self.next[key] as usize;
        if place == room.end {
            return Err(self.surplus(key));
        }
        // SAFETY: the place lies within the key's rows, which `self` holds exclusively.
        unsafe { self.target.rows.write(place, row) };
        self.next[key] += 1;
        Ok(())
    }

    /// Pushes each pair. A key with too many rows may overwrite those of others; `finish` refuses that.
    ///
    /// In a function of its own, the loop has registers enough.
    #[inline(never)]
    fn fill(&mut self, pairs: impl Iterator<Item = (usize, T)>) -> Result<(), Error> {
        let (rows, len) = (self.target.rows, self.target.offsets()[self.next.len()] as usize);
        let (keys, next) = (self.next.len(), &mut self.next[..]);
        for (key, row) in pairs {
            let next = next.get_mut(key).ok_or(Error::KeyOutOfRange { key, keys })?;
            let place = *next as usize;
            if place == len {
                return Err(self.surplus(key));
            }
            *next += 1;
            // SAFETY: the place lies within the rows, which `self` holds exclusively.
            unsafe { rows.write(place, row) };
        }
        Ok(())
    }

    /// The error for one more row of `key`.
    #[cold]
    fn surplus(&self, key: usize) -> Error {
        let (start, end) = (self.target.offsets()[key], self.target.offsets()[key + 1]);
        let given = (self.next[key] - start) as usize + 1;
        Error::Miscounted { key, counted: (end - start) as usize, given }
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
