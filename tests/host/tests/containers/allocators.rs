//! Custom allocators, and allocators that refuse.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::NonNull;

use soa_core::allocator_api2::alloc::{AllocError, Allocator, Global};
use soa_core::{Error, SoaVec};

use crate::ledger::{live_rows, row};
use crate::{plain, twins};

/// Counts the bytes in use, and refuses any one block above a limit.
struct Metered {
    used: Cell<usize>,
    limit: Cell<usize>,
}

impl Metered {
    fn new() -> Self {
        Self { used: Cell::new(0), limit: Cell::new(usize::MAX) }
    }
}

// SAFETY: every block comes from, and goes back to, the global allocator.
unsafe impl Allocator for Metered {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        if layout.size() > self.limit.get() {
            return Err(AllocError);
        }
        self.used.set(self.used.get() + layout.size());
        Global.allocate(layout)
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        self.used.set(self.used.get() - layout.size());
        // SAFETY: the caller's promise.
        unsafe { Global.deallocate(block, layout) }
    }
}

#[test]
fn all_memory_comes_from_the_allocator_and_goes_back() {
    let meter = Metered::new();
    let mut rows = SoaVec::new_in(&meter);
    assert_eq!(meter.used.get(), 0);
    rows.extend((0..100).map(row));
    let (full, tail) = (meter.used.get(), rows.split_off(10));
    assert!(full >= 100 * 256 && meter.used.get() > full);
    let mut rest = tail.clone().into_iter();
    assert_eq!(rest.nth(5), Some(row(15)));
    drop((tail, rest));
    rows.shrink_to_fit();
    assert!(meter.used.get() < full / 4);
    rows.clear();
    rows.shrink_to_fit();
    assert_eq!((meter.used.get(), rows.capacity(), live_rows()), (0, 0, 0));
}

#[test]
fn growth_settles_for_less_and_a_refusal_loses_nothing() {
    let (meter, (model, _)) = (Metered::new(), twins(1000));
    let mut rows = SoaVec::with_capacity_in(1000, &meter);
    rows.extend_from_slice(&model);
    meter.limit.set(meter.used.get() * 3 / 2);
    assert!(matches!(rows.try_reserve(1000), Err(Error::OutOfMemory { .. })));
    assert!(rows == model && rows.capacity() == 1000);
    rows.push(plain(1000));
    assert!(rows == twins(1001).0 && rows.capacity() == 1001);
}

#[test]
fn an_arena_works() {
    let (arena, (model, mut other)) = (bumpalo::Bump::new(), twins(300));
    let mut rows = SoaVec::new_in(&arena);
    rows.extend(other.drain(..150));
    rows.append(&mut other);
    assert_eq!(rows, model);
    assert!(rows.columns().long.as_ptr().addr().is_multiple_of(128));
}
