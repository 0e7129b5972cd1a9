//! Picking and separating rows by a mask.

use core::mem::MaybeUninit;
use core::ptr::NonNull;
use core::slice;

use allocator_api2::alloc::Allocator;

use super::Scratch;
use super::index::check_count;
use crate::error::or_raise;
use crate::loops::vectorised;
use crate::row::cursor::Pointer;
use crate::shape::{Column, columns};
use crate::slice::column::indexed;
use crate::slice::column::permute::widest;
use crate::slice::column::select::{SPAN, Selection};
use crate::slice::table::Table;
use crate::{CloneRow, PodRow, Ref, Soa, SoaSlice, SoaVec, zip};

fn count(mask: &[bool]) -> usize {
    // Narrow sums take fewer instructions.
    let part = |flags: &[bool]| flags.iter().map(|&flag| u16::from(flag)).sum::<u16>();
    vectorised(|| mask.chunks(1 << 15).map(|flags| usize::from(part(flags))).sum())
}

/// Calls `visit` with the first row of each span of `mask`, and the rows that it picks there.
fn each_span(mask: &[bool], mut visit: impl FnMut(usize, &mut Selection<'_>)) {
    let bits = &mut [MaybeUninit::uninit(); _];
    for (first, mask) in (0..).step_by(SPAN).zip(mask.chunks(SPAN)) {
        let mut rows = Selection::new(bits);
        rows.extend(mask);
        visit(first, &mut rows);
    }
}

impl<T: Soa> SoaSlice<T> {
    /// A clone of each row whose entry in `mask` is true, in their order.
    ///
    /// ```
    /// use soa_core::{Soa, SoaVec};
    ///
    /// #[derive(Soa)]
    /// #[soa(pod)]
    /// struct Hit { id: u32 }
    ///
    /// let hits: SoaVec<Hit> = (0..3).map(|id| Hit { id }).collect();
    /// assert_eq!(hits.filter(&[true, false, true]).columns().id, [0, 2]);
    /// ```
    ///
    /// # Panics
    ///
    /// If `mask` does not have one entry for each row.
    #[must_use]
    #[track_caller]
    pub fn filter(&self, mask: &[bool]) -> SoaVec<T>
    where
        T: CloneRow,
    {
        let mut picked = SoaVec::new();
        self.filter_into(mask, &mut picked);
        picked
    }

    /// As [`filter`](Self::filter). The result replaces the rows of `target`, and uses its memory.
    ///
    /// # Panics
    ///
    /// If `mask` does not have one entry for each row. Then `target` is unchanged.
    #[track_caller]
    pub fn filter_into<A: Allocator>(&self, mask: &[bool], target: &mut SoaVec<T, A>)
    where
        T: CloneRow,
    {
        check_count("mask entries", mask.len(), self.len());
        let picked = count(mask);
        target.clear();
        target.reserve(picked);
        if !T::SHAPE.is_pod() {
            let rows = self.iter().zip(mask).filter(|(_, picked)| **picked);
            return target.extend(rows.map(|(row, _)| T::clone_row(row)));
        }
        // SAFETY: `pod` rows are bits, and there is room for exactly those that are picked.
        unsafe { target.append_with(picked, |room| self.pick(mask, room, picked)) }
    }

    /// Sets the rows to those of `source` whose entry in `mask` is true.
    ///
    /// # Panics
    ///
    /// Unless `mask` has one entry for each row of `source`, and one true entry for each row here.
    /// Then nothing has changed.
    #[track_caller]
    pub fn filter_from(&mut self, source: &Self, mask: &[bool])
    where
        T: PodRow,
    {
        check_count("mask entries", mask.len(), source.len());
        check_count("true entries", count(mask), self.len());
        // SAFETY: `self` is exclusive, and has room for exactly the rows that are picked.
        unsafe { source.pick(mask, self.table(), self.len()) }
    }

    /// # Safety
    ///
    /// The rows are `pod`, and `mask` has an entry for each. It picks `picked`, which `to` can take.
    unsafe fn pick(&self, mask: &[bool], to: &Table<T>, picked: usize) {
        let (from, to, mut done) = (self.table().pointers(), to.pointers(), 0);
        each_span(mask, |first, rows| {
            // SAFETY: the caller's promise.
            unsafe { rows.copy((columns::<T>(), true), (from, first), (to, done), picked - done) };
            done += rows.picked();
        });
    }

    /// Moves the rows for which `first` holds in front of the others, and returns their number. Both
    /// parts keep their order. If `first` panics, nothing has changed.
    ///
    /// ```
    /// use soa_core::{Soa, SoaVec};
    ///
    /// #[derive(Soa)]
    /// struct Hit { id: u32 }
    ///
    /// let mut hits: SoaVec<Hit> = (0..5).map(|id| Hit { id }).collect();
    /// assert_eq!(hits.partition(|hit| hit.id % 2 == 1), 2);
    /// assert_eq!(hits.columns().id, [1, 3, 0, 2, 4]);
    /// ```
    pub fn partition(&mut self, first: impl FnMut(Ref<'_, T>) -> bool) -> usize {
        self.partition_with(&mut Scratch::new(), first)
    }

    /// As [`partition`](Self::partition), in memory that can be kept for the next call.
    pub fn partition_with(
        &mut self,
        scratch: &mut Scratch,
        mut first: impl FnMut(Ref<'_, T>) -> bool,
    ) -> usize {
        let len = self.len();
        let memory = or_raise(scratch.words(len.saturating_mul(1 + widest::<T>())));
        let memory = NonNull::from_mut(memory).cast::<u8>();
        // SAFETY: the memory holds a mask, which the loop fills, and then any column.
        unsafe {
            let mask: &mut [MaybeUninit<bool>] =
                slice::from_raw_parts_mut(memory.as_ptr().cast(), len);
            zip((&*self, &mut *mask)).for_each(|(row, entry)| _ = entry.write(first(row)));
            let (mask, columns) = (mask.assume_init_ref(), columns::<T>());
            let front = count(mask);
            for (column, &values) in columns.iter().zip(self.table().pointers()) {
                separate((column, T::SHAPE.is_pod()), values, mask, front, memory.add(len));
            }
            front
        }
    }
}

/// Moves the `front` values that `mask` picks in front of the others, which pass through `spare`.
unsafe fn separate(
    (column, pod): (&Column, bool),
    values: Pointer,
    mask: &[bool],
    front: usize,
    spare: Pointer,
) {
    let (column, values, spare) = (slice::from_ref(column), &[values][..], &[spare][..]);
    let (mut picked, mut others) = (0, 0);
    // SAFETY: each span is copied out before its picked values move down, over no later span.
    unsafe {
        each_span(mask, |first, rows| {
            rows.invert();
            rows.copy((column, pod), (values, first), (spare, others), rows.len());
            others += rows.picked();
            rows.invert();
            rows.copy((column, pod), (values, first), (values, picked), rows.len());
            picked += rows.picked();
        });
        indexed::copy(column, (spare, 0), (values, front), others);
    }
}
