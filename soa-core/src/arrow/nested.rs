//! Types that hold others: `Option`, arrays, matrices, `Vec` and `Whole`.

use std::sync::Arc;
use std::vec::Vec;
use std::{format, iter};

use arrow_array::{Array, ArrayRef, FixedSizeListArray, GenericListArray, OffsetSizeTrait};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, Field, FieldRef};

use super::ArrowValue;
use super::hollow::{check_room, reserve};
use super::picks::{Picks, any_lists, bytes_as_lists, fixed_lists};
use super::taken::{Read, Taken, take};
use super::values::{Values, Written};
use crate::Whole;

impl<F: ArrowValue> ArrowValue for Option<F> {
    const NULLABLE: bool = {
        assert!(!F::NULLABLE, "Arrow has one kind of null, so it cannot hold `Option<Option<_>>`");
        true
    };

    fn write(values: Values<'_, Self>, _: Option<NullBuffer>) -> Written {
        let inner = values.map(|value| value?.as_ref());
        let nulls =
            NullBuffer::new(BooleanBuffer::collect_bool(inner.len(), |i| inner[i].is_some()));
        F::write(Values::Scattered(&inner), Some(nulls).filter(|nulls| nulls.null_count() > 0))
    }

    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self> {
        match picks.nulls(array) {
            Some(nulls) => F::read_options(array, picks, nulls),
            None => Ok(take::<F>(array, picks)?.map(Some)),
        }
    }
}

/// Reads only the places that are not null, and spreads them out again.
pub fn options<'a, F: ArrowValue>(
    array: &dyn Array,
    picks: &Picks,
    nulls: NullBuffer,
) -> Read<'a, Option<F>> {
    let mut present = Vec::new();
    reserve(&mut present, nulls.len() - nulls.null_count())?;
    present.extend(nulls.valid_indices().map(|place| picks.index(place)));
    let outer = |place| (nulls.valid_indices().nth(place).unwrap_or(place), None);
    let values = take::<F>(array, &Picks::Listed(present)).map_err(|fault| fault.moved(outer))?;
    let mut values = values.into_vec().into_iter();
    Ok(Taken::from_bits(nulls.into_inner(), move |valid, _| valid.then(|| values.next())?))
}

impl<F: ArrowValue> ArrowValue for Whole<F> {
    const NULLABLE: bool = F::NULLABLE;

    fn write(values: Values<'_, Self>, nulls: Option<NullBuffer>) -> Written {
        F::write(Values::Scattered(&values.map(|value| Some(&value?.0))), nulls)
    }

    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self> {
        Ok(F::read(array, picks)?.map(Whole))
    }
}

fn item(values: &ArrayRef, nullable: bool) -> FieldRef {
    Arc::new(Field::new("item", values.data_type().clone(), nullable))
}

/// Reads a binary array as lists of `UInt8`. It gives `None` for any other.
fn read_binary<'a, L: ArrowValue>(array: &dyn Array, picks: &Picks) -> Option<Read<'a, L>> {
    let lists = bytes_as_lists(array, picks)?;
    Some(L::read(&lists, &Picks::Run(0..picks.len())).map(|lists| lists.into_vec().into()))
}

/// `count` lists of `len` values each.
pub fn fixed_list(
    values: ArrayRef,
    nullable: bool,
    len: usize,
    count: usize,
    nulls: Option<NullBuffer>,
) -> Written {
    let too_long = |_| ArrowError::SchemaError(format!("an array of {len} elements is too long"));
    let (item, len) = (item(&values, nullable), i32::try_from(len).map_err(too_long)?);
    Ok(Arc::new(FixedSizeListArray::try_new_with_length(item, len, values, nulls, count)?))
}

impl<F: ArrowValue, const N: usize> ArrowValue for [F; N] {
    fn write(values: Values<'_, Self>, nulls: Option<NullBuffer>) -> Written {
        let elements = if let Values::Column(column, owner) = values {
            F::write(Values::Column(column.as_flattened(), owner), None)?
        } else {
            let mut elements = Vec::with_capacity(values.len() * N);
            values.for_each(|array| match array {
                Some(array) => elements.extend(array.iter().map(Some)),
                None => elements.extend(iter::repeat_n(None, N)),
            });
            F::write(Values::Scattered(&elements), None)?
        };
        fixed_list(elements, F::NULLABLE, N, values.len(), nulls)
    }

    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self> {
        read_binary(array, picks).unwrap_or_else(|| {
            fixed_lists(array, picks, N, take::<F>).map(|all| all.into_arrays(picks.len()))
        })
    }
}

/// A vector is one list, and a matrix is a list of its columns, as when they are flattened.
#[cfg(feature = "nalgebra")]
impl<F: ArrowValue, const R: usize, const C: usize> ArrowValue for nalgebra::SMatrix<F, R, C> {
    fn write(values: Values<'_, Self>, nulls: Option<NullBuffer>) -> Written {
        if C == 1 {
            <[F; R]>::write(Values::Scattered(&values.map(|it| it?.data.0.first())), nulls)
        } else {
            <[[F; R]; C]>::write(Values::Scattered(&values.map(|it| Some(&it?.data.0))), nulls)
        }
    }

    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self> {
        let arrays = if C == 1 {
            <[F; R]>::read(array, picks)?.into_arrays::<C>(picks.len())
        } else {
            <[[F; R]; C]>::read(array, picks)?
        };
        let matrix = |columns| Self::from_array_storage(nalgebra::ArrayStorage(columns));
        Ok(arrays.map(matrix))
    }
}

impl<F: ArrowValue> ArrowValue for Vec<F> {
    fn write(values: Values<'_, Self>, nulls: Option<NullBuffer>) -> Written {
        fn list<O: OffsetSizeTrait>(
            item: FieldRef,
            lengths: &mut dyn Iterator<Item = usize>,
            values: ArrayRef,
            nulls: Option<NullBuffer>,
        ) -> Written {
            let offsets = OffsetBuffer::<O>::from_lengths(lengths);
            Ok(Arc::new(GenericListArray::try_new(item, offsets, values, nulls)?))
        }
        let runs = values.map(|list| list.map_or(&[][..], Vec::as_slice));
        let elements = F::write(Values::Runs(&runs), None)?;
        let list = if i32::try_from(elements.len()).is_ok() { list::<i32> } else { list::<i64> };
        list(item(&elements, F::NULLABLE), &mut runs.iter().map(|run| run.len()), elements, nulls)
    }

    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self> {
        read_binary(array, picks).unwrap_or_else(|| {
            let read = |values, picks: &Picks| {
                check_room::<F>(picks.len())?;
                take::<F>(values, picks)
            };
            any_lists(array, picks, read).map(|(all, offsets)| all.into_lists(offsets))
        })
    }
}
