//! Moves between columns and the vectors of x86-64.

use core::arch::x86_64::*;

use super::window::Lanes;
use crate::row::cursor::Pointer;

impl Lanes for __m256i {
    const ROWS: usize = 8;

    #[inline(always)]
    unsafe fn zero() -> Self {
        bytemuck::Zeroable::zeroed()
    }

    #[inline(always)]
    unsafe fn insert(self, from: Pointer, size: usize, byte: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let values = match size {
                1 => _mm256_cvtepu8_epi32(_mm_loadl_epi64(from.as_ptr().cast())),
                2 => _mm256_cvtepu16_epi32(from.cast().read_unaligned()),
                _ => return from.cast().read_unaligned(),
            };
            _mm256_or_si256(self, _mm256_sllv_epi32(values, _mm256_set1_epi32(8 * byte as i32)))
        }
    }

    #[inline(always)]
    unsafe fn extract(self, to: Pointer, size: usize, byte: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            if size == 4 {
                return to.cast().write_unaligned(self);
            }
            // Each half gathers its values in its first bytes, and then the halves are joined.
            let picks = if size == 1 { 0x0C08_0400 } else { 0x0D0C_0908_0504_0100 };
            let picks = _mm256_add_epi8(_mm256_set1_epi64x(picks), _mm256_set1_epi8(byte as i8));
            let packed = _mm256_shuffle_epi8(self, picks);
            let (low, high) =
                (_mm256_castsi256_si128(packed), _mm256_extracti128_si256::<1>(packed));
            match size {
                1 => _mm_storel_epi64(to.as_ptr().cast(), _mm_unpacklo_epi32(low, high)),
                _ => to.cast().write_unaligned(_mm_unpacklo_epi64(low, high)),
            }
        }
    }

    #[inline(always)]
    unsafe fn load_halves(from: Pointer) -> [Self; 2] {
        // SAFETY: the caller's promise.
        unsafe {
            let from = from.cast::<f32>().as_ptr();
            let a = _mm256_loadu2_m128(from.add(8), from);
            let b = _mm256_loadu2_m128(from.add(12), from.add(4));
            [
                _mm256_castps_si256(_mm256_shuffle_ps::<0x88>(a, b)),
                _mm256_castps_si256(_mm256_shuffle_ps::<0xDD>(a, b)),
            ]
        }
    }

    #[inline(always)]
    unsafe fn store_halves([low, high]: [Self; 2], to: Pointer) {
        // SAFETY: the caller's promise.
        unsafe {
            let (a, b) = (_mm256_unpacklo_epi32(low, high), _mm256_unpackhi_epi32(low, high));
            to.cast().write_unaligned(_mm256_permute2x128_si256::<0x20>(a, b));
            to.add(32).cast().write_unaligned(_mm256_permute2x128_si256::<0x31>(a, b));
        }
    }
}

/// For `vpermt2d`: lane `i` takes lane `first + i % 2 * odd + i / 2 * pair` of the two vectors.
const fn picks(first: i32, odd: i32, pair: i32) -> __m512i {
    let (mut lanes, mut i) = ([0; 16], 0);
    while i < 16 {
        lanes[i as usize] = first + i % 2 * odd + i / 2 * pair;
        i += 1;
    }
    // SAFETY: a vector is its lanes.
    unsafe { core::mem::transmute::<[i32; 16], __m512i>(lanes) }
}

impl Lanes for __m512i {
    const ROWS: usize = 16;

    #[inline(always)]
    unsafe fn zero() -> Self {
        // SAFETY: the caller's promise.
        unsafe { _mm512_setzero_si512() }
    }

    #[inline(always)]
    unsafe fn insert(self, from: Pointer, size: usize, byte: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let values = match size {
                1 => _mm512_cvtepu8_epi32(from.cast().read_unaligned()),
                2 => _mm512_cvtepu16_epi32(from.cast().read_unaligned()),
                _ => return from.cast().read_unaligned(),
            };
            _mm512_or_si512(self, _mm512_sllv_epi32(values, _mm512_set1_epi32(8 * byte as i32)))
        }
    }

    #[inline(always)]
    unsafe fn extract(self, to: Pointer, size: usize, byte: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            let values = _mm512_srlv_epi32(self, _mm512_set1_epi32(8 * byte as i32));
            match size {
                1 => to.cast().write_unaligned(_mm512_cvtepi32_epi8(values)),
                2 => to.cast().write_unaligned(_mm512_cvtepi32_epi16(values)),
                _ => to.cast().write_unaligned(self),
            }
        }
    }

    #[inline(always)]
    unsafe fn load_halves(from: Pointer) -> [Self; 2] {
        // SAFETY: the caller's promise.
        unsafe {
            let [a, b] = from.cast::<[Self; 2]>().read_unaligned();
            let low = _mm512_permutex2var_epi32(a, const { picks(0, 2, 4) }, b);
            [low, _mm512_permutex2var_epi32(a, const { picks(1, 2, 4) }, b)]
        }
    }

    #[inline(always)]
    unsafe fn store_halves([low, high]: [Self; 2], to: Pointer) {
        // SAFETY: the caller's promise.
        unsafe {
            let first = _mm512_permutex2var_epi32(low, const { picks(0, 16, 1) }, high);
            let second = _mm512_permutex2var_epi32(low, const { picks(8, 16, 1) }, high);
            to.cast().write_unaligned([first, second]);
        }
    }
}
