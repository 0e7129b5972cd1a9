//! What the operations allocate.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use fastrand::Rng;
use soa_core::bulk::Scratch;
use soa_core::{Collection, Soa, SoaVec, Tiled};

use crate::rows::{Mixed, random_rows};

#[derive(Clone, Copy)]
struct Usage {
    calls: usize,
    bytes: isize,
    peak: isize,
}

const UNUSED: Usage = Usage { calls: 0, bytes: 0, peak: 0 };

thread_local!(static USAGE: Cell<Usage> = const { Cell::new(UNUSED) });

struct Counting;

// SAFETY: every call goes on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Usage { calls, bytes, peak } = USAGE.get();
        let bytes = bytes + layout.size() as isize;
        USAGE.set(Usage { calls: calls + 1, bytes, peak: peak.max(bytes) });
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        USAGE.set(Usage { bytes: USAGE.get().bytes - layout.size() as isize, ..USAGE.get() });
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn usage<R>(work: impl FnOnce() -> R) -> Usage {
    USAGE.set(UNUSED);
    drop(work());
    USAGE.get()
}

#[test]
fn a_warm_frame_allocates_nothing() {
    let rng = &mut Rng::with_seed(1);
    let source = SoaVec::from(random_rows::<Mixed>(rng, 3000));
    let (fixed, tiles) = (Collection::from(&source), Tiled::<Mixed, 32>::from(&source));
    let (mut rows, mut picked, mut fixed_copy, mut tiles_copy) =
        (SoaVec::new(), SoaVec::new(), fixed.clone(), Tiled::new());
    let (mut scratch, mut order, mut structs) = (Scratch::new(), Vec::<u32>::new(), Vec::new());
    let mask = random_rows::<bool>(rng, 3000);
    let mut frame = |n: usize| {
        rows.clone_from(&source);
        fixed_copy.clone_from(&fixed);
        tiles_copy.clone_from(&tiles);
        rows.argsort_by_key_with(&mut scratch, &mut order, |row| *row.b[n % 2]);
        rows.gather_into(&order, &mut picked);
        rows.scatter(&order, &picked);
        rows.permute_with(&mut scratch, &order);
        rows.filter_into(&mask, &mut picked);
        rows.sort_by_key_with(&mut scratch, |row| *row.a[n]);
        rows.sort_by_key_with(&mut scratch, |row| (*row.d, *row.a[n]));
        rows.sort_by_with(&mut scratch, |a, b| a.c.cmp(b.c));
        rows.partition_with(&mut scratch, |row| row.a[n] % 2 == 0);
        rows.retain(|row| row.a[n] % 3 == 0);
        tiles_copy.sort_by_key_with(&mut scratch, |row| *row.a[n]);
        tiles_copy.retain(|row| row.a[n] % 3 == 0);
        tiles.gather_into(&order, &mut tiles_copy);
        structs.clear();
        source.append_to_vec(&mut structs);
        rows.clear();
        rows.extend_from_slice(&structs);
        rows.map_reduce(0, |row| *row.a[n], u32::max)
    };
    assert!(usage(|| frame(0)).calls > 0);
    (1..4).for_each(|n| assert_eq!(usage(|| frame(n)).calls, 0));
}

#[test]
fn containers_and_scratch_stay_within_their_bounds() {
    for len in [1000, 10_000] {
        let structs = random_rows::<Mixed>(&mut Rng::with_seed(1), len);
        let most = len * size_of::<Mixed>() + 2 * Mixed::ALIGN * Mixed::SHAPE.column_count();
        assert!(usage(|| SoaVec::from(&structs[..])).peak as usize <= most);
        assert!(usage(|| Collection::from(&structs[..])).peak as usize <= most);
        assert!(usage(|| Tiled::<Mixed, 32>::from(&structs[..])).peak as usize <= most);

        let mut rows = SoaVec::from(structs);
        // The widest column has 8 bytes, and an index is as wide as its key. One vector may overhang.
        assert!(
            usage(|| rows.sort_by_key(|row| *row.a[0])).peak as usize <= len * (8 + 4 + 4) + 16
        );
        assert!(usage(|| rows.sort_by_key(|row| *row.b[0])).peak as usize <= len * (8 + 8 + 8));
        assert_eq!(usage(|| rows.retain(|row| row.d % 2 == 0)).calls, 0);
    }
}
