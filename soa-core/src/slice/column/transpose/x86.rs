//! Transposes in the vector registers of x86-64.
//!
//! Structs are loaded in assembly. Their padding is uninitialised, which Rust's own loads must not
//! turn into a vector; to assembly it is some bytes, which no column keeps.

use core::arch::asm;
use core::arch::x86_64::*;

use super::planes::{Engine, Planes};
use crate::SimdLevel;
use crate::row::cursor::Pointer;

/// The engine for rows of `stride` bytes, which is at least 16.
#[inline]
pub(super) fn engine(stride: usize) -> Option<Engine> {
    Some(match (SimdLevel::current(), stride) {
        (SimdLevel::Portable, _) => return None,
        (SimdLevel::Avx512, 17..) => {
            Engine { width: 64, masked: true, split: split_64, join: join_64 }
        }
        (_, 32..) => Engine { width: 32, masked: false, split: split_32, join: join_32 },
        _ => Engine { width: 16, masked: false, split: split_16, join: join_16 },
    })
}

/// An array of `$value` for each `$i`, with no loop or closure that could be left out of line.
macro_rules! each {
    ($i:ident in [$($n:literal)*] => $value:expr) => { [$({ let $i: usize = $n; $value }),*] };
    ($i:ident < 4 => $value:expr) => { each!($i in [0 1 2 3] => $value) };
    ($i:ident < 8 => $value:expr) => { each!($i in [0 1 2 3 4 5 6 7] => $value) };
    ($i:ident < 16 => $value:expr) => { each!($i in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] => $value) };
}

/// Transposes four vectors of `$v`, from `$first` on, within each of their 16-byte lanes.
macro_rules! in_lanes {
    ($v:ident[$first:expr], $low:ident $high:ident $low_pairs:ident $high_pairs:ident) => {{
        let [a, b, c, d] = each!(i < 4 => $v[$first + i]);
        let (p, q, r, s) = ($low(a, b), $high(a, b), $low(c, d), $high(c, d));
        [$low_pairs(p, r), $high_pairs(p, r), $low_pairs(q, s), $high_pairs(q, s)]
    }};
}

#[inline]
#[target_feature(enable = "avx2")]
fn quads(v: [__m256i; 4]) -> [__m256i; 4] {
    in_lanes!(v[0], _mm256_unpacklo_epi32 _mm256_unpackhi_epi32 _mm256_unpacklo_epi64 _mm256_unpackhi_epi64)
}

macro_rules! square_8 {
    ($v:expr) => {{
        let [a, b, c, d, e, f, g, h] = $v;
        let (top, bottom) = (quads([a, b, c, d]), quads([e, f, g, h]));
        each!(j < 8 => match j / 4 {
            0 => _mm256_permute2x128_si256::<0x20>(top[j % 4], bottom[j % 4]),
            _ => _mm256_permute2x128_si256::<0x31>(top[j % 4], bottom[j % 4]),
        })
    }};
}

macro_rules! square_16 {
    ($v:expr) => {{
        let v = $v;
        let groups = each!(g < 4 => in_lanes!(v[4 * g], _mm512_unpacklo_epi32 _mm512_unpackhi_epi32 _mm512_unpacklo_epi64 _mm512_unpackhi_epi64));
        let (even, odd) = (_mm512_shuffle_i32x4::<0x88>, _mm512_shuffle_i32x4::<0xDD>);
        let lanes = each!(k < 4 => {
            let [a, b, c, d] = each!(g < 4 => groups[g][k]);
            let (p, q, r, s) = (even(a, b), odd(a, b), even(c, d), odd(c, d));
            [even(p, r), even(q, s), odd(p, r), odd(q, s)]
        });
        each!(j < 16 => lanes[j % 4][j / 4])
    }};
}

/// Declares the two transposes for `$planes` vectors of `$rows` rows. `$load` and `$store` move
/// vector `$i` of the windows from `$at` on, and `$turn` transposes all the vectors.
macro_rules! transposes {
    (
        $features:literal, $split:ident, $join:ident, $planes:tt of $vector:ty, $rows:literal rows, $turn:ident,
        |$at:ident, $stride:ident, $bytes:ident, $i:ident, $v:ident| $load:block, $store:block
    ) => {
        #[target_feature(enable = $features)]
        unsafe fn $split(windows: Pointer, $stride: usize, $bytes: usize, count: usize, planes: &Planes) {
            for next in (0..count).step_by($rows) {
                let first = next.min(count - $rows);
                // SAFETY: the contract of `Transpose`.
                unsafe {
                    let $at = windows.add(first * $stride).as_ptr();
                    let turned = $turn!(each!($i < $planes => $load));
                    each!(j < $planes => if let Some(plane) = planes[j] {
                        plane.add(4 * first).cast::<$vector>().write_unaligned(turned[j]);
                    });
                }
            }
        }

        #[target_feature(enable = $features)]
        unsafe fn $join(windows: Pointer, $stride: usize, $bytes: usize, count: usize, planes: &Planes) {
            let planes = each!(j < $planes => planes[j].map_or(ZEROS.as_ptr().cast::<u8>(), |plane| plane.as_ptr()));
            for next in (0..count).step_by($rows) {
                let first = next.min(count - $rows);
                // SAFETY: the contract of `Transpose`.
                unsafe {
                    let $at = windows.add(first * $stride).as_ptr();
                    let turned = $turn!(each!(j < $planes => planes[j].add(4 * first).cast::<$vector>().read_unaligned()));
                    each!($i < $planes => {
                        let $v = turned[$i];
                        $store
                    });
                }
            }
        }
    };
}

static ZEROS: [u32; super::BLOCK] = [0; _];

macro_rules! two_squares_4 {
    ($v:expr) => {
        quads($v)
    };
}

// A vector holds the windows of rows `i` and `i + 4`.
transposes! {
    "avx2", split_16, join_16, 4 of __m256i, 8 rows, two_squares_4,
    |at, stride, _bytes, i, v| {
        let v;
        asm!(
            "vmovdqu {v:x}, [{low}]",
            "vinserti128 {v}, {v}, [{high}], 1",
            v = out(ymm_reg) v,
            low = in(reg) at.add(i * stride),
            high = in(reg) at.add((i + 4) * stride),
            options(pure, readonly, nostack, preserves_flags),
        );
        v
    }, { _mm256_storeu2_m128i(at.add((i + 4) * stride).cast(), at.add(i * stride).cast(), v) }
}

transposes! {
    "avx2", split_32, join_32, 8 of __m256i, 8 rows, square_8,
    |at, stride, _bytes, i, v| {
        let v;
        asm!(
            "vmovdqu {v}, [{window}]",
            v = out(ymm_reg) v,
            window = in(reg) at.add(i * stride),
            options(pure, readonly, nostack, preserves_flags),
        );
        v
    }, { _mm256_storeu_si256(at.add(i * stride).cast(), v) }
}

transposes! {
    "avx512f,avx512bw", split_64, join_64, 16 of __m512i, 16 rows, square_16,
    |at, stride, bytes, i, v| {
        let v: __m512i;
        asm!(
            "vmovdqu8 {v}{{{mask}}}{{z}}, [{window}]",
            v = out(zmm_reg) v,
            mask = in(kreg) u64::MAX >> (64 - bytes),
            window = in(reg) at.add(i * stride),
            options(pure, readonly, nostack, preserves_flags),
        );
        v
    }, { _mm512_mask_storeu_epi8(at.add(i * stride).cast(), u64::MAX >> (64 - bytes), v) }
}
