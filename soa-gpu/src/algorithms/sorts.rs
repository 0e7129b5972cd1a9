//! The algorithms that order and count keys.

use soa_core::PodRow;
use soa_core::bulk::Index;

use super::call::Call;
use super::rows::{Ordering, Table};
use super::{Key, Rows, RowsMut, Unsigned, device, native};
use crate::Result;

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
    call.within_u32()?;
    let keys = (keys.integers(), Ordering::of::<K>());
    // SAFETY: the call has these arguments, and the rows are borrowed mutably.
    unsafe {
        match call.on_device() {
            Some(on) => device::sort_by_key(on, &call, rows.form, keys),
            None => native::sort_by_key(&call, rows.form, keys),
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
    let mut call = Call::new("argsort", &["order", "keys"]);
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
    let mut call = Call::new("histogram", &["counts", "bins"]);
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
