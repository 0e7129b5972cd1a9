//! Scans and reductions, against loops.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use libtest_mimic::Trial;
use soa_device_tests::assert_fails;
use soa_device_tests::jobs::pipeline::{Affine, Totals, compose, weigh};
use soa_device_tests::rows::hit;
use soa_gpu::algorithms::{
    Max, Min, Sum, exclusive_scan, inclusive_scan, reduce, reduce_by_key, reduce_into,
};
use soa_gpu::{Device, DeviceArray, DeviceVec};

use super::{assert_no_allocation, assert_rows, hits, lengths, noise, upload, vector};

pub fn trials(device: &Device, can_run: bool) -> Vec<Trial> {
    crate::trials![device, can_run; an_operator_combines_rows_in_order, sums_of_floats_repeat_exactly]
}

const INITIAL: Affine = Affine { scale: 3, shift: 4 };

fn affine(len: usize) -> Vec<Affine> {
    (0..len).map(|i| Affine { scale: noise(i) as u32 | 1, shift: i as u32 }).collect()
}

fn running(first: Option<Affine>, rows: &[Affine]) -> Vec<Affine> {
    let step = |so_far: &mut Option<Affine>, row| {
        Some(*so_far.insert(so_far.map_or(row, |it| compose(it, row))))
    };
    first.into_iter().chain(rows.iter().copied()).scan(None, step).collect()
}

fn an_operator_combines_rows_in_order(device: &Device) {
    for len in lengths(device) {
        let rows = affine(len);
        let (there, mut out) =
            (vector(device, &rows), DeviceVec::with_capacity(device, len).unwrap());
        inclusive_scan(&mut out, &there, compose::OP).unwrap();
        assert_rows(out.download(), &running(None, &rows));

        // These start unaligned, and are structs.
        let (expected, mut structs) =
            (running(Some(INITIAL), &rows), DeviceArray::zeroed(device, len).unwrap());
        let shifted = upload(device, &[&[INITIAL], &rows[..]].concat());
        exclusive_scan(&mut structs, shifted.view().slice(1..), INITIAL, compose::OP).unwrap();
        assert!(structs.download().unwrap() == expected[..len]);
        assert_eq!(reduce(&there, INITIAL, compose::OP).unwrap(), expected[len]);

        // There are short runs, and one that spans whole blocks. A run starts where a block does.
        let key =
            |i: usize| if (2048..len * 19 / 20).contains(&i) { 9 } else { noise(i / 2) as u16 % 2 };
        let (keys, mut unique) =
            ((0..len).map(key).collect::<Vec<_>>(), vector(device, &vec![0; len]));
        reduce_by_key(&mut unique, &mut out, &upload(device, &keys), &there, compose::OP).unwrap();
        let mut rest = &rows[..];
        let runs = keys.chunk_by(u16::eq).map(|run| {
            (run[0], rest.split_off(..run.len()).unwrap().iter().copied().reduce(compose).unwrap())
        });
        let (expected_keys, expected): (Vec<_>, Vec<_>) = runs.unzip();
        assert_rows(unique.download(), &expected_keys);
        assert_rows(out.download(), &expected);
    }

    let (rows, mut out) = (upload(device, &affine(3)), vector(device, &[INITIAL]));
    let mut unique = DeviceVec::with_capacity(device, 1).unwrap();
    reduce_by_key(&mut unique, &mut out, &upload(device, &[1u8, 2, 2]), &rows, compose::OP)
        .unwrap();
    assert_fails(device.wait(), "2 rows do not fit in a capacity of 1");
    assert_rows(out.download(), &[INITIAL]);

    let mut one = upload(device, &[INITIAL]);
    assert_no_allocation(device, || reduce_into(&mut one, &rows, INITIAL, compose::OP).unwrap());
    assert_rows(one.download(), &running(Some(INITIAL), &affine(3))[3..]);
    assert_fails(
        reduce_into(&mut upload(device, &affine(2)), &rows, INITIAL, compose::OP),
        "length of 1",
    );
    let zero = upload(device, &[Affine { scale: 0, shift: 0 }]);
    assert_fails(
        reduce(&zero, INITIAL, compose::OP),
        "kernel `compose` failed at row 0: a scale of zero",
    );
    a_reduction_keeps_its_failure_from_other_threads(device);
}

fn a_reduction_keeps_its_failure_from_other_threads(device: &Device) {
    let (rows, len) = (upload(device, &affine(3)), upload(device, &[4u32]));
    let too_long = rows.view().with_len(len.column(|c| c).unwrap()).unwrap();
    let done = AtomicBool::new(false);
    let successes = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                _ = device.wait();
            }
        });
        let successes = (0..200).filter(|_| reduce(too_long, INITIAL, compose::OP).is_ok()).count();
        done.store(true, Relaxed);
        successes
    });
    assert_eq!(successes, 0);
}

fn sums_of_floats_repeat_exactly(device: &Device) {
    let len = *lengths(device).last().unwrap();
    let weights: Vec<_> = (0..len).map(|i| (noise(i) % 1000) as f32 * 0.37).collect();
    let (rows, table) =
        (upload(device, &hits(len)), DeviceArray::upload(device, &weights).unwrap());
    let mapped = weigh::map(&rows, &table).unwrap();
    let total = reduce(&mapped, Totals::default(), Sum).unwrap();
    let exact: f64 = weights.iter().copied().map(f64::from).sum();
    assert!((f64::from(total.weight) / exact - 1.0).abs() < 1e-5, "{total:?}");
    let samples = [len, (2 * len).wrapping_neg(), len * (len - 1) / 2].map(|it| it as i16);
    assert_eq!((total.rows, total.samples), (len as u8, samples));

    // The order of the additions depends on the number of rows, and not on the room for them.
    let mut roomy = DeviceVec::with_capacity(device, 3 * len).unwrap();
    roomy.extend_from_view(mapped.view().fixed().unwrap()).unwrap();
    assert_eq!(reduce(&roomy, Totals::default(), Sum).unwrap(), total);

    let failed = weigh::map(rows.view().slice(..3), table.as_slice().slice(..2)).unwrap();
    assert_fails(
        failed.download(),
        "kernel `weigh` failed at row 2: index 2 is out of range for length 2",
    );
    assert_eq!(failed.download().unwrap().to_vec()[2], Totals::default());

    let numbers = upload(device, &[f32::NAN, -3.0, 2.5, f32::NAN, 1.0]);
    assert_eq!(reduce(&numbers, f32::NAN, Max).unwrap(), 2.5);
    assert_eq!(reduce(&[4i8, -3, 7], 0, Min).unwrap(), -3);
    assert_fails(reduce(&rows, hit(0), Sum), "`good` is none");
}
