//! Packs the values that a mask picks, with the vector instructions of x86-64.

use core::arch::x86_64::*;

use super::Compressor;
use crate::SimdLevel;
use crate::row::cursor::Pointer;

const AVX2: [Compressor; 4] = [avx2_bytes, avx2_words, avx2_dwords, avx2_qwords];

/// The function for values of `size` bytes, if `level` has one. The processor must have that level.
#[inline]
pub(super) fn compressor(level: SimdLevel, size: usize) -> Option<Compressor> {
    let by_size: [Compressor; 4] = match level {
        SimdLevel::Avx512 => [avx512_bytes, avx512_words, avx512_dwords, avx512_qwords],
        SimdLevel::Avx2 => AVX2,
        SimdLevel::Portable => return None,
    };
    Some(match size {
        1 | 2 | 4 | 8 => by_size[size.ilog2() as usize],
        3 => in_parts::<3, 1>,
        6 => in_parts::<3, 2>,
        12 => in_parts::<3, 4>,
        16 => in_parts::<2, 8>,
        _ => return None,
    })
}

/// Packs values of `PARTS` parts of `SIZE` bytes, by repeating each bit of the mask for each part.
#[target_feature(enable = "bmi2,popcnt")]
unsafe fn in_parts<const PARTS: usize, const SIZE: usize>(
    mut from: Pointer,
    mut to: Pointer,
    words: &[u64],
) {
    // The level may have been lowered since, but the processor still has AVX2.
    let compress = compressor(SimdLevel::current(), SIZE).unwrap_or(AVX2[SIZE.ilog2() as usize]);
    let firsts = (0..16).fold(0, |firsts, i| firsts | 1 << (i * PARTS));
    for words in words.chunks(16) {
        let mut repeated = [0u64; 16 * 3 + 1];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut repeated);
        for (i, &bits) in bytemuck::cast_slice::<u64, u16>(words).iter().enumerate() {
            let bits = _pdep_u64(bits.into(), firsts) * ((1 << PARTS) - 1);
            bytes[2 * PARTS * i..][..8].copy_from_slice(&bits.to_le_bytes());
        }
        let picked: u32 = words.iter().map(|word| word.count_ones()).sum();
        // SAFETY: the contract of `Compressor`, since 64 parts take no more room than 64 values.
        unsafe {
            compress(from, to, &repeated[..PARTS * words.len()]);
            from = from.add(64 * words.len() * PARTS * SIZE);
            to = to.add(picked as usize * PARTS * SIZE);
        }
    }
}

/// For each mask of `N / WIDTH` bits, the positions of the `WIDTH` parts of each picked value.
const fn shuffles<const MASKS: usize, const N: usize>() -> [[u8; N]; MASKS] {
    let width = N / MASKS.ilog2() as usize;
    let (mut table, mut mask) = ([[0; N]; MASKS], 0);
    while mask < MASKS {
        let (mut part, mut next) = (0, 0);
        while part < N {
            table[mask][next] = part as u8;
            next += mask >> (part / width) & 1;
            part += 1;
        }
        mask += 1;
    }
    table
}

static EIGHT_SINGLES: [[u8; 8]; 256] = shuffles();
static EIGHT_PAIRS: [[u8; 16]; 256] = shuffles();
static FOUR_PAIRS: [[u8; 8]; 16] = shuffles();

/// Declares compressors. Each step packs `$lanes` values from `$from` by `$mask`, and stores all the
/// lanes at `$to`.
macro_rules! compressors {
    ($features:literal, |$from:ident, $to:ident, $mask:ident| $($name:ident: $lanes:literal of $size:literal $step:block)*) => {$(
        #[target_feature(enable = $features)]
        unsafe fn $name(from: Pointer, to: Pointer, words: &[u64]) {
            let (mut $from, mut $to) = (from.as_ptr(), to.as_ptr());
            for &word in words {
                for step in 0..64 / $lanes {
                    let $mask = (word >> (step * $lanes)) as usize & ((1 << $lanes) - 1);
                    // SAFETY: the contract of `Compressor`.
                    unsafe {
                        $step;
                        $from = $from.add($lanes * $size);
                        $to = $to.add($mask.count_ones() as usize * $size);
                    }
                }
            }
        }
    )*};
}

compressors! {
    "avx2,popcnt,bmi2", |from, to, mask|
    avx2_bytes: 8 of 1 {
        let order = _mm_loadl_epi64(EIGHT_SINGLES[mask].as_ptr().cast());
        _mm_storel_epi64(to.cast(), _mm_shuffle_epi8(_mm_loadl_epi64(from.cast()), order))
    }
    avx2_words: 8 of 2 {
        let order = _mm_loadu_si128(EIGHT_PAIRS[mask].as_ptr().cast());
        _mm_storeu_si128(to.cast(), _mm_shuffle_epi8(_mm_loadu_si128(from.cast()), order))
    }
    avx2_dwords: 8 of 4 {
        let order = _mm256_cvtepu8_epi32(_mm_loadl_epi64(EIGHT_SINGLES[mask].as_ptr().cast()));
        let packed = _mm256_permutevar8x32_epi32(_mm256_loadu_si256(from.cast()), order);
        _mm256_storeu_si256(to.cast(), packed)
    }
    avx2_qwords: 4 of 8 {
        let order = _mm256_cvtepu8_epi32(_mm_loadl_epi64(FOUR_PAIRS[mask].as_ptr().cast()));
        let packed = _mm256_permutevar8x32_epi32(_mm256_loadu_si256(from.cast()), order);
        _mm256_storeu_si256(to.cast(), packed)
    }
}

// They pack in a register, since packing straight to memory is very slow on AMD's Zen 4.
compressors! {
    "avx512f,avx512bw,avx512vl,avx512dq,popcnt,bmi2", |from, to, mask|
    avx512_bytes: 16 of 1 {
        let values = _mm512_cvtepu8_epi32(_mm_loadu_si128(from.cast()));
        let packed = _mm512_mask_compress_epi32(values, mask as u16, values);
        _mm_storeu_si128(to.cast(), _mm512_cvtepi32_epi8(packed))
    }
    avx512_words: 16 of 2 {
        let values = _mm512_cvtepu16_epi32(_mm256_loadu_si256(from.cast()));
        let packed = _mm512_mask_compress_epi32(values, mask as u16, values);
        _mm256_storeu_si256(to.cast(), _mm512_cvtepi32_epi16(packed))
    }
    avx512_dwords: 16 of 4 {
        let values = _mm512_loadu_si512(from.cast());
        _mm512_storeu_si512(to.cast(), _mm512_mask_compress_epi32(values, mask as u16, values))
    }
    avx512_qwords: 8 of 8 {
        let values = _mm512_loadu_si512(from.cast());
        _mm512_storeu_si512(to.cast(), _mm512_mask_compress_epi64(values, mask as u8, values))
    }
}
