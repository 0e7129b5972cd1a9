//! Enums that derive `Leaf`. They are stored by name, so that variants can be added and reordered.

use std::collections::BTreeMap;
use std::format;
use std::string::{String, ToString};
use std::sync::Arc;
use std::vec::Vec;

use arrow_array::{Array, DictionaryArray, Int32Array, StringArray};
use arrow_buffer::NullBuffer;

use super::codec::KindOf;
use super::error::{Fault, Problem};
use super::numbers::convert;
use super::picks::Picks;
use super::taken::Read;
use super::text::Texts;
use super::values::{Values, Written};
use crate::Leaf;
use crate::members::raw::Enum;
use crate::shape::{LeafType, Variant};

/// The name of the enum `T`, and each variant with its value.
fn variants<T: Leaf>() -> (&'static str, impl Iterator<Item = (&'static Variant, T)>) {
    let LeafType::Enum { name, variants, .. } = *T::TYPE else {
        unreachable!("the derive describes an enum as one")
    };
    let value = |variant: &'static Variant| {
        let bytes = variant.value.to_ne_bytes();
        let low = if cfg!(target_endian = "big") { bytes.len() - size_of::<T>() } else { 0 };
        let bytes = &bytes[low..][..size_of::<T>()];
        // SAFETY: these are the bytes of a discriminant, which `Leaf` promises to be a valid `T`.
        (variant, unsafe { bytes.as_ptr().cast::<T>().read_unaligned() })
    };
    (name, variants.iter().map(value))
}

/// A number that differs for each variant.
fn bits<T: Leaf>(value: &T) -> u64 {
    let mut bytes = [0; 8];
    // SAFETY: a leaf has no padding.
    let own =
        unsafe { core::slice::from_raw_parts(core::ptr::from_ref(value).cast(), size_of::<T>()) };
    bytes[..size_of::<T>()].copy_from_slice(own);
    u64::from_ne_bytes(bytes)
}

/// Looks each name up once, where there are fewer names than picks, as in a dictionary.
///
/// It gives `None` if there are more, or if a picked name is not found.
fn through_few<T: Copy>(
    names: Texts<'_>,
    count: usize,
    picks: &Picks,
    find: impl Fn(&str) -> Option<T>,
) -> Option<Vec<T>> {
    let found: Vec<_> =
        (count < picks.len()).then(|| (0..count).map(|i| find(names.get(i))).collect())?;
    let (filler, mut complete) = (found[picks.index(0)]?, true);
    let values = picks.map(&found, |value| {
        complete &= value.is_some();
        value.unwrap_or(filler)
    });
    complete.then_some(values)
}

impl<T: Leaf> KindOf<T> for Enum {
    fn write(values: Values<'_, T>, nulls: Option<NullBuffer>) -> Written {
        let names = StringArray::from_iter_values(variants::<T>().1.map(|(it, _)| it.name));
        let keys: BTreeMap<u64, i32> =
            variants::<T>().1.map(|(_, it)| bits(&it)).zip(0..).collect();
        let keys = if keys.iter().all(|(&bits, &key)| bits == key as u64) {
            values.map(|value| value.map_or(0, |value| bits(value) as i32))
        } else {
            values.map(|value| value.map_or(0, |value| keys[&bits(value)]))
        };
        let keys = Int32Array::try_new(keys.into(), nulls)?;
        Ok(Arc::new(DictionaryArray::try_new(keys, Arc::new(names))?))
    }

    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, T> {
        let (type_name, variants) = variants::<T>();
        let stranger = |value: String| Problem::NoVariant { value, type_name };
        let values: Vec<T> = if array.data_type().is_numeric() {
            let known: BTreeMap<_, _> = variants.map(|(it, value)| (it.value, value)).collect();
            let numbers = convert::<i128>(array, picks)?;
            Picks::Run(0..numbers.len()).read(|place| {
                let number = numbers[place];
                known.get(&number).copied().ok_or_else(|| stranger(number.to_string()))
            })?
        } else if let Some(names) = Texts::of(array) {
            let known: BTreeMap<_, _> = variants.map(|(it, value)| (it.name, value)).collect();
            let find =
                |name: &str| known.get(name).copied().ok_or_else(|| stranger(format!("{name:?}")));
            let found = through_few(names, array.len(), picks, |name| known.get(name).copied());
            found.map_or_else(|| picks.read(|index| find(names.get(index))), Ok)?
        } else {
            return Err(Fault::wrong_type(array, "the name or the number of a variant"));
        };
        Ok(values.into())
    }
}
