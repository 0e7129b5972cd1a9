//! Stable sorts, against the standard library's.

use std::cmp::Ordering;

use libtest_mimic::Trial;
use soa_core::Association;
use soa_device_tests::assert_fails;
use soa_device_tests::rows::{Charge, Nothing, hit};
use soa_gpu::algorithms::{Key, argsort, histogram, sort_by_column, sort_by_key};
use soa_gpu::{Backend, Device, DeviceArray, DeviceAssociation, DeviceCollection, DeviceVec};

use super::{assert_no_allocation, assert_rows, hits, lengths, noise, upload, vector};

pub fn trials(device: &Device, can_run: bool) -> Vec<Trial> {
    let mut all =
        crate::trials![device, can_run; rows_sort_stably_by_narrow_keys, wide_keys_sort_too];
    if device.backend() == Backend::Cpu {
        all.extend(crate::trials![device, true; threads_share_many_keys]);
    }
    all
}

#[track_caller]
fn check<K: Key + Clone>(device: &Device, keys: &[K], compare: impl Fn(&K, &K) -> Ordering) {
    let mut expected: Vec<_> = (0..keys.len()).collect();
    expected.sort_by(|&a, &b| compare(&keys[a], &keys[b]));
    let mut order = DeviceVec::<usize>::with_capacity(device, keys.len()).unwrap();
    argsort(&mut order, &vector(device, keys)).unwrap();
    assert_rows(order.download(), &expected);
}

fn rows_sort_stably_by_narrow_keys(device: &Device) {
    for len in lengths(device) {
        // Two bytes vary, with one between them that does not. Some keys equal what pads a short tile.
        let keys: Vec<_> = (0..len).map(|i| noise(i) as u32 | 0xfff0_ff00).collect();
        let mut expected = hits(len);
        let mut rows = vector(device, &expected);
        sort_by_key(&mut rows, &upload(device, &keys)).unwrap();
        expected.sort_by_key(|row| keys[row.id as usize]);
        assert_rows(rows.download(), &expected);
    }
    let (mut rows, mut expected) = (vector(device, &hits(50)), hits(50));
    sort_by_column(&mut rows, |c| c.charge).unwrap();
    expected.sort_by_key(|row| row.charge as i16);
    assert_rows(rows.download(), &expected);
    assert_fails(sort_by_column(&mut rows, |_| &[0u8]), "must return columns that it was given");

    let floats = [0.0, f32::NAN, -1.5, f32::INFINITY, -0.0, -f32::NAN, 1e-40, -2.0, 0.0, f32::MIN];
    check(device, &floats, f32::total_cmp);
    check(device, &[5i8, -128, 127, -1, 0, 5], i8::cmp);
    check(device, &[true, false, true, false], bool::cmp);
    check(device, &[Charge::Positive, Charge::Negative, Charge::Neutral], |a, b| {
        (*a as i16).cmp(&(*b as i16))
    });
    check(device, &[7u32; 40], u32::cmp);

    let (mut structs, keys) =
        (DeviceArray::upload(device, &hits(3)).unwrap(), upload(device, &[2u8, 0, 1]));
    sort_by_key(&mut structs, &keys).unwrap();
    assert_no_allocation(device, || sort_by_key(&mut structs, &keys).unwrap());
    assert_eq!(structs.download().unwrap(), [2, 0, 1].map(hit));

    let mut many = DeviceCollection::<Nothing>::zeroed(device, 1 << 32).unwrap();
    assert_fails(
        sort_by_key(&mut many, &keys),
        "`keys` has 3 rows, but to match `rows` it needs 4294967296",
    );
}

fn wide_keys_sort_too(device: &Device) {
    let keys: Vec<_> =
        (0..2100).map(|i| (noise(i) & 0xc000_0100_0000_0003).cast_signed()).collect();
    check(device, &keys, i64::cmp);
    check(device, &[1e300, -0.0, f64::NEG_INFINITY, 0.1, 0.0, -0.1], f64::total_cmp);
}

fn threads_share_many_keys(device: &Device) {
    const LEN: usize = 132_001;
    let close = Vec::from_iter((0..LEN).map(|i| (noise(i) % 999) as i16 - 500));
    // Most fall in one bucket, and many are equal.
    let far = Vec::from_iter((0..LEN).map(|i| noise(i / 2).cast_signed() >> (i % 64)));
    fn assert_sorts<K: Key + Clone + Ord>(keys: &[K]) {
        let mut order = vec![0_usize; LEN];
        argsort(&mut order, keys).unwrap();
        assert!(order.is_sorted_by(|&a, &b| (&keys[a], a) < (&keys[b], b)));
    }
    assert_sorts(&close);
    assert_sorts(&far);

    let keys = Vec::from_iter(close.iter().map(|key| key.unsigned_abs()));
    let (mut counts, positions) = (vec![0_u32; 501], Vec::from_iter(0..LEN as u32));
    histogram(&mut counts, &keys).unwrap();
    let found = DeviceAssociation::from_pairs(501, &upload(device, &keys), &positions).unwrap();
    let pairs = keys.iter().map(|&key| key.into()).zip(positions);
    let expected = Association::from_pairs(501, pairs).unwrap();
    assert!(found.download().unwrap().as_bytes() == expected.as_bytes());
    assert!(expected.offsets().windows(2).map(|pair| pair[1] - pair[0]).eq(counts));
}
