//! The algorithms that combine rows.

use std::mem::MaybeUninit;

use soa_core::shape::columns;
use soa_core::{Layout, PodRow};

use super::call::Call;
use super::combine::{Recipe, numbers};
use super::rows::{Form, Integers, Table};
use super::{Combine, Key, Rows, RowsMut, Vector, device, native};
use crate::Result;
use crate::borrows::{RawSlice, Span, pointer};

/// The addresses of the columns and the initial value must fit in a kernel's 4,096 bytes of parameters.
const MOST_COLUMNS: usize = 128;
const MOST_BYTES: usize = 1024;

/// What a scan or a reduction writes.
pub(super) enum Mode<T> {
    /// One row, from this initial value on.
    Reduce(T),
    Inclusive,
    Exclusive(T),
    /// A row for each run of equal `keys`, and that key in `unique`.
    ByKey {
        keys: Integers,
        unique: Integers,
    },
}

/// # Safety
///
/// The call has these arguments, and the outputs are borrowed mutably. For a reduction, `out` is a
/// vector or has one row.
unsafe fn run<T: PodRow + Send + Sync + 'static, Op: Combine<T>>(
    call: &Call<'_>,
    (out, rows): (Form<T>, Form<T>),
    mode: Mode<T>,
) -> Result<()> {
    let (count, bytes) = (columns::<T>().len(), size_of::<T>());
    if count > MOST_COLUMNS || bytes > MOST_BYTES {
        return Err(call.refuse(format!(
            "it combines values of at most {MOST_COLUMNS} columns and {MOST_BYTES} bytes, not {count} and {bytes}; pass some columns at a time"
        )));
    }
    match Op::recipe() {
        // A function that a device would refuse is refused everywhere.
        Recipe::Function(program) => _ = program.for_columns()?,
        Recipe::Fieldwise(_) => {
            if let Some(k) =
                (0..count).find(|&k| columns::<T>()[k].size > 0 && numbers::<T>(k).is_none())
            {
                let layout = Layout::of::<T, ()>(0)?;
                return Err(call.refuse(format!(
                    "`Sum`, `Min` and `Max` take only numbers, and `{}` is none; write a `#[kernel(combine)]` function",
                    Some(&*layout.members()[k].name).filter(|name| !name.is_empty()).unwrap_or(T::SHAPE.type_name())
                )));
            }
        }
    }
    // SAFETY: the caller's promise.
    unsafe {
        match call.on_device() {
            Some(on) => device::scan::<T, Op>(on, call, out, rows, mode),
            None => native::scan::<T, Op>(call, out, rows, mode),
        }
    }
}

fn scan<'a, T: PodRow + Send + Sync + 'static, Op: Combine<T>>(
    name: &'static str,
    (out, rows): (Table<'a, T>, Table<'a, T>),
    mode: Mode<T>,
) -> Result<()> {
    let mut call = Call::new(name, &["out", "rows"]);
    call.output(&out)?;
    call.matched(&rows)?;
    // SAFETY: the call has these arguments, and the callers borrow the output mutably.
    unsafe { run::<T, Op>(&call, (out.form, rows.form), mode) }
}

/// Sets `out[i]` to rows `0..=i`, combined. `out` is a vector, or has a row for each.
pub fn inclusive_scan<'a, T: PodRow + Send + Sync + 'static, Op: Combine<T>>(
    out: impl RowsMut<'a, T>,
    rows: impl Rows<'a, T>,
    _op: Op,
) -> Result<()> {
    scan::<T, Op>("inclusive_scan", (Table::of(out), Table::of(rows)), Mode::Inclusive)
}

/// Sets `out[i]` to `initial` and rows `0..i`, combined. `out` is a vector, or has a row for each.
pub fn exclusive_scan<'a, T: PodRow + Send + Sync + 'static, Op: Combine<T>>(
    out: impl RowsMut<'a, T>,
    rows: impl Rows<'a, T>,
    initial: T,
    _op: Op,
) -> Result<()> {
    scan::<T, Op>("exclusive_scan", (Table::of(out), Table::of(rows)), Mode::Exclusive(initial))
}

/// Combines `initial` and all rows, and waits for the result.
///
/// To map and reduce, pass the results of a `#[kernel(map)]` function: `reduce(&energy::map(&hits)?, 0.0, Sum)`.
///
/// # Errors
///
/// Since it waits, also with what the device finds, and if a queued kernel failed.
pub fn reduce<'a, T: PodRow + Send + Sync + 'static, Op: Combine<T>>(
    rows: impl Rows<'a, T>,
    initial: T,
    _op: Op,
) -> Result<T> {
    let (mut call, rows) = (Call::new("reduce", &["rows"]), Table::of(rows));
    call.matched(&rows)?;
    call.waits = true;
    let mut result = MaybeUninit::<T>::zeroed();
    let there =
        call.on_device().map(|on| on.runtime().allocate(size_of::<T>(), align_of::<T>(), false));
    let there = there.transpose()?;
    let start =
        there.as_ref().map_or(result.as_mut_ptr().expose_provenance() as u64, |it| it.address());
    // SAFETY: there is room for one struct where the call runs. If nothing fails, each leaf is written.
    unsafe {
        let out = RawSlice::new(pointer(start), 1).into();
        run::<T, Op>(&call, (out, rows.form), Mode::Reduce(initial))?;
        if let Some(there) = there {
            there
                .read(std::slice::from_raw_parts_mut(result.as_mut_ptr().cast(), size_of::<T>()))?;
        }
        soa_core::__private::check_structs::<T>(std::slice::from_raw_parts(
            result.as_ptr().cast(),
            size_of::<T>(),
        ))?;
        Ok(result.assume_init())
    }
}

/// [`reduce`] with no wait. The result goes to a vector, or to one row, such as a collection's scalar.
pub fn reduce_into<'a, T: PodRow + Send + Sync + 'static, Op: Combine<T>>(
    out: impl RowsMut<'a, T>,
    rows: impl Rows<'a, T>,
    initial: T,
    _op: Op,
) -> Result<()> {
    let mut call = Call::new("reduce_into", &["out", "rows"]);
    let (out, rows) = (Table::of(out), Table::of(rows));
    if out.is_vector {
        call.output(&out)?;
    } else if call.add(&out)?.length.is_some() || out.form.rows() != 1 {
        return Err(call.refuse("`out` must be a vector, or have a fixed length of 1"));
    }
    call.matched(&rows)?;
    // SAFETY: the call has these arguments, and the output is borrowed mutably and was checked.
    unsafe { run::<T, Op>(&call, (out.form, rows.form), Mode::Reduce(initial)) }
}

/// Combines each run of rows whose keys are equal. `unique` gets each run's key, and `out` its result.
///
/// Sort by the key first, to have one run for each key. Floats are equal if their bits are. It takes
/// fewer than 2^32 - 1 rows.
pub fn reduce_by_key<'a, K: Key, T: PodRow + Send + Sync + 'static, Op: Combine<T>>(
    unique: impl Vector<'a, K>,
    out: impl Vector<'a, T>,
    keys: impl Rows<'a, K>,
    rows: impl Rows<'a, T>,
    _op: Op,
) -> Result<()> {
    let mut call = Call::new("reduce_by_key", &["unique", "out", "keys", "rows"]);
    let (unique, out) = (Table::of(unique), Table::of(out));
    let (keys, rows) = (Table::of(keys), Table::of(rows));
    call.output(&unique)?;
    call.output(&out)?;
    call.matched(&keys)?;
    call.matched(&rows)?;
    call.within_u32()?;
    let mode = Mode::ByKey { keys: keys.integers(), unique: unique.integers() };
    // SAFETY: the call has these arguments, and the outputs are borrowed mutably.
    unsafe { run::<T, Op>(&call, (out.form, rows.form), mode) }
}
