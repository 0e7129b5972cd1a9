//! A number changes type only if it keeps its value.

use arrow_array::{Decimal128Array, Float64Array, Int64Array, UInt64Array};
use half::{bf16, f16};
use soa_core::arrow::{ArrowValue, from_record_batch, into_record_batch};
use soa_core::{Collection, Soa};

use crate::read;

fn one<F: ArrowValue>(array: impl arrow_array::Array + 'static) -> Option<F> {
    read(array).inspect_err(|error| assert!(error.contains("exactly"), "{error}")).ok()?.pop()
}

#[test]
fn integers_at_the_edges() {
    let int = |value| Int64Array::from(vec![value]);
    assert_eq!(
        (one(int(255)), one::<u8>(int(256)), one::<u64>(int(-1))),
        (Some(255_u8), None, None)
    );
    assert_eq!((one(int(1 << 24)), one::<f32>(int((1 << 24) + 1))), (Some(16_777_216_f32), None));
    assert_eq!((one(int(i64::MIN)), one::<f64>(int(i64::MAX))), (Some(-(2_f64.powi(63))), None));
    assert_eq!(one::<f64>(UInt64Array::from(vec![u64::MAX])), None);
    assert_eq!(one::<i64>(UInt64Array::from(vec![1 << 63])), None);
}

#[test]
fn floats_at_the_edges() {
    let float = |value| Float64Array::from(vec![value]);
    assert_eq!(one(float(f64::from(0.1_f32))), Some(0.1_f32));
    assert_eq!([0.1, 1e300, 1e-300].map(|value| one::<f32>(float(value))), [None; 3]);
    assert_eq!(one(float(f64::NEG_INFINITY)), Some(f32::NEG_INFINITY));
    assert!(one::<f32>(float(f64::NAN)).unwrap().is_nan());
    let limit = 2_f64.powi(63);
    assert_eq!([0.5, limit, f64::NAN, f64::INFINITY].map(|it| one::<i64>(float(it))), [None; 4]);
    assert_eq!((one(float(-limit)), one(float(limit))), (Some(i64::MIN), Some(1_u64 << 63)));
    assert_eq!([255.0, 256.0, -1.0].map(|it| one::<u8>(float(it))), [Some(255), None, None]);
    assert_eq!([0.5, 2049.0].map(|it| one(float(it))), [Some(f16::from_f32(0.5)), None]);
}

#[test]
fn decimals() {
    let decimal = |digits, scale| {
        Decimal128Array::from(vec![digits]).with_precision_and_scale(38, scale).unwrap()
    };
    assert_eq!((one(decimal(-700, 2)), one(decimal(7, -2))), (Some(-7_i8), Some(700_u16)));
    assert_eq!((one(decimal(125, 2)), one::<u8>(decimal(125, 2))), (Some(1.25_f32), None));
    assert!(read::<f64>(decimal(110, 2)).unwrap_err().contains("holds 1.10,"));
}

#[test]
fn half_floats_are_leaves() {
    #[derive(Soa)]
    #[soa(pod, derive(Debug, PartialEq))]
    struct Weights {
        scale: bf16,
        #[soa(flatten)]
        pair: [f16; 2],
        whole: [f16; 2],
    }
    let row = |i| {
        let pair = [f16::from_f32(i as f32), f16::MAX];
        Weights { scale: bf16::MAX, pair, whole: pair }
    };
    let rows = Collection::from_fn(3, (), row);
    assert_eq!(Collection::<Weights>::from_bytes(rows.as_bytes(), 3).unwrap(), rows);
    let batch = into_record_batch(rows.to_soa_vec()).unwrap();
    assert_eq!(from_record_batch::<Weights>(&batch).unwrap(), rows.view());
    assert_eq!(soa_core::ndarray::view::<f16>(&rows, "whole").unwrap()[[2, 0]].to_f32(), 2.0);
    assert!(soa_core::ndarray::view::<f16>(&rows, "scale").is_err());
}
