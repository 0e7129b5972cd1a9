//! The launches of sort.cu.

use soa_core::PodRow;

use super::job::{Job, Module, THREADS, modules};
use crate::algorithms::call::Call;
use crate::algorithms::rows::{Form, Integers, Ordering, Spare};
use crate::{Device, Result};

modules! {
    Narrow "sort.cu" "#define SOA_KEY soa::u32" 4096;
    Wide "sort.cu" "#define SOA_KEY soa::u64" 2048;
}

const GROUP: usize = 64;

const PREPARE: u64 = 0;
const COUNT: u64 = 1;
const SUM: u64 = 2;
const PLACE: u64 = 3;
const PERMUTE: u64 = 4;
const COPY: u64 = 5;
const STORE_ORDER: u64 = 6;

/// Sorts the positions of the keys, and gives the job for the phases that use them.
unsafe fn sort<'a>(
    device: &'a Device,
    call: &Call<'_>,
    (input, Ordering { top, flip }): (Integers, Ordering),
    result: Integers,
) -> Result<Job<'a>> {
    let mut job = if input.size <= 4 {
        Job::of::<Narrow>(device, call)
    } else {
        Job::of::<Wide>(device, call)
    }?;
    let pitch = call.most().next_multiple_of(64).max(64);
    let keys = job.scratch(2 * pitch * input.size.max(4), false)?;
    let order = job.scratch(2 * pitch * 4, false)?;
    let counts = job.scratch(job.blocks * THREADS * 4, false)?;
    let groups = job.scratch(job.blocks.div_ceil(GROUP) * THREADS * 4, false)?;
    let seen = job.scratch(16, true)?;
    let pass = job.words.len();
    job.push([
        0,
        input.address,
        input.size as u64,
        top,
        flip[0],
        flip[1],
        keys,
        order,
        pitch as u64,
    ]);
    job.push([counts, groups, seen, result.address, result.size as u64]);
    job.end_with_table();
    // SAFETY: the caller's promise, and the scratch has the sizes that the kernel states.
    unsafe {
        job.launch(PREPARE)?;
        for _ in 0..input.size {
            [COUNT, SUM, PLACE].into_iter().try_for_each(|phase| job.launch(phase))?;
            job.words[pass] += 1;
        }
    }
    Ok(job)
}

pub unsafe fn argsort(
    device: &Device,
    call: &Call<'_>,
    order: Integers,
    keys: (Integers, Ordering),
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { sort(device, call, keys, order)?.launch(STORE_ORDER) }
}

pub unsafe fn sort_by_key<T: PodRow>(
    device: &Device,
    call: &Call<'_>,
    rows: Form<T>,
    keys: (Integers, Ordering),
) -> Result<()> {
    let spare = Spare::like(device, rows, call.most())?;
    // SAFETY: the caller's promise, and the spare rows have the same layout.
    unsafe {
        let mut job = sort(device, call, keys, Integers::default())?;
        job.launch_moves(PERMUTE, spare.form, rows)?;
        job.launch_moves(COPY, rows, spare.form)
    }
}
