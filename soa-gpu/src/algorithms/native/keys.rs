//! Ordering and counting keys.

use soa_core::bulk::Scratch;
use soa_core::{PodRow, View};

use super::moves::gather_rows;
use super::{GRAIN, PARTS, Parts, by_size, share};
use crate::algorithms::call::{Call, Sizes};
use crate::algorithms::rows::{Form, Integers, Ordering, Spare};
use crate::borrows::pointer;
use crate::{Device, Result};

/// What a device keeps from one native sort to the next.
#[derive(Default)]
pub struct SortMemory {
    scratch: Scratch,
    order: Vec<u32>,
}

impl SortMemory {
    /// # Safety
    ///
    /// There are that many keys, in host memory.
    unsafe fn sort(&mut self, (keys, ordering): (Integers, Ordering), rows: usize) {
        by_size!(keys.size, K => {
            // SAFETY: the caller's promise.
            let keys = View::<K>::from_columns(unsafe { keys.slice(0..rows) }).expect("it is one column");
            keys.argsort_by_key_with(&mut self.scratch, &mut self.order, |&key| ordering.apply(key as _) as K);
        });
    }
}

/// Calls `work` with the positions of the keys, in order.
unsafe fn with_order<R>(
    device: &Device,
    keys: (Integers, Ordering),
    rows: usize,
    work: impl FnOnce(&[u32]) -> R,
) -> R {
    let mut memory = std::mem::take(&mut device.queue().sort_memory);
    // SAFETY: the caller's promise.
    unsafe { memory.sort(keys, rows) };
    let result = work(&memory.order);
    device.queue().sort_memory = memory;
    result
}

pub unsafe fn argsort(call: &Call<'_>, out: Integers, keys: (Integers, Ordering)) -> Result<()> {
    let device = call.device()?;
    // SAFETY: the caller's promise, and there is room for a position for each key.
    unsafe {
        call.natively(|Sizes { rows, .. }| {
            call.resizing(rows, || {
                with_order(&device, keys, rows, |order| {
                    by_size!(out.size, I => (0..).zip(order).for_each(|(i, &from)| out.at::<I>(i).write(from as _)));
                });
                Ok(())
            })
        })
    }
}

pub unsafe fn sort_by_key<T: PodRow + Send + Sync>(
    call: &Call<'_>,
    form: Form<T>,
    keys: (Integers, Ordering),
) -> Result<()> {
    let device = call.device()?;
    // The pool finds the same block again, whatever the live length.
    let spare = Spare::like(&device, form, call.most())?;
    let spare_rows = spare.form;
    // SAFETY: the caller's promise. The order names each row, and the spare rows have room for all.
    unsafe {
        call.natively(|Sizes { rows, .. }| {
            with_order(&device, keys, rows, |order| {
                gather_rows(spare_rows, form.range(0..rows), order)
            });
            Parts::of(rows).run(|range| {
                let (to, from) = (form.range(range.clone()), spare_rows.range(range.clone()));
                for ((to, size), (from, _)) in to.stretches().zip(from.stretches()) {
                    to.copy_from_nonoverlapping(from, range.len() * size);
                }
            });
            Ok(())
        })
    }
}

pub unsafe fn histogram(call: &Call<'_>, counts: Integers, bins: Integers) -> Result<()> {
    // Each thread has counts of its own, so it must have more rows than there are bins to add up.
    let capacity = call.indexed.map_or(0, |it| it.capacity);
    let threads = rayon_core::current_num_threads().min(PARTS);
    let copies = |rows: usize| (rows / GRAIN.max(capacity)).clamp(1, threads);
    let pitch = capacity.next_multiple_of(16);
    let memory = call.device()?.runtime().allocate(copies(call.most()) * pitch * 8, 128, false)?;
    let address = memory.address();
    let own = |copy: usize, bound| {
        // SAFETY: the memory has that many copies, and each is used by one thread at a time.
        unsafe {
            std::slice::from_raw_parts_mut(
                pointer(address).as_ptr().cast::<usize>().add(copy * pitch),
                bound,
            )
        }
    };
    // SAFETY: the caller's promise.
    unsafe {
        call.natively(|Sizes { rows, bound }| {
            bins.check(rows, bound)?;
            let (copies, each) = (copies(rows), rows.div_ceil(copies(rows)));
            share(&mut [(); PARTS][..copies], 0, &|copy, ()| {
                let (own, range) = (own(copy, bound), copy * each..rows.min((copy + 1) * each));
                own.fill(0);
                by_size!(bins.size, B => bins.slice::<B>(range).iter().for_each(|&bin| own[bin as usize] += 1));
            });
            let total = own(0, bound);
            for copy in 1..copies {
                total.iter_mut().zip(own(copy, bound)).for_each(|(total, count)| *total += *count);
            }
            by_size!(counts.size, C => (0..).zip(total).for_each(|(i, count)| counts.at::<C>(i).write(*count as C)));
            Ok(())
        })
    }
}
