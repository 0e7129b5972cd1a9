//! One aligned allocation.

use alloc::alloc::{Layout, alloc, alloc_zeroed, dealloc, realloc};
use core::num::NonZeroUsize;
use core::ptr::NonNull;

use crate::Error;

/// The alignment asked of the allocator. Above it, the system's `realloc` always copies and its
/// `alloc_zeroed` touches every page, so a block takes some slack and aligns itself.
const NATIVE_ALIGN: usize = 16;

/// Uninitialised memory that starts at a given alignment.
pub(super) struct Block {
    /// The allocation, or a dangling pointer at the block's alignment if `size` is 0.
    base: NonNull<u8>,
    /// The size of the allocation, slack included.
    size: usize,
}

// SAFETY: a block is plain memory with one owner, like a `Vec<u8>`.
unsafe impl Send for Block {}
// SAFETY: as for `Send`.
unsafe impl Sync for Block {}

impl Block {
    /// A block of no bytes. Every method takes this same `align`, a power of two.
    pub const fn empty(align: usize) -> Self {
        Self { base: NonNull::without_provenance(NonZeroUsize::new(align).unwrap()), size: 0 }
    }

    pub fn new(bytes: usize, align: usize, zeroed: bool) -> Result<Self, Error> {
        if bytes == 0 {
            return Ok(Self::empty(align));
        }
        let layout = with_slack(bytes, align)?;
        // SAFETY: the size is not zero.
        let base = unsafe { if zeroed { alloc_zeroed(layout) } else { alloc(layout) } };
        Self::adopt(base, layout.size())
    }

    /// Makes room for `bytes`, which is no less than before. The old bytes keep their distance from
    /// the allocation's base, not from [`start`](Self::start), so this returns where they now begin.
    pub fn grow(&mut self, bytes: usize, align: usize) -> Result<NonNull<u8>, Error> {
        if self.size == 0 {
            *self = Self::new(bytes, align, false)?;
            return Ok(self.start(align));
        }
        let (size, slack) = (with_slack(bytes, align)?.size(), self.slack(align));
        // SAFETY: `base` was allocated with this layout, and the new size is valid and not zero.
        let grown = Self::adopt(unsafe { realloc(self.base.as_ptr(), self.layout(), size) }, size)?;
        core::mem::forget(core::mem::replace(self, grown));
        // SAFETY: the allocation did not shrink, so the old slack lies within it.
        Ok(unsafe { self.base.add(slack) })
    }

    /// The first usable byte.
    #[inline]
    pub fn start(&self, align: usize) -> NonNull<u8> {
        // SAFETY: the allocation has room for the slack; an empty block needs none.
        unsafe { self.base.add(self.slack(align)) }
    }

    #[inline]
    fn slack(&self, align: usize) -> usize {
        self.base.addr().get().wrapping_neg() & (align - 1)
    }

    fn adopt(base: *mut u8, size: usize) -> Result<Self, Error> {
        let base = NonNull::new(base).ok_or(Error::OutOfMemory { bytes: size })?;
        advise_huge_pages(base.as_ptr(), size);
        Ok(Self { base, size })
    }

    fn layout(&self) -> Layout {
        // SAFETY: `with_slack` accepted this size and alignment.
        unsafe { Layout::from_size_align_unchecked(self.size, NATIVE_ALIGN) }
    }
}

impl Drop for Block {
    #[inline]
    fn drop(&mut self) {
        if self.size > 0 {
            // SAFETY: `base` was allocated with this layout.
            unsafe { dealloc(self.base.as_ptr(), self.layout()) }
        }
    }
}

fn with_slack(bytes: usize, align: usize) -> Result<Layout, Error> {
    let size = bytes.saturating_add(align.saturating_sub(NATIVE_ALIGN));
    Layout::from_size_align(size, NATIVE_ALIGN).map_err(|_| Error::OutOfMemory { bytes })
}

/// Asks Linux for huge pages under a large allocation, which makes its first use much faster.
#[inline]
#[allow(unused_variables)]
pub(super) fn advise_huge_pages(start: *mut u8, bytes: usize) {
    #[cfg(all(feature = "std", target_os = "linux", not(miri)))]
    if bytes >= 4 << 20 {
        // SAFETY: this advice changes no contents or permissions, so it may cover the neighbours
        // in the first and last page. It must: a mapping advised in part cannot grow in place.
        unsafe {
            let lead = start.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(start.wrapping_sub(lead).cast(), bytes + lead, libc::MADV_HUGEPAGE);
        }
    }
}
