//! Columns that span several words of a bitmap and several blocks, and ones too long to hold.

use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    DictionaryArray, Float64Array, Int32Array, Int64Array, ListArray, NullArray, RunArray,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field};
use soa_core::arrow::{Error, from_record_batch, into_record_batch};
use soa_core::{Leaf, Soa, SoaVec};
use soa_ecosystem::rows::{Charge, Record, records};

use crate::{One, batch, read};

#[test]
fn slices_may_start_and_end_inside_a_word() {
    let rows = records(600);
    let batch = into_record_batch(rows.clone()).unwrap();
    for (start, len) in [(0, 600), (0, 64), (1, 64), (63, 2), (65, 128), (7, 513), (600, 0)] {
        let read = from_record_batch::<Record>(&batch.slice(start, len)).unwrap();
        assert_eq!(read, rows.slice(start..start + len));
    }
}

#[test]
fn the_first_inexact_number_is_named_among_nulls() {
    let value = |i: i32| (i % 3 > 0).then_some(f64::from(i));
    let array: Float64Array = (0..300).map(value).collect();
    let expected = (5..205).map(|i| value(i).map(|it| it as u8)).collect();
    assert_eq!(read(array.slice(5, 200)), Ok(expected));
    let message = "column `value` in row 251 holds 256.0, which `u8` cannot hold exactly";
    assert_eq!(read::<Option<u8>>(array.slice(5, 295)).unwrap_err(), message);
}

#[test]
fn a_name_in_a_dictionary_matters_only_if_a_row_has_it() {
    let names = ["Positive", "Negative", "Negative", "Positive", "Neutral"];
    let array = DictionaryArray::<Int8Type>::from_iter(names);
    let (plus, minus) = (Charge::Positive, Charge::Negative);
    assert_eq!(read(array.slice(0, 4)), Ok(vec![plus, minus, minus, plus]));
    let message = "column `value` in row 4 holds \"Neutral\", which is no variant of `Charge`";
    assert_eq!(read::<Charge>(array).unwrap_err(), message);
}

#[test]
fn enums_keep_their_names_in_any_order_of_discriminants() {
    #[derive(Leaf, Clone, Copy)]
    #[repr(u8)]
    enum Rising {
        Low,
        High,
    }
    #[derive(Leaf, Clone, Copy)]
    #[repr(u8)]
    enum Falling {
        High = 1,
        Low = 0,
    }
    #[derive(Soa)]
    struct Both<A, B>(A, B);
    let rows = SoaVec::from([Both(Rising::Low, Falling::High), Both(Rising::High, Falling::Low)]);
    let names = from_record_batch::<Both<String, String>>(&into_record_batch(rows).unwrap());
    let names = names.unwrap();
    assert_eq!([names.columns().0, names.columns().1], [["Low", "High"], ["High", "Low"]]);
}

#[test]
fn more_rows_than_memory_holds_are_an_error() {
    let len = 1 << 56;
    let runs = RunArray::try_new(&Int64Array::from(vec![len as i64]), &Int32Array::from(vec![1]));
    for batch in [batch(Arc::new(NullArray::new(len))), batch(Arc::new(runs.unwrap()))] {
        assert!(matches!(from_record_batch::<One<Option<u8>>>(&batch), Err(Error::Memory(_))));
    }
}

#[test]
fn a_slice_of_lists_visits_only_its_own_elements() {
    let item = Arc::new(Field::new("item", DataType::Null, true));
    let (offsets, values) = (OffsetBuffer::from_lengths([2]), Arc::new(NullArray::new(1 << 56)));
    assert_eq!(read(ListArray::new(item, offsets, values, None)), Ok(vec![vec![None::<u8>; 2]]));
}
