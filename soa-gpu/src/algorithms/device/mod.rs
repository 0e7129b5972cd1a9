//! The algorithms as launches of their device source.
//!
//! Each unsafe function needs the arguments of its `Call`, on that device, with the outputs borrowed
//! mutably. It writes the words of its kernel's parameter in the order of that struct.

mod job;
mod scan;
mod sort;

use soa_core::PodRow;

use super::call::Call;
use super::rows::{Form, Integers};
use crate::rows::{leaf_bytes, push_bytes};
use crate::{Binary, Device, Result};
use job::{Job, Module, TABLE, modules};
pub use scan::{compile_with, scan};
pub use sort::{argsort, sort_by_key};

modules! {
    Fill "fill.cu" "" 4096;
    Filter "filter.cu" "" 4096;
    Indexed "indexed.cu" "" 2048;
}

/// Compiles the kernels of fill, gather, scatter, filter, the sorts and histogram for an architecture
/// such as `sm_90` or `gfx942`. They serve every struct. It needs NVRTC or hipRTC, but no GPU.
pub fn compile(architecture: &str) -> Result<Vec<Binary>> {
    let sources =
        [Fill::source, Filter::source, Indexed::source, sort::Narrow::source, sort::Wide::source];
    sources.iter().map(|source| Binary::compile(&source(), job::ENTRY, architecture)).collect()
}

pub unsafe fn fill<T: PodRow>(
    device: &Device,
    call: &Call<'_>,
    rows: Form<T>,
    value: &T,
) -> Result<()> {
    const VALUE_BYTES: usize = 1024;
    let bytes = leaf_bytes(value);
    let offsets =
        soa_core::shape::columns::<T>().iter().filter(|it| it.size > 0).map(|it| it.offset);
    let is_structs = matches!(rows, Form::Structs(_));
    let mut pieces = rows
        .stretches()
        .zip(offsets)
        .flat_map(|((start, size), offset)| {
            let own = &bytes[if is_structs { 0 } else { offset }..][..size];
            let starts = (start.addr().get()..).step_by(VALUE_BYTES);
            starts.zip(own.chunks(VALUE_BYTES)).map(move |(to, piece)| (to, size, piece))
        })
        .peekable();

    let mut job = Job::of::<Fill>(device, call)?;
    let head = job.words.len();
    while pieces.peek().is_some() {
        let (mut values, mut used) = ([0; VALUE_BYTES], 0);
        job.words.truncate(head);
        job.words.push(0);
        while job.words[head] < TABLE as u64
            && let Some((to, stride, piece)) =
                pieces.next_if(|(.., piece)| used + piece.len() <= VALUE_BYTES)
        {
            let size = piece.len();
            let repeats = size == stride && 16 % size == 0 && to % size == 0;
            let unit = if repeats {
                16
            } else if (to | stride | size) % 4 == 0 {
                4
            } else {
                1
            };
            let room = &mut values[used..][..size.next_multiple_of(16)];
            room.iter_mut().zip(piece.iter().cycle()).for_each(|(to, from)| *to = *from);
            job.push([to, stride, size, used, unit].map(|word| word as u64));
            job.words[head] += 1;
            used += room.len();
        }
        job.words.resize(head + 1 + 5 * TABLE, 0);
        push_bytes(&mut job.words, &values);
        // SAFETY: the caller's promise, and each piece lies within a row.
        unsafe { job.launch(0) }?;
    }
    Ok(())
}

pub unsafe fn filter<T: PodRow>(
    device: &Device,
    call: &Call<'_>,
    out: Form<T>,
    source: Form<T>,
    keep: Integers,
) -> Result<()> {
    const COUNT: u64 = 0;
    const MOVE: u64 = 1;
    let mut job = Job::of::<Filter>(device, call)?;
    let counts = job.scratch(8 * job.blocks, false)?;
    job.push([keep.address, counts]);
    job.end_with_table();
    // SAFETY: the caller's promise, and there is a count for each block.
    unsafe {
        job.launch(COUNT)?;
        job.launch_moves(MOVE, out, source)
    }
}

/// The phases of indexed.cu.
mod phase {
    pub const CHECK: u64 = 0;
    pub const GATHER: u64 = 1;
    pub const CLAIM: u64 = 2;
    pub const SCATTER: u64 = 3;
    pub const COUNT: u64 = 4;
    pub const STORE_COUNTS: u64 = 5;
}

/// `slots` says whether each indexed row needs a word, and whether that starts at zero.
fn indexed<'a>(
    device: &'a Device,
    call: &Call<'_>,
    indices: Integers,
    slots: Option<bool>,
    counts: Integers,
) -> Result<Job<'a>> {
    let mut job = Job::of::<Indexed>(device, call)?;
    let bytes = call.indexed.map_or(0, |it| it.capacity).saturating_mul(8);
    let slots = slots.map_or(Ok(0), |zeroed| job.scratch(bytes, zeroed))?;
    job.push([indices.address, indices.size as u64, slots, counts.address, counts.size as u64]);
    job.end_with_table();
    Ok(job)
}

pub unsafe fn gather<T: PodRow>(
    device: &Device,
    call: &Call<'_>,
    out: Form<T>,
    source: Form<T>,
    indices: Integers,
) -> Result<()> {
    let mut job = indexed(device, call, indices, None, Integers::default())?;
    // SAFETY: the caller's promise, and the first phase checks the indices.
    unsafe {
        job.launch(phase::CHECK)?;
        job.launch_moves(phase::GATHER, out, source)
    }
}

pub unsafe fn scatter<T: PodRow>(
    device: &Device,
    call: &Call<'_>,
    out: Form<T>,
    source: Form<T>,
    indices: Integers,
) -> Result<()> {
    let mut job = indexed(device, call, indices, Some(false), Integers::default())?;
    // SAFETY: the caller's promise. The first phase checks the indices, and clears their slots.
    unsafe {
        job.launch(phase::CHECK)?;
        job.launch(phase::CLAIM)?;
        job.launch_moves(phase::SCATTER, out, source)
    }
}

pub unsafe fn histogram(
    device: &Device,
    call: &Call<'_>,
    counts: Integers,
    bins: Integers,
) -> Result<()> {
    let mut job = indexed(device, call, bins, Some(true), counts)?;
    // SAFETY: the caller's promise, and the first phase checks the bins.
    unsafe {
        job.launch(phase::COUNT)?;
        job.share_out(call.indexed.map_or(0, |it| it.capacity), Indexed::TILE);
        job.launch(phase::STORE_COUNTS)
    }
}
