//! Arrays of nulls or of run ends, which can claim any length in a few bytes.

use core::hint::black_box;
use std::vec::Vec;

use arrow_array::cast::AsArray;
use arrow_array::{Array, downcast_dictionary_array, downcast_run_array};
use arrow_schema::DataType;

use super::error::Fault;

/// Makes room for `more` values, or says that there is none.
#[inline]
pub fn reserve<F>(values: &mut Vec<F>, more: usize) -> Result<(), Fault> {
    values.try_reserve(more).map_err(|_| {
        let bytes = values.len().saturating_add(more).saturating_mul(size_of::<F>());
        Fault::Memory(crate::Error::OutOfMemory { bytes })
    })
}

/// Refuses more values than memory could hold, before any work is spent on them.
pub fn check_room<F>(len: usize) -> Result<(), Fault> {
    /// So few bytes are not worth the question.
    const SMALL: usize = 1 << 26;
    let (mut room, bytes) = (Vec::<u8>::new(), len.saturating_mul(size_of::<F>().max(1)));
    if bytes > SMALL {
        reserve(&mut room, bytes)?;
        // The compiler would take an unused allocation for granted.
        black_box(&room);
    }
    Ok(())
}

/// Whether the values are found through another array, or are not stored at all.
pub fn is_encoded(ty: &DataType) -> bool {
    matches!(ty, DataType::Dictionary(..) | DataType::RunEndEncoded(..) | DataType::Null)
}

/// Whether each value is one or more numbers that lie in a buffer as they are.
pub fn is_dense(ty: &DataType) -> bool {
    match ty {
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, 1..) => is_dense(item.data_type()),
        _ => ty.is_numeric(),
    }
}

/// The length of the longest array that `array` is encoded through.
pub fn longest_behind(array: &dyn Array) -> usize {
    let values = downcast_run_array! {
        array => array.values(),
        DataType::Dictionary(..) => array.as_any_dictionary().values(),
        _ => return 0,
    };
    values.len().max(longest_behind(values))
}

/// Whether one value is not null, through any encoding.
pub fn is_valid(array: &dyn Array, index: usize) -> bool {
    downcast_run_array! {
        array => is_valid(array.values(), array.get_physical_index(index)),
        DataType::Null => false,
        _ => downcast_dictionary_array! {
            array => array.key(index).is_some_and(|key| is_valid(array.values(), key)),
            _ => array.is_valid(index),
        },
    }
}
