//! The launches of scan.cu, which is compiled for each type and operator.

use std::any::TypeId;
use std::sync::Arc;

use soa_core::PodRow;

use super::job::{self, ENTRY, Job, THREADS};
use crate::algorithms::call::Call;
use crate::algorithms::rows::{Form, Integers};
use crate::algorithms::scans::Mode;
use crate::algorithms::{Combine, Recipe};
use crate::device::Pending;
use crate::rows::translate::Translation;
use crate::rows::{leaf_bytes, push_bytes};
use crate::{Binary, Device, Error, Result, Source};

const PARTS: u64 = 0;
const SPINE: u64 = 1;
const WRITE: u64 = 2;

fn source<T: PodRow, Op: Combine<T>>() -> Result<Source> {
    let operator = match Op::recipe() {
        Recipe::Function(program) => program.for_columns()?.clone(),
        Recipe::Fieldwise(name) => Translation::fieldwise(T::SHAPE, name)
            .map(Arc::new)
            .map_err(|reason| Error::Refused { kernel: name.into(), reason })?,
    };
    Ok(job::source("scan.cu", &operator.text, include_str!("scan.cu")))
}

/// Compiles the kernel of the scans and reductions of `T` with an operator, as [`compile`](super::compile) does the others.
pub fn compile_with<T: PodRow, Op: Combine<T>>(_op: Op, architecture: &str) -> Result<Binary> {
    Binary::compile(&source::<T, Op>()?, ENTRY, architecture)
}

pub unsafe fn scan<T: PodRow + 'static, Op: Combine<T>>(
    device: &Device,
    call: &Call<'_>,
    out: Form<T>,
    rows: Form<T>,
    mode: Mode<T>,
) -> Result<()> {
    let each = match size_of::<T>() {
        0..=8 => 8,
        9..=32 => 4,
        33..=64 => 2,
        _ => 1,
    };
    let mut job = Job::new(device, call, TypeId::of::<(T, Op)>(), THREADS * each, source::<T, Op>)?;
    let failures = match Op::recipe() {
        Recipe::Function(program) => {
            let translation = program.for_columns()?.clone();
            job.queue.records.add(Pending::Rows { program, translation, first_index: 0 })
        }
        Recipe::Fieldwise(_) => 0,
    };
    // A `Carry` is a value and a `u32`, and a value with no bytes has one on the device.
    let align = align_of::<T>().max(4);
    let parts =
        job.aligned_scratch(job.blocks * (size_of::<T>() + 2 * align), align.max(16), false)?;
    let none = Integers::default();
    let (number, keys, unique, initial) = match &mode {
        Mode::Reduce(initial) => (0, none, none, Some(initial)),
        Mode::Inclusive => (1, none, none, None),
        Mode::Exclusive(initial) => (2, none, none, Some(initial)),
        Mode::ByKey { keys, unique } => (3, *keys, *unique, None),
    };
    job.push([
        number,
        failures,
        parts,
        keys.address,
        keys.size as u64,
        unique.address,
        unique.size as u64,
    ]);
    for (leaves, stride) in [rows.leaves(), out.leaves()] {
        job.push([stride.unwrap_or(0) as u64]);
        job.push(leaves.starts().iter().map(|start| start.addr().get() as u64));
        job.push(leaves.starts().is_empty().then_some(0));
    }
    push_bytes(&mut job.words, &initial.map_or_else(|| vec![0; size_of::<T>()], leaf_bytes));

    // SAFETY: the caller's promise, and there is a part for each block.
    unsafe {
        job.launch(PARTS)?;
        let blocks = std::mem::replace(&mut job.blocks, 1);
        job.launch(SPINE)?;
        job.blocks = blocks;
        match mode {
            Mode::Reduce(_) if call.waits => job.queue.wait(device.runtime()),
            Mode::Reduce(_) => Ok(()),
            _ => job.launch(WRITE),
        }
    }
}
