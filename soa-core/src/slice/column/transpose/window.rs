//! Which leaves a window of a row carries, worked out while compiling, and the passes that follow.
//!
//! Transposing the windows of several rows gives planes: vectors with the same four bytes of each row.

use core::marker::PhantomData;

use super::Route;
use crate::Soa;
use crate::row::cursor::Pointer;
use crate::shape::{Column, columns};

/// A vector of `ROWS` four-byte lanes, and its moves. Each needs the vector's instructions.
pub(super) trait Lanes: Copy {
    const ROWS: usize;

    unsafe fn zero() -> Self;
    /// Loads values of 1, 2 or 4 bytes, and puts them into the lanes at `byte`, where those are zero.
    unsafe fn insert(self, from: Pointer, size: usize, byte: usize) -> Self;
    /// Stores the values of 1, 2 or 4 bytes that the lanes have at `byte`.
    unsafe fn extract(self, to: Pointer, size: usize, byte: usize);
    /// Loads values of 8 bytes, as their low and high halves.
    unsafe fn load_halves(from: Pointer) -> [Self; 2];
    unsafe fn store_halves(halves: [Self; 2], to: Pointer);
}

/// A leaf that starts in a plane: its column, and its size. The size is 0 if there is none.
#[derive(Clone, Copy)]
pub(super) struct Leaf(usize, usize);

/// The bytes `start..start + bytes` of each row.
pub(super) struct Window {
    pub start: usize,
    pub bytes: usize,
    /// The leaves that it carries, by plane and by their first byte there.
    pub leaves: [[Leaf; 4]; 16],
    pub count: usize,
}

/// A window that is known while compiling.
pub(super) trait Cut {
    const WINDOW: Window;
}

/// [`Window::of`] a struct.
pub(super) struct OfRow<T, const WIDTH: usize, const K: usize>(PhantomData<T>);

impl<T: Soa, const WIDTH: usize, const K: usize> Cut for OfRow<T, WIDTH, K> {
    // Only the widest vectors have masks.
    const WINDOW: Window = Window::of::<T>(WIDTH, WIDTH == 64, K);
}

/// [`Window::bundle`].
#[cfg(feature = "alloc")]
pub(super) struct Bundle<T, const BYTES: usize, const K: usize>(PhantomData<T>);

#[cfg(feature = "alloc")]
impl<T: Soa, const BYTES: usize, const K: usize> Cut for Bundle<T, BYTES, K> {
    const WINDOW: Window = Window::bundle::<T>(BYTES, K);
}

impl Window {
    const EMPTY: Self = Self { start: 0, bytes: 0, leaves: [[Leaf(0, 0); 4]; 16], count: 0 };

    /// Bundle `k` of `T`, of at most `bytes`. Each in turn takes the widest leaves that are left.
    #[cfg(feature = "alloc")]
    const fn bundle<T: Soa>(bytes: usize, k: usize) -> Self {
        let columns = if T::SHAPE.is_pod() { columns::<T>() } else { &[] };
        // For each size of leaf, the first column that no bundle has looked at.
        let (mut next, mut bundle) = ([0; 9], 0);
        loop {
            let (mut window, mut size) = (Self::EMPTY, 8);
            while size > 0 {
                while next[size] < columns.len() && next[size] < 512 && window.bytes + size <= bytes
                {
                    if columns[next[size]].size == size {
                        window.leaves[window.bytes / 4][window.bytes % 4] = Leaf(next[size], size);
                        (window.bytes, window.count) = (window.bytes + size, window.count + 1);
                    }
                    next[size] += 1;
                }
                size /= 2;
            }
            if bundle == k || window.count == 0 {
                // Where there is room, it is padded so that none straddles two cache lines.
                let padded = window.bytes.next_multiple_of(4).next_power_of_two();
                window.bytes = if padded < bytes { padded } else { bytes };
                return window;
            }
            bundle += 1;
        }
    }

    /// Window `k` of `T`. It carries leaves that start in the `k`th `width` bytes. The last is cut
    /// short if it can be `masked`, and else moved back into the row, if that is wide enough.
    const fn of<T: Soa>(width: usize, masked: bool, k: usize) -> Self {
        let mut window = Self::EMPTY;
        let moves_back = !masked && size_of::<T>() >= width;
        let (own, row) = (k * width, if moves_back { size_of::<T>() & !3 } else { size_of::<T>() });
        if own >= row {
            return window;
        }
        let end = if own + width < row { own + width } else { row };
        window.start = if moves_back { end - width } else { own };
        window.bytes = end - window.start;
        let mut column = 0;
        while column < columns::<T>().len() && column < 512 {
            let Column { size, offset, .. } = columns::<T>()[column];
            let fits_planes = match size {
                1 | 2 => offset % 4 + size <= 4,
                4 | 8 => offset % 4 == 0,
                _ => false,
            };
            if fits_planes && own <= offset && offset + size <= end {
                window.leaves[(offset - window.start) / 4][offset % 4] = Leaf(column, size);
                window.count += 1;
            }
            column += 1;
        }
        window
    }
}

impl<P: Copy> Route<P> {
    /// The route through those windows that carry at least `fewest` leaves.
    pub(super) const fn through(fewest: usize, mut windows: &[(&Window, P)]) -> Self {
        let (mut route, mut used) = (Self::BY_VALUE, 0);
        // A window is written whole, so one that was moved back over its neighbour goes first.
        while let [rest @ .., (window, pass)] = windows {
            if window.count >= fewest {
                route.count += window.count;
                route.passes[used] = Some(*pass);
                used += 1;
                let mut leaves = window.leaves.as_flattened();
                while let [Leaf(column, size), later @ ..] = leaves {
                    route.carried.0[*column / 64] |= ((*size > 0) as u64) << (*column % 64);
                    leaves = later;
                }
            }
            windows = rest;
        }
        route
    }
}

/// Stores the leaves that start in a plane, for the rows from `row` on. `next` is the plane after it.
#[inline(always)]
pub(super) unsafe fn split<V: Lanes>(
    leaves: &[Leaf; 4],
    [plane, next]: [V; 2],
    starts: &[Pointer],
    row: usize,
) {
    let mut byte = 0;
    while byte < 4 {
        let Leaf(column, size) = leaves[byte];
        // SAFETY: the caller's promise.
        unsafe {
            let to = starts.get_unchecked(column).add(row * size);
            match size {
                0 => {}
                8 => V::store_halves([plane, next], to),
                _ => plane.extract(to, size, byte),
            }
        }
        byte += 1;
    }
}

/// Loads the leaves that start in a plane, for the rows from `row` on, into it and the one after it.
#[inline(always)]
pub(super) unsafe fn join<V: Lanes>(
    leaves: &[Leaf; 4],
    planes: &mut [V],
    starts: &[Pointer],
    row: usize,
) {
    let mut byte = 0;
    while byte < 4 {
        let Leaf(column, size) = leaves[byte];
        // SAFETY: the caller's promise.
        unsafe {
            let from = starts.get_unchecked(column).add(row * size);
            match (size, &mut *planes) {
                (8, [low, high, ..]) => [*low, *high] = V::load_halves(from),
                (1..=4, [plane, ..]) => *plane = plane.insert(from, size, byte),
                _ => {}
            }
        }
        byte += 1;
    }
}
