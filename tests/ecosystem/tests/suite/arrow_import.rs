//! Batches that other programs, or earlier versions of a struct, wrote.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Int8Type, Int32Type};
use arrow_array::{
    ArrayRef, BinaryArray, BinaryViewArray, DictionaryArray, FixedSizeBinaryArray, Float64Array,
    Int8Array, Int64Array, LargeStringArray, ListArray, MapArray, RecordBatch, StringArray,
    StringViewArray, StructArray, TimestampMicrosecondArray,
};
use arrow_schema::{DataType, Field};
use soa_core::arrow::{
    ArrowRow, Error, Problem, from_record_batch, into_record_batch, view_record_batch,
};
use soa_core::{Soa, SoaVec};
use soa_ecosystem::rows::{Charge, Point, Record, records};

use crate::{One, batch, read};

fn refusal<T: ArrowRow>(batch: &RecordBatch) -> String {
    from_record_batch::<T>(batch).err().expect("it should be refused").to_string()
}

#[test]
fn each_string_type_is_read() {
    let texts = ["", "é", "longer than twelve bytes"];
    let expected = Ok(texts.map(String::from).to_vec());
    assert_eq!(read(StringArray::from_iter_values(texts)), expected);
    assert_eq!(read(LargeStringArray::from_iter_values(texts)), expected);
    assert_eq!(read(StringViewArray::from_iter_values(texts)), expected);
    assert_eq!(read(DictionaryArray::<Int8Type>::from_iter(texts)), expected);
}

#[test]
fn binary_is_read_as_its_bytes() {
    let values = [Some(&b"ab"[..]), None, Some(b"longer than twelve bytes"), Some(b"")];
    let expected = Ok(values[1..].iter().map(|it| it.map(<[u8]>::to_vec)).collect());
    assert_eq!(read(BinaryArray::from_iter(values).slice(1, 3)), expected);
    assert_eq!(read(BinaryViewArray::from_iter(values).slice(1, 3)), expected);

    let pairs = FixedSizeBinaryArray::try_from_iter([b"ab", b"cd"].into_iter()).unwrap();
    assert_eq!(read(pairs), Ok(vec![*b"ab", *b"cd"]));
    let message = "column `value` in row 2 holds a list of 24 values, but its field has 2";
    assert_eq!(read::<Option<[u8; 2]>>(BinaryArray::from_iter(values)).unwrap_err(), message);
}

#[test]
fn a_map_is_read_as_a_list_of_its_entries() {
    #[derive(Soa, Debug, PartialEq)]
    struct Entry {
        #[soa(formerly = "keys")]
        key: String,
        #[soa(formerly = "values")]
        value: u8,
    }
    let values = Int64Array::from(vec![1, 2, 3]);
    let maps = MapArray::new_from_strings(["a", "b", "c"].into_iter(), &values, &[0, 1, 1, 3]);
    let entry = |key: &str, value| Entry { key: key.into(), value };
    let expected = vec![vec![], vec![entry("b", 2), entry("c", 3)]];
    assert_eq!(read(maps.unwrap().slice(1, 2)), Ok(expected));
}

#[test]
fn a_time_is_no_number_since_its_unit_would_be_lost() {
    let error = read::<i64>(TimestampMicrosecondArray::from(vec![1])).unwrap_err();
    assert!(error.starts_with("column `value` has the type Timestamp("), "{error}");
}

#[test]
fn a_null_among_the_values_of_a_dictionary_is_a_null() {
    let values = Arc::new(StringArray::from(vec![None, Some("a")]));
    let array = DictionaryArray::new(Int8Array::from(vec![Some(1), Some(0), None]), values);
    assert_eq!(read(array.clone()), Ok(vec![Some(String::from("a")), None, None]));
    assert_eq!(read(array.slice(0, 1)), Ok(vec![String::from("a")]));
    let message = "column `value` in row 1 is null, but its field is not an `Option`";
    assert_eq!(read::<String>(array).unwrap_err(), message);
}

#[test]
fn what_lies_under_a_null_is_not_read() {
    let field = |name| Field::new(name, DataType::Float64, true);
    let xs = Arc::new(Float64Array::from(vec![None, Some(1.0), Some(2.0)]));
    let ys = Arc::new(Float64Array::from(vec![0.1, 3.0, 0.1]));
    let nulls = Some(vec![false, true, true].into());
    let array = StructArray::new(vec![field("x"), field("y")].into(), vec![xs, ys], nulls);
    assert_eq!(read(array.slice(0, 2)), Ok(vec![None, Some(Point { x: 1.0, y: 3.0 })]));
    let message = "column `value.y` in row 2 holds 0.1, which `f32` cannot hold exactly";
    assert_eq!(read::<Option<Point>>(array).unwrap_err(), message);
}

#[test]
fn an_error_in_a_list_names_the_row_and_the_element() {
    let lists = [Some(vec![]), None, Some(vec![Some(1), Some(2)]), Some(vec![Some(3), Some(256)])];
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>(lists);
    let start = |error: String| error.split(", ").next().unwrap().to_owned();
    let expected = "column `value[1]` in row 3 holds 256";
    assert_eq!(start(read::<Option<Vec<u8>>>(lists.clone()).unwrap_err()), expected);
    let expected = "column `value[1]` in row 1 holds 256";
    assert_eq!(start(read::<[u8; 2]>(lists.slice(2, 2)).unwrap_err()), expected);
    assert_eq!(read(lists.slice(1, 3)), Ok(vec![None, Some([1_u16, 2]), Some([3, 256])]));
    let message = "column `value` in row 0 holds a list of 0 values, but its field has 2";
    assert_eq!(read::<Option<[u16; 2]>>(lists).unwrap_err(), message);
}

#[test]
fn enums_are_read_by_name_or_by_number() {
    let both = Ok(vec![Charge::Positive, Charge::Negative]);
    assert_eq!(read(StringArray::from(vec!["Positive", "Negative"])), both);
    assert_eq!(read(Int64Array::from(vec![1, -1])), both);
    let message = "column `value` in row 0 holds 65535, which is no variant of `Charge`";
    assert_eq!(read::<Charge>(Int64Array::from(vec![65535])).unwrap_err(), message);
}

#[test]
fn a_missing_repeated_or_mistyped_column_is_named() {
    let text: ArrayRef = Arc::new(StringArray::from(vec!["1"]));
    let message = "column `value` has the type Utf8, but its field needs a number";
    assert_eq!(refusal::<One<u8>>(&batch(text.clone())), message);
    assert!(refusal::<Record>(&batch(text.clone())).starts_with("column `id` is missing"));
    let other = RecordBatch::try_from_iter([("other", text.clone())]).unwrap();
    assert!(refusal::<One<Option<u8>>>(&other).starts_with("column `value` is missing"));
    let twice = RecordBatch::try_from_iter([("value", text.clone()), ("value", text)]).unwrap();
    assert_eq!(refusal::<One<String>>(&twice), "column `value` is there more than once");
}

#[test]
fn defaults_and_former_names_open_older_data() {
    #[derive(Soa)]
    struct Old {
        e: f32,
        #[soa(flatten)]
        ends: [Point; 2],
    }
    #[derive(Soa)]
    struct Point3 {
        #[soa(formerly = "x")]
        u: f64,
        #[soa(default = "far".to_owned())]
        z: String,
    }
    #[derive(Soa)]
    struct New<T: Default> {
        #[soa(formerly = "en", formerly = "e", default = 9.0)]
        energy: f32,
        #[soa(flatten)]
        ends: [Point3; 2],
        #[soa(default = [Point { x: 1.0, y: 2.0 }; 2], flatten)]
        added: [Point; 2],
        #[soa(default)]
        generic: T,
        #[soa(default = Result::<u8, u8>::Ok(4).ok(), formerly = "gone")]
        count: Option<u8>,
    }
    let old = |e| Old { e, ends: [Point { x: e, y: 0.0 }, Point { x: -e, y: 0.0 }] };
    let batch = into_record_batch(SoaVec::from([old(1.0), old(2.0)])).unwrap();
    let new = from_record_batch::<New<Vec<u8>>>(&batch).unwrap();
    let all = new.columns();
    assert_eq!((all.energy, all.ends[1].u), (&[1.0, 2.0][..], &[-1.0, -2.0][..]));
    assert_eq!([all.ends[0].z, all.ends[1].z], [["far"; 2]; 2]);
    assert_eq!((all.added[1].y, all.count), (&[2.0; 2][..], &[Some(4); 2][..]));
    assert!(all.generic.iter().all(Vec::is_empty));

    let column = |value: f64| -> ArrayRef { Arc::new(Float64Array::from(vec![value; 2])) };
    let columns = [("e", column(0.0)), ("energy", column(5.0)), ("ends", batch["ends"].clone())];
    let both = RecordBatch::try_from_iter(columns).unwrap();
    assert_eq!(from_record_batch::<New<u8>>(&both).unwrap().columns().energy, [5.0; 2]);
}

#[test]
fn matching_numbers_are_borrowed_and_others_are_refused() {
    #[derive(Soa)]
    struct Part {
        #[soa(flatten)]
        pos: Point,
        samples: [i16; 3],
        energy: f32,
    }
    let batch = into_record_batch(records(8)).unwrap().slice(5, 2);
    let view = view_record_batch::<Part>(&batch).unwrap();
    let energy: &[f32] = batch["energy"].as_primitive::<Float32Type>().values();
    assert!(std::ptr::eq(view.columns().energy, energy));
    assert_eq!(view.columns().pos.y, [5.5, 6.5]);
    assert_eq!(view.columns().samples, [[5, -1, 300], [6, -1, 300]]);

    #[derive(Soa)]
    struct Wide {
        id: u64,
    }
    #[derive(Soa)]
    struct Planes {
        #[soa(flatten)]
        samples: [i16; 3],
    }
    let refused = |error| match error {
        Some(Error::Column { column, problem: Problem::NeedsCopy, .. }) => column,
        other => panic!("{other:?}"),
    };
    assert_eq!(refused(view_record_batch::<Wide>(&batch).err()), "id");
    assert_eq!(refused(view_record_batch::<Planes>(&batch).err()), "samples[0]");
    assert_eq!(refused(view_record_batch::<Record>(&batch).err()), "good");
}

#[test]
fn a_return_in_a_default_gives_the_value() {
    #[derive(Soa)]
    struct Early {
        #[soa(default = match "x".parse::<u8>() { Ok(n) => n.to_string(), _ => return "none".into() })]
        label: String,
    }
    let rows = from_record_batch::<Early>(&into_record_batch(records(2)).unwrap()).unwrap();
    assert_eq!(rows.columns().label, ["none"; 2]);
}
