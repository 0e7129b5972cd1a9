//! Columns that span several words of a bitmap and several blocks, and ones too long to hold.

use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    Array, ArrayRef, DictionaryArray, Float64Array, Int32Array, Int64Array, LargeListViewArray,
    ListArray, NullArray, RunArray, StructArray,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field};
use soa_core::arrow::{
    ArrowRow, Error, Problem, from_record_batch, into_record_batch, view_record_batch,
};
use soa_core::{Leaf, Soa, SoaVec};
use soa_ecosystem::rows::{Charge, Record, records};

use crate::{One, batch, read};

const ABSURD: usize = 1 << 56;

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
    for batch in hollow_columns().map(batch) {
        assert!(matches!(from_record_batch::<One<Option<u8>>>(&batch), Err(Error::Memory(_))));
    }
}

#[test]
fn a_slice_of_lists_visits_only_its_own_elements() {
    let item = Arc::new(Field::new("item", DataType::Null, true));
    let (offsets, values) = (OffsetBuffer::from_lengths([2]), Arc::new(NullArray::new(ABSURD)));
    assert_eq!(read(ListArray::new(item, offsets, values, None)), Ok(vec![vec![None::<u8>; 2]]));
}

/// One run of `ABSURD` copies of the one value.
fn one_run(value: impl Array) -> ArrayRef {
    Arc::new(RunArray::try_new(&Int64Array::from(vec![ABSURD as i64]), &value).unwrap())
}

/// Columns that claim `ABSURD` values in a few bytes.
fn hollow_columns() -> [ArrayRef; 3] {
    let [some, none] = [Some(1), None].map(|value| one_run(Int32Array::from(vec![value])));
    [some, none, Arc::new(NullArray::new(ABSURD))]
}

/// A list for each start and length.
fn lists_of(values: &ArrayRef, spans: &[(usize, usize)]) -> LargeListViewArray {
    let item = Arc::new(Field::new("item", values.data_type().clone(), true));
    let (starts, lens): (Vec<_>, Vec<_>) =
        spans.iter().map(|&(start, len)| (start as i64, len as i64)).unzip();
    LargeListViewArray::new(item, starts.into(), lens.into(), values.clone(), None)
}

#[test]
fn a_view_refuses_an_encoded_column_without_reading_it() {
    #[derive(Soa)]
    struct Nested {
        #[soa(flatten)]
        value: One<i32>,
    }
    fn refusal<T: ArrowRow>(array: ArrayRef) -> String {
        match view_record_batch::<T>(&batch(array)).map(drop) {
            Err(Error::Column { column, problem: Problem::NeedsCopy, .. }) => column,
            other => panic!("{other:?}"),
        }
    }
    let wrap = |values| StructArray::try_from(vec![("value", values)]).unwrap();
    for values in hollow_columns() {
        assert_eq!(refusal::<One<i32>>(values.clone()), "value");
        assert_eq!(refusal::<One<Option<i32>>>(values.clone()), "value");
        let lists = Arc::new(lists_of(&values, &[(0, ABSURD)]));
        assert_eq!(refusal::<One<Vec<i32>>>(lists), "value");
    }
    let structs = wrap(one_run(Int32Array::from(vec![1])));
    assert_eq!(refusal::<Nested>(Arc::new(structs)), "value.value");
    let runs = one_run(wrap(Arc::new(Int32Array::from(vec![1]))));
    assert_eq!(refusal::<Nested>(runs), "value.value");
}

#[test]
fn more_elements_than_memory_holds_are_an_error() {
    for values in hollow_columns() {
        for spans in [&[(0, ABSURD)][..], &[(0, ABSURD); 2], &[(2, 1), (0, 1), (0, ABSURD)]] {
            let error = read::<Vec<Option<i32>>>(lists_of(&values, spans)).unwrap_err();
            assert!(error.starts_with("out of memory"), "{error}");
        }
    }
}

#[test]
fn a_few_values_of_a_long_encoded_array_are_read() {
    for (values, value) in hollow_columns().into_iter().zip([Some(1), None, None]) {
        let lists = lists_of(&values, &[(0, 1), (ABSURD - 1, 1)]);
        assert_eq!(read(lists), Ok(vec![vec![value]; 2]));
        let keys = Int64Array::from(vec![Some(0), None, Some(ABSURD as i64 - 1)]);
        assert_eq!(read(DictionaryArray::new(keys, values)), Ok(vec![value, None, value]));
    }
}
