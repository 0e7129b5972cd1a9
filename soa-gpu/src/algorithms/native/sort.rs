//! Ordering keys.
//!
//! Keys that lie close together are counted. Many others are counted by their top bits, which leaves
//! buckets for each thread to sort. Those, and few keys, go to soa-core.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use soa_core::__private::kernel::vectorised;
use soa_core::bulk::Scratch;
use soa_core::{PodRow, View};

use super::by_size;
use super::counts::Counts;
use super::moves::gather_rows;
use super::parts::{PARTS, Parts, STEP, is_worth_sharing, share};
use crate::algorithms::call::{Call, Sizes};
use crate::algorithms::rows::{Form, Integers, Ordering, Spare};
use crate::{Device, Result};

/// The counts of more digits than this would not stay in the second cache.
const MOST_DIGITS: usize = 1 << 18;
/// Keys are put into at most 2 to this power of buckets, which are written side by side.
const BUCKET_BITS: u32 = 9;

/// What a device keeps from one native sort to the next, for each thread.
#[derive(Default)]
pub struct SortMemory(Vec<Sorter>);

#[derive(Default)]
struct Sorter {
    scratch: Scratch,
    order: Vec<u32>,
}

impl Sorter {
    /// # Safety
    ///
    /// These keys are in host memory.
    unsafe fn order_of(
        &mut self,
        (keys, ordering): (Integers, Ordering),
        range: std::ops::Range<usize>,
    ) -> &mut [u32] {
        by_size!(keys.size, K => {
            // SAFETY: the caller's promise.
            let keys = View::<K>::from_columns(unsafe { keys.slice(range) }).expect("it is one column");
            keys.argsort_by_key_with(&mut self.scratch, &mut self.order, |&key| ordering.apply(key as _) as K);
        });
        &mut self.order
    }
}

/// The least of some keys and the greatest, as ordered.
///
/// # Safety
///
/// There are that many, in host memory.
unsafe fn extremes((keys, ordering): (Integers, Ordering), rows: usize) -> (u64, u64) {
    let (parts, mut found) = (Parts::of(rows, keys.size), [(u64::MAX, 0); PARTS]);
    parts.with(&mut found, |range, found| {
        by_size!(keys.size, K => {
            // SAFETY: the caller's promise.
            let keys = unsafe { keys.slice::<K>(range) }.iter();
            let (top, [clear, set]) = (ordering.top as K, ordering.flip.map(|bits| bits as K));
            let keys = keys.map(move |&key| key ^ if key & top == 0 { clear } else { set });
            let (least, most) = vectorised(|| keys.fold((K::MAX, 0), |it, key| (key.min(it.0), key.max(it.1))));
            *found = (least as _, most as _);
        })
    });
    found[..parts.count()]
        .iter()
        .copied()
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((0, 0))
}

/// Writes the positions of the keys, in order. Scratch from the pool is for `most` rows, so that the
/// next sort finds the same blocks whatever its live length.
///
/// # Safety
///
/// There are `rows` keys in host memory, and `order` has room for a `u32` for each.
unsafe fn sort(
    device: &Device,
    order: Integers,
    (keys, ordering): (Integers, Ordering),
    (rows, most): (usize, usize),
) -> Result<()> {
    // SAFETY: the caller's promise. Each place comes once, and so does each bucket.
    unsafe {
        let (least, greatest) = extremes((keys, ordering), rows);
        let (spread, new_counts) =
            (greatest - least, || Counts::new(device, most, most.min(MOST_DIGITS)));
        let offset = move |key| (ordering.apply(key) - least) as usize;
        if spread < rows.min(MOST_DIGITS) as u64 {
            let mut counts = new_counts()?;
            by_size!(keys.size, K => {
                let (keys, digit) = (keys.slice::<K>(0..rows), move |key| offset(key as _));
                _ = counts.count(keys, spread as usize + 1, digit);
                counts.place(keys, digit, |_, _| (), move |i, place| order.at::<u32>(place).write(i as u32));
            });
            return Ok(());
        }

        let SortMemory(mut sorters) = std::mem::take(&mut device.queue().sort_memory);
        let threads =
            if is_worth_sharing(rows, 2 * STEP) { rayon_core::current_num_threads() } else { 1 };
        sorters.resize_with(threads.max(sorters.len()), Sorter::default);
        if threads == 1 {
            let found = sorters[0].order_of((keys, ordering), 0..rows);
            order.at::<u32>(0).copy_from_nonoverlapping(found.as_ptr(), rows);
        } else {
            let (_memory, placed) = Integers::spare(device, most, keys.size)?;
            let (mut counts, mut bounds) = (new_counts()?, [0; (1 << BUCKET_BITS) + 1]);
            let shift = spread.ilog2() + 1 - BUCKET_BITS;
            let buckets = (spread >> shift) as usize + 1;
            by_size!(keys.size, K => {
                let (keys, digit) = (keys.slice::<K>(0..rows), move |key| offset(key as _) >> shift);
                _ = counts.count(keys, buckets, digit);
                counts.place(keys, digit, |bucket, end| bounds[bucket + 1] = end as usize, move |i, place| {
                    order.at::<u32>(place).write(i as u32);
                    placed.at::<K>(place).write(keys[i]);
                });
            });
            let (bounds, next) = (&bounds[..=buckets], AtomicUsize::new(0));
            share(&mut sorters[..threads], true, &|_, sorter| {
                while let Some(&[start, end]) = bounds.windows(2).nth(next.fetch_add(1, Relaxed)) {
                    let found = sorter.order_of((placed, ordering), start..end);
                    let before = order.slice::<u32>(start..end);
                    found.iter_mut().for_each(|it| *it = before[*it as usize]);
                    order.at::<u32>(start).copy_from_nonoverlapping(found.as_ptr(), found.len());
                }
            });
            // One large bucket could fall to each thread in turn.
            if sorters.iter().map(|it| it.order.capacity()).sum::<usize>() > 2 * most {
                sorters.truncate(1);
            }
        }
        device.queue().sort_memory = SortMemory(sorters);
    }
    Ok(())
}

pub unsafe fn argsort(call: &Call<'_>, out: Integers, keys: (Integers, Ordering)) -> Result<()> {
    let device = call.device()?;
    let (_memory, order) = Integers::spare(&device, call.most(), 4)?;
    // SAFETY: the caller's promise, and there is room for a position for each key.
    unsafe {
        call.natively(|Sizes { rows, .. }| {
            sort(&device, order, keys, (rows, call.most()))?;
            call.resizing(rows, || {
                Parts::of(rows, 4 + out.size).run(|range| {
                    let positions = range.clone().zip(order.slice::<u32>(range));
                    by_size!(out.size, I => positions.for_each(|(i, &from)| out.at::<I>(i).write(from as _)));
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
    let (spare, (_memory, order)) =
        (Spare::like(&device, form, call.most())?, Integers::spare(&device, call.most(), 4)?);
    let spare_rows = spare.form;
    // SAFETY: the caller's promise. The order names each row, and the spare rows have room for all.
    unsafe {
        call.natively(|Sizes { rows, .. }| {
            sort(&device, order, keys, (rows, call.most()))?;
            gather_rows(spare_rows, form.range(0..rows), order.slice::<u32>(0..rows));
            Parts::of(rows, 2 * size_of::<T>()).run(|range| {
                let (to, from) = (form.range(range.clone()), spare_rows.range(range.clone()));
                for ((to, size), (from, _)) in to.stretches().zip(from.stretches()) {
                    to.copy_from_nonoverlapping(from, range.len() * size);
                }
            });
            Ok(())
        })
    }
}
