//! The twins of the `half` crate's operators and methods. halves.cuh has the device side of each.

use half::{bf16, f16};
use soa_core::__private::kernel::op;

use super::operators::{Compute, Operand, compute, floats, operands};
use super::twins::twins;
use super::{Builtin, Called, Cause, Outcome, builtin, require};
use crate::rows::probe::FloatReference;

operands!(f16 bf16);
floats!(f16 bf16);

impl FloatReference for &f16 {}
impl FloatReference for &bf16 {}
impl FloatReference for &mut f16 {}
impl FloatReference for &mut bf16 {}

twins! {
    HalfMethods [] [] : [Sized] for [] f16 {} [] bf16 {};
    {
        from_f32(value: f32) -> Self = Ok(Self::from_f32(value));
        to_f32(self) -> f32;
        to_f64(self) -> f64;
        from_bits(bits: u16) -> Self = Ok(Self::from_bits(bits));
        to_bits(self) -> u16;
        signum(self) -> Self;
        copysign(self, sign: Self) -> Self;
        min(self, b: Self) -> Self;
        max(self, b: Self) -> Self;
        clamp(self, low: Self, high: Self) -> Self = require(low <= high, Cause::CLAMP).map(|()| self.clamp(low, high));
        is_nan(self) -> bool;
        is_infinite(self) -> bool;
        is_finite(self) -> bool;
        is_normal(self) -> bool;
        is_sign_positive(self) -> bool;
        is_sign_negative(self) -> bool;
    }
}
