//! Moving rows as they are. Columns go through the bulk operations of soa-core.

use std::ops::Range;

use soa_core::__private::kernel::vectorised;
use soa_core::PodRow;
use soa_core::bulk::Index;
use soa_core::shape::columns;

use super::first_outside;
use super::parts::{PARTS, Parts, STEP, is_worth_sharing, share_jobs};
use crate::Result;
use crate::algorithms::call::{Call, Sizes};
use crate::algorithms::rows::{Form, Integers};
use crate::borrows::{RawSlice, Span};
use crate::vec::Problem;

/// What is copied over and over in a fill stays in the first cache.
const FILL_BYTES: usize = 8 << 10;
/// A gather reads only as many columns at once as have this many values, which stay in the last cache.
const CACHED_VALUES: usize = 2 << 20;

impl<T: PodRow> Form<T> {
    pub(super) fn range(self, range: Range<usize>) -> Self {
        self.part(range.start, range.len())
    }
}

/// Copies a struct with its padding, so that bytes that were initialised stay so.
#[inline(always)]
unsafe fn copy_struct<T>(to: RawSlice<T>, i: usize, from: RawSlice<T>, j: usize) {
    // SAFETY: the caller has both rows.
    unsafe { to.0.cast::<T>().add(i).copy_from_nonoverlapping(from.0.cast::<T>().add(j), 1) }
}

pub unsafe fn fill<T: PodRow + Send + Sync>(call: &Call<'_>, to: Form<T>, value: T) -> Result<()> {
    // SAFETY: the caller's promise. Each part writes its first row, and then copies what it has written.
    unsafe {
        call.natively(|Sizes { rows, .. }| {
            Parts::of(rows, size_of::<T>()).run(|range| {
                let (part, len) = (to.range(range.clone()), range.len());
                part.leaves().0.write(0, std::ptr::read(&value));
                for (start, size) in part.stretches() {
                    let mut done = 1;
                    while done < len {
                        let next = done.min(len - done).min(FILL_BYTES.div_ceil(size));
                        start.add(done * size).copy_from_nonoverlapping(start, next * size);
                        done += next;
                    }
                }
            });
            Ok(())
        })
    }
}

/// The cost of moving a row to or from a random place.
fn at_random<T: PodRow>(rows: Form<T>) -> usize {
    size_of::<T>() + STEP * if let Form::Columns(_) = rows { columns::<T>().len() } else { 1 }
}

fn check<I: Index + Sync>(indices: &[I], len: usize) -> Result<(), Problem> {
    let mut outside = [false; PARTS];
    Parts::of(indices.len(), size_of::<I>()).with(&mut outside, |range, outside| {
        let most = || indices[range].iter().fold(I::narrow(0), |most, &index| index.max(most));
        *outside = vectorised(most).widen() >= len;
    });
    match outside.contains(&true) {
        true => first_outside(indices.iter().map(|index| index.widen()), len),
        false => Ok(()),
    }
}

/// # Safety
///
/// The rows have one layout. `to` has room for a row for each index, and each index is in `from`.
pub(super) unsafe fn gather_rows<T: PodRow + Send + Sync, I: Index + Sync>(
    to: Form<T>,
    from: Form<T>,
    indices: &[I],
) {
    let parts = Parts::long(indices.len(), at_random(from));
    // SAFETY: the caller's promise, and no other part has these rows.
    unsafe {
        match (to, from) {
            (Form::Columns(to), Form::Columns(from)) => {
                let (count, each) = (columns::<T>().len(), parts.count());
                let at_once = (CACHED_VALUES / (from.rows() + 1)).max(1);
                for first in (0..count).step_by(at_once) {
                    share_jobs(at_once.min(count - first) * each, each > 1, &|job| {
                        let range = parts.range(job % each);
                        to.gather_column(first + job / each, range.start, &from, &indices[range]);
                    });
                }
            }
            (Form::Structs(to), Form::Structs(from)) => parts.run(|range| {
                let (to, from) = (to, from);
                let pairs = range.clone().zip(&indices[range]);
                pairs.for_each(|(i, index)| copy_struct(to, i, from, index.widen()));
            }),
            _ => unreachable!("the call has checked the layouts"),
        }
    }
}

pub unsafe fn gather<T: PodRow + Send + Sync, I: Index + Sync>(
    call: &Call<'_>,
    out: Form<T>,
    source: Form<T>,
    indices: Integers,
) -> Result<()> {
    // SAFETY: the caller's promise, and the indices and the room are checked first.
    unsafe {
        call.natively(|Sizes { rows, bound }| {
            let indices = indices.slice::<I>(0..rows);
            check(indices, bound)?;
            call.resizing(rows, || {
                gather_rows(out, source.range(0..bound), indices);
                Ok(())
            })
        })
    }
}

/// One thread takes each column, since the last of equal indices must win.
pub unsafe fn scatter<T: PodRow, I: Index + Sync>(
    call: &Call<'_>,
    out: Form<T>,
    source: Form<T>,
    indices: Integers,
) -> Result<()> {
    // SAFETY: the caller's promise, and the indices are checked first.
    unsafe {
        call.natively(|Sizes { rows, bound }| {
            let indices = indices.slice::<I>(0..rows);
            check(indices, bound)?;
            match (out.range(0..bound), source.range(0..rows)) {
                (Form::Columns(to), Form::Columns(from)) => {
                    let shared = is_worth_sharing(rows, at_random(out));
                    share_jobs(columns::<T>().len(), shared, &|k| {
                        to.scatter_column(k, &from, indices)
                    });
                }
                (Form::Structs(to), Form::Structs(from)) => {
                    (0..)
                        .zip(indices)
                        .for_each(|(i, index)| copy_struct(to, index.widen(), from, i));
                }
                _ => unreachable!("the call has checked the layouts"),
            }
            Ok(())
        })
    }
}

#[inline(always)]
fn count(keep: &[bool]) -> usize {
    // Sums of bytes fill the vectors.
    keep.chunks(224)
        .map(|some| usize::from(some.iter().map(|&it| u8::from(it)).fold(0, u8::wrapping_add)))
        .sum()
}

pub unsafe fn filter<T: PodRow + Send + Sync>(
    call: &Call<'_>,
    out: Form<T>,
    source: Form<T>,
    keep: Integers,
) -> Result<()> {
    // SAFETY: the caller's promise. Each part has the rows of the output that its own count takes.
    unsafe {
        call.natively(|Sizes { rows, .. }| {
            let (parts, mut places, mut total) =
                (Parts::of(rows, 2 * size_of::<T>() + 2), [(0, 0); PARTS], 0);
            parts.with(&mut places, |range, (_, len)| {
                *len = vectorised(|| count(keep.slice(range)))
            });
            for (start, len) in &mut places[..parts.count()] {
                (*start, total) = (total, total + *len);
            }
            call.resizing(total, || {
                parts.with(&mut places, |range, &mut (start, len)| {
                    let keep = keep.slice::<bool>(range.clone());
                    match (out.part(start, len), source.range(range)) {
                        (Form::Columns(to), Form::Columns(from)) => {
                            to.view_mut().filter_from(&from.view(), keep)
                        }
                        _ => unreachable!(
                            "a vector has columns, and the call has checked the layouts"
                        ),
                    }
                });
                Ok(())
            })
        })
    }
}
