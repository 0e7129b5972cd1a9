//! Operators on numbers. `#[kernel]` implements the same traits for a user's operators.

use soa_core::__private::kernel::{ForwardsAssign, op};
use soa_core::{AsRow, CloneRow};

use super::{Called, Cause, Describe, Outcome, builtin, require};

macro_rules! operator_trait {
    ($message:literal, $($item:tt)*) => {
        #[diagnostic::on_unimplemented(message = $message, note = "mark the `impl` of the operator with `#[kernel]`")]
        $($item)*
    };
}

operator_trait! {
    "a kernel cannot apply this operator to `{Self}` and `{Right}`",
    pub unsafe trait Binary<Op, Right> {
        type Output;
        fn apply(self, right: Right) -> Called<Self::Output, impl Describe>;
    }
}

operator_trait! {
    "a kernel cannot apply this operator to `{Self}`",
    pub unsafe trait Unary<Op> {
        type Output;
        fn apply(self) -> Called<Self::Output, impl Describe>;
    }
}

operator_trait! {
    "a kernel cannot apply this operator to `{Self}` and `{Right}`",
    pub unsafe trait Assign<Op, Right> {
        fn apply(&mut self, right: Right) -> Called<(), impl Describe>;
    }
}

operator_trait! {
    "a kernel cannot apply this operator to `{Self}` and `{Right}`",
    pub trait Update<Op, Right, Route> {
        fn update(&mut self, right: Right) -> Called<(), impl Describe>;
    }
}

/// The routes of [`Update`], of which inference picks the one that exists.
pub struct Direct;
pub struct ThroughProxy;

#[diagnostic::do_not_recommend]
impl<Op, Right, L: Assign<Op, Right>> Update<Op, Right, Direct> for L {
    #[inline(always)]
    fn update(&mut self, right: Right) -> Called<(), impl Describe> {
        self.apply(right)
    }
}

#[diagnostic::do_not_recommend]
impl<Op, Right, P: ForwardsAssign<Op, Row: Assign<Op, Right> + CloneRow + 'static>>
    Update<Op, Right, ThroughProxy> for P
{
    #[inline(always)]
    fn update(&mut self, right: Right) -> Called<(), impl Describe> {
        let mut row = AsRow::to_row(self);
        let outcome = super::finish(row.apply(right));
        if outcome.is_ok() {
            self.set_row(row);
        }
        relabel(outcome, |row: &'static mut P::Row, right| row.apply(right))
    }
}

/// `outcome`, as if it came from `like`.
#[inline(always)]
fn relabel<A, B, D>(
    outcome: Outcome<()>,
    _like: impl FnOnce(A, B) -> Called<(), D>,
) -> Called<(), D> {
    Called(outcome, std::marker::PhantomData)
}

#[inline(always)]
pub fn assign<Op, L: Update<Op, Right, Route>, Right, Route>(
    left: &mut L,
    right: Right,
) -> Called<(), impl Describe> {
    left.update(right)
}

/// One of the language's own numbers, or a `bool`.
pub trait Primitive {}

/// A number or a `bool`, or a shared reference to one.
pub trait Operand: Copy {
    type Base: Copy;
    fn get(self) -> Self::Base;
}

/// One operator on plain values.
pub trait Compute<Op, Right>: Sized {
    fn compute(self, right: Right) -> Outcome<Self>;
}

// SAFETY: the translator has each built-in operator.
#[diagnostic::do_not_recommend]
unsafe impl<Op, L: Operand<Base: Compute<Op, R::Base>>, R: Operand> Binary<Op, R> for L {
    type Output = L::Base;

    #[inline(always)]
    fn apply(self, right: R) -> Called<L::Base, impl Describe> {
        builtin(self.get().compute(right.get()))
    }
}

// SAFETY: as for `Binary`.
#[diagnostic::do_not_recommend]
unsafe impl<Op, L: Operand<Base: Compute<Op, ()>>> Unary<Op> for L {
    type Output = L::Base;

    #[inline(always)]
    fn apply(self) -> Called<L::Base, impl Describe> {
        builtin(self.get().compute(()))
    }
}

// SAFETY: as for `Binary`.
#[diagnostic::do_not_recommend]
unsafe impl<Op, L: Operand + Compute<Op, R::Base>, R: Operand> Assign<Op, R> for L {
    #[inline(always)]
    fn apply(&mut self, right: R) -> Called<(), impl Describe> {
        builtin(self.compute(right.get()).map(|value| *self = value))
    }
}

macro_rules! compute {
    ($($ty:ty)* : $rules:tt) => { $(compute!(@each $ty: $rules);)* };
    (@each $ty:ty: { $($op:ident($a:pat_param, $b:pat_param => $right:ty) $result:expr;)* }) => {$(
        impl Compute<op::$op, $right> for $ty {
            #[inline(always)]
            fn compute(self, $b: $right) -> Outcome<Self> {
                let $a = self;
                $result
            }
        }
    )*};
}

macro_rules! operands {
    ($($ty:ty)*) => {$(
        impl Operand for $ty {
            type Base = $ty;
            #[inline(always)]
            fn get(self) -> $ty { self }
        }

        impl Operand for &$ty {
            type Base = $ty;
            #[inline(always)]
            fn get(self) -> $ty { *self }
        }
    )*};
}

macro_rules! primitives {
    ($($ty:ty)*) => {
        operands!($($ty)*);
        $(impl Primitive for $ty {})*
    };
}

/// An integer as the amount of a shift.
pub trait Amount {
    fn low_bits(self) -> u32;
}

macro_rules! integers {
    ($($ty:ty)*) => {
        primitives!($($ty)*);
        compute!($($ty)*: {
            Add(a, b => Self) Ok(a.wrapping_add(b));
            Sub(a, b => Self) Ok(a.wrapping_sub(b));
            Mul(a, b => Self) Ok(a.wrapping_mul(b));
            Div(a, b => Self) require(b != 0, Cause::DivisionByZero).map(|()| a.wrapping_div(b));
            Rem(a, b => Self) require(b != 0, Cause::DivisionByZero).map(|()| a.wrapping_rem(b));
            Neg(a, () => ()) Ok(a.wrapping_neg());
        });
        compute!($($ty)* bool: {
            BitAnd(a, b => Self) Ok(a & b);
            BitOr(a, b => Self) Ok(a | b);
            BitXor(a, b => Self) Ok(a ^ b);
            Not(a, () => ()) Ok(!a);
        });
        $(
            impl Amount for $ty {
                #[inline(always)]
                fn low_bits(self) -> u32 { self as u32 }
            }

            impl<R: Amount> Compute<op::Shl, R> for $ty {
                #[inline(always)]
                fn compute(self, by: R) -> Outcome<Self> { Ok(self.wrapping_shl(by.low_bits())) }
            }

            impl<R: Amount> Compute<op::Shr, R> for $ty {
                #[inline(always)]
                fn compute(self, by: R) -> Outcome<Self> { Ok(self.wrapping_shr(by.low_bits())) }
            }
        )*
    };
}

macro_rules! floats {
    ($($ty:ty)*) => {
        compute!($($ty)*: {
            Add(a, b => Self) Ok(a + b);
            Sub(a, b => Self) Ok(a - b);
            Mul(a, b => Self) Ok(a * b);
            Div(a, b => Self) Ok(a / b);
            Rem(a, b => Self) Ok(a % b);
            Neg(a, () => ()) Ok(-a);
        });
    };
}

#[cfg(feature = "half")]
pub(super) use {compute, floats, operands};

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
primitives!(f32 f64 bool);
floats!(f32 f64);
