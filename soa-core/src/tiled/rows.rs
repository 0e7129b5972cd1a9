//! Tiles as operands of the tuned loop.

use core::marker::PhantomData;
use core::ptr::NonNull;

use super::Tiled;
use crate::Operand;
use crate::loops::rows::{Lengths, Rows};
use crate::row::cursor::Pointer;
use crate::slice::store::{Store, Tiles};
use crate::slice::table::Table;
use crate::{Error, Mut, Ref, Soa};

/// The first `len` rows of tiles, borrowed as `B` is: `&'a T` or `&'a mut T`.
pub struct TileRows<B, const N: usize> {
    start: Pointer,
    len: usize,
    borrows: PhantomData<B>,
}

// SAFETY: it stands for a `B` to each row.
unsafe impl<B: Send, const N: usize> Send for TileRows<B, N> {}
// SAFETY: as for `Send`.
unsafe impl<B: Sync, const N: usize> Sync for TileRows<B, N> {}

impl<B, const N: usize> TileRows<B, N> {
    /// # Safety
    ///
    /// `start` is that of whole tiles with `len` live rows, which may be borrowed as `B` is.
    #[inline]
    pub unsafe fn new(start: NonNull<u8>, len: usize) -> Self {
        Self { start, len, borrows: PhantomData }
    }
}

macro_rules! tile_rows {
    ($borrow:ty, $list:ty, $item:ident, $row:ident, $exclusive:literal) => {
        // SAFETY: mutable tiles are one exclusive column, and are split only between tiles.
        unsafe impl<'a, T: Soa, const N: usize> Rows for TileRows<$borrow, N> {
            type Item = $item<'a, T>;
            const EXCLUSIVE: usize = $exclusive;
            const TILE: usize = N;
            const RUN: usize = N;

            #[inline]
            fn measure(&self, lengths: &mut Lengths) -> Result<(), Error> {
                lengths.add(self.len)
            }

            fn split_at(self, mid: usize) -> (Self, Self) {
                assert!(mid <= self.len && mid.is_multiple_of(N), "rows are split between tiles");
                // SAFETY: the two parts share no tile.
                unsafe {
                    let later = self.start.add(mid * size_of::<T>());
                    (Self::new(self.start, mid), Self::new(later, self.len - mid))
                }
            }

            #[inline(always)]
            fn exclusive(&self, _: usize, len: usize) -> (Pointer, usize) {
                (self.start, len.next_multiple_of(N) * size_of::<T>())
            }

            #[inline(always)]
            unsafe fn rebind(&mut self, starts: &[Pointer]) {
                if let ([start, ..], 1) = (starts, $exclusive) {
                    self.start = *start;
                }
            }

            #[inline(always)]
            unsafe fn item(&self, i: usize) -> Self::Item {
                // SAFETY: the caller's promise.
                unsafe { self.run_item(i, 0) }
            }

            #[inline(always)]
            unsafe fn run_item(&self, first: usize, i: usize) -> Self::Item {
                // SAFETY: the row exists, lies in the tile of `first`, and is handed out once.
                unsafe {
                    let (tile, first) = Tiles::<N>::of(self.start.cast::<T>()).locate::<T>(first);
                    tile.$row(first + i)
                }
            }
        }

        impl<'a, T: Soa, const N: usize> TileRows<$borrow, N> {
            /// The table and the length of each tile. It crosses threads only as the borrow may.
            #[inline]
            pub(super) fn tables(
                self,
            ) -> impl ExactSizeIterator<Item = (Table<T>, usize)> + DoubleEndedIterator {
                (0..self.len.div_ceil(N)).map(move |tile| {
                    let (rows, first) = (&self, tile * N);
                    (
                        // SAFETY: the tile exists.
                        unsafe { Table::of_tile(rows.start.cast().add(first), N) },
                        N.min(rows.len - first),
                    )
                })
            }
        }

        impl<'a, T: Soa, const N: usize> Operand for TileRows<$borrow, N> {
            type Item = $item<'a, T>;
            type Rows = Self;

            #[inline]
            fn into_rows(self) -> Self {
                self
            }
        }

        impl<'a, T: Soa, const N: usize> Operand for $list {
            type Item = $item<'a, T>;
            type Rows = TileRows<$borrow, N>;

            #[inline]
            fn into_rows(self) -> Self::Rows {
                // SAFETY: the list is borrowed in that way.
                unsafe { TileRows::new(self.start().cast(), self.len) }
            }
        }
    };
}

tile_rows!(&'a T, &'a Tiled<T, N>, Ref, row, 0);
tile_rows!(&'a mut T, &'a mut Tiled<T, N>, Mut, row_mut, 1);
