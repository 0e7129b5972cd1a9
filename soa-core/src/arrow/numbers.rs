//! Numbers and `bool`. A number changes type only if it keeps its value.

use core::any::type_name;
use std::string::{String, ToString};
use std::sync::Arc;
use std::vec::Vec;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal32Type, Decimal64Type, Decimal128Type, DecimalType, Float16Type, Float32Type,
    Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type, UInt32Type,
    UInt64Type,
};
use arrow_array::{Array, ArrowPrimitiveType, BooleanArray, PrimitiveArray};
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, NullBuffer, ScalarBuffer};
use arrow_schema::DataType;

use super::ArrowValue;
use super::error::{Fault, Problem};
use super::nested::options;
use super::picks::Picks;
use super::taken::{Read, Taken};
use super::values::{Values, Written};

/// A type that takes some integers and some floats.
pub trait Exact: Default {
    fn of_integer(value: i128) -> Option<Self>;
    fn of_float(value: f64) -> Option<Self>;
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Exact for $ty {
            #[inline]
            fn of_integer(value: i128) -> Option<Self> {
                value.try_into().ok()
            }

            #[inline]
            fn of_float(value: f64) -> Option<Self> {
                // `MAX + 1` is a power of two, and so is what a wide `MAX` rounds to.
                let in_range = value >= Self::MIN as f64 && value < Self::MAX as f64 + 1.0;
                (in_range && value as Self as f64 == value).then_some(value as Self)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize i128);

macro_rules! floats {
    ($($ty:ty: $narrow:expr;)*) => {$(
        impl Exact for $ty {
            #[inline]
            fn of_integer(value: i128) -> Option<Self> {
                if value.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS {
                    return Self::of_float(value as i64 as f64);
                }
                (i128::of_float(value as f64)? == value).then(|| Self::of_float(value as f64))?
            }

            #[inline]
            fn of_float(value: f64) -> Option<Self> {
                let narrow: fn(f64) -> Self = $narrow;
                Some(narrow(value)).filter(|&it| f64::from(it) == value || value.is_nan())
            }
        }
    )*};
}

floats! {
    f32: |value| value as f32;
    f64: |value| value;
}

#[cfg(feature = "half")]
floats! {
    half::f16: half::f16::from_f64;
    half::bf16: half::bf16::from_f64;
}

/// Reads numbers of any type.
pub fn convert<F: Exact>(array: &dyn Array, picks: &Picks) -> Result<Vec<F>, Fault> {
    macro_rules! each {
        ($source:ty, |$value:ident| $convert:expr, $show:expr) => {{
            let values = array.as_primitive::<$source>().values();
            checked(picks, values, |$value| $convert, |$value| $show)
        }};
        (integer $source:ty) => {
            each!($source, |it| F::of_integer(it.into()), it.to_string())
        };
        (float $source:ty) => {
            each!($source, |it| F::of_float(it.into()), std::format!("{it:?}"))
        };
        (decimal $source:ty, $scale:ident) => {
            each!($source, |it| of_decimal(it.into(), $scale), {
                <$source>::format_decimal(it, <$source>::MAX_PRECISION, $scale)
            })
        };
    }
    match *array.data_type() {
        DataType::UInt8 => each!(integer UInt8Type),
        DataType::UInt16 => each!(integer UInt16Type),
        DataType::UInt32 => each!(integer UInt32Type),
        DataType::UInt64 => each!(integer UInt64Type),
        DataType::Int8 => each!(integer Int8Type),
        DataType::Int16 => each!(integer Int16Type),
        DataType::Int32 => each!(integer Int32Type),
        DataType::Int64 => each!(integer Int64Type),
        DataType::Float16 => each!(float Float16Type),
        DataType::Float32 => each!(float Float32Type),
        DataType::Float64 => each!(float Float64Type),
        DataType::Decimal32(_, scale) => each!(decimal Decimal32Type, scale),
        DataType::Decimal64(_, scale) => each!(decimal Decimal64Type, scale),
        DataType::Decimal128(_, scale) => each!(decimal Decimal128Type, scale),
        _ => Err(Fault::wrong_type(array, "a number")),
    }
}

/// The first pass has no early exit, so it can be vectorised. A second one finds what it refused.
fn checked<V: Copy, F: Default>(
    picks: &Picks,
    values: &[V],
    convert: impl Fn(V) -> Option<F>,
    show: impl Fn(V) -> String,
) -> Result<Vec<F>, Fault> {
    let mut exact = true;
    let converted = picks.map(values, |value| {
        let value = convert(value);
        exact &= value.is_some();
        value.unwrap_or_default()
    });
    if exact {
        return Ok(converted);
    }
    let inexact = |value| Problem::Inexact { value: show(value), type_name: type_name::<F>() };
    picks.read(|index| convert(values[index]).ok_or_else(|| inexact(values[index])))
}

/// `digits / 10^scale`. That is a binary fraction only if the fives cancel.
fn of_decimal<F: Exact>(digits: i128, scale: i8) -> Option<F> {
    let power = u32::from(scale.unsigned_abs());
    if scale <= 0 {
        return F::of_integer(digits.checked_mul(10_i128.checked_pow(power)?)?);
    }
    let (fives, twos) = (5_i128.checked_pow(power)?, 2_i128.checked_pow(power)?);
    let halves = (digits % fives == 0).then_some(digits / fives)?;
    if halves % twos == 0 {
        F::of_integer(halves / twos)
    } else {
        F::of_float(f64::of_integer(halves)? / twos as f64)
    }
}

/// `F` has the bytes of the numbers of `A`, if it has their size.
fn write<A: ArrowPrimitiveType, F: bytemuck::Pod>(
    values: &Values<'_, F>,
    nulls: Option<NullBuffer>,
    widen: impl Fn(F) -> A::Native,
) -> Written {
    let buffer = match (values.shared(), values) {
        (Some(bytes), _) if size_of::<F>() == size_of::<A::Native>() => ScalarBuffer::from(bytes),
        (_, Values::Planes(planes)) => interleave(planes, widen).into(),
        _ => values.map(|value| value.copied().map(&widen).unwrap_or_default()).into(),
    };
    Ok(Arc::new(PrimitiveArray::<A>::try_new(buffer, nulls)?))
}

/// One value of each plane in turn. It works in blocks, whose output stays in the cache.
fn interleave<F: Copy, N: Copy + Default>(planes: &[&[F]], widen: impl Fn(F) -> N) -> Vec<N> {
    const BLOCK: usize = 256;
    let len = planes.first().map_or(0, |plane| plane.len());
    let mut all = Vec::with_capacity(len * planes.len());
    for start in (0..len).step_by(BLOCK) {
        all.resize(len.min(start + BLOCK) * planes.len(), N::default());
        for (i, plane) in planes.iter().enumerate() {
            let rows = all[start * planes.len()..].chunks_exact_mut(planes.len());
            rows.zip(&plane[start..]).for_each(|(row, &value)| row[i] = widen(value));
        }
    }
    all
}

/// The values of `array`, if they need no conversion. `F` and `A` are as for [`write()`].
fn same<A: ArrowPrimitiveType<Native: bytemuck::Pod>, F: bytemuck::Pod>(
    array: &dyn Array,
) -> Option<&[F]> {
    let same = array.as_primitive_opt::<A>().filter(|_| size_of::<F>() == size_of::<A::Native>());
    Some(bytemuck::cast_slice(same?.values()))
}

macro_rules! numbers {
    ($($ty:ty: $arrow:ty),* => $widen:expr) => {$(
        impl ArrowValue for $ty {
            fn write(values: Values<'_, Self>, nulls: Option<NullBuffer>) -> Written {
                write::<$arrow, Self>(&values, nulls, $widen)
            }

            fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self> {
                match (same::<$arrow, Self>(array), picks) {
                    (Some(values), Picks::Run(run)) => Ok(Taken::borrowed(&values[run.clone()])),
                    (Some(values), _) => Ok(picks.map(values, |value| value).into()),
                    (None, _) => convert(array, picks).map(Into::into),
                }
            }

            fn read_options<'a>(
                array: &'a dyn Array,
                picks: &Picks,
                nulls: NullBuffer,
            ) -> Read<'a, Option<Self>> {
                let (Some(values), Picks::Run(run)) = (same::<$arrow, Self>(array), picks) else {
                    return options(array, picks, nulls);
                };
                let values = &values[run.clone()];
                Ok(Taken::from_bits(nulls.into_inner(), |valid, place| valid.then_some(values[place])))
            }
        }
    )*};
}

numbers! {
    u8: UInt8Type, u16: UInt16Type, u32: UInt32Type, u64: UInt64Type, usize: UInt64Type,
    i8: Int8Type, i16: Int16Type, i32: Int32Type, i64: Int64Type, isize: Int64Type,
    f32: Float32Type, f64: Float64Type
    => |value| value as _
}

#[cfg(feature = "half")]
numbers!(half::f16: Float16Type, half::bf16: Float32Type => Into::into);

impl ArrowValue for bool {
    fn write(values: Values<'_, Self>, nulls: Option<NullBuffer>) -> Written {
        let bits = if let Values::Column(column, _) = values {
            BooleanBuffer::collect_bool(column.len(), |i| column[i])
        } else {
            let mut bits = BooleanBufferBuilder::new(values.len());
            values.for_each(|value| bits.append(value == Some(&true)));
            bits.finish()
        };
        Ok(Arc::new(BooleanArray::new(bits, nulls)))
    }

    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self> {
        let bits = array.as_boolean_opt().ok_or_else(|| Fault::wrong_type(array, "a boolean"))?;
        Ok(Taken::from_bits(picks.bits(bits.values()), |bit, _| bit))
    }
}
