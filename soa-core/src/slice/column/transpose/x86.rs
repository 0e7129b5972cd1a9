//! Transposes in the vector registers of x86-64.
//!
//! Structs are loaded in assembly. Their padding is uninitialised, which Rust's own loads must not
//! turn into a vector; to assembly it is some bytes, which no column keeps.

use core::arch::asm;
use core::arch::x86_64::*;
use core::ops::Range;

use super::window::{Cut, Lanes, join, split};
#[cfg(feature = "alloc")]
use crate::bulk::Index;
use crate::row::cursor::Pointer;
use crate::slice::column::prefetch;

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

/// Declares the passes for a window of `$planes` planes. `$load` loads vector `$i` of the
/// windows and `$store` stores all, where `$at` gives the window of each row. `$turn` transposes all the vectors.
macro_rules! passes {
    (
        $pass:ident $convert:ident $gather:ident, $features:literal, $planes:tt of $vector:ty, $turn:ident,
        |$at:ident, $bytes:ident, $i:ident, $v:ident| $load:block, $store:block
    ) => {
        /// `place` gives the window of each of `rows`.
        #[inline]
        #[target_feature(enable = $features)]
        unsafe fn $pass<C: Cut, const SPLIT: bool>(starts: &[Pointer], rows: Range<usize>, place: impl Fn(usize) -> Pointer) {
            let window = &C::WINDOW;
            let ($bytes, mut next) = (window.bytes, rows.start);
            while next < rows.end {
                let row = next.min(rows.end - <$vector>::ROWS);
                next += <$vector>::ROWS;
                let $at = |i: usize| place(row + i).as_ptr();
                // SAFETY: the caller's promise.
                unsafe {
                    if const { SPLIT } {
                        let planes = $turn!(each!($i < $planes => $load));
                        each!(j < $planes => split(&window.leaves[j], [planes[j], planes[(j + 1) % $planes]], starts, row));
                    } else {
                        let mut planes = [<$vector>::zero(); $planes];
                        each!(j < $planes => join(&window.leaves[j], &mut planes[j..], starts, row));
                        let turned = $turn!(planes);
                        let $v = turned;
                        $store;
                    }
                }
            }
        }

        #[target_feature(enable = $features)]
        pub(super) unsafe fn $convert<T, C: Cut, const SPLIT: bool>(rows: Pointer, starts: &[Pointer], first: usize, count: usize, ahead: bool) {
            // SAFETY: the contract of `Pass`. The window lies within each row.
            unsafe {
                let windows = rows.add(const { C::WINDOW.start });
                let window = move |row: usize| windows.add(row * size_of::<T>());
                if !ahead {
                    return $pass::<C, SPLIT>(starts, first..first + count, window);
                }
                $pass::<C, SPLIT>(starts, first..first + count, move |row| {
                    // The processor's own prefetcher stops at each page.
                    prefetch(window(row).as_ptr().wrapping_add(16 << 10));
                    window(row)
                })
            }
        }

        #[cfg(feature = "alloc")]
        #[target_feature(enable = $features)]
        pub(super) unsafe fn $gather<C: Cut, I: Index>((from, len): (&[Pointer], usize), to: &[Pointer], first: usize, indices: &[I], spare: Pointer) {
            const AHEAD: usize = 64;
            let bytes = const { C::WINDOW.bytes };
            // SAFETY: the contract of `BundlePass`, and no index past the end is read.
            unsafe {
                let bundle = move |row: usize| spare.add(row * bytes);
                let wanted = move |i: usize| bundle(indices.get_unchecked(i).widen());
                $pass::<C, false>(from, first..len, bundle);
                let mut rest = first..indices.len();
                // Past the second cache, it pays to have many reads under way at once.
                if (len - first) * bytes > 1 << 21 {
                    rest.start = rest.end - AHEAD;
                    $pass::<C, true>(to, first..rest.start, move |i| {
                        _mm_prefetch::<_MM_HINT_T0>(wanted(i + AHEAD).as_ptr().cast());
                        wanted(i)
                    });
                }
                $pass::<C, true>(to, rest, wanted);
            }
        }
    };
}

macro_rules! two_squares_4 {
    ($v:expr) => {
        quads($v)
    };
}

// A vector holds the windows of rows `i` and `i + 4`.
passes! {
    pass_16 convert_16 gather_16, "avx2", 4 of __m256i, two_squares_4,
    |at, _bytes, i, v| {
        let v;
        asm!(
            "vmovdqu {v:x}, [{low}]",
            "vinserti128 {v}, {v}, [{high}], 1",
            v = out(ymm_reg) v,
            low = in(reg) at(i),
            high = in(reg) at(i + 4),
            options(pure, readonly, nostack, preserves_flags),
        );
        v
    }, {
        // In the order of the rows, since a narrow row's window covers the start of the next.
        each!(i < 4 => _mm_storeu_si128(at(i).cast(), _mm256_castsi256_si128(v[i])));
        each!(i < 4 => _mm_storeu_si128(at(i + 4).cast(), _mm256_extracti128_si256::<1>(v[i])))
    }
}

passes! {
    pass_32 convert_32 gather_32, "avx2", 8 of __m256i, square_8,
    |at, _bytes, i, v| {
        let v;
        asm!(
            "vmovdqu {v}, [{window}]",
            v = out(ymm_reg) v,
            window = in(reg) at(i),
            options(pure, readonly, nostack, preserves_flags),
        );
        v
    }, { each!(i < 8 => _mm256_storeu_si256(at(i).cast(), v[i])) }
}

passes! {
    pass_64 convert_64 gather_64, "avx512f,avx512bw", 16 of __m512i, square_16,
    |at, bytes, i, v| {
        let v: __m512i;
        asm!(
            "vmovdqu8 {v}{{{mask}}}{{z}}, [{window}]",
            v = out(zmm_reg) v,
            mask = in(kreg) u64::MAX >> (64 - bytes),
            window = in(reg) at(i),
            options(pure, readonly, nostack, preserves_flags),
        );
        v
    }, { each!(i < 16 => _mm512_mask_storeu_epi8(at(i).cast(), u64::MAX >> (64 - bytes), v[i])) }
}
