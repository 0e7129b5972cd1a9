//! Moves of columns, whose values are known only by their size.
//!
//! They are compiled once for all structs. Values move as untyped bytes, which keeps their padding
//! and their pointers' provenance. Only `pod` values, which have neither, pass through vector intrinsics.

use core::ptr::NonNull;

/// Runs `$body` with `$size` as a constant if it is a common one, so that a copy is one instruction.
macro_rules! by_size {
    ($size:ident, $body:expr) => {
        by_size!($size, $body, 1 2 4 8 12 16 24 32 64)
    };
    ($size:ident, $body:expr, $($common:literal)*) => {
        match $size {
            0 => {}
            $($common => {
                let $size = $common;
                $body
            })*
            _ => $body,
        }
    };
}

#[cfg(all(feature = "alloc", target_arch = "x86_64"))]
mod compress;
#[cfg_attr(not(feature = "alloc"), allow(dead_code))] // Only containers sort and retain.
pub(crate) mod indexed;
#[cfg(feature = "alloc")]
pub(crate) mod permute;
#[cfg(feature = "alloc")]
pub(crate) mod select;
pub(crate) mod transpose;
pub(crate) mod whole;

/// Packs the `pod` values that `words` picks, 64 for each word. It may write as many as 64 values
/// past those that earlier words picked. If the two overlap, `to` is at or before `from`.
#[cfg(feature = "alloc")]
type Compressor = unsafe fn(from: NonNull<u8>, to: NonNull<u8>, words: &[u64]);

/// Copies one value with no call, in pieces of which the last may overlap the one before.
///
/// # Safety
///
/// Each place has `size` bytes, which is not 0. They are the same place, or apart.
#[inline(always)]
unsafe fn copy_value(from: NonNull<u8>, to: NonNull<u8>, size: usize) {
    // SAFETY: each piece lies within the value.
    unsafe {
        let piece = |at: usize, bytes: usize| from.add(at).copy_to(to.add(at), bytes);
        let ends = |bytes: usize| {
            piece(0, bytes);
            if size > bytes {
                piece(size - bytes, bytes);
            }
        };
        match size {
            ..2 => piece(0, 1),
            2..4 => ends(2),
            4..8 => ends(4),
            8..16 => ends(8),
            16..=32 => ends(16),
            33..=64 => ends(32),
            65..=96 => (ends(32), piece(32, 32)).1,
            97..=128 => ends(64),
            _ => piece(0, size),
        }
    }
}

/// Asks for a cache line that will be wanted soon. Any address will do.
#[inline(always)]
#[allow(unused_variables)]
fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: x86-64 always has the instruction, and it cannot fault.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(address.cast());
    }
}
