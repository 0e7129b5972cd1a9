//! Moves within one column, whose values are known only by their size.
//!
//! Nothing here is generic, so it is compiled once for all structs. Values move as untyped bytes,
//! which keeps their padding and their pointers' provenance.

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

/// Copies the value at each of `indices` in turn from the column `from` to the places from `to` on.
///
/// # Safety
///
/// Each index lies within `from`, and `to` has room for all. If the two overlap, no value is
/// overwritten before it is read.
#[cfg(feature = "alloc")]
pub(crate) unsafe fn gather(from: NonNull<u8>, to: NonNull<u8>, size: usize, indices: &[usize]) {
    by_size!(
        size,
        for (i, &index) in indices.iter().enumerate() {
            // SAFETY: the caller's promise.
            unsafe { from.add(index * size).copy_to(to.add(i * size), size) }
        }
    );
}
