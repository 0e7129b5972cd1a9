//! One aligned allocation.

use core::alloc::Layout;
use core::num::NonZeroUsize;
use core::ptr::NonNull;

use allocator_api2::alloc::{AllocError, Allocator, Global};

use crate::Error;

/// The alignment asked of the allocator. Above it, the system's `realloc` always copies and its
/// `alloc_zeroed` touches every page, so a block takes some slack and aligns itself.
const NATIVE_ALIGN: usize = 16;

/// From this size on, glibc maps each block anew. A block that grows past it is copied here, since
/// `realloc` would fill the new pages before they could be asked to be huge.
const ALWAYS_MAPPED: usize = 32 << 20;

/// Uninitialised memory that starts at a given alignment.
pub(crate) struct Block<A: Allocator = Global> {
    /// The allocation, or a dangling pointer at the block's alignment if `size` is 0.
    base: NonNull<u8>,
    /// The size of the allocation, slack included.
    size: usize,
    allocator: A,
}

// SAFETY: a block is plain memory with one owner, like a `Vec<u8, A>`.
unsafe impl<A: Allocator + Send> Send for Block<A> {}
// SAFETY: as for `Send`.
unsafe impl<A: Allocator + Sync> Sync for Block<A> {}

impl Block {
    pub fn new(bytes: usize, align: usize, zeroed: bool) -> Result<Self, Error> {
        let mut block = Self::empty(align, Global);
        (block.base, block.size) = block.allocate(bytes, align, zeroed)?;
        Ok(block)
    }
}

impl<A: Allocator> Block<A> {
    /// A block of no bytes. Every method takes this same `align`, a power of two.
    pub const fn empty(align: usize, allocator: A) -> Self {
        Self { base: dangling(align), size: 0, allocator }
    }

    pub fn allocator(&self) -> &A {
        &self.allocator
    }

    /// The base and size of a new allocation.
    #[inline]
    fn allocate(
        &self,
        bytes: usize,
        align: usize,
        zeroed: bool,
    ) -> Result<(NonNull<u8>, usize), Error> {
        if bytes == 0 {
            return Ok((dangling(align), 0));
        }
        let layout = with_slack(bytes, align)?;
        let allocate = if zeroed { A::allocate_zeroed } else { A::allocate };
        adopt(allocate(&self.allocator, layout), layout)
    }

    /// Makes room for `bytes`, which is no less than before. The old bytes keep their distance from
    /// the allocation's base, not from [`start`](Self::start), so this returns where they now begin.
    pub fn grow(&mut self, bytes: usize, align: usize) -> Result<NonNull<u8>, Error> {
        if self.size == 0 {
            (self.base, self.size) = self.allocate(bytes, align, false)?;
            return Ok(self.start(align));
        }
        if self.size < ALWAYS_MAPPED && bytes >= ALWAYS_MAPPED {
            let (old, used) = (self.start(align), self.size - align.saturating_sub(NATIVE_ALIGN));
            // SAFETY: the old block has that many bytes from its start, and the new one more.
            self.replace(bytes, align, |new| unsafe { old.copy_to_nonoverlapping(new, used) })?;
            return Ok(self.start(align));
        }
        let (layout, slack) = (with_slack(bytes, align)?, self.slack(align));
        // SAFETY: `base` was allocated with the old layout, and the new one is no smaller.
        (self.base, self.size) =
            adopt(unsafe { self.allocator.grow(self.base, self.layout(), layout) }, layout)?;
        // SAFETY: the allocation did not shrink, so the old slack lies within it.
        Ok(unsafe { self.base.add(slack) })
    }

    /// Changes to a new allocation of `bytes`. `relocate` gets its start while the old one is live.
    #[inline]
    pub fn replace(
        &mut self,
        bytes: usize,
        align: usize,
        relocate: impl FnOnce(NonNull<u8>),
    ) -> Result<(), Error> {
        let (base, size) = self.allocate(bytes, align, false)?;
        let _old = Block { base: self.base, size: self.size, allocator: &self.allocator };
        (self.base, self.size) = (base, size);
        relocate(self.start(align));
        Ok(())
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

    fn layout(&self) -> Layout {
        // SAFETY: `with_slack` accepted this size and alignment.
        unsafe { Layout::from_size_align_unchecked(self.size, NATIVE_ALIGN) }
    }
}

impl<A: Allocator> Drop for Block<A> {
    #[inline]
    fn drop(&mut self) {
        if self.size > 0 {
            // SAFETY: `base` was allocated with this layout.
            unsafe { self.allocator.deallocate(self.base, self.layout()) }
        }
    }
}

const fn dangling(align: usize) -> NonNull<u8> {
    NonNull::without_provenance(NonZeroUsize::new(align).unwrap())
}

/// The base and size of what an allocator returned for `layout`.
#[inline]
fn adopt(
    memory: Result<NonNull<[u8]>, AllocError>,
    layout: Layout,
) -> Result<(NonNull<u8>, usize), Error> {
    let bytes = layout.size();
    let base = memory.map_err(|_| Error::OutOfMemory { bytes })?.cast();
    advise_huge_pages(base.as_ptr(), bytes);
    Ok((base, bytes))
}

#[inline]
fn with_slack(bytes: usize, align: usize) -> Result<Layout, Error> {
    let size = bytes.saturating_add(align.saturating_sub(NATIVE_ALIGN));
    Layout::from_size_align(size, NATIVE_ALIGN).map_err(|_| Error::OutOfMemory { bytes })
}

/// Asks Linux for huge pages under a large allocation, which makes its first use much faster.
#[inline]
#[allow(unused_variables)]
pub fn advise_huge_pages(start: *mut u8, bytes: usize) {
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
