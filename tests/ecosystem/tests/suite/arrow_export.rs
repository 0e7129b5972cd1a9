//! Rows to record batches, and back.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Int16Type};
use arrow_schema::{DataType, Field, Schema};
use soa_core::arrow::{from_record_batch, into_record_batch, schema, to_record_batch};
use soa_core::{Soa, SoaVec, Whole};
use soa_ecosystem::rows::{Charge, Point, Record, records};

#[test]
fn the_schema_is_a_stored_format() {
    use DataType::{Boolean, Float32, Float64, Int16, Int32, UInt8, UInt32, Utf8};
    let required = |name, ty| Field::new(name, ty, false);
    let array = |ty, len| DataType::FixedSizeList(required("item", ty).into(), len);
    let point = DataType::Struct(vec![required("x", Float32), required("y", Float32)].into());
    let expected = Schema::new(vec![
        required("id", UInt32),
        required("energy", Float32),
        required("good", Boolean),
        required("name", Utf8),
        Field::new("layer", UInt8, true),
        required("charge", DataType::Dictionary(Int32.into(), Utf8.into())),
        required("samples", array(Int16, 3)),
        required("pos", point.clone()),
        required("cov", array(array(Float64, 2), 2)),
        Field::new("seed", point, true),
        required("tags", DataType::List(Field::new("item", Utf8, true).into())),
    ]);
    assert_eq!(*schema::<Record>().unwrap(), expected);
    assert_eq!(*into_record_batch(records(9)).unwrap().schema(), expected);
}

#[test]
fn numbers_are_handed_over_in_place_and_outlive_the_batch() {
    let rows = records(100);
    let all = rows.columns();
    let before = (all.energy.as_ptr(), all.pos.y.as_ptr(), all.samples.as_ptr().cast::<i16>());
    let batch = into_record_batch(rows).unwrap();
    let energy = batch["energy"].as_primitive::<Float32Type>().clone();
    let y = batch["pos"].as_struct().column(1).as_primitive::<Float32Type>().values().as_ptr();
    let samples = batch["samples"].as_fixed_size_list().values().as_primitive::<Int16Type>();
    assert_eq!((energy.values().as_ptr(), y, samples.values().as_ptr()), before);
    drop(batch);
    assert_eq!(std::thread::spawn(move || energy.value(99)).join().unwrap(), 24.75);
}

#[test]
fn every_slice_of_a_batch_gives_that_slice_of_the_rows() {
    let rows = records(12);
    let batch = into_record_batch(rows.clone()).unwrap();
    for (start, end) in (0..=12).flat_map(|end| (0..=end).map(move |start| (start, end))) {
        let part = batch.slice(start, end - start);
        assert_eq!(from_record_batch::<Record>(&part).unwrap(), rows.slice(start..end));
        assert_eq!(to_record_batch(&rows.slice(start..end)).unwrap(), part);
    }
}

#[test]
fn flatten_does_not_change_the_batch() {
    macro_rules! row {
        ($name:ident $(#[$flatten:meta])?) => {
            #[derive(Soa, Clone, Debug, PartialEq)]
            struct $name {
                $(#[$flatten])? inner: Record,
                $(#[$flatten])? grid: [[Point; 2]; 3],
                $(#[$flatten])? ends: [Whole<Option<String>>; 2],
                $(#[$flatten])? charges: [Charge; 2],
            }
        };
    }
    row!(Kept);
    row!(Split #[soa(flatten)]);
    let kept = records(5).into_iter().map(|inner| Kept {
        grid: [0.0, 1.0, 2.0].map(|x| [3.0, inner.energy].map(|y| Point { x, y })),
        ends: [Whole(None), Whole(Some(inner.name.clone()))],
        charges: [inner.charge, Charge::Negative],
        inner,
    });
    let kept: Vec<_> = kept.collect();
    let batch = into_record_batch(SoaVec::from(&kept[..])).unwrap();
    let split = from_record_batch::<Split>(&batch).unwrap();
    assert_eq!(split.columns().grid[2][1].y, [0.0, 0.25, 0.5, 0.75, 1.0]);
    let again = into_record_batch(split).unwrap();
    assert_eq!(again, batch);
    assert_eq!(from_record_batch::<Kept>(&again.slice(2, 3)).unwrap().into_vec(), kept[2..]);
}

#[test]
fn deep_empty_and_unnamed_members_come_back() {
    #[derive(Soa, Clone, Debug, PartialEq)]
    struct Nothing;
    #[derive(Soa, Clone, Debug, PartialEq)]
    struct Odd(
        Option<[Vec<Record>; 2]>,
        Option<Charge>,
        Option<bool>,
        [u8; 0],
        #[soa(flatten)] [f32; 0],
        #[soa(flatten)] Nothing,
        Box<str>,
        usize,
    );
    let odd = |i: u32| {
        let lists = (i != 1).then(|| [records(i).into_vec(), records(2).into_vec()]);
        let (charge, flag) = ((i == 2).then_some(Charge::Positive), (i > 0).then_some(i == 1));
        Odd(lists, charge, flag, [], [], Nothing, "".into(), usize::MAX)
    };
    let rows: Vec<_> = (0..4).map(odd).collect();
    let batch = into_record_batch(SoaVec::from(&rows[..])).unwrap();
    batch.columns().iter().for_each(|array| array.to_data().validate_full().unwrap());
    assert_eq!(from_record_batch::<Odd>(&batch.slice(1, 3)).unwrap().into_vec(), rows[1..]);

    let batch = into_record_batch(SoaVec::from([Nothing, Nothing])).unwrap();
    assert_eq!(from_record_batch::<Nothing>(&batch).unwrap().len(), 2);
}
