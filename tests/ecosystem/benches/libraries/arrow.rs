//! Record batches of one kind of field each, beside arrow's own constructors and accessors.

use std::hint::black_box;
use std::sync::Arc;

use arrow_array::builder::{FixedSizeListBuilder, Float32Builder, ListBuilder, UInt32Builder};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Int64Type, UInt32Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Float32Array, Int64Array, RecordBatch, StringArray, StructArray,
};
use soa_core::arrow::{ArrowValue, from_record_batch, to_record_batch, view_record_batch};
use soa_core::{Soa, SoaVec};

use crate::Table;

#[derive(Soa)]
struct One<F> {
    value: F,
}

#[derive(Soa)]
struct Planes {
    #[soa(flatten)]
    value: [f32; 3],
}

#[derive(Soa)]
struct Point {
    x: f32,
    y: f32,
}

fn batch_of(array: impl Array + 'static) -> RecordBatch {
    RecordBatch::try_from_iter([("value", Arc::new(array) as ArrayRef)]).unwrap()
}

fn value(batch: &RecordBatch) -> &ArrayRef {
    black_box(batch).column_by_name("value").unwrap()
}

fn floats(array: &ArrayRef) -> &[f32] {
    array.as_primitive::<Float32Type>().values()
}

fn both_ways<F: ArrowValue, A: Array + 'static>(
    table: &mut Table,
    (name, len): (&str, usize),
    make: impl Fn(usize) -> F,
    write: impl Fn(&[F]) -> A,
    read: impl Fn(&ArrayRef) -> Vec<F>,
) {
    let rows: SoaVec<_> = (0..len).map(|i| One { value: make(i) }).collect();
    let batch = to_record_batch(&rows).unwrap();
    table.compare(
        (&format!("export {name}"), len, "arrow's constructors"),
        || to_record_batch(black_box(&rows)).unwrap(),
        || batch_of(write(black_box(&rows).columns().value)),
    );
    table.compare(
        (&format!("import {name}"), len, "a downcast and `collect`"),
        || from_record_batch::<One<F>>(black_box(&batch)).unwrap(),
        || read(value(&batch)),
    );
}

pub fn time(table: &mut Table) {
    for len in [41, 500_009] {
        plain(table, len);
        nested(table, len);
    }
}

fn plain(table: &mut Table, len: usize) {
    both_ways(
        table,
        ("f32", len),
        |i| i as f32,
        |all| Float32Array::from(all.to_vec()),
        |array| floats(array).to_vec(),
    );
    both_ways(
        table,
        ("Option<f32>", len),
        |i| (i * i % 7 > 0).then_some(i as f32),
        |all| Float32Array::from_iter(all),
        |array| array.as_primitive::<Float32Type>().iter().collect(),
    );
    both_ways(
        table,
        ("bool", len),
        |i| i * i % 7 > 2,
        |all| BooleanArray::new(all.iter().copied().collect(), None),
        |array| array.as_boolean().values().iter().collect(),
    );
    both_ways(
        table,
        ("String", len),
        |i| format!("hit {}", i * i),
        |all| StringArray::from_iter_values(all),
        |array| array.as_string::<i32>().iter().map(|it| it.unwrap().into()).collect(),
    );
    both_ways(
        table,
        ("Option<String>", len),
        |i| (i * i % 7 > 0).then(|| format!("hit {}", i * i)),
        |all| StringArray::from_iter(all),
        |array| array.as_string::<i32>().iter().map(|it| it.map(String::from)).collect(),
    );

    let wide = batch_of(Int64Array::from_iter_values(0..len as i64));
    table.compare(
        ("import Int64 as u32", len, "a check, then `as`"),
        || from_record_batch::<One<u32>>(black_box(&wide)).unwrap(),
        || {
            let values = value(&wide).as_primitive::<Int64Type>().values();
            let fit = values.iter().fold(0, |all, it| all | it) >> 32 == 0;
            fit.then(|| Vec::from_iter(values.iter().map(|&it| it as u32)))
        },
    );
    let exact = batch_of(Float32Array::from(vec![0.5; len]));
    table.compare(
        ("view f32", len, "a downcast"),
        || view_record_batch::<One<f32>>(black_box(&exact)).unwrap(),
        || floats(value(&exact)),
    );
}

fn nested(table: &mut Table, len: usize) {
    both_ways(
        table,
        ("Vec<u32>", len),
        |i| vec![i as u32; i * i % 7],
        |all| {
            let mut lists = ListBuilder::with_capacity(UInt32Builder::new(), all.len());
            for list in all {
                lists.values().append_slice(list);
                lists.append(true);
            }
            lists.finish()
        },
        |array| {
            let lists = array.as_list::<i32>();
            let values = lists.values().as_primitive::<UInt32Type>().values();
            let list = |ends: &[i32]| values[ends[0] as usize..ends[1] as usize].to_vec();
            lists.offsets().windows(2).map(list).collect()
        },
    );
    both_ways(
        table,
        ("a whole struct", len),
        |i| Point { x: i as f32, y: 0.5 },
        |all| {
            let x = Arc::new(Float32Array::from_iter_values(all.iter().map(|it| it.x)));
            let y = Arc::new(Float32Array::from_iter_values(all.iter().map(|it| it.y)));
            StructArray::try_from(vec![("x", x as ArrayRef), ("y", y)]).unwrap()
        },
        |array| {
            let [x, y] = ["x", "y"].map(|it| floats(array.as_struct().column_by_name(it).unwrap()));
            x.iter().zip(y).map(|(&x, &y)| Point { x, y }).collect()
        },
    );

    let rows: SoaVec<_> = (0..len).map(|i| Planes { value: [i as f32; 3] }).collect();
    let batch = to_record_batch(&rows).unwrap();
    table.compare(
        ("export a flattened array", len, "arrow's constructors"),
        || to_record_batch(black_box(&rows)).unwrap(),
        || {
            let [x, y, z] = black_box(&rows).columns().value;
            let values = Float32Builder::with_capacity(3 * len);
            let mut lists = FixedSizeListBuilder::with_capacity(values, 3, len);
            for ((&x, &y), &z) in x.iter().zip(y).zip(z) {
                lists.values().append_slice(&[x, y, z]);
                lists.append(true);
            }
            batch_of(lists.finish())
        },
    );
    table.compare(
        ("import a flattened array", len, "a downcast and `collect`"),
        || from_record_batch::<Planes>(black_box(&batch)).unwrap(),
        || {
            let (rows, _) = floats(value(&batch).as_fixed_size_list().values()).as_chunks::<3>();
            [0, 1, 2].map(|i| Vec::from_iter(rows.iter().map(|row| row[i])))
        },
    );
}
