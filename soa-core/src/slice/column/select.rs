//! Copies the rows that a mask picks, one column at a time.

use core::mem::MaybeUninit;
use core::ops::Range;

use super::indexed::{copy, gather_values, pairs};
use crate::SimdLevel;
use crate::row::cursor::Pointer;
use crate::shape::Column;
use crate::slice::store::Strip;

/// The rows whose flags or indices are held at once. Few enough that they stay in the first cache.
pub(crate) const BATCH: usize = 4096;
/// The most rows that one [`Selection`] covers. Memory is fastest when a column is read for long, but
/// the bits lie on the stack, which small machines have little of.
pub(crate) const SPAN: usize = if usize::BITS < 64 { BATCH } else { 64 * BATCH };

/// Room for the bits of a [`Selection`].
pub(crate) type Bits = [MaybeUninit<u64>; SPAN / 64];

/// Some of at most [`SPAN`] consecutive rows.
pub(crate) struct Selection<'a> {
    /// Bit `i % 64` of word `i / 64` is set if row `i` is picked. The words that have rows are
    /// initialised, and their bits from `len` on are clear.
    bits: &'a mut Bits,
    len: usize,
    picked: usize,
}

impl<'a> Selection<'a> {
    /// One of no rows.
    #[inline]
    pub fn new(bits: &'a mut Bits) -> Self {
        Self { bits, len: 0, picked: 0 }
    }

    #[inline]
    pub fn clear(&mut self) {
        (self.len, self.picked) = (0, 0);
    }

    /// Adds rows, which are picked where `mask` is true. The rows so far must fill whole words.
    pub fn extend(&mut self, mask: &[bool]) {
        assert!(self.len.is_multiple_of(64) || mask.is_empty());
        let words = &mut self.bits[self.len / 64..][..mask.len().div_ceil(64)];
        let (whole, rest) = mask.as_chunks();
        words.iter_mut().zip(whole).for_each(|(word, flags)| _ = word.write(pack(flags)));
        if !rest.is_empty() {
            words[whole.len()]
                .write(rest.iter().rfold(0, |word, &flag| word << 1 | u64::from(flag)));
        }
        // SAFETY: each was just written.
        self.picked += count(unsafe { words.assume_init_ref() });
        self.len += mask.len();
    }

    /// Picks the other rows instead.
    pub fn invert(&mut self) {
        for (word, left) in self.bits.iter_mut().zip((1..=self.len).rev().step_by(64)) {
            // SAFETY: the word has rows.
            word.write(!unsafe { word.assume_init() } & u64::MAX >> 64usize.saturating_sub(left));
        }
        self.picked = self.len - self.picked;
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn picked(&self) -> usize {
        self.picked
    }

    #[inline]
    pub fn words(&self) -> &[u64] {
        // SAFETY: these words have rows.
        unsafe { self.bits[..self.len.div_ceil(64)].assume_init_ref() }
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
        // Words that pick all their rows go first, and often those rows are in place already.
        let words = self.words();
        let full = words.iter().take_while(|&&word| word == u64::MAX).count();
        if full > 0 && (from, source) != (to, target) {
            // SAFETY: the caller's promise.
            unsafe { copy(columns, (from, source), (to, target), 64 * full) };
        }
        // Vectors take the next words, and write up to 64 rows for each. The rest go by index, and
        // so do sparse masks, for which most cache lines need not be read.
        let dense = pod && self.picked - 64 * full >= (self.len - 64 * full) / 12;
        let level = if dense { SimdLevel::current() } else { SimdLevel::Portable };
        let (mut end, mut before_end) = (words.len(), self.picked);
        while end > full
            && (64 * end > self.len || before_end - count(&words[end - 1..end]) + 64 > room)
        {
            (end, before_end) = (end - 1, before_end - count(&words[end - 1..end]));
        }

        // SAFETY: the caller's promise. Values move in order and never up, and a vector is stored
        // over no value that is still to be loaded.
        unsafe {
            let by_index = |range: Range<usize>, mut target: usize, skip: SimdLevel| {
                let mut room = [MaybeUninit::uninit(); BATCH];
                for (first, words) in
                    (64 * range.start..).step_by(BATCH).zip(words[range].chunks(BATCH / 64))
                {
                    let indices = indices(words, &mut room);
                    for (from, to, size) in pairs(columns, from, to) {
                        if compressor(skip, size).is_none() {
                            gather_values(
                                from.at(source + first, size),
                                (to, target),
                                size,
                                indices,
                                usize::from,
                            );
                        }
                    }
                    target += indices.len();
                }
            };
            if end > full {
                let (source, target, mut left_out) =
                    (source + 64 * full, target + 64 * full, false);
                for (from, to, size) in pairs(columns, from, to) {
                    match compressor(level, size) {
                        Some(compress) => {
                            compress(from.at(source, size), to.at(target, size), &words[full..end])
                        }
                        None => left_out = true,
                    }
                }
                if left_out {
                    by_index(full..end, target, level);
                }
            }
            by_index(end..words.len(), target + before_end, SimdLevel::Portable);
        }
    }
}

#[inline]
fn pack(flags: &[bool; 64]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: x86-64 always has these instructions.
    unsafe {
        use core::arch::x86_64::{__m128i, _mm_movemask_epi8, _mm_slli_epi64};
        let sixteens: [__m128i; 4] = bytemuck::cast(flags.map(u8::from));
        bytemuck::cast(sixteens.map(|flags| _mm_movemask_epi8(_mm_slli_epi64::<7>(flags)) as u16))
    }
    #[cfg(not(target_arch = "x86_64"))]
    {
        // The product has the lowest bit of each of eight bytes in its top byte.
        let eights: [[u8; 8]; 8] = bytemuck::cast(flags.map(u8::from));
        let top = |eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        (0..8).fold(0, |word, k| word | top(eights[k]) << (8 * k))
    }
}

/// Calls `visit` with each row that `words` picks.
#[inline(always)]
pub(crate) fn each_picked(words: &[u64], mut visit: impl FnMut(usize)) {
    for (w, mut word) in words.iter().copied().enumerate() {
        while word != 0 {
            visit(64 * w + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

/// The rows that the words of one batch pick.
fn indices<'a>(words: &[u64], room: &'a mut [MaybeUninit<u16>; BATCH]) -> &'a [u16] {
    let mut found = 0;
    each_picked(words, |row| {
        room[found % BATCH].write(row as u16);
        found += 1;
    });
    // SAFETY: that many were written.
    unsafe { room[..found].assume_init_ref() }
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
