//! Moves of columns, whose values are known only by their size.
//!
//! They are compiled once for all structs. Values move as untyped bytes, which keeps their padding
//! and their pointers' provenance. Only `pod` values, which have neither, pass through vectors.

use core::mem::MaybeUninit;
use core::ptr::{self, NonNull};

/// Runs `$body` with `$size` as a constant if it is a common one, so that a copy is one instruction.
macro_rules! by_size {
    ($size:ident, $body:expr) => {
        by_size!($size, $body, 1 2 4 8 12 16 24 32)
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

/// Packs the `pod` values that `words` picks, 64 for each word. It may write as many as 64 values
/// past those that earlier words picked. If the two overlap, `to` is at or before `from`.
#[cfg(feature = "alloc")]
type Compressor = unsafe fn(from: NonNull<u8>, to: NonNull<u8>, words: &[u64]);

/// # Safety
///
/// The column has `len` values of `size` bytes, and nothing else uses it.
pub(super) unsafe fn reverse(start: NonNull<u8>, size: usize, len: usize) {
    by_size!(
        size,
        for i in 0..len / 2 {
            // SAFETY: the two values lie in different halves of the column.
            unsafe { swap(start.add(i * size), start.add((len - 1 - i) * size), size) }
        }
    );
}

/// # Safety
///
/// Each place has `bytes` bytes that nothing else uses.
#[inline(always)]
pub(super) unsafe fn swap(a: NonNull<u8>, b: NonNull<u8>, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        ptr::swap_nonoverlapping::<MaybeUninit<u8>>(a.as_ptr().cast(), b.as_ptr().cast(), bytes)
    }
}

/// # Safety
///
/// As for [`reverse`], and `mid` is at most `len`.
pub(super) unsafe fn rotate_left(start: NonNull<u8>, size: usize, len: usize, mid: usize) {
    let mut bytes = NonNull::slice_from_raw_parts(start.cast::<MaybeUninit<u8>>(), len * size);
    // SAFETY: the caller's promise.
    unsafe { bytes.as_mut() }.rotate_left(mid * size);
}

/// Asks for a cache line that will be wanted soon. Any address will do.
#[cfg(any(feature = "alloc", target_arch = "x86_64"))]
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
