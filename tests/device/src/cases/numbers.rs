//! Every operator, cast and method, on every type of number.

#![allow(clippy::all)] // The odd expressions are the point.

use soa_gpu::kernel;

use super::{Bits, Case};

/// A kernel that computes expression number `i % count`, and that count.
macro_rules! table {
    ($name:ident, $count:ident, $a:ident $b:ident: $load:ident, $store:ident $wide:ty, [$($operation:expr,)*]) => {
        const $count: usize = [$(stringify!($operation)),*].len();

        #[kernel]
        fn $name(i: usize, out: &mut Bits, a: &Bits, b: &Bits) {
            let ($a, $b) = ($load(a), $load(b));
            let mut left = i % $count;
            $(
                if left == 0 {
                    *out = $store(($operation) as $wide);
                    return;
                }
                left -= 1;
            )*
            assert_eq!(left, usize::MAX);
        }
    };
}

#[kernel]
fn from_64(value: u64) -> Bits {
    [value, 0]
}

#[kernel]
fn from_128(value: u128) -> Bits {
    [value as u64, (value >> 64) as u64]
}

#[kernel]
fn whole(bits: &Bits) -> u128 {
    u128::from(bits[1]) << 64 | u128::from(bits[0])
}

macro_rules! integers {
    ($($name:ident $t:ident: $sign:ident, $store:ident $wide:ty, |$bits:ident| $load:expr;)*) => {
        $(mod $name {
            use super::*;

            #[kernel]
            fn load($bits: &Bits) -> $t {
                $load as $t
            }

            integers!(@$sign $name $t $store $wide);

            pub const CASE: Case = case!($name, COUNT, Integers);
        })*

        fn integer_cases() -> Vec<Case> {
            vec![$($name::CASE),*]
        }
    };
    (@signed $name:ident $t:ident $store:ident $wide:ty) => {
        integers!(@both $name $t $store $wide, a b [
            -a, a.abs(), a.wrapping_abs(), a.unsigned_abs(), a.cast_unsigned(), a.signum(), a.is_positive(), a.is_negative(),
        ]);
    };
    (@unsigned $name:ident $t:ident $store:ident $wide:ty) => {
        integers!(@both $name $t $store $wide, a b [
            a.cast_signed(), a.wrapping_add_signed(b.cast_signed()), a.div_ceil(b), a.next_multiple_of(b),
            a.is_multiple_of(b), a.is_power_of_two(), a.next_power_of_two(),
        ]);
    };
    (@both $name:ident $t:ident $store:ident $wide:ty, $a:ident $b:ident [$($own:expr,)*]) => {
        table!($name, COUNT, $a $b: load, $store $wide, [
            $($own,)*
            $a + $b, $a - $b, $a * $b, $a / $b, $a % $b, $a & $b, $a | $b, $a ^ $b, !$a, $a << $b, $a >> $b, $a << ($b as i8),
            $a < $b, $a <= $b, $a == $b, $a != $b, $a >= $b, $a > $b, $t::MAX - ($a & 1), $t::MIN,
            $a as u8, $a as i8, $a as u16, $a as i16, $a as u32, $a as i32, $a as u64, $a as isize,
            ($a as f32).to_bits(), ($a as f64).to_bits(), f32::from_bits($a as u32) as $t, f64::from_bits($a as u64) as $t,
            ($a as f32 * $b as f32) as $t, ($a as f64 + 0.5) as $t,
            $a.wrapping_add($b), $a.wrapping_sub($b), $a.wrapping_mul($b), $a.wrapping_div($b), $a.wrapping_rem($b),
            $a.wrapping_neg(), $a.wrapping_shl($b as u32), $a.wrapping_shr($b as u32), $a.wrapping_pow($b as u32), $a.pow($b as u32 % 9),
            $a.saturating_add($b), $a.saturating_sub($b), $a.saturating_mul($b),
            $a.checked_add($b).unwrap_or(77), $a.checked_sub($b).unwrap_or(77), $a.checked_mul($b).unwrap_or(77),
            $a.checked_div($b).unwrap_or(77), $a.checked_rem($b).unwrap(),
            $a.overflowing_add($b).1, $a.overflowing_sub($b).1, $a.overflowing_mul($b).1, $a.overflowing_mul($b).0,
            $a.div_euclid($b), $a.rem_euclid($b), $a.abs_diff($b), $a.midpoint($b), $a.min($b), $t::max($a, $b), $a.clamp($b, 100),
            $a.count_ones(), $a.count_zeros(), $a.leading_zeros(), $a.leading_ones(), $a.trailing_zeros(), $a.trailing_ones(),
            $a.rotate_left($b as u32), $a.rotate_right($b as u32), $a.swap_bytes(), $a.reverse_bits(), $a.isqrt(), $a.ilog2(), $a.ilog10(),
            $t::from($a < $b), (5..100).contains(&$a),
        ]);
    };
}

integers! {
    on_u8 u8: unsigned, from_64 u64, |bits| bits[0];
    on_i8 i8: signed, from_64 u64, |bits| bits[0];
    on_u16 u16: unsigned, from_64 u64, |bits| bits[0];
    on_i16 i16: signed, from_64 u64, |bits| bits[0];
    on_u32 u32: unsigned, from_64 u64, |bits| bits[0];
    on_i32 i32: signed, from_64 u64, |bits| bits[0];
    on_usize usize: unsigned, from_64 u64, |bits| bits[0];
    on_i64 i64: signed, from_64 u64, |bits| bits[0];
    on_u128 u128: unsigned, from_128 u128, |bits| whole(bits);
    on_i128 i128: signed, from_128 u128, |bits| whole(bits);
}

/// The stated bound on functions that are not exact, in units in the last place.
const BOUND: u64 = 16;

macro_rules! floats {
    ($($module:ident $t:ident $exact:ident $inexact:ident;)*) => {$(
        mod $module {
            use super::*;

            #[kernel]
            fn load(bits: &Bits) -> $t {
                $t::from_bits(bits[0] as _)
            }

            #[kernel]
            fn store(value: $t) -> Bits {
                [if value.is_nan() { 1 } else { value.to_bits().into() }, 0]
            }

            table!($exact, EXACT, a b: load, store $t, [
                a + b, a - b, a * b, a / b, a % b, -a, a * b + a, a * b - 1.0, a.mul_add(b, a), a.sqrt(), a.recip(), a as f32, a as f64,
                a.abs(), a.signum(), a.copysign(b), a.floor(), a.ceil(), a.round(), a.round_ties_even(), a.trunc(), a.fract(),
                a.min(b) + 0.0, a.max(b) + 0.0, a.clamp(b, 2.0), a.div_euclid(b), a.rem_euclid(b), a.to_degrees(), a.to_radians(),
                u8::from(a < b), u8::from(a >= b), u8::from(a == b), u8::from(a != b), u8::from(a.is_nan()), u8::from(a.is_finite()),
                u8::from(a.is_infinite()), u8::from(a.is_normal()), u8::from(a.is_sign_negative()), u8::from(a.is_sign_positive()),
                a as u8, a as i8, a as i32, a as u32, a as i64 % 1000, a as u64 % 1000,
                a * 0.1, $t::MIN_POSITIVE / 4.0 + a, $t::MAX - a, $t::NEG_INFINITY.max(a), $t::NAN, -0.0 * a, 1e-45 * a,
            ]);

            table!($inexact, INEXACT, a b: load, store $t, [
                a.powf(b), a.clamp(0.1, 9.0).powi(b as i32 % 7), a.exp(), a.exp2(), a.exp_m1(), a.ln(), a.ln_1p(), a.log(b), a.log2(), a.log10(),
                a.cbrt(), a.hypot(b), a.sin(), a.cos(), a.tan(), a.sin_cos().1, a.asin(), a.acos(), a.atan(), a.atan2(b),
                a.sinh(), a.cosh(), a.tanh(), a.clamp(-1e9, 1e9).asinh(), a.clamp(1.5, 1e9).acosh(), a.clamp(-0.9, 0.9).atanh(),
            ]);

            pub const CASES: [Case; 2] =
                [case!($exact, EXACT, Floats(size_of::<$t>(), 0)), case!($inexact, INEXACT, Floats(size_of::<$t>(), BOUND))];
        }
    )*};
}

floats! {
    single f32 exact_f32 inexact_f32;
    double f64 exact_f64 inexact_f64;
}

pub fn cases() -> Vec<Case> {
    [&integer_cases()[..], &single::CASES, &double::CASES].concat()
}
