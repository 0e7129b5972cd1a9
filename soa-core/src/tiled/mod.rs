//! The blocked layout: an array of structures of arrays.

mod bulk;
mod convert;
mod iter;
mod raw;
mod rows;

use core::marker::PhantomData;
use core::ptr::NonNull;

use allocator_api2::alloc::Global;
pub use iter::{IntoIter, Iter, IterMut};
#[doc(hidden)]
pub use {raw::RawTiles, rows::TileRows};

use crate::containers::aside::grow_aside;
use crate::containers::block::Block;
use crate::error::or_raise;
use crate::loops::loop_methods;
use crate::slice::store::{Tiles, on_row};
use crate::{Error, Mut, Operand, Ref, Soa, View, ViewMut, zip};

/// A growable list of rows, stored in tiles of `N` rows that each hold their own short columns.
///
/// This layout (AoSoA) keeps a row's fields close together, and still gives loops whole vectors. It
/// has the proxies, loops and conversions of [`SoaVec`](crate::SoaVec), but no whole columns: each
/// tile is a [`View`]. Choose `N` as a power of two, from 16 up.
///
/// A tile takes the room of `N` structs, with their padding. Each of its columns starts at `N` times the offset of its
/// field in the struct, so the bytes are not a format to store.
///
/// ```
/// use soa_core::{Soa, Tiled};
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Body { x: f32, vx: f32 }
///
/// let mut bodies: Tiled<Body, 16> = (0..20).map(|i| Body { x: 0.0, vx: i as f32 }).collect();
/// bodies.for_each_mut(|body| *body.x += *body.vx * 0.5);
/// assert_eq!(*bodies.at(19).x, 9.5);
/// assert_eq!(bodies.tiles().last().unwrap().columns().x, [8.0, 8.5, 9.0, 9.5]);
/// ```
pub struct Tiled<T: Soa, const N: usize> {
    /// Holds the tiles of `capacity` rows, a multiple of `N`. The first `len` rows are live.
    block: Block,
    capacity: usize,
    len: usize,
    owns: PhantomData<T>,
}

impl<T: Soa, const N: usize> Tiled<T, N> {
    const ALIGN: usize = if align_of::<T>() > T::ALIGN { align_of::<T>() } else { T::ALIGN };

    /// An empty list. It does not allocate.
    pub const fn new() -> Self {
        const { assert!(N > 0, "a tile needs at least one row") };
        Self { block: Block::empty(Self::ALIGN, Global), capacity: 0, len: 0, owns: PhantomData }
    }

    /// An empty list with room for `capacity` rows.
    ///
    /// # Panics
    ///
    /// If that is more than `isize::MAX` bytes.
    #[track_caller]
    pub fn with_capacity(capacity: usize) -> Self {
        let mut new = Self::new();
        new.reserve(capacity);
        new
    }

    #[inline(always)]
    fn start(&self) -> NonNull<T> {
        self.block.start(Self::ALIGN).cast()
    }

    #[inline(always)]
    fn store(&self) -> Tiles<N> {
        Tiles::of(self.start())
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of rows that fit before it must allocate again.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Makes room for at least `additional` more rows.
    ///
    /// # Panics
    ///
    /// If that is more than `isize::MAX` bytes.
    #[inline]
    #[track_caller]
    pub fn reserve(&mut self, additional: usize) {
        if additional > self.capacity - self.len {
            or_raise(self.grow(additional));
        }
    }

    #[cold]
    fn grow(&mut self, additional: usize) -> Result<(), Error> {
        let rows = self.len.saturating_add(additional).max(self.capacity.saturating_mul(2));
        let capacity = rows
            .checked_next_multiple_of(N)
            .filter(|rows| {
                rows.saturating_mul(size_of::<T>().max(1)) <= isize::MAX as usize - Self::ALIGN
            })
            .ok_or(Error::CapacityOverflow { len: rows })?;
        let old = self.block.grow(capacity * size_of::<T>(), Self::ALIGN)?;
        if old != self.start().cast() {
            // SAFETY: the live tiles lie at `old`, and both places are within the block.
            unsafe { old.copy_to(self.start().cast(), self.live_bytes()) };
        }
        self.capacity = capacity;
        Ok(())
    }

    /// The bytes of the tiles that hold a live row.
    fn live_bytes(&self) -> usize {
        self.len.next_multiple_of(N) * size_of::<T>()
    }

    /// Gives back the tiles that no row uses.
    pub fn shrink_to_fit(&mut self) {
        let (old, bytes) = (self.start().cast::<u8>(), self.live_bytes());
        if self.len.next_multiple_of(N) < self.capacity {
            // SAFETY: the new block holds the live tiles, and the old one is still live.
            or_raise(self.block.replace(bytes, Self::ALIGN, |new| unsafe {
                old.copy_to_nonoverlapping(new, bytes)
            }));
            self.capacity = self.len.next_multiple_of(N);
        }
    }

    /// Appends a row.
    #[inline]
    pub fn push(&mut self, row: T) {
        let len = self.len;
        let row =
            if len == self.capacity { grow_aside(self, row, |list| list.reserve(1)) } else { row };
        // SAFETY: there is room at `len`.
        unsafe { on_row!(self.store(), T, write(len, row)) };
        self.len = len + 1;
    }

    /// Removes the last row and returns it.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        // SAFETY: the row was live, and is no longer counted.
        Some(unsafe { on_row!(self.store(), T, read(self.len)) })
    }

    /// Removes the row at `index` and returns it. The last row takes its place.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn swap_remove(&mut self, index: usize) -> T {
        self.check(index);
        let last = self.pop().expect("there is a row at `index`");
        if index == self.len { last } else { self.replace(index, last) }
    }

    /// Drops all rows from `len` on.
    pub fn truncate(&mut self, len: usize) {
        if len < self.len {
            let rows = len..core::mem::replace(&mut self.len, len);
            // SAFETY: the rows were live, and are no longer counted.
            drop(unsafe { iter::Loose::<T, N>::new(self.store(), rows) });
        }
    }

    /// Drops all rows, and keeps the memory.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    #[inline]
    #[track_caller]
    fn check(&self, index: usize) {
        let len = self.len;
        assert!(index < len, "index out of bounds: the len is {len} but the index is {index}");
    }

    /// Row `index`.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn at(&self, index: usize) -> Ref<'_, T> {
        self.check(index);
        // SAFETY: the row exists, and `self` shares it.
        unsafe { on_row!(self.store(), T, row(index)) }
    }

    /// The mutable form of [`at`](Self::at).
    #[inline]
    #[track_caller]
    pub fn at_mut(&mut self, index: usize) -> Mut<'_, T> {
        self.check(index);
        // SAFETY: the row exists, and `self` holds it exclusively.
        unsafe { on_row!(self.store(), T, row_mut(index)) }
    }

    /// Row `index`, or `None` if that is out of bounds.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Ref<'_, T>> {
        (index < self.len).then(|| self.at(index))
    }

    /// The mutable form of [`get`](Self::get).
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<Mut<'_, T>> {
        (index < self.len).then(|| self.at_mut(index))
    }

    /// Stores `row` at `index`, and drops the old one. It panics as [`at`](Self::at) does.
    #[inline]
    #[track_caller]
    pub fn set(&mut self, index: usize, row: T) {
        drop(self.replace(index, row));
    }

    /// As [`set`](Self::set), but it returns the old row.
    #[inline]
    #[track_caller]
    pub fn replace(&mut self, index: usize, row: T) -> T {
        self.check(index);
        // SAFETY: the row exists, and `self` holds it exclusively.
        unsafe { on_row!(self.store(), T, replace(index, row)) }
    }

    /// Exchanges two rows. It panics as [`at`](Self::at) does.
    #[inline]
    #[track_caller]
    pub fn swap(&mut self, a: usize, b: usize) {
        self.check(a.max(b));
        let rows = self.store();
        if a != b {
            // SAFETY: both rows exist and are held exclusively, and no step can panic.
            unsafe {
                let second = on_row!(rows, T, replace(b, on_row!(rows, T, read(a))));
                on_row!(rows, T, write(a, second));
            }
        }
    }

    /// A view of each tile. Only the last can have fewer than `N` rows.
    #[inline]
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = View<'_, T>> + DoubleEndedIterator {
        // SAFETY: `self` shares the rows for that lifetime.
        self.into_rows().tables().map(|(table, len)| unsafe { View::from_table(table, len) })
    }

    /// The mutable form of [`tiles`](Self::tiles). It stays on its thread unless the rows are `Send`:
    ///
    /// ```compile_fail,E0277
    /// #[derive(soa_core::Soa)]
    /// struct Locked(std::sync::MutexGuard<'static, ()>);
    ///
    /// fn send(_: impl Send) {}
    /// send(soa_core::Tiled::<Locked, 8>::new().tiles_mut());
    /// ```
    #[inline]
    pub fn tiles_mut(
        &mut self,
    ) -> impl ExactSizeIterator<Item = ViewMut<'_, T>> + DoubleEndedIterator {
        // SAFETY: `self` holds the rows exclusively for that lifetime, and each tile comes once.
        self.into_rows().tables().map(|(table, len)| unsafe { ViewMut::from_table(table, len) })
    }

    loop_methods!();
}

impl<T: Soa, const N: usize> Drop for Tiled<T, N> {
    fn drop(&mut self) {
        self.clear();
    }
}

impl<T: Soa, const N: usize> Default for Tiled<T, N> {
    fn default() -> Self {
        Self::new()
    }
}
