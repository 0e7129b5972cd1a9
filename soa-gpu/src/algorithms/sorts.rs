//! The algorithms that order and count keys.

use std::ptr::NonNull;

use soa_core::bulk::Index;
use soa_core::shape::columns;
use soa_core::{Columns, PodRow};

use super::call::Call;
use super::rows::{Form, Integers, Ordering, Table};
use super::{Key, Rows, RowsMut, Unsigned, device, native};
use crate::rows::translate::ty::Ty;
use crate::{Error, Result, split};

/// Sorts rows by `keys`, which has a key for each and is not changed. Equal keys keep their order.
///
/// It takes fewer than 2^32 - 1 rows, and scratch memory for a copy of them. To sort into other rows,
/// which saves that copy, use [`argsort`] and [`gather`](super::gather).
pub fn sort_by_key<'a, T: PodRow + Send + Sync, K: Key>(
    rows: impl RowsMut<'a, T>,
    keys: impl Rows<'a, K>,
) -> Result<()> {
    let mut call = Call::new("sort_by_key", &["rows", "keys"]);
    let (rows, keys) = (Table::of(rows), Table::of(keys));
    call.matched(&rows)?;
    call.matched(&keys)?;
    // SAFETY: the call has these arguments, and the rows are borrowed mutably.
    unsafe { sort(&call, rows.form, (keys.integers(), Ordering::of::<K>())) }
}

/// [`sort_by_key`] with one of the rows' own columns as the keys, as in `sort_by_column(&mut hits, |c| c.id)`.
///
/// # Errors
///
/// Also if the rows are an array of structs, or the closure returns anything but one of its columns.
pub fn sort_by_column<'a, T: PodRow + Send + Sync + 'a, K: Key + 'a>(
    rows: impl RowsMut<'a, T>,
    pick: impl FnOnce(Columns<'a, T>) -> &'a [K],
) -> Result<()> {
    let (mut call, rows) = (Call::new("sort_by_column", &["rows"]), Table::of(rows));
    call.matched(&rows)?;
    let Form::Columns(view) = rows.form else {
        return Err(call.refuse("an array of structs has no columns; use `sort_by_key`"));
    };
    let column = split::position::<T>(NonNull::from(pick(split::names::<T>())).cast());
    let column = column.filter(|&k| Ty::value(columns::<T>()[k].shape) == Ty::value(K::SHAPE));
    let keys = Integers::of::<K>(view.starts()[column.ok_or(Error::NotAColumn)?]);
    // SAFETY: the call has the rows, which are borrowed mutably, and they have a key each.
    unsafe { sort(&call, rows.form, (keys, Ordering::of::<K>())) }
}

/// # Safety
///
/// The call has these rows, borrowed mutably, and there is a key for each. The keys may be among their
/// columns: all are read before any row moves.
unsafe fn sort<T: PodRow + Send + Sync>(
    call: &Call<'_>,
    rows: Form<T>,
    keys: (Integers, Ordering),
) -> Result<()> {
    call.within_u32()?;
    // SAFETY: the caller's promise.
    unsafe {
        match call.on_device() {
            Some(on) => device::sort_by_key(on, call, rows, keys),
            None => native::sort_by_key(call, rows, keys),
        }
    }
}

/// Sets `order` to the positions of the keys, from that of the least on. Equal keys keep their order.
///
/// `order` is a vector, or has a row for each key. There are fewer than 2^32 - 1 keys.
pub fn argsort<'a, I: Index + Unsigned, K: Key>(
    order: impl RowsMut<'a, I>,
    keys: impl Rows<'a, K>,
) -> Result<()> {
    argsort_in(Call::new("argsort", &["order", "keys"]), order, keys)
}

/// [`argsort`] as a step of `call`, which names these arguments next and reports the failures.
pub(crate) fn argsort_in<'a, I: Index + Unsigned, K: Key>(
    mut call: Call<'a>,
    order: impl RowsMut<'a, I>,
    keys: impl Rows<'a, K>,
) -> Result<()> {
    let (order, keys) = (Table::of(order), Table::of(keys));
    call.output(&order)?;
    call.matched(&keys)?;
    call.within_u32()?;
    let keys = (keys.integers(), Ordering::of::<K>());
    // SAFETY: the call has these arguments, and the order is borrowed mutably.
    unsafe {
        match call.on_device() {
            Some(on) => device::argsort(on, &call, order.integers(), keys),
            None => native::argsort(&call, order.integers(), keys),
        }
    }
}

/// Sets `counts[b]` to the number of times that `b` occurs in `bins`. A vector keeps its length.
///
/// A bin past the last count is an index out of range. `C` must be able to count every row.
pub fn histogram<'a, C: Unsigned, B: Unsigned>(
    counts: impl RowsMut<'a, C>,
    bins: impl Rows<'a, B>,
) -> Result<()> {
    histogram_in(Call::new("histogram", &["counts", "bins"]), counts, bins)
}

/// [`histogram`] as a step of `call`, which names these arguments next and reports the failures.
pub(crate) fn histogram_in<'a, C: Unsigned, B: Unsigned>(
    mut call: Call<'a>,
    counts: impl RowsMut<'a, C>,
    bins: impl Rows<'a, B>,
) -> Result<()> {
    let (counts, bins) = (Table::of(counts), Table::of(bins));
    call.indexed(&counts)?;
    call.matched(&bins)?;
    if call.most() > usize::MAX >> (64 - 8 * size_of::<C>()) {
        let name = std::any::type_name::<C>();
        return Err(call.refuse(format!("a `{name}` cannot count {} rows", call.most())));
    }
    // SAFETY: the call has these arguments, and the counts are borrowed mutably.
    unsafe {
        match call.on_device() {
            Some(on) => device::histogram(on, &call, counts.integers(), bins.integers()),
            None => native::histogram(&call, counts.integers(), bins.integers()),
        }
    }
}
