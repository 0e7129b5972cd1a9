//! Types that hold others: `Option`, arrays, `Vec` and `Whole`.

use std::sync::Arc;
use std::vec::Vec;
use std::{format, iter};

use arrow_array::{Array, ArrayRef, FixedSizeListArray, GenericListArray, OffsetSizeTrait};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, Field, FieldRef};

use super::ArrowValue;
use super::picks::{Picks, any_lists, fixed_lists};
use super::values::{Read, Values, Written, take};
use crate::Whole;

impl<F: ArrowValue> ArrowValue for Option<F> {
    const NULLABLE: bool = {
        assert!(!F::NULLABLE, "Arrow has one kind of null, so it cannot hold `Option<Option<_>>`");
        true
    };

    fn write(values: Values<'_, Self>, _: Option<NullBuffer>) -> Written {
        let inner = values.map(|value| value?.as_ref());
        let nulls = inner.iter().map(Option::is_some).collect::<NullBuffer>();
        F::write(Values::Scattered(&inner), Some(nulls).filter(|nulls| nulls.null_count() > 0))
    }

    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self> {
        let Some(nulls) = array.logical_nulls().filter(|nulls| nulls.null_count() > 0) else {
            let values = take::<F>(array, picks)?.into_vec();
            return Ok(values.into_iter().map(Some).collect::<Vec<_>>().into());
        };
        let present = || picks.iter().enumerate().filter(|&(_, index)| nulls.is_valid(index));
        let outer = |place| (present().nth(place).map_or(place, |(outer, _)| outer), None);
        let inner = Picks::Listed(present().map(|(_, index)| index).collect());
        let values = take::<F>(array, &inner).map_err(|fault| fault.moved(outer))?;
        let mut values = values.into_vec().into_iter();
        Ok(picks.read(|index| Ok(if nulls.is_valid(index) { values.next() } else { None }))?.into())
    }
}

impl<F: ArrowValue> ArrowValue for Whole<F> {
    const NULLABLE: bool = F::NULLABLE;

    fn write(values: Values<'_, Self>, nulls: Option<NullBuffer>) -> Written {
        F::write(Values::Scattered(&values.map(|value| Some(&value?.0))), nulls)
    }

    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self> {
        Ok(F::read(array, picks)?.into_vec().into_iter().map(Whole).collect::<Vec<_>>().into())
    }
}

fn item(values: &ArrayRef, nullable: bool) -> FieldRef {
    Arc::new(Field::new("item", values.data_type().clone(), nullable))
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
        Ok(fixed_lists(array, picks, N, take::<F>)?.into_arrays(picks.len()))
    }
}

impl<F: ArrowValue> ArrowValue for Vec<F> {
    fn write(values: Values<'_, Self>, nulls: Option<NullBuffer>) -> Written {
        fn list<O: OffsetSizeTrait>(
            item: FieldRef,
            lengths: Vec<usize>,
            values: ArrayRef,
            nulls: Option<NullBuffer>,
        ) -> Written {
            let offsets = OffsetBuffer::<O>::from_lengths(lengths);
            Ok(Arc::new(GenericListArray::try_new(item, offsets, values, nulls)?))
        }
        let lengths = values.map(|list| list.map_or(0, Vec::len));
        let mut elements = Vec::with_capacity(lengths.iter().sum());
        values.for_each(|list| elements.extend(list.into_iter().flatten().map(Some)));
        let list = if i32::try_from(elements.len()).is_ok() { list::<i32> } else { list::<i64> };
        let elements = F::write(Values::Scattered(&elements), None)?;
        list(item(&elements, F::NULLABLE), lengths, elements, nulls)
    }

    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self> {
        let (elements, offsets) = any_lists(array, picks, take::<F>)?;
        let mut elements = elements.into_vec().into_iter();
        let list = |ends: &[usize]| elements.by_ref().take(ends[1] - ends[0]).collect();
        Ok(offsets.windows(2).map(list).collect::<Vec<Self>>().into())
    }
}
