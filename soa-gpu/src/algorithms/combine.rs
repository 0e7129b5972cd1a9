//! The operators of scans and reductions.

use soa_core::PodRow;
use soa_core::shape::{Kind, LeafType, Number, columns};

use crate::rows::private::{Outcome, Program};

/// How a scan or a reduction combines two values of `T`, the earlier one first.
///
/// It is [`Sum`], [`Min`], [`Max`], or `f::OP` for a function `fn f(a: T, b: T) -> T` that is marked
/// `#[kernel(combine)]`. It should be associative, and need not be commutative.
///
/// # Safety
///
/// Only this crate and its macro implement it. The recipe is for what `apply` does.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not combine values of `{T}`",
    note = "pass `Sum`, `Min` or `Max`, or mark a function `fn f(a: {T}, b: {T}) -> {T}` with `#[kernel(combine)]` and pass `f::OP`"
)]
pub unsafe trait Combine<T>: 'static {
    #[doc(hidden)]
    const COMMUTES: bool = false;
    #[doc(hidden)]
    fn apply(first: T, second: T) -> Outcome<T>;
    #[doc(hidden)]
    fn recipe() -> Recipe;
}

/// How a device combines two values.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Recipe {
    /// This function of runtime.cuh, on each number.
    Fieldwise(&'static str),
    Function(&'static Program),
}

/// Where a column lies in a struct, and the kind and the count of its numbers.
type Numbers = (usize, Number, usize);

/// `None` if column `k` is missing, or holds anything but numbers.
pub(super) const fn numbers<T: PodRow>(k: usize) -> Option<Numbers> {
    if k >= columns::<T>().len() {
        return None;
    }
    let column = columns::<T>()[k];
    let Kind::Leaf(Some(mut leaf)) = column.shape.kind() else { return None };
    loop {
        match *leaf {
            LeafType::Array { element, .. } => leaf = element,
            #[cfg(not(feature = "half"))]
            LeafType::Number(Number::Float(2) | Number::BrainFloat(_)) => return None,
            LeafType::Number(number) => {
                return Some((column.offset, number, column.size / number.size()));
            }
            _ => return None,
        }
    }
}

macro_rules! fieldwise {
    ($($(#[$doc:meta])* $name:ident $function:literal $commutes:literal |$a:ident, $b:ident| $integers:expr, $floats:expr;)*) => {$(
        $(#[$doc])*
        ///
        /// It takes numbers, and structs and arrays of numbers, in which each is combined with its like.
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl $name {
            /// # Safety
            ///
            /// Both point at structs that have these numbers.
            #[inline(always)]
            unsafe fn on(first: *mut u8, second: *const u8, numbers: Option<Numbers>) {
                let Some((offset, number, count)) = numbers else { return };
                fieldwise!(@match number, first, second, offset, count, $a, $b;
                    Number::Unsigned(1) => [u8] $integers, Number::Unsigned(2) => [u16] $integers,
                    Number::Unsigned(4) => [u32] $integers, Number::Unsigned(8) => [u64] $integers,
                    Number::Unsigned(_) => [u128] $integers, Number::Signed(1) => [i8] $integers,
                    Number::Signed(2) => [i16] $integers, Number::Signed(4) => [i32] $integers,
                    Number::Signed(8) => [i64] $integers, Number::Signed(_) => [i128] $integers,
                    #[cfg(feature = "half")] Number::Float(2) => [half::f16] $floats,
                    #[cfg(feature = "half")] Number::BrainFloat(2) => [half::bf16] $floats,
                    Number::Float(4) => [f32] $floats, Number::Float(8) => [f64] $floats);
            }
        }

        // SAFETY: both sides combine each number with its like.
        unsafe impl<T: PodRow> Combine<T> for $name {
            const COMMUTES: bool = $commutes;

            #[inline(always)]
            fn apply(mut first: T, second: T) -> Outcome<T> {
                let (to, from) = ((&raw mut first).cast(), (&raw const second).cast());
                // SAFETY: the numbers are those of `T`, and any are valid. As constants, they leave no branch.
                unsafe {
                    fieldwise!(@first to from 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
                    (16..columns::<T>().len()).for_each(|k| Self::on(to, from, numbers::<T>(k)));
                }
                Ok(first)
            }

            fn recipe() -> Recipe {
                Recipe::Fieldwise($function)
            }
        }
    )*};
    (@first $to:ident $from:ident $($k:literal)*) => {$(
        if const { $k < columns::<T>().len() } {
            Self::on($to, $from, const { numbers::<T>($k) });
        }
    )*};
    (@match $number:ident, $first:ident, $second:ident, $offset:ident, $count:ident, $a:ident, $b:ident;
        $($(#[$cfg:meta])? Number::$kind:ident($size:pat) => [$ty:ty] $result:expr),*) => {
        match $number {$(
            $(#[$cfg])?
            Number::$kind($size) => for k in 0..$count {
                // SAFETY: the caller's promise.
                let ($a, $b) = unsafe {
                    (&mut *$first.add($offset).cast::<$ty>().add(k), *$second.add($offset).cast::<$ty>().add(k))
                };
                *$a = $result;
            },)*
            _ => unreachable!("`numbers` gives no other"),
        }
    };
}

fieldwise! {
    /// Adds. Integers wrap.
    Sum "add" true |a, b| a.wrapping_add(b), *a + b;
    /// Takes the smaller, and the earlier of equal ones. A number beats a NaN.
    Min "min" false |a, b| b.min(*a), if b < *a || a.is_nan() { b } else { *a };
    /// Takes the larger, and the earlier of equal ones. A number beats a NaN.
    Max "max" false |a, b| b.max(*a), if b > *a || a.is_nan() { b } else { *a };
}
