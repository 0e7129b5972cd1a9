//! The algorithms that move rows as they are.

use soa_core::PodRow;
use soa_core::bulk::Index;

use super::call::Call;
use super::rows::Table;
use super::{Rows, RowsMut, Unsigned, Vector, device, native};
use crate::Result;

/// Sets every row to `value`. A vector keeps its length.
pub fn fill<'a, T: PodRow + Send + Sync>(rows: impl RowsMut<'a, T>, value: T) -> Result<()> {
    let (mut call, rows) = (Call::new("fill", &["rows"]), Table::of(rows));
    call.matched(&rows)?;
    // SAFETY: the call has these arguments, and the rows are borrowed mutably.
    unsafe {
        match call.on_device() {
            Some(on) => device::fill(on, &call, rows.form, &value),
            None => native::fill(&call, rows.form, value),
        }
    }
}

/// Sets `out[i]` to `source[indices[i]]`. Indices may repeat.
///
/// `out` is a vector, or has a row for each index.
pub fn gather<'a, T: PodRow + Send + Sync, I: Index + Unsigned>(
    out: impl RowsMut<'a, T>,
    source: impl Rows<'a, T>,
    indices: impl Rows<'a, I>,
) -> Result<()> {
    let mut call = Call::new("gather", &["out", "source", "indices"]);
    let (out, source, indices) = (Table::of(out), Table::of(source), Table::of(indices));
    call.output(&out)?;
    call.indexed(&source)?;
    call.matched(&indices)?;
    call.same_layout(out.form, source.form)?;
    // SAFETY: the call has these arguments, and the output is borrowed mutably.
    unsafe {
        match call.on_device() {
            Some(on) => device::gather(on, &call, out.form, source.form, indices.integers()),
            None => native::gather::<T, I>(&call, out.form, source.form, indices.integers()),
        }
    }
}

/// Sets `out[indices[i]]` to `source[i]`. Where an index repeats, the last wins.
///
/// The other rows of `out` stay as they are, and a vector keeps its length.
pub fn scatter<'a, T: PodRow + Send + Sync, I: Index + Unsigned>(
    out: impl RowsMut<'a, T>,
    indices: impl Rows<'a, I>,
    source: impl Rows<'a, T>,
) -> Result<()> {
    let mut call = Call::new("scatter", &["out", "indices", "source"]);
    let (out, indices, source) = (Table::of(out), Table::of(indices), Table::of(source));
    call.indexed(&out)?;
    call.matched(&indices)?;
    call.matched(&source)?;
    call.same_layout(out.form, source.form)?;
    // SAFETY: the call has these arguments, and the output is borrowed mutably.
    unsafe {
        match call.on_device() {
            Some(on) => device::scatter(on, &call, out.form, source.form, indices.integers()),
            None => native::scatter::<T, I>(&call, out.form, source.form, indices.integers()),
        }
    }
}

/// Gives `out` the rows of `source` for which `keep` is true, in their order.
pub fn filter<'a, T: PodRow + Send + Sync>(
    out: impl Vector<'a, T>,
    source: impl Rows<'a, T>,
    keep: impl Rows<'a, bool>,
) -> Result<()> {
    let mut call = Call::new("filter", &["out", "source", "keep"]);
    let (out, source, keep) = (Table::of(out), Table::of(source), Table::of(keep));
    call.output(&out)?;
    call.matched(&source)?;
    call.matched(&keep)?;
    call.same_layout(out.form, source.form)?;
    // SAFETY: the call has these arguments, and the output is borrowed mutably.
    unsafe {
        match call.on_device() {
            Some(on) => device::filter(on, &call, out.form, source.form, keep.integers()),
            None => native::filter(&call, out.form, source.form, keep.integers()),
        }
    }
}
