//! Owned bytes at a chosen alignment.

use core::fmt;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

use super::block::Block;
use crate::Error;

/// Owned bytes that start at a chosen alignment: a place to read a stored
/// [`Collection`](crate::Collection) into, and use it with no further copy.
///
/// ```
/// use std::io::Read;
/// use soa_core::{AlignedBytes, Collection, Layout, Soa};
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Hit { energy: f32 }
///
/// # let stored = Collection::<Hit>::zeroed(100);
/// # let mut file = stored.as_bytes();
/// let layout = Layout::of::<Hit, ()>(100)?;
/// let mut bytes = AlignedBytes::zeroed(layout.bytes(), layout.align())?;
/// file.read_exact(&mut bytes)?;
/// let hits = Collection::<Hit>::from_aligned_bytes(bytes, 100)?;
/// assert_eq!(hits.len(), 100);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct AlignedBytes {
    /// Holds `len` initialised bytes.
    block: Block,
    len: usize,
    align: usize,
}

impl AlignedBytes {
    /// `len` zero bytes that start at a multiple of `align`.
    ///
    /// # Errors
    ///
    /// If the memory cannot be had.
    ///
    /// # Panics
    ///
    /// If `align` is not a power of two.
    #[track_caller]
    pub fn zeroed(len: usize, align: usize) -> Result<Self, Error> {
        Ok(Self { block: allocate(len, align, true)?, len, align })
    }

    /// A copy of `bytes` that starts at a multiple of `align`. It fails as [`zeroed`](Self::zeroed) does.
    #[track_caller]
    pub fn copy_of(bytes: &[u8], align: usize) -> Result<Self, Error> {
        // SAFETY: the new block has room for the bytes, which fill it.
        unsafe {
            let new = Self::uninitialised(bytes.len(), align)?;
            new.as_non_null().copy_from_nonoverlapping(NonNull::from(bytes).cast(), bytes.len());
            Ok(new)
        }
    }

    /// # Safety
    ///
    /// Each byte is written, through [`as_non_null`](Self::as_non_null), before any is borrowed.
    #[doc(hidden)]
    #[track_caller]
    pub unsafe fn uninitialised(len: usize, align: usize) -> Result<Self, Error> {
        Ok(Self { block: allocate(len, align, false)?, len, align })
    }

    /// The first byte. As with `Vec::as_mut_ptr`, no reference is made, so the pointer can be used
    /// for reads and writes whenever the bytes are not borrowed.
    #[inline]
    pub fn as_non_null(&self) -> NonNull<u8> {
        self.block.start(self.align)
    }
}

#[track_caller]
fn allocate(len: usize, align: usize, zeroed: bool) -> Result<Block, Error> {
    assert!(align.is_power_of_two(), "the alignment {align} is not a power of two");
    Block::new(len, align, zeroed)
}

impl Deref for AlignedBytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: the block holds `len` initialised bytes.
        unsafe { NonNull::slice_from_raw_parts(self.as_non_null(), self.len).as_ref() }
    }
}

impl DerefMut for AlignedBytes {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the block holds `len` initialised bytes, and `self` is borrowed exclusively.
        unsafe { NonNull::slice_from_raw_parts(self.as_non_null(), self.len).as_mut() }
    }
}

impl fmt::Debug for AlignedBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AlignedBytes").field("len", &self.len).field("align", &self.align).finish()
    }
}
