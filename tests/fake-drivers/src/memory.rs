//! Device memory: mappings that are closed except while the driver uses them.

use std::collections::BTreeMap;

use crate::machine::{Refusal, Result, require};

pub const CAPACITY: usize = 8 << 30;
const PAGE: usize = 1 << 16;
/// Past this size, memory is not dirtied, so that a huge allocation costs nothing until it is used.
const DIRTY_BELOW: usize = 64 << 20;

/// A context of CUDA, or a device of HIP.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Cuda(usize),
    Hip(usize),
}

struct Allocation {
    bytes: usize,
    owner: Owner,
    /// The pages around it, or `None` for a module's global, which lies in ordinary memory.
    pages: Option<(usize, usize)>,
}

impl Allocation {
    fn protect(&self, access: i32) {
        if let Some((start, len)) = self.pages {
            // SAFETY: the pages are part of a mapping that only this allocation uses.
            assert_eq!(unsafe { libc::mprotect(start as *mut _, len, access) }, 0);
        }
    }
}

impl Owner {
    pub fn warp_size(self) -> usize {
        if self == Self::Hip(1) { 64 } else { 32 }
    }

    /// The most shared memory that a block can have.
    pub fn shared_bytes(self) -> usize {
        if matches!(self, Self::Cuda(1..)) { 227 << 10 } else { 64 << 10 }
    }
}

/// The live allocations, by address.
#[derive(Default)]
pub struct Memory(BTreeMap<usize, Allocation>);

impl Memory {
    pub fn live(&self) -> usize {
        self.0.values().filter(|allocation| allocation.pages.is_some()).count()
    }

    pub fn free_bytes(&self, owner: Owner) -> usize {
        let own = self
            .0
            .values()
            .filter(|allocation| allocation.owner == owner && allocation.pages.is_some());
        CAPACITY - own.map(|allocation| allocation.bytes).sum::<usize>()
    }

    pub fn allocate(&mut self, owner: Owner, bytes: usize) -> Result<usize> {
        require(bytes <= self.free_bytes(owner), Refusal::OutOfMemory)?;
        // The allocation ends near a page that is never opened, and is aligned to 256 and no more.
        let tail = (bytes.div_ceil(256) | 1) * 256;
        let len = tail.next_multiple_of(PAGE);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: it makes a new mapping.
        let start =
            unsafe { libc::mmap(std::ptr::null_mut(), len + PAGE, libc::PROT_NONE, flags, -1, 0) };
        require(start != libc::MAP_FAILED, Refusal::OutOfMemory)?;
        let address = start as usize + len - tail;
        self.0.insert(address, Allocation { bytes, owner, pages: Some((start as usize, len)) });
        if bytes < DIRTY_BELOW {
            self.with(owner, address, bytes, |fresh| fresh.fill(0xCD))?;
        }
        Ok(address)
    }

    pub fn free(&mut self, owner: Owner, address: usize) -> Result {
        let allocation = self.0.get(&address).ok_or(Refusal::BadPointer)?;
        let (start, len) = allocation.pages.ok_or(Refusal::BadPointer)?;
        require(allocation.owner == owner, Refusal::WrongContext)?;
        // SAFETY: the pages are this allocation's. They stay mapped, so the address is never reused.
        unsafe { libc::madvise(start as *mut _, len, libc::MADV_DONTNEED) };
        self.0.remove(&address);
        Ok(())
    }

    pub fn add_global(&mut self, owner: Owner, address: usize, bytes: usize) {
        self.0.insert(address, Allocation { bytes, owner, pages: None });
    }

    pub fn remove_global(&mut self, address: usize) {
        self.0.remove(&address);
    }

    fn find(&self, owner: Owner, address: usize, bytes: usize) -> Result<&Allocation> {
        let (start, allocation) =
            self.0.range(..=address).next_back().ok_or(Refusal::BadPointer)?;
        require((address - start).saturating_add(bytes) <= allocation.bytes, Refusal::BadPointer)?;
        require(allocation.owner == owner, Refusal::WrongContext)?;
        Ok(allocation)
    }

    pub fn check(&self, owner: Owner, address: usize, bytes: usize) -> Result {
        self.find(owner, address, bytes).map(drop)
    }

    /// The start and the size of the allocation that holds `address`.
    pub fn range(&self, address: usize) -> Result<(usize, usize)> {
        let last = self.0.range(..=address).next_back().map(|(&start, it)| (start, it.bytes));
        last.filter(|(start, bytes)| address - start < *bytes).ok_or(Refusal::NotFound)
    }

    /// The size of the allocation that starts at `address`.
    pub fn size(&self, address: usize) -> Result<usize> {
        self.0.get(&address).map(|allocation| allocation.bytes).ok_or(Refusal::BadPointer)
    }

    pub fn holds(&self, owner: Owner, address: usize) -> bool {
        self.find(owner, address, 0).is_ok()
    }

    /// Opens a range for as long as `work` runs.
    pub fn with(
        &self,
        owner: Owner,
        address: usize,
        bytes: usize,
        work: impl FnOnce(&mut [u8]),
    ) -> Result {
        let allocation = self.find(owner, address, bytes)?;
        allocation.protect(libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: the range lies in a live allocation, and the machine is locked.
        work(unsafe { std::slice::from_raw_parts_mut(address as *mut u8, bytes) });
        allocation.protect(libc::PROT_NONE);
        Ok(())
    }

    /// Opens all of one device's memory for as long as `work` runs.
    pub fn with_all<R>(&self, owner: Owner, work: impl FnOnce() -> R) -> R {
        let own = || self.0.values().filter(|allocation| allocation.owner == owner);
        own().for_each(|allocation| allocation.protect(libc::PROT_READ | libc::PROT_WRITE));
        let result = work();
        own().for_each(|allocation| allocation.protect(libc::PROT_NONE));
        result
    }
}
