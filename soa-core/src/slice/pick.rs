//! Turns a closure that names a column into that column's position.

use core::num::NonZeroUsize;
use core::ptr::NonNull;

use super::table::Table;
use crate::{Columns, Soa};

/// The position among [`columns`](crate::shape::columns) of the column that `pick` returns, or `None`
/// if it returns any other slice. The columns that `pick` is given are empty.
///
/// ```
/// use soa_core::{Soa, shape::column_index};
///
/// #[derive(Soa)]
/// struct Hit { #[soa(flatten)] pos: [f32; 3], id: u32 }
///
/// assert_eq!(column_index::<Hit, _>(|c| c.id), Some(3));
/// ```
pub fn column_index<'a, T: Soa + 'a, F: 'a>(
    pick: impl FnOnce(Columns<'a, T>) -> &'a [F],
) -> Option<usize> {
    // Each column gets an aligned address of its own, from the top of the address space down.
    let step = T::SHAPE.column_align();
    let mut table = Table::<T>::EMPTY;
    for (k, start) in table.pointers_mut().iter_mut().enumerate() {
        *start = NonNull::without_provenance(NonZeroUsize::new(
            (k + 1).checked_mul(step)?.wrapping_neg(),
        )?);
    }
    // SAFETY: an empty slice needs only an aligned address.
    let picked = pick(unsafe { table.columns(0) }).as_ptr().addr();
    table.pointers().iter().position(|start| start.addr().get() == picked)
}
