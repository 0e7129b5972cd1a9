//! Copies, fills and releases. A copy touches even pageable host memory only when its turn comes.

use std::alloc::Layout;

use crate::machine::{Machine, Refusal, Result, require};
use crate::memory::Owner;
use crate::stream::StreamId;

const PINNED_CAPACITY: usize = 8 << 30;

fn pinned_layout(bytes: usize) -> Layout {
    Layout::from_size_align(bytes, 256).expect("it is within the capacity")
}

/// Zeroes device memory. Whole pages go back to the system, so that gigabytes of zeros cost nothing.
fn clear(bytes: &mut [u8]) {
    #[repr(align(65536))]
    struct Page(#[allow(dead_code)] [u8; 1 << 16]);

    // SAFETY: a page is plain bytes, and these lie in a private mapping, which then reads as zeros.
    unsafe {
        let (head, pages, tail) = bytes.align_to_mut::<Page>();
        head.fill(0);
        tail.fill(0);
        if !pages.is_empty() {
            assert_eq!(
                libc::madvise(pages.as_mut_ptr().cast(), size_of_val(pages), libc::MADV_DONTNEED),
                0
            );
        }
    }
}

impl Machine {
    /// Checks a device range now, and runs `work` on it in the stream's order.
    fn later(
        &mut self,
        stream: StreamId,
        [address, other]: [usize; 2],
        bytes: usize,
        work: impl FnOnce(&mut [u8]) + Send + 'static,
    ) -> Result {
        self.memory.check(stream.0, address, bytes)?;
        let work = move |machine: &mut Self| machine.memory.with(stream.0, address, bytes, work);
        self.queue(stream, vec![address, other], Box::new(work))
    }

    pub fn fill(&mut self, stream: StreamId, to: usize, value: u8, bytes: usize) -> Result {
        self.later(
            stream,
            [to, 0],
            bytes,
            move |to| if value == 0 { clear(to) } else { to.fill(value) },
        )
    }

    pub unsafe fn upload(&mut self, on: StreamId, to: usize, from: usize, bytes: usize) -> Result {
        // SAFETY: the caller keeps `bytes` readable until the copy is done.
        self.later(on, [to, from], bytes, move |to| unsafe {
            to.as_mut_ptr().copy_from(from as *const u8, bytes);
        })
    }

    pub unsafe fn download(
        &mut self,
        on: StreamId,
        to: usize,
        from: usize,
        bytes: usize,
    ) -> Result {
        // SAFETY: the caller keeps `bytes` writable until the copy is done.
        self.later(on, [from, to], bytes, move |from| unsafe {
            (to as *mut u8).copy_from(from.as_ptr(), bytes);
        })
    }

    /// The source lies on the stream's device, and the target on `peer`.
    pub fn copy(
        &mut self,
        stream: StreamId,
        (peer, to): (Owner, usize),
        from: usize,
        bytes: usize,
    ) -> Result {
        require(to.abs_diff(from) >= bytes, Refusal::BadPointer)?;
        self.memory.check(peer, to, bytes).and(self.memory.check(stream.0, from, bytes))?;
        let work = move |machine: &mut Self| {
            let mut copy = Vec::new();
            machine.memory.with(stream.0, from, bytes, |from| copy.extend_from_slice(from))?;
            machine.memory.with(peer, to, bytes, |to| to.copy_from_slice(&copy))
        };
        self.queue(stream, vec![to, from], Box::new(work))
    }

    pub fn free(&mut self, owner: Owner, address: usize) -> Result {
        let held = address..address + self.memory.size(address)?;
        self.streams.require_unused(|address| held.contains(&address))?;
        self.memory.free(owner, address)
    }

    pub fn allocate_pinned(&mut self, bytes: usize, flags: u32) -> Result<usize> {
        // Only memory that is pinned for all devices is known here.
        require(bytes > 0 && flags == 1, Refusal::InvalidValue)?;
        require(
            bytes <= PINNED_CAPACITY - self.pinned.values().sum::<usize>(),
            Refusal::OutOfMemory,
        )?;
        // SAFETY: the size is not zero, and the allocation has that size.
        let start = unsafe {
            let start = std::alloc::alloc(pinned_layout(bytes));
            require(!start.is_null(), Refusal::OutOfMemory)?;
            start.write_bytes(0xCD, bytes);
            start as usize
        };
        self.pinned.insert(start, bytes);
        Ok(start)
    }

    pub fn free_pinned(&mut self, start: usize) -> Result {
        let bytes = *self.pinned.get(&start).ok_or(Refusal::BadPointer)?;
        self.streams.require_unused(|address| (start..start + bytes).contains(&address))?;
        self.pinned.remove(&start);
        // SAFETY: `allocate_pinned` made it with this layout.
        unsafe { std::alloc::dealloc(start as *mut u8, pinned_layout(bytes)) };
        Ok(())
    }
}
