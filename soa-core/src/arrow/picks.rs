//! Which values of an Arrow array are wanted.
//!
//! Nested arrays are read through their picks, so a value is never looked at if it lies under a
//! null or outside a slice.

use core::ops::Range;
use std::borrow::Cow;
use std::sync::Arc;
use std::vec::Vec;

use arrow_array::cast::AsArray;
use arrow_array::{Array, LargeListArray, OffsetSizeTrait, UInt8Array, downcast_run_array};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field};

use super::error::{Fault, Problem};
use super::hollow::{is_valid, longest_behind, reserve};
use super::taken::take;

/// Indices into an array. The position of one among them is its place.
#[derive(Clone)]
pub enum Picks {
    Run(Range<usize>),
    Listed(Vec<usize>),
}

impl Picks {
    pub fn len(&self) -> usize {
        match self {
            Self::Run(run) => run.len(),
            Self::Listed(indices) => indices.len(),
        }
    }

    /// The index at a place.
    #[inline]
    pub fn index(&self, place: usize) -> usize {
        match self {
            Self::Run(run) => run.start + place,
            Self::Listed(indices) => indices[place],
        }
    }

    /// What `convert` makes of each picked value.
    #[inline]
    pub fn map<V: Copy, F>(&self, values: &[V], convert: impl FnMut(V) -> F) -> Vec<F> {
        match self {
            Self::Run(run) => values[run.clone()].iter().copied().map(convert).collect(),
            Self::Listed(indices) => indices.iter().map(|&i| values[i]).map(convert).collect(),
        }
    }

    /// What `read` makes of each index, up to the first that it refuses.
    #[inline]
    pub fn read<F>(
        &self,
        mut read: impl FnMut(usize) -> Result<F, Problem>,
    ) -> Result<Vec<F>, Fault> {
        let mut values = Vec::new();
        reserve(&mut values, self.len())?;
        for place in 0..self.len() {
            values.push(read(self.index(place)).map_err(|it| Fault::new(Some(place), it))?);
        }
        Ok(values)
    }

    /// The picked bits, by place.
    pub fn bits(&self, bits: &BooleanBuffer) -> BooleanBuffer {
        match self {
            Self::Run(run) => bits.slice(run.start, run.len()),
            Self::Listed(all) => BooleanBuffer::collect_bool(all.len(), |i| bits.value(all[i])),
        }
    }

    /// Which places are null, if any is.
    pub fn nulls(&self, array: &dyn Array) -> Option<NullBuffer> {
        // The elements of a sliced list are not sliced, and an encoded array would visit them all.
        let span = match self {
            _ if !array.is_nullable() => return None,
            Self::Run(run) => run.clone(),
            Self::Listed(all) => *all.iter().min()?..*all.iter().max()? + 1,
        };
        // Arrow makes a bit for each value in the span, and for each value behind an encoding.
        let nulls: NullBuffer = if span.len().max(longest_behind(array)) / 64 > self.len() {
            BooleanBuffer::collect_bool(self.len(), |i| is_valid(array, self.index(i))).into()
        } else {
            let nulls = array.slice(span.start, span.len()).logical_nulls()?;
            match self {
                Self::Run(_) => nulls,
                Self::Listed(all) => {
                    let valid = |i: usize| nulls.is_valid(all[i] - span.start);
                    BooleanBuffer::collect_bool(all.len(), valid).into()
                }
            }
        };
        (nulls.null_count() > 0).then_some(nulls)
    }

    /// Appends indices, and stays a run for as long as they follow each other.
    #[inline]
    fn push(&mut self, more: Range<usize>) -> Result<(), Fault> {
        match self {
            _ if more.is_empty() => {}
            Self::Run(run) if run.start == run.end => *run = more,
            Self::Run(run) if run.end == more.start => run.end = more.end,
            _ => return self.push_listed(more),
        }
        Ok(())
    }

    fn push_listed(&mut self, more: Range<usize>) -> Result<(), Fault> {
        match self {
            Self::Run(run) => {
                let earlier = run.clone();
                *self = Self::Listed(Vec::new());
                self.push_listed(earlier)?;
                self.push_listed(more)
            }
            Self::Listed(indices) => reserve(indices, more.len()).map(|()| indices.extend(more)),
        }
    }
}

/// Values that are not null, in an array that is not encoded.
pub struct Plain<'a, 'p> {
    pub array: &'a dyn Array,
    pub picks: Cow<'p, Picks>,
}

/// Refuses nulls, and looks through dictionaries and run ends. Places do not change.
///
/// It gives `None` for no values of the type `Null`, which writers use where they saw no value.
pub fn plain<'a, 'p>(
    mut array: &'a dyn Array,
    picks: &'p Picks,
) -> Result<Option<Plain<'a, 'p>>, Fault> {
    if let Some(nulls) = picks.nulls(array) {
        return Err(Fault::new(nulls.iter().position(|valid| !valid), Problem::Null));
    }
    let mut picks = Cow::Borrowed(picks);
    loop {
        let indices;
        (array, indices) = downcast_run_array! {
            array => (array.values().as_ref(), picks.read(|i| Ok(array.get_physical_index(i)))?),
            DataType::Dictionary(..) => {
                let dictionary = array.as_any_dictionary();
                (dictionary.values().as_ref(), take(dictionary.keys(), &picks)?.into_vec())
            }
            DataType::Null if picks.len() == 0 => return Ok(None),
            _ => return Ok(Some(Plain { array, picks })),
        };
        picks = Cow::Owned(Picks::Listed(indices));
    }
}

/// The elements of the picked lists, in order. `each` is told the length of each list.
fn elements<'a>(
    array: &'a dyn Array,
    picks: &Picks,
    mut each: impl FnMut(usize) -> Result<(), Problem>,
) -> Result<(&'a dyn Array, Picks), Fault> {
    fn between<O: OffsetSizeTrait>(offsets: &[O], i: usize) -> Range<usize> {
        offsets[i].as_usize()..offsets[i + 1].as_usize()
    }
    fn sized<O: OffsetSizeTrait>(start: O, len: O) -> Range<usize> {
        start.as_usize()..start.as_usize() + len.as_usize()
    }
    let mut inner = Picks::Run(0..0);
    let mut visit = |span: &dyn Fn(usize) -> Range<usize>| {
        (0..picks.len()).try_for_each(|place| {
            let span = span(picks.index(place));
            each(span.len()).map_err(|problem| Fault::new(Some(place), problem))?;
            inner.push(span)
        })
    };
    macro_rules! spans {
        ($lists:ident = $cast:expr, |$i:ident| $span:expr) => {{
            let $lists = $cast;
            visit(&|$i| $span)?;
            $lists.values().as_ref()
        }};
    }
    let values: &dyn Array = match *array.data_type() {
        DataType::List(_) => spans!(it = array.as_list::<i32>(), |i| between(it.offsets(), i)),
        DataType::LargeList(_) => spans!(it = array.as_list::<i64>(), |i| between(it.offsets(), i)),
        DataType::ListView(_) => {
            spans!(it = array.as_list_view::<i32>(), |i| sized(it.offsets()[i], it.sizes()[i]))
        }
        DataType::LargeListView(_) => {
            spans!(it = array.as_list_view::<i64>(), |i| sized(it.offsets()[i], it.sizes()[i]))
        }
        DataType::FixedSizeList(_, len) => {
            let len = len as usize;
            spans!(it = array.as_fixed_size_list(), |i| i * len..(i + 1) * len)
        }
        DataType::Map(..) => {
            let maps = array.as_map();
            visit(&|i| between(maps.offsets(), i))?;
            maps.entries()
        }
        _ => return Err(Fault::wrong_type(array, "a list")),
    };
    Ok((values, inner))
}

/// A copy of the picked values of a binary array, as lists.
pub fn bytes_as_lists(array: &dyn Array, picks: &Picks) -> Option<LargeListArray> {
    let bytes: &dyn Fn(usize) -> _ = match array.data_type() {
        DataType::Binary => &|i| array.as_binary::<i32>().value(i),
        DataType::LargeBinary => &|i| array.as_binary::<i64>().value(i),
        DataType::BinaryView => &|i| array.as_binary_view().value(i),
        DataType::FixedSizeBinary(_) => &|i| array.as_fixed_size_binary().value(i),
        _ => return None,
    };
    let runs: Vec<&[u8]> = (0..picks.len()).map(|place| bytes(picks.index(place))).collect();
    let offsets = OffsetBuffer::from_lengths(runs.iter().map(|run| run.len()));
    let item = Field::new_list_field(DataType::UInt8, false).into();
    Some(LargeListArray::new(item, offsets, Arc::new(UInt8Array::from(runs.concat())), None))
}

/// What `read` makes of the elements of lists that have `len` each.
pub fn fixed_lists<'a, R>(
    array: &'a dyn Array,
    picks: &Picks,
    len: usize,
    read: impl FnOnce(&'a dyn Array, &Picks) -> Result<R, Fault>,
) -> Result<R, Fault> {
    let (values, inner) = match (array.as_fixed_size_list_opt(), picks) {
        (Some(lists), Picks::Run(run)) if lists.value_length() as usize == len => {
            (lists.values().as_ref(), Picks::Run(run.start * len..run.end * len))
        }
        _ => elements(array, picks, |found| {
            if found == len { Ok(()) } else { Err(Problem::Length { found, expected: len }) }
        })?,
    };
    read(values, &inner).map_err(|fault| fault.moved(|place| (place / len, Some(place % len))))
}

/// What `read` makes of the elements of any lists, and the offset of each list among them.
pub fn any_lists<'a, R>(
    array: &'a dyn Array,
    picks: &Picks,
    read: impl FnOnce(&'a dyn Array, &Picks) -> Result<R, Fault>,
) -> Result<(R, Vec<usize>), Fault> {
    let mut offsets = Vec::with_capacity(picks.len() + 1);
    offsets.push(0);
    let (values, inner) = elements(array, picks, |len| {
        offsets.push(len.saturating_add(offsets[offsets.len() - 1]));
        Ok(())
    })?;
    let outer = |place| {
        let list = offsets.partition_point(|&start| start <= place) - 1;
        (list, Some(place - offsets[list]))
    };
    Ok((read(values, &inner).map_err(|fault| fault.moved(outer))?, offsets))
}
