//! The twins of the methods of numbers. runtime.cuh has the device side of each.

use std::num::Wrapping;

use super::operators::Operand;
use super::twins::twins;
use super::{Builtin, Called, Cause, Outcome, builtin, require};

#[inline(always)]
fn divide<R>(by_zero: bool, divide: impl FnOnce() -> R) -> Outcome<R> {
    require(!by_zero, Cause::DivisionByZero).map(|()| divide())
}

twins! {
    IntegerMethods [] [type Unsigned;] : [Sized] for
        [] u8 { type Unsigned = u8; } [] u16 { type Unsigned = u16; } [] u32 { type Unsigned = u32; }
        [] u64 { type Unsigned = u64; } [] u128 { type Unsigned = u128; } [] usize { type Unsigned = usize; }
        [] i8 { type Unsigned = u8; } [] i16 { type Unsigned = u16; } [] i32 { type Unsigned = u32; }
        [] i64 { type Unsigned = u64; } [] i128 { type Unsigned = u128; } [] isize { type Unsigned = usize; };
    {
        wrapping_add(self, b: Self) -> Self;
        wrapping_sub(self, b: Self) -> Self;
        wrapping_mul(self, b: Self) -> Self;
        wrapping_div(self, b: Self) -> Self = divide(b == 0, || self.wrapping_div(b));
        wrapping_rem(self, b: Self) -> Self = divide(b == 0, || self.wrapping_rem(b));
        wrapping_neg(self) -> Self;
        wrapping_shl(self, by: u32) -> Self;
        wrapping_shr(self, by: u32) -> Self;
        wrapping_pow(self, power: u32) -> Self;
        saturating_add(self, b: Self) -> Self;
        saturating_sub(self, b: Self) -> Self;
        saturating_mul(self, b: Self) -> Self;
        checked_add(self, b: Self) -> Option<Self>;
        checked_sub(self, b: Self) -> Option<Self>;
        checked_mul(self, b: Self) -> Option<Self>;
        checked_div(self, b: Self) -> Option<Self>;
        checked_rem(self, b: Self) -> Option<Self>;
        overflowing_add(self, b: Self) -> (Self, bool);
        overflowing_sub(self, b: Self) -> (Self, bool);
        overflowing_mul(self, b: Self) -> (Self, bool);
        pow(self, power: u32) -> Self = Ok(self.wrapping_pow(power));
        div_euclid(self, b: Self) -> Self = divide(b == 0, || self.wrapping_div_euclid(b));
        rem_euclid(self, b: Self) -> Self = divide(b == 0, || self.wrapping_rem_euclid(b));
        abs_diff(self, b: Self) -> Self::Unsigned;
        midpoint(self, b: Self) -> Self;
        min(self, b: Self) -> Self;
        max(self, b: Self) -> Self;
        clamp(self, low: Self, high: Self) -> Self = require(low <= high, Cause::CLAMP).map(|()| self.clamp(low, high));
        count_ones(self) -> u32;
        count_zeros(self) -> u32;
        leading_zeros(self) -> u32;
        leading_ones(self) -> u32;
        trailing_zeros(self) -> u32;
        trailing_ones(self) -> u32;
        rotate_left(self, by: u32) -> Self;
        rotate_right(self, by: u32) -> Self;
        swap_bytes(self) -> Self;
        reverse_bits(self) -> Self;
        isqrt(self) -> Self = require(self >= Self::default(), Cause::ROOT).map(|()| self.isqrt());
        ilog2(self) -> u32 = self.checked_ilog2().ok_or(Cause::LOGARITHM);
        ilog10(self) -> u32 = self.checked_ilog10().ok_or(Cause::LOGARITHM);
    }
}

twins! {
    SignedMethods [] [type Unsigned;] : [Sized] for
        [] i8 { type Unsigned = u8; } [] i16 { type Unsigned = u16; } [] i32 { type Unsigned = u32; }
        [] i64 { type Unsigned = u64; } [] i128 { type Unsigned = u128; } [] isize { type Unsigned = usize; };
    {
        abs(self) -> Self = Ok(self.wrapping_abs());
        wrapping_abs(self) -> Self;
        unsigned_abs(self) -> Self::Unsigned;
        cast_unsigned(self) -> Self::Unsigned;
        signum(self) -> Self;
        is_positive(self) -> bool;
        is_negative(self) -> bool;
    }
}

twins! {
    UnsignedMethods [] [type Signed;] : [Sized] for
        [] u8 { type Signed = i8; } [] u16 { type Signed = i16; } [] u32 { type Signed = i32; }
        [] u64 { type Signed = i64; } [] u128 { type Signed = i128; } [] usize { type Signed = isize; };
    {
        cast_signed(self) -> Self::Signed;
        wrapping_add_signed(self, b: Self::Signed) -> Self;
        div_ceil(self, b: Self) -> Self = divide(b == 0, || self.div_ceil(b));
        next_multiple_of(self, b: Self) -> Self = divide(b == 0, || (Wrapping(self.div_ceil(b)) * Wrapping(b)).0);
        is_multiple_of(self, b: Self) -> bool;
        is_power_of_two(self) -> bool;
        next_power_of_two(self) -> Self = Ok(self.checked_next_power_of_two().unwrap_or(0));
    }
}

/// `powi` by squaring, which every device does alike. Rust leaves its rounding open.
#[inline(always)]
fn power<F: Copy + From<u8> + std::ops::Mul<Output = F> + std::ops::Div<Output = F>>(
    mut base: F,
    power: i32,
) -> F {
    let (mut result, mut rest) = (F::from(1), power.unsigned_abs());
    while rest > 0 {
        result = if rest % 2 == 1 { result * base } else { result };
        (base, rest) = (base * base, rest / 2);
    }
    if power < 0 { F::from(1) / result } else { result }
}

twins! {
    FloatMethods [] [type Bits;] : [Sized] for [] f32 { type Bits = u32; } [] f64 { type Bits = u64; };
    {
        abs(self) -> Self;
        signum(self) -> Self;
        copysign(self, sign: Self) -> Self;
        floor(self) -> Self;
        ceil(self) -> Self;
        round(self) -> Self;
        round_ties_even(self) -> Self;
        trunc(self) -> Self;
        fract(self) -> Self;
        sqrt(self) -> Self;
        recip(self) -> Self;
        mul_add(self, a: Self, b: Self) -> Self;
        // Rust lets these two return either zero, and every device must agree.
        min(self, b: Self) -> Self = Ok(if b < self || self.is_nan() { b } else { self });
        max(self, b: Self) -> Self = Ok(if b > self || self.is_nan() { b } else { self });
        clamp(self, low: Self, high: Self) -> Self = require(low <= high, Cause::CLAMP).map(|()| self.clamp(low, high));
        powi(self, n: i32) -> Self = Ok(power(self, n));
        div_euclid(self, b: Self) -> Self;
        rem_euclid(self, b: Self) -> Self;
        to_degrees(self) -> Self;
        to_radians(self) -> Self;
        to_bits(self) -> Self::Bits;
        from_bits(bits: Self::Bits) -> Self = Ok(Self::from_bits(bits));
        is_nan(self) -> bool;
        is_infinite(self) -> bool;
        is_finite(self) -> bool;
        is_normal(self) -> bool;
        is_sign_positive(self) -> bool;
        is_sign_negative(self) -> bool;
        powf(self, power: Self) -> Self;
        exp(self) -> Self;
        exp2(self) -> Self;
        exp_m1(self) -> Self;
        ln(self) -> Self;
        ln_1p(self) -> Self;
        log(self, base: Self) -> Self;
        log2(self) -> Self;
        log10(self) -> Self;
        cbrt(self) -> Self;
        hypot(self, b: Self) -> Self;
        sin(self) -> Self;
        cos(self) -> Self;
        tan(self) -> Self;
        sin_cos(self) -> (Self, Self);
        asin(self) -> Self;
        acos(self) -> Self;
        atan(self) -> Self;
        atan2(self, x: Self) -> Self;
        sinh(self) -> Self;
        cosh(self) -> Self;
        tanh(self) -> Self;
        asinh(self) -> Self;
        acosh(self) -> Self;
        atanh(self) -> Self;
    }
}

/// `From` and `Into` between numbers, which are casts that lose nothing.
pub trait Conversions: Operand<Base = Self> {
    #[inline(always)]
    fn from_in_an_impl_marked_kernel<S: Conversions>(value: S) -> Called<Self, Builtin>
    where
        Self: From<S>,
    {
        builtin(Ok(value.into()))
    }

    #[inline(always)]
    fn into_in_an_impl_marked_kernel<U: Conversions + From<Self>>(self) -> Called<U, Builtin> {
        builtin(Ok(self.into()))
    }
}

impl<T: Operand<Base = T>> Conversions for T {}
