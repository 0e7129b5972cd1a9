//! Moves within one whole column.
//!
//! The caller of each function promises that the column has `len` values of `size` bytes, and that
//! nothing else uses it.

use core::mem::MaybeUninit;
use core::ptr::{self, NonNull};

use crate::loops::vectorised;
use crate::row::cursor::Pointer;

/// Any bytes at any address, as many as a `V` has. The compiler vectorises moves of them as of `V`.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Value<V: Copy>(MaybeUninit<V>);

#[inline(always)]
unsafe fn values<'a, V: Copy>(start: Pointer, len: usize) -> &'a mut [Value<V>] {
    // SAFETY: the caller's promise.
    unsafe { NonNull::slice_from_raw_parts(start.cast(), len).as_mut() }
}

/// Runs `$body` on the column as a slice if its size is a common one, and else `$otherwise`.
macro_rules! as_slice {
    ($start:ident, $size:ident, $len:ident, |$values:ident| $body:expr, $otherwise:expr) => {
        as_slice!($start, $size, $len, |$values| $body, $otherwise, u8 u16 u32 u64 u128 [u8; 3] [u8; 6] [u8; 12] [u8; 24])
    };
    ($start:ident, $size:ident, $len:ident, |$values:ident| $body:expr, $otherwise:expr, $($common:ty)*) => {
        match $size {
            0 => {}
            $(size if size == size_of::<$common>() => {
                let $values = values::<$common>($start, $len);
                $body
            })*
            _ => $otherwise,
        }
    };
}

#[inline]
pub(crate) unsafe fn reverse(start: Pointer, size: usize, len: usize) {
    // SAFETY: the caller's promise, and two values that are swapped lie in different halves.
    unsafe {
        as_slice!(start, size, len, |values| reverse_values(values), {
            for i in 0..len / 2 {
                swap(start.add(i * size), start.add((len - 1 - i) * size), size);
            }
        })
    }
}

/// As the standard `reverse`, in the widest vectors.
fn reverse_values<V: Copy>(values: &mut [V]) {
    const LANES: usize = 16;
    let (front, back) = values.split_at_mut(values.len() / 2);
    let (front, back) = (front.as_chunks_mut::<LANES>().0, back.as_rchunks_mut::<LANES>().1);
    let done = front.len() * LANES;
    vectorised(move || {
        for (a, b) in front.iter_mut().zip(back.iter_mut().rev()) {
            let reversed = |lanes: [V; LANES]| core::array::from_fn(|i| lanes[LANES - 1 - i]);
            (*a, *b) = (reversed(*b), reversed(*a));
        }
    });
    let end = values.len() - done;
    values[done..end].reverse();
}

/// Copies the first value, which must exist, over the others.
#[inline]
pub(crate) unsafe fn repeat_first(start: Pointer, size: usize, len: usize) {
    /// Once it has this many bytes, what is copied stays in the first cache.
    const ENOUGH: usize = 4096;
    // SAFETY: the caller's promise. The values so far are copied to the places after them.
    unsafe {
        let mut done = len.min(64);
        as_slice!(
            start,
            size,
            done,
            |values| {
                let first = values[0];
                values.fill(first)
            },
            done = 1
        );
        let most = ENOUGH.div_ceil(size.max(1));
        while done < len && size > 0 {
            let count = done.min(most).min(len - done);
            start.copy_to_nonoverlapping(start.add(done * size), count * size);
            done += count;
        }
    }
}

/// `mid` is at most `len`.
#[inline]
pub(crate) unsafe fn rotate_left(start: Pointer, size: usize, len: usize, mid: usize) {
    // SAFETY: the caller's promise.
    let (mut bytes, mut mid) = (unsafe { values::<u8>(start, len * size) }, mid * size);
    // The standard rotation is quick if one side fits its buffer, but can end in many tiny swaps if not.
    while let Some(short) = Some(mid.min(bytes.len() - mid)).filter(|&short| short > 256) {
        let (left, right) = bytes.split_at_mut(mid);
        left[mid - short..].swap_with_slice(&mut right[..short]);
        if short == mid {
            bytes = &mut bytes[short..];
        } else {
            (bytes, mid) = (&mut bytes[..mid], mid - short);
        }
    }
    bytes.rotate_left(mid);
}

/// Exchanges the values of two places, which have `bytes` bytes.
#[inline(always)]
pub(crate) unsafe fn swap(a: Pointer, b: Pointer, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        ptr::swap_nonoverlapping::<MaybeUninit<u8>>(a.as_ptr().cast(), b.as_ptr().cast(), bytes)
    }
}
