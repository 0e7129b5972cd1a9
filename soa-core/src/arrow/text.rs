//! Strings.

use std::boxed::Box;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, GenericStringArray, LargeStringArray, OffsetSizeTrait, StringArray, StringViewArray,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};

use super::ArrowValue;
use super::error::Fault;
use super::nested::options;
use super::picks::Picks;
use super::taken::{Read, Taken};
use super::values::{Values, Written};

/// An array of any of Arrow's string types.
#[derive(Clone, Copy)]
pub enum Texts<'a> {
    Small(&'a StringArray),
    Large(&'a LargeStringArray),
    Views(&'a StringViewArray),
}

impl<'a> Texts<'a> {
    pub fn of(array: &'a dyn Array) -> Option<Self> {
        (array.as_string_opt().map(Self::Small))
            .or_else(|| array.as_string_opt().map(Self::Large))
            .or_else(|| array.as_string_view_opt().map(Self::Views))
    }

    #[inline]
    pub fn get(self, index: usize) -> &'a str {
        match self {
            Self::Small(array) => array.value(index),
            Self::Large(array) => array.value(index),
            Self::Views(array) => array.value(index),
        }
    }
}

fn write<F: AsRef<str>>(values: &Values<'_, F>, nulls: Option<NullBuffer>) -> Written {
    fn array<O: OffsetSizeTrait, F: AsRef<str>>(
        values: &Values<'_, F>,
        total: usize,
        nulls: Option<NullBuffer>,
    ) -> Written {
        let (mut bytes, mut offsets) =
            (Vec::with_capacity(total), Vec::with_capacity(values.len() + 1));
        offsets.push(O::usize_as(0));
        values.for_each(|text| {
            bytes.extend_from_slice(text.map_or("", F::as_ref).as_bytes());
            offsets.push(O::usize_as(bytes.len()));
        });
        let offsets = OffsetBuffer::new(offsets.into());
        Ok(Arc::new(GenericStringArray::try_new(offsets, bytes.into(), nulls)?))
    }
    let mut total = 0;
    values.for_each(|text| total += text.map_or(0, |text| text.as_ref().len()));
    let array = if i32::try_from(total).is_ok() { array::<i32, F> } else { array::<i64, F> };
    array(values, total, nulls)
}

macro_rules! strings {
    ($($ty:ty),*) => {$(
        impl ArrowValue for $ty {
            fn write(values: Values<'_, Self>, nulls: Option<NullBuffer>) -> Written {
                write(&values, nulls)
            }

            fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self> {
                let texts = Texts::of(array).ok_or_else(|| Fault::wrong_type(array, "a string"))?;
                let picks = picks.clone();
                Ok(Taken::from_fn(picks.len(), move |place| texts.get(picks.index(place)).into()))
            }

            fn read_options<'a>(
                array: &'a dyn Array,
                picks: &Picks,
                nulls: NullBuffer,
            ) -> Read<'a, Option<Self>> {
                let Some(texts) = Texts::of(array) else { return options(array, picks, nulls) };
                let picks = picks.clone();
                Ok(Taken::from_fn(picks.len(), move |place| {
                    nulls.is_valid(place).then(|| texts.get(picks.index(place)).into())
                }))
            }
        }
    )*};
}

strings!(String, Box<str>);
