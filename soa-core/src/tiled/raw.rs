//! Tiles with no lifetime, for soa-gpu.

#![allow(missing_docs, clippy::missing_safety_doc)]

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ptr::NonNull;

use super::Tiled;
use super::rows::TileRows;
use crate::PodRow;
use crate::shape::columns;
use crate::slice::column::indexed;
use crate::slice::store::Tiles;

/// Where the tiles of some rows start, on the host or on a device. It grants no access.
pub struct RawTiles<T, const N: usize> {
    pub start: NonNull<u8>,
    pub len: usize,
    row: PhantomData<fn(T) -> T>,
}

impl<T, const N: usize> Clone for RawTiles<T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for RawTiles<T, N> {}

// SAFETY: it grants no access.
unsafe impl<T, const N: usize> Send for RawTiles<T, N> {}
// SAFETY: as for `Send`.
unsafe impl<T, const N: usize> Sync for RawTiles<T, N> {}

impl<T: PodRow, const N: usize> RawTiles<T, N> {
    pub const ALIGN: usize = Tiled::<T, N>::ALIGN;

    pub fn new(start: NonNull<u8>, len: usize) -> Self {
        Self { start, len, row: PhantomData }
    }

    pub fn of(rows: &Tiled<T, N>) -> Self {
        Self::new(rows.start().cast(), rows.len)
    }

    /// The rows must be in host memory, and borrowed as `B` is.
    pub unsafe fn operand_rows<B>(self) -> TileRows<B, N> {
        // SAFETY: the caller's promise.
        unsafe { TileRows::new(self.start, self.len) }
    }

    /// The bytes of the tiles, with zeros wherever no row has a value.
    pub fn bytes_of(rows: &Tiled<T, N>) -> Vec<u8> {
        let mut bytes = alloc::vec![0; rows.live_bytes()];
        let to = Tiles::<N>::of(NonNull::from_mut(&mut bytes[..]).cast::<T>());
        // SAFETY: there is room for the tiles. `pod` values have no padding, and move as bytes.
        unsafe { indexed::copy(columns::<T>(), (rows.store(), 0), (to, 0), rows.len) };
        bytes
    }

    /// `write` must leave the tiles of `len` valid rows in the bytes that it gets, or fail.
    pub unsafe fn read<E>(
        len: usize,
        write: impl FnOnce(&mut [u8]) -> Result<(), E>,
    ) -> Result<Tiled<T, N>, E> {
        let mut rows = Tiled::<T, N>::with_capacity(len);
        let (start, bytes) = (rows.start().cast::<u8>(), rows.capacity * size_of::<T>());
        // SAFETY: the block has that many bytes, which nothing else uses.
        write(unsafe {
            start.write_bytes(0, bytes);
            NonNull::slice_from_raw_parts(start, bytes).as_mut()
        })?;
        rows.len = len;
        Ok(rows)
    }
}
