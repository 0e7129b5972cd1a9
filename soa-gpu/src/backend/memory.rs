//! Allocations on a device, and in pinned host memory.

use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;

use super::pool::{Block, MemoryPool};
use super::runtime::Runtime;
use crate::Result;
use crate::borrows::pointer;

/// Device memory that belongs to one stream. Its methods panic on a range that it does not hold.
///
/// It can be dropped while work that is queued on that stream still uses it, and that does not wait.
pub struct Memory {
    /// The stream that uses it.
    runtime: Runtime,
    /// The stream whose pool it came from.
    origin: Runtime,
    /// It holds `bytes` from `start`.
    block: Block,
    start: u64,
    bytes: usize,
}

impl Runtime {
    /// A block that holds `bytes` at a multiple of `align`, that address, and whether it is new.
    fn take(&self, pool: &MemoryPool, bytes: usize, align: usize) -> Result<(Block, u64, bool)> {
        let padding = align.saturating_sub(self.context().driver.alignment());
        let (block, new) = pool.take(bytes.max(1).saturating_add(padding), self.stream())?;
        Ok((block, block.base.next_multiple_of(align as u64), new))
    }

    /// Memory at a multiple of `align`. If `zeroed` is false, it holds whatever it held before, which
    /// may be the uninitialised padding of structs: it must be written before Rust reads it.
    pub fn allocate(&self, bytes: usize, align: usize, zeroed: bool) -> Result<Memory> {
        let (block, start, new) = self.take(self.memory_pool(), bytes, align)?;
        let mut memory =
            Memory { runtime: self.clone(), origin: self.clone(), block, start, bytes };
        if zeroed && !(new && self.is_host()) {
            memory.fill(0..bytes, 0)?;
        }
        Ok(memory)
    }

    /// Pinned bytes at a multiple of `align`, with any values.
    pub fn allocate_pinned(&self, bytes: usize, align: usize) -> Result<PinnedBytes> {
        let (block, start, new) = self.take(self.pinned_pool(), bytes, align)?;
        if new && !self.is_host() {
            // SAFETY: the block is new host memory of that size.
            unsafe { pointer(block.base).write_bytes(0, block.bytes) };
        }
        Ok(PinnedBytes { origin: self.clone(), block, start, bytes })
    }
}

impl Memory {
    pub fn address(&self) -> u64 {
        self.start
    }

    #[track_caller]
    fn at(&self, offset: usize, bytes: usize) -> u64 {
        assert!(offset <= self.bytes && bytes <= self.bytes - offset);
        self.start + offset as u64
    }

    /// Queues a fill.
    pub fn fill(&mut self, range: Range<usize>, value: u8) -> Result<()> {
        // SAFETY: the range lies in the allocation, which is borrowed exclusively.
        unsafe { self.runtime.fill(self.at(range.start, range.len()), value, range.len()) }
    }

    /// Copies from the host, and waits.
    pub fn write(&mut self, offset: usize, from: &[u8]) -> Result<()> {
        // SAFETY: the range lies in the allocation, which is borrowed exclusively.
        unsafe { self.runtime.write(self.at(offset, from.len()), from) }
    }

    /// Fills `to` from the start of the allocation, and waits.
    pub fn read(&self, to: &mut [u8]) -> Result<()> {
        self.read_at(0, to)
    }

    /// Fills `to` from `offset` on, and waits.
    pub fn read_at(&self, offset: usize, to: &mut [u8]) -> Result<()> {
        // SAFETY: the range lies in the allocation.
        unsafe { self.runtime.read(to, self.at(offset, to.len())) }
    }

    /// The bytes, if the host can reach them.
    pub fn host_bytes(&mut self) -> Option<&mut [u8]> {
        // SAFETY: they are initialised host memory, borrowed exclusively, and no work is queued.
        self.runtime.is_host().then(|| unsafe {
            NonNull::slice_from_raw_parts(pointer(self.start), self.bytes).as_mut()
        })
    }

    /// Hands it to a stream of the same device, whose later work comes after all that is queued here.
    pub fn move_to(&mut self, stream: &Runtime) -> Result<()> {
        stream.hold_until(&self.runtime.mark(false)?)?;
        self.runtime = stream.clone();
        Ok(())
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let last_use = Some(self.runtime.stream().ticket());
        // SAFETY: the block came from that pool, and only its stream uses it.
        unsafe { self.origin.memory_pool().give_back(self.block, last_use) };
    }
}

/// Host memory that a device copies at full speed. Whoever queues a copy on it waits for that before
/// it is borrowed or dropped.
pub struct PinnedBytes {
    origin: Runtime,
    /// It is initialised, and holds `bytes` from `start`.
    block: Block,
    start: u64,
    bytes: usize,
}

impl PinnedBytes {
    /// The first byte, with no borrow.
    pub fn start(&self) -> NonNull<u8> {
        pointer(self.start)
    }
}

impl Deref for PinnedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes are initialised, and no copy is writing them.
        unsafe { NonNull::slice_from_raw_parts(self.start(), self.bytes).as_ref() }
    }
}

impl DerefMut for PinnedBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialised and borrowed exclusively, and no copy is using them.
        unsafe { NonNull::slice_from_raw_parts(self.start(), self.bytes).as_mut() }
    }
}

impl Drop for PinnedBytes {
    fn drop(&mut self) {
        // SAFETY: the block came from that pool, and no copy is using it.
        unsafe { self.origin.pinned_pool().give_back(self.block, None) };
    }
}
