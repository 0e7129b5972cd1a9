//! Scans and reductions. Each part is reduced, those results are scanned, and each part is gone through again.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

use soa_core::__private::kernel::{RawView, vectorised};
use soa_core::PodRow;

use super::by_size;
use super::parts::{PARTS, Parts, STEP};
use crate::algorithms::call::{Call, Sizes, Stop};
use crate::algorithms::rows::{Form, Integers};
use crate::algorithms::scans::Mode;
use crate::algorithms::{Combine, Recipe};
use crate::borrows::Span;
use crate::{Cause, Result};

const LANES: usize = 32;

/// Reads and writes the rows of one layout, with no test for the other. Each needs a row that it may use.
trait Access<T>: Copy {
    unsafe fn get(self, i: usize) -> T;
    unsafe fn set(self, i: usize, row: T);
}

impl<T: PodRow> Access<T> for RawView<T> {
    #[inline(always)]
    unsafe fn get(self, i: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.read(i) }
    }

    #[inline(always)]
    unsafe fn set(self, i: usize, row: T) {
        // SAFETY: the caller's promise.
        unsafe { self.write(i, row) }
    }
}

impl<T: PodRow> Access<T> for Form<T> {
    #[inline(always)]
    unsafe fn get(self, i: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Columns(rows) => rows.read(i),
                Self::Structs(rows) => rows.0.cast::<T>().add(i).read(),
            }
        }
    }

    #[inline(always)]
    unsafe fn set(self, i: usize, row: T) {
        // SAFETY: the caller's promise. A struct is written leaf by leaf, so its padding stays as it was.
        unsafe {
            match self {
                Self::Columns(rows) => rows.write(i, row),
                Self::Structs(rows) => Self::Structs(rows.part(i, 1)).leaves().0.write(0, row),
            }
        }
    }
}

#[inline(always)]
fn copy<T: PodRow>(row: &T) -> T {
    // SAFETY: a `pod` row owns nothing.
    unsafe { std::ptr::read(row) }
}

/// Applies the operator, and keeps its first failure. A step that fails gives its second value, as on a device.
struct Joiner<T, Op> {
    failure: Cell<Option<(usize, Cause)>>,
    op: PhantomData<fn(T, Op)>,
}

impl<T: PodRow, Op: Combine<T>> Joiner<T, Op> {
    fn new() -> Self {
        Self { failure: Cell::new(None), op: PhantomData }
    }

    #[inline(always)]
    fn join(&self, row: usize, first: T, second: T) -> T {
        Op::apply(first, copy(&second)).unwrap_or_else(|cause| {
            self.failure.set(self.failure.get().or(Some((row, cause))));
            second
        })
    }

    #[inline(always)]
    fn after(&self, row: usize, first: Option<T>, second: T) -> T {
        match first {
            Some(first) => self.join(row, first, second),
            None => second,
        }
    }

    /// Combines some rows, in four stretches at once so that no step waits for the last. Small
    /// values that commute take turns in the lanes of vectors instead.
    unsafe fn reduce(&self, rows: impl Access<T>, Range { start, end }: Range<usize>) -> T {
        // SAFETY: the caller has these rows, of which there is at least one.
        let get = |i| unsafe { rows.get(i) };
        if const { Op::COMMUTES && size_of::<T>() <= 16 } && end - start >= LANES {
            return vectorised(|| {
                let mut lanes: [T; LANES] = std::array::from_fn(|k| get(start + k));
                let rest = end - (end - start) % LANES;
                for i in (start + LANES..rest).step_by(LANES) {
                    (0..LANES).for_each(|k| lanes[k] = self.join(i, copy(&lanes[k]), get(i + k)));
                }
                let all = lanes.into_iter().chain((rest..end).map(get));
                all.reduce(|a, b| self.join(start, a, b)).expect("there are lanes")
            });
        }
        let quarter = (end - start) / 4;
        let (mut result, mut next) = (get(start), start + 1);
        if quarter > 0 {
            let [mut b, mut c, mut d] = [1, 2, 3].map(|k| get(start + k * quarter));
            for i in start + 1..start + quarter {
                let (j, k, l) = (i + quarter, i + 2 * quarter, i + 3 * quarter);
                (result, b) = (self.join(i, result, get(i)), self.join(j, b, get(j)));
                (c, d) = (self.join(k, c, get(k)), self.join(l, d, get(l)));
            }
            result = [b, c, d].into_iter().fold(result, |a, b| self.join(start, a, b));
            next = start + 4 * quarter;
        }
        (next..end).fold(result, |result, i| self.join(i, result, get(i)))
    }

    /// Scans some rows. With `EXCLUSIVE`, something comes before them.
    unsafe fn scan<const EXCLUSIVE: bool>(
        &self,
        out: impl Access<T>,
        rows: impl Access<T>,
        Range { start, end }: Range<usize>,
        before: Option<T>,
    ) {
        // SAFETY: the caller has these rows in both, of which there is at least one.
        unsafe {
            if let Some(before) = before.as_ref().filter(|_| EXCLUSIVE) {
                out.set(start, copy(before));
            }
            let mut running = self.after(start, before, rows.get(start));
            for i in start + 1..end {
                out.set(i - usize::from(!EXCLUSIVE), copy(&running));
                running = self.join(i, running, rows.get(i));
            }
            if !EXCLUSIVE {
                out.set(end - 1, running);
            }
        }
    }
}

/// What is known of one part: first of its own rows, and then of those before it.
struct Part<T> {
    /// The rows from the last start of a run on, combined.
    value: Option<T>,
    /// How many runs of keys start in them.
    runs: usize,
    failure: Option<(usize, Cause)>,
}

/// How many runs of keys start in `range`, and where the last does. With none, that is its start.
///
/// # Safety
///
/// The keys up to the end of the range are in host memory, and it has at least one.
unsafe fn starts(keys: Integers, range: Range<usize>) -> (usize, usize) {
    let first = range.start.saturating_sub(1);
    by_size!(keys.size, K => {
        // SAFETY: the caller's promise.
        let keys = unsafe { keys.slice::<K>(first..range.end) };
        let differ = || keys.iter().zip(&keys[1..]).map(|(a, b)| a != b);
        let runs = vectorised(|| differ().map(u32::from).sum::<u32>()) as usize;
        let last = if runs > 0 { differ().rposition(|it| it) } else { None };
        (runs + usize::from(range.start == 0), last.map_or(range.start, |at| first + at + 1))
    })
}

pub unsafe fn scan<T: PodRow + Send + Sync, Op: Combine<T>>(
    call: &Call<'_>,
    out: Form<T>,
    rows: Form<T>,
    mode: Mode<T>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        call.natively(|Sizes { rows: len, .. }| match (out, rows) {
            (Form::Columns(out), Form::Columns(rows)) => run::<T, Op>(call, out, rows, len, mode),
            _ => run::<T, Op>(call, out, rows, len, mode),
        })
    }
}

unsafe fn run<T: PodRow + Send + Sync, Op: Combine<T>>(
    call: &Call<'_>,
    out: impl Access<T> + Sync,
    rows: impl Access<T> + Sync,
    len: usize,
    mode: Mode<T>,
) -> Result<(), Stop> {
    let cost = size_of::<T>() + if let Recipe::Function(_) = Op::recipe() { 4 * STEP } else { 0 };
    let parts = match mode {
        Mode::Reduce(_) => Parts::short(len, cost),
        _ => Parts::of(len, cost + STEP),
    };
    let mut slots: [_; PARTS] =
        std::array::from_fn(|_| Part { value: None, runs: 0, failure: None });
    let slots = &mut slots[..parts.count()];
    let (initial, is_scan) = match &mode {
        Mode::Reduce(initial) => (Some(copy(initial)), false),
        Mode::Exclusive(initial) => (Some(copy(initial)), true),
        other => (None, matches!(other, Mode::Inclusive)),
    };
    parts.with(slots, |range, part: &mut Part<T>| {
        // Nothing comes after the last part of a scan.
        if is_scan && range.end == len {
            return;
        }
        let (joiner, mut last) = (Joiner::<T, Op>::new(), range.start);
        // SAFETY: the caller's promise, and the part has rows from its last start on.
        unsafe {
            if let Mode::ByKey { keys, .. } = mode {
                (part.runs, last) = starts(keys, range.clone());
            }
            part.value = Some(joiner.reduce(rows, last..range.end));
        }
        part.failure = joiner.failure.get();
    });

    let (joiner, mut total, mut runs) = (Joiner::<T, Op>::new(), initial, 0);
    for (k, part) in slots.iter_mut().enumerate() {
        let own = std::mem::replace(&mut part.value, total.as_ref().map(copy));
        total = own
            .map(|own| joiner.after(parts.range(k).start, total.filter(|_| part.runs == 0), own));
        (part.runs, runs) = (runs, runs + part.runs);
    }

    let written = match mode {
        Mode::Reduce(_) => 1,
        Mode::ByKey { .. } => runs,
        _ => len,
    };
    // SAFETY: the caller's promise. Each part writes its own rows, or the runs that end in them.
    unsafe {
        call.resizing(written, || {
            match total {
                Some(total) if matches!(mode, Mode::Reduce(_)) => out.set(0, total),
                _ => parts
                    .with(slots, |range, part| write::<T, Op>(out, rows, range, len, &mode, part)),
            }
            let failures = slots.iter().filter_map(|part| part.failure).chain(joiner.failure.get());
            match (failures.min_by_key(|&(row, _)| row), Op::recipe()) {
                (Some((row, cause)), Recipe::Function(program)) => {
                    Err(Stop::Failed(program.failure(row, cause)))
                }
                _ => Ok(()),
            }
        })
    }
}

/// Writes the results of one part of `len` rows.
unsafe fn write<T: PodRow, Op: Combine<T>>(
    out: impl Access<T>,
    rows: impl Access<T>,
    range: Range<usize>,
    len: usize,
    mode: &Mode<T>,
    part: &mut Part<T>,
) {
    let (joiner, before) = (Joiner::<T, Op>::new(), part.value.take());
    // SAFETY: the caller's promise. A run is written by the part in which the next starts, or by the last.
    unsafe {
        match *mode {
            Mode::ByKey { keys, unique } => by_size!(keys.size, K => {
                let (keys, mut run) = (keys.slice::<K>(0..len), part.runs.saturating_sub(1));
                // The first part starts a run, and the others go on with one.
                let next = range.start + usize::from(before.is_none());
                let (mut key, mut value) = (keys[next - 1], before.unwrap_or_else(|| rows.get(0)));
                for (i, &own) in (next..).zip(&keys[next..range.end]) {
                    if own == key {
                        value = joiner.join(i, value, rows.get(i));
                    } else {
                        out.set(run, std::mem::replace(&mut value, rows.get(i)));
                        unique.at::<K>(run).write(std::mem::replace(&mut key, own));
                        run += 1;
                    }
                }
                if range.end == len {
                    out.set(run, value);
                    unique.at::<K>(run).write(key);
                }
            }),
            Mode::Exclusive(_) => joiner.scan::<true>(out, rows, range, before),
            _ => joiner.scan::<false>(out, rows, range, before),
        }
    }
    part.failure = part.failure.or(joiner.failure.get());
}
