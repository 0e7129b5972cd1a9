//! Strings.

use std::boxed::Box;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use arrow_array::cast::AsArray;
use arrow_array::{Array, GenericStringArray, OffsetSizeTrait};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::DataType;

use super::ArrowValue;
use super::error::{Fault, Problem};
use super::picks::Picks;
use super::values::{Read, Values, Written};

/// What `read` makes of each string, in any of Arrow's string types.
pub fn strings<F>(
    array: &dyn Array,
    picks: &Picks,
    read: impl Fn(&str) -> Result<F, Problem>,
) -> Result<Vec<F>, Fault> {
    macro_rules! each {
        ($strings:expr) => {{
            let strings = $strings;
            picks.read(|index| read(strings.value(index)))
        }};
    }
    match array.data_type() {
        DataType::Utf8 => each!(array.as_string::<i32>()),
        DataType::LargeUtf8 => each!(array.as_string::<i64>()),
        DataType::Utf8View => each!(array.as_string_view()),
        _ => Err(Fault::wrong_type(array, "a string")),
    }
}

fn write<F: AsRef<str>>(values: &Values<'_, F>, nulls: Option<NullBuffer>) -> Written {
    fn array<O: OffsetSizeTrait>(
        lengths: Vec<usize>,
        bytes: Vec<u8>,
        nulls: Option<NullBuffer>,
    ) -> Written {
        let offsets = OffsetBuffer::<O>::from_lengths(lengths);
        Ok(Arc::new(GenericStringArray::try_new(offsets, bytes.into(), nulls)?))
    }
    let lengths = values.map(|text| text.map_or(0, |text| text.as_ref().len()));
    let mut bytes = Vec::with_capacity(lengths.iter().sum());
    values.for_each(|text| bytes.extend_from_slice(text.map_or("", F::as_ref).as_bytes()));
    let array = if i32::try_from(bytes.len()).is_ok() { array::<i32> } else { array::<i64> };
    array(lengths, bytes, nulls)
}

macro_rules! strings {
    ($($ty:ty),*) => {$(
        impl ArrowValue for $ty {
            fn write(values: Values<'_, Self>, nulls: Option<NullBuffer>) -> Written {
                write(&values, nulls)
            }

            fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self> {
                Ok(strings(array, picks, |text| Ok(Self::from(text)))?.into())
            }
        }
    )*};
}

strings!(String, Box<str>);
