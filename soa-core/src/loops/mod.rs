//! The tuned loops.

pub(crate) mod adapters;
mod entry;
mod operand;
#[cfg(feature = "std")]
mod parallel;
#[cfg(all(feature = "std", target_arch = "x86_64"))]
mod race;
pub(crate) mod reduce;
pub(crate) mod rows;
mod simd;
#[cfg(feature = "std")]
mod stopwatch;
mod tuples;

pub use operand::{Operand, RowIndex};
pub use simd::SimdLevel;

use crate::error::or_raise;
use crate::{Error, Mut, Ref, Soa, SoaSlice};
use rows::{Indices, Lengths, Rows};

/// Joins [operands](Operand) of one length, to run the tuned loop over all of them.
///
/// ```
/// use soa_core::{RowIndex, Soa, SoaVec, zip};
///
/// #[derive(Soa)]
/// struct Hit { energy: f32, id: u32 }
///
/// let mut hits: SoaVec<Hit> = (0..3).map(|_| Hit { energy: 2.0, id: 0 }).collect();
/// let gains = vec![1.0, 2.0, 3.0];
/// let mut high = [false; 3];
///
/// zip((RowIndex, &mut hits, &gains, &mut high)).for_each(|(i, hit, gain, high)| {
///     *hit.id = i as u32;
///     *hit.energy *= gain;
///     *high = *hit.energy > 3.0;
/// });
/// assert_eq!(high, [false, true, true]);
/// ```
///
/// # Panics
///
/// If the operands differ in length. [`try_zip`] returns that as an error.
#[inline]
#[track_caller]
pub fn zip<O: Operand>(operands: O) -> Zip<O> {
    or_raise(try_zip(operands))
}

/// As [`zip`]. A [`RowIndex`] has no length of its own, so alone it gives no rows.
///
/// # Errors
///
/// If the operands differ in length.
#[inline]
pub fn try_zip<O: Operand>(operands: O) -> Result<Zip<O>, Error> {
    let (rows, mut lengths) = (operands.into_rows(), Lengths::default());
    rows.measure(&mut lengths)?;
    Ok(Zip { rows, len: lengths.common.unwrap_or(0) })
}

/// Operands of one length, from [`zip`].
#[must_use = "call `for_each` or `par_for_each` to run the loop"]
pub struct Zip<O: Operand> {
    /// Each member that has a length has the length `len`.
    rows: O::Rows,
    len: usize,
}

impl<O: Operand> Zip<O> {
    /// Calls `body` for each row in order, with the best vector instructions that the processor has.
    #[inline]
    pub fn for_each(self, mut body: impl FnMut(O::Item)) {
        // SAFETY: the lengths were checked.
        unsafe { entry::run(self.rows, self.len, &mut body) }
    }

    /// Calls `body` once for each row, on all threads of the current rayon pool.
    ///
    /// A few rows are timed, and a loop that is too short to gain stays on the calling thread.
    #[cfg(feature = "std")]
    #[inline]
    pub fn par_for_each(self, body: impl Fn(O::Item) + Sync)
    where
        O::Rows: Send,
    {
        // SAFETY: the lengths were checked.
        unsafe { parallel::run(self.rows, self.len, &body) }
    }

    /// Maps each row to a value, which may be a struct of up to 1,024 bytes, and reduces the values to one.
    ///
    /// `reduce` must be commutative and associative, up to rounding, and `identity` must change
    /// nothing under it. The order is fixed, so floats give the same bits on every processor:
    ///
    /// 1. The rows are cut into blocks of 4,096.
    /// 2. In a block, row `i` is reduced into running value `i % 32`. The upper half of the running
    ///    values is then folded onto the lower half until one is left.
    /// 3. Neighbouring blocks are joined in pairs, then those pairs, and so on.
    #[inline]
    pub fn map_reduce<V: Copy>(
        self,
        identity: V,
        map: impl Fn(O::Item) -> V,
        reduce: impl Fn(V, V) -> V,
    ) -> V {
        // SAFETY: the lengths were checked, and each block comes with its own.
        let block = |rows, len| unsafe { reduce::block(rows, len, identity, &map, &reduce) };
        reduce::tree(self.rows, self.len, &block, &|a, b| reduce(a, b))
    }

    /// The same value as [`map_reduce`](Self::map_reduce), from all threads of the current rayon pool.
    /// It shares out whole blocks, once the first has shown that to be worthwhile.
    #[cfg(feature = "std")]
    #[inline]
    pub fn par_map_reduce<V: Copy + Send + Sync>(
        self,
        identity: V,
        map: impl Fn(O::Item) -> V + Sync,
        reduce: impl Fn(V, V) -> V + Sync,
    ) -> V
    where
        O::Rows: Send,
    {
        // SAFETY: as in `map_reduce`.
        let block = |rows, len| unsafe { reduce::block(rows, len, identity, &map, &reduce) };
        reduce::par_tree(self.rows, self.len, &block, &|a, b| reduce(a, b))
    }
}

/// Runs `work`, compiled for the best vector instructions that the processor has.
#[inline(always)]
pub fn vectorised<V>(work: impl FnOnce() -> V) -> V {
    let (mut work, mut result) = (Some(work), None);
    // SAFETY: indices have no length, and the processor has the current level.
    unsafe {
        entry::run_at(entry::level::<Indices>(), Indices(0), 1, &mut |_| {
            result = work.take().map(|work| work())
        });
    }
    result.expect("the loop ran once")
}

/// The tuned loop over a short slice and its indices.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(crate) fn each_entry<V>(entries: &mut [V], mut body: impl FnMut(usize, &mut V)) {
    let Zip { rows, len } = zip((RowIndex, entries));
    // SAFETY: the lengths were checked, and the processor has the current level.
    unsafe {
        entry::run_at(entry::level::<Indices>(), rows, len, &mut move |(i, entry)| body(i, entry))
    }
}

/// The loops of a container of `T`, whose references are operands.
macro_rules! loop_methods {
    () => {
        /// Calls `body` for each row in order, with the best vector instructions that the processor has.
        ///
        /// To take the row index, other containers or plain slices too, use [`zip`](crate::zip).
        #[inline]
        pub fn for_each_mut<'a>(&'a mut self, body: impl FnMut(Mut<'a, T>)) {
            zip(self).for_each(body);
        }

        /// As [`for_each_mut`](Self::for_each_mut), on all cores. See
        /// [`Zip::par_for_each`](crate::Zip::par_for_each).
        #[cfg(feature = "std")]
        #[inline]
        pub fn par_for_each_mut<'a>(&'a mut self, body: impl Fn(Mut<'a, T>) + Sync)
        where
            T: Send,
        {
            zip(self).par_for_each(body);
        }

        /// Maps each row to a value, and reduces the values to one, in the fixed order of
        /// [`Zip::map_reduce`](crate::Zip::map_reduce).
        #[inline]
        pub fn map_reduce<'a, V: Copy>(
            &'a self,
            identity: V,
            map: impl Fn(Ref<'a, T>) -> V,
            reduce: impl Fn(V, V) -> V,
        ) -> V {
            zip(self).map_reduce(identity, map, reduce)
        }

        /// The same value as [`map_reduce`](Self::map_reduce), from all cores.
        #[cfg(feature = "std")]
        #[inline]
        pub fn par_map_reduce<'a, V: Copy + Send + Sync>(
            &'a self,
            identity: V,
            map: impl Fn(Ref<'a, T>) -> V + Sync,
            reduce: impl Fn(V, V) -> V + Sync,
        ) -> V
        where
            T: Sync,
        {
            zip(self).par_map_reduce(identity, map, reduce)
        }
    };
}
#[cfg(feature = "alloc")]
pub(crate) use loop_methods;

impl<T: Soa> SoaSlice<T> {
    loop_methods!();
}
