//! Reductions of one column of numbers.

use core::ops::Add;

use crate::loops::{reduce, vectorised};
use crate::zip;

/// A primitive integer of up to 64 bits, or a float.
pub trait Number: Copy + Send + Sync + Reduces {
    /// The type of its [`sum`]: `u64`, `i64`, or the float itself.
    type Sum;

    #[doc(hidden)]
    fn finish(total: Self::Total) -> Self::Sum;
}

mod sealed {
    /// What the reductions need of a number, for one block of values.
    pub trait Reduces: Copy {
        type Total: Copy + Send + super::Add<Output = Self::Total>;
        /// An integer in the number's order.
        type Rank: Copy + Send + Ord;

        fn total(block: &[Self]) -> Self::Total;

        /// A NaN ranks last if `LEAST` is wanted, and else first.
        fn rank<const LEAST: bool>(self) -> Self::Rank;
        fn with_rank<const LEAST: bool>(rank: Self::Rank) -> Self;
    }
}
use sealed::Reduces;

macro_rules! integers {
    ($($ty:ty => $sum:ty, |$block:ident| $total:expr;)*) => {$(
        impl Reduces for $ty {
            type Total = i128;
            type Rank = Self;

            #[inline]
            fn total($block: &[Self]) -> i128 {
                vectorised(|| $total)
            }

            #[inline(always)]
            fn rank<const LEAST: bool>(self) -> Self {
                self
            }

            fn with_rank<const LEAST: bool>(rank: Self) -> Self {
                rank
            }
        }

        impl Number for $ty {
            type Sum = $sum;

            #[track_caller]
            fn finish(total: i128) -> $sum {
                let Ok(sum) = total.try_into() else {
                    panic!("the sum {total} does not fit in a `{}`", stringify!($sum))
                };
                sum
            }
        }
    )*};
}

/// The sum of a block in a type that it cannot overflow; or for 64 bits, the sums of the halves.
macro_rules! total {
    ($block:ident in halves of $wide:ty) => {{
        let halves = $block.iter().map(|&x| (x as $wide >> 32, x as u32 as u64));
        let (high, low) = halves.fold((0, 0), |sums, x| (sums.0 + x.0, sums.1 + x.1));
        (i128::from(high) << 32) + i128::from(low)
    }};
    ($block:ident in $wide:ty) => {
        $block.iter().map(|&x| <$wide>::from(x)).sum::<$wide>().into()
    };
}

integers! {
    u8 => u64, |block| total!(block in u32);
    u16 => u64, |block| total!(block in u32);
    u32 => u64, |block| total!(block in u64);
    u64 => u64, |block| total!(block in halves of u64);
    usize => u64, |block| total!(block in halves of u64);
    i8 => i64, |block| total!(block in i32);
    i16 => i64, |block| total!(block in i32);
    i32 => i64, |block| total!(block in i64);
    i64 => i64, |block| total!(block in halves of i64);
    isize => i64, |block| total!(block in halves of i64);
}

/// What to add to a key so that the NaNs at the wanted end wrap round to the other.
macro_rules! nans {
    ($ty:ty, $rank:ty, $least:ident) => {
        (<$rank>::MAX - <$ty>::INFINITY.sort_key()) * if $least { -1 } else { 1 }
    };
}

macro_rules! floats {
    ($($ty:ty => $rank:ty;)*) => {$(
        impl Reduces for $ty {
            type Total = Self;
            type Rank = $rank;

            #[inline]
            fn total(block: &[Self]) -> Self {
                zip(block).map_reduce(-0.0, |&x| x, |a, b| a + b)
            }

            #[inline(always)]
            fn rank<const LEAST: bool>(self) -> $rank {
                self.sort_key().wrapping_add(nans!($ty, $rank, LEAST))
            }

            fn with_rank<const LEAST: bool>(rank: $rank) -> Self {
                // The mapping to keys is its own inverse.
                let key = rank.wrapping_sub(nans!($ty, $rank, LEAST));
                Self::from_bits(Self::from_bits(key as _).sort_key() as _)
            }
        }

        impl Number for $ty {
            type Sum = Self;

            fn finish(total: Self) -> Self {
                total
            }
        }

        impl FloatKey for $ty {
            type Key = $rank;

            #[inline(always)]
            fn sort_key(self) -> $rank {
                let bits = self.to_bits() as $rank;
                if bits < 0 { bits ^ <$rank>::MAX } else { bits }
            }
        }
    )*};
}

floats! {
    f32 => i32;
    f64 => i64;
}

/// Makes a float a key for the sorts, which are much faster by an integer than by a comparison.
///
/// ```
/// use soa_core::{Soa, SoaVec, bulk::FloatKey};
///
/// #[derive(Soa)]
/// struct Hit { depth: f32 }
///
/// let mut hits = SoaVec::from([2.5, -1.0, 0.5].map(|depth| Hit { depth }));
/// hits.sort_by_key(|hit| hit.depth.sort_key());
/// assert_eq!(hits.columns().depth, [-1.0, 0.5, 2.5]);
/// ```
pub trait FloatKey {
    /// `i32` or `i64`.
    type Key: Ord;

    /// An integer in the order of `total_cmp`.
    fn sort_key(self) -> Self::Key;
}

#[cfg_attr(not(feature = "std"), allow(unused_variables))]
fn tree<N: Sync, V: Send>(
    values: &[N],
    parallel: bool,
    block: impl Fn(&[N]) -> V + Sync,
    join: impl Fn(V, V) -> V + Sync,
) -> V {
    #[cfg(feature = "std")]
    if parallel {
        return reduce::par_tree(values, values.len(), &|values, _| block(values), &join);
    }
    reduce::tree(values, values.len(), &|values, _| block(values), &join)
}

#[track_caller]
fn total<N: Number>(values: &[N], parallel: bool) -> N::Sum {
    N::finish(tree(values, parallel, N::total, Add::add))
}

fn extreme<N: Number, const LEAST: bool>(values: &[N], parallel: bool) -> Option<N> {
    let pick = |a: N::Rank, b| if LEAST { a.min(b) } else { a.max(b) };
    let block = |block: &[N]| {
        let first = block[0].rank::<LEAST>();
        vectorised(|| block.iter().map(|x| x.rank::<LEAST>()).fold(first, pick))
    };
    (!values.is_empty()).then(|| N::with_rank::<LEAST>(tree(values, parallel, block, pick)))
}

/// The sum of a column.
///
/// That of integers is exact. Floats are added in the order of
/// [`Zip::map_reduce`](crate::Zip::map_reduce), so the result is the same on every processor.
///
/// ```
/// use soa_core::bulk::{max, min, sum};
///
/// assert_eq!(sum(&[200u8, 100]), 300);
/// assert_eq!(min(&[2.5, f32::NAN, -1.0]), Some(-1.0));
/// assert_eq!(max::<i32>(&[]), None);
/// ```
///
/// # Panics
///
/// If a sum of integers does not fit in 64 bits.
#[track_caller]
pub fn sum<N: Number>(values: &[N]) -> N::Sum {
    total(values, false)
}

/// The least value of a column, if it has any. `-0.0` is below `0.0`, and NaN counts only if all are.
pub fn min<N: Number>(values: &[N]) -> Option<N> {
    extreme::<N, true>(values, false)
}

/// The greatest value of a column. See [`min`].
pub fn max<N: Number>(values: &[N]) -> Option<N> {
    extreme::<N, false>(values, false)
}

/// The same value as [`sum`], from all cores.
#[cfg(feature = "std")]
#[track_caller]
pub fn par_sum<N: Number>(values: &[N]) -> N::Sum {
    total(values, true)
}

/// The same value as [`min`], from all cores.
#[cfg(feature = "std")]
pub fn par_min<N: Number>(values: &[N]) -> Option<N> {
    extreme::<N, true>(values, true)
}

/// The same value as [`max`], from all cores.
#[cfg(feature = "std")]
pub fn par_max<N: Number>(values: &[N]) -> Option<N> {
    extreme::<N, false>(values, true)
}
