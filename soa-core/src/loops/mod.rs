//! The tuned loops.

pub(crate) mod adapters;
mod entry;
mod operand;
#[cfg(feature = "std")]
mod parallel;
#[cfg(all(feature = "std", target_arch = "x86_64"))]
mod race;
mod simd;

pub use operand::{Operand, RowIndex};
pub use simd::SimdLevel;

use crate::error::or_raise;
use crate::{Error, Mut, Soa, SoaSlice};
use operand::{Lengths, Rows};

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
    /// The first rows are timed, and a loop that is too short to gain stays on the calling thread.
    #[cfg(feature = "std")]
    #[inline]
    pub fn par_for_each(self, body: impl Fn(O::Item) + Sync)
    where
        O::Rows: Send,
    {
        // SAFETY: the lengths were checked.
        unsafe { parallel::run(self.rows, self.len, &body) }
    }
}

impl<T: Soa> SoaSlice<T> {
    /// Calls `body` for each row in order, with the best vector instructions that the processor has.
    ///
    /// To take the row index, other containers or plain slices too, use [`zip`].
    #[inline]
    pub fn for_each_mut<'a>(&'a mut self, body: impl FnMut(Mut<'a, T>)) {
        zip(self).for_each(body);
    }

    /// As [`for_each_mut`](Self::for_each_mut), on all cores. See [`Zip::par_for_each`].
    #[cfg(feature = "std")]
    #[inline]
    pub fn par_for_each_mut<'a>(&'a mut self, body: impl Fn(Mut<'a, T>) + Sync)
    where
        T: Send,
    {
        zip(self).par_for_each(body);
    }
}
