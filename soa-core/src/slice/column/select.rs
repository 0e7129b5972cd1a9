//! Copies the rows that a mask picks, one column at a time.

use core::mem::MaybeUninit;

use super::indexed::{copy, gather_values, pairs};
use crate::SimdLevel;
use crate::row::cursor::Pointer;
use crate::shape::Column;
use crate::slice::store::Strip;

/// The most rows that one [`Selection`] covers. Few enough that it stays in the first cache.
pub(crate) const BATCH: usize = 4096;

/// Some of at most [`BATCH`] consecutive rows.
pub(crate) struct Selection {
    /// Bit `i % 64` of word `i / 64` is set if row `i` is picked. Bits from `len` on are clear.
    words: [u64; BATCH / 64],
    len: usize,
    picked: usize,
}

impl Selection {
    /// The rows where `mask` is true.
    pub fn new(mask: &[bool]) -> Self {
        let pack = |flags: &[bool; 64]| {
            // The product has the lowest bit of each of eight bytes in its top byte.
            let eights: [[u8; 8]; 8] = bytemuck::cast(flags.map(u8::from));
            let top = |eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
            (0..8).fold(0, |word, k| word | top(eights[k]) << (8 * k))
        };
        let (mut words, (whole, rest)) = ([0; BATCH / 64], mask.as_chunks());
        words[..whole.len()].iter_mut().zip(whole).for_each(|(word, flags)| *word = pack(flags));
        if !rest.is_empty() {
            let mut flags = [false; 64];
            flags[..rest.len()].copy_from_slice(rest);
            words[whole.len()] = pack(&flags);
        }
        Self { words, len: mask.len(), picked: count(&words[..mask.len().div_ceil(64)]) }
    }

    /// The other rows.
    pub fn inverse(&self) -> Self {
        let mut words = [0; BATCH / 64];
        for (w, left) in (1..=self.len).rev().step_by(64).enumerate() {
            words[w] = !self.words[w] & u64::MAX >> 64usize.saturating_sub(left);
        }
        Self { words, len: self.len, picked: self.len - self.picked }
    }

    pub fn picked(&self) -> usize {
        self.picked
    }

    /// Copies the bits of the picked rows, counted from `source`, to the rows from `target` on.
    ///
    /// # Safety
    ///
    /// Both stores have `columns`, which are `pod` if that says so, and `from` has all the rows that
    /// the mask covered. `room` rows from `target` on may be overwritten, and are enough. The two
    /// ranges are apart, or else `target` is at most `source`.
    pub unsafe fn copy(
        &self,
        (columns, pod): (&[Column], bool),
        (from, source): (&[Pointer], usize),
        (to, target): (&[Pointer], usize),
        room: usize,
    ) {
        if self.picked == self.len {
            // SAFETY: the caller's promise.
            return unsafe { copy(columns, (from, source), (to, target), self.len) };
        }
        // Vectors take the first words, and write up to 64 rows for each. The rest go by index, and
        // so do sparse masks, for which most cache lines need not be read.
        let dense = pod && self.picked >= self.len / 12;
        let level = if dense { SimdLevel::current() } else { SimdLevel::Portable };
        let compressor = |size| compressor(level, size);
        let (mut head, mut in_head) = (0, 0);
        while dense && head < self.len / 64 && in_head + 64 <= room {
            (head, in_head) = (head + 1, in_head + self.words[head].count_ones() as usize);
        }
        let all_compress = columns.iter().all(|column| compressor(column.size).is_some());
        let mut room = [MaybeUninit::uninit(); BATCH];
        let indices = self.indices(if all_compress { head } else { 0 }, &mut room);
        let tail = &indices[indices.len() - (self.picked - in_head)..];

        // SAFETY: the caller's promise. Values move in order and never up, and a vector is stored
        // over no value that is still to be loaded.
        unsafe {
            for (from, to, size) in pairs(columns, from, to) {
                let (mut indices, mut target) = (indices, target);
                if let Some(compress) = compressor(size) {
                    compress(from.at(source, size), to.at(target, size), &self.words[..head]);
                    (indices, target) = (tail, target + in_head);
                }
                gather_values(from.at(source, size), (to, target), size, indices, usize::from);
            }
        }
    }

    /// Calls `visit` with each picked row from word `first` on.
    #[inline(always)]
    pub fn for_each(&self, first: usize, mut visit: impl FnMut(usize)) {
        for w in first..self.len.div_ceil(64) {
            let mut word = self.words[w];
            while word != 0 {
                visit(64 * w + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }

    /// The picked rows from word `first` on.
    fn indices<'a>(&self, first: usize, room: &'a mut [MaybeUninit<u16>; BATCH]) -> &'a [u16] {
        let mut found = 0;
        self.for_each(first, |row| {
            room[found % BATCH].write(row as u16);
            found += 1;
        });
        // SAFETY: that many were written.
        unsafe { room[..found].assume_init_ref() }
    }
}

fn count(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

#[cfg(target_arch = "x86_64")]
use super::compress::compressor;

#[cfg(not(target_arch = "x86_64"))]
fn compressor(_: SimdLevel, _: usize) -> Option<super::Compressor> {
    None
}
