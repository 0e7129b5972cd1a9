//! Working memory that a frame loop can keep.

use alloc::vec::Vec;
use core::fmt;
use core::mem::MaybeUninit;

use crate::Error;
use crate::containers::advise_huge_pages;

/// Working memory for the methods that end in `_with`. Once it is large enough, they do not allocate.
///
/// It holds nothing between calls, so one serves every struct and every method.
///
/// ```
/// use soa_core::{Soa, SoaVec, bulk::Scratch};
///
/// #[derive(Soa)]
/// struct Body { cell: u32 }
///
/// let mut bodies: SoaVec<Body> = (0..100).map(|cell| Body { cell }).collect();
/// let mut scratch = Scratch::new();
/// for _frame in 0..3 {
///     bodies.for_each_mut(|body| *body.cell = *body.cell * 7 % 100);
///     bodies.sort_by_key_with(&mut scratch, |body| *body.cell);
/// }
/// assert!(bodies.columns().cell.is_sorted());
/// ```
#[derive(Default)]
pub struct Scratch(Vec<u64>);

impl Scratch {
    /// An empty one. It does not allocate.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// The bytes that it holds.
    pub fn capacity(&self) -> usize {
        self.0.capacity() * 8
    }

    /// At least `bytes` bytes.
    pub(crate) fn words(&mut self, bytes: usize) -> Result<&mut [MaybeUninit<u64>], Error> {
        let words = bytes.div_ceil(8);
        if words > self.0.capacity() {
            // One that is being reused grows by half at least, so that a slow rise seldom allocates.
            let words = words.max(core::mem::take(&mut self.0).capacity() / 2 * 3);
            self.0.try_reserve_exact(words).map_err(|_| Error::OutOfMemory { bytes })?;
            advise_huge_pages(self.0.as_mut_ptr().cast(), self.capacity());
        }
        Ok(self.0.spare_capacity_mut())
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").field("capacity", &self.capacity()).finish()
    }
}
