//! Appends, live lengths and atomics in row kernels.

use libtest_mimic::Trial;
use soa_core::Collection;
use soa_device_tests::assert_fails;
use soa_device_tests::jobs::pipeline::{Found, indices, mark, select, tally};
use soa_device_tests::rows::{Hit, hit};
use soa_gpu::{Device, DeviceArray, DeviceCollection, DeviceVec, Error};

use super::{assert_rows, hits, lengths, upload, vector};

pub fn trials(device: &Device, can_run: bool) -> Vec<Trial> {
    let mut trials = crate::trials![device, true; the_host_grows_and_shrinks_a_vector];
    trials.extend(crate::trials![device, can_run; kernels_append_and_run_over_live_lengths, atomics_lose_no_update]);
    trials
}

fn the_host_grows_and_shrinks_a_vector(device: &Device) {
    let (all, mut vec) = (hits(300), DeviceVec::with_capacity(device, 0).unwrap());
    assert!(vec.is_empty().unwrap());
    vec.extend(&soa_core::SoaVec::from(&all[..33])).unwrap();
    vec.extend_from_view(upload(device, &all).view().slice(33..300)).unwrap();
    vec.reserve(1).unwrap();
    assert_eq!((vec.len().unwrap(), vec.capacity()), (300, 600));
    assert_fails(vec.reserve(usize::MAX), "capacity");
    assert_rows(vec.download(), &all);
    vec.truncate(7).unwrap();
    vec.truncate(9).unwrap();
    if device.check_compiler().is_ok() {
        vec.extend_from_slice(&all[7..9]).unwrap();
        assert_rows(vec.download(), &all[..9]);
    }
    vec.clear().unwrap();
    assert_rows(vec.download(), &[]);
}

fn kernels_append_and_run_over_live_lengths(device: &Device) {
    appended_rows_reach_the_next_kernel(device);
    overflow_gives_both_numbers_and_keeps_what_fits(device);
    a_scalar_is_a_live_length(device);
    pushes_that_nobody_looks_at_lose_no_row(device);
    live_lengths_must_agree(device);
}

fn appended_rows_reach_the_next_kernel(device: &Device) {
    let source = upload(device, &hits(1000));
    let (mut out, mut places) = (vector(device, &[hit(5000)]), vector(device, &[5000usize]));
    out.reserve(334).and(places.reserve(334)).unwrap();
    let (others, mut visits) =
        (vector(device, &hits(7)), DeviceArray::<u32>::zeroed(device, 400).unwrap());
    select::queue(&source, 3, &mut out, &mut places).unwrap();
    mark::queue(&mut out, &places, &others, &mut visits).unwrap();

    let (out, places) = (out.download().unwrap(), places.download().unwrap().to_vec());
    let mut ids: Vec<_> = places.iter().map(|&place| place as u32).collect();
    for place in places {
        let (index, mut expected) = (place >> 32, hit(place as u32 as usize));
        expected.pos.z = (7 + index) as f32;
        assert_eq!(out.to_vec()[index], expected);
    }
    ids.sort_unstable();
    assert_eq!(ids, (0..1000).step_by(3).chain([5000]).collect::<Vec<_>>());
    assert_eq!(visits.download().unwrap(), [vec![1; 335], vec![0; 65]].concat());
}

fn overflow_gives_both_numbers_and_keeps_what_fits(device: &Device) {
    let source = upload(device, &hits(1000));
    let mut places = DeviceVec::with_capacity(device, 1000).unwrap();
    for capacity in [0, 128] {
        let mut out = DeviceVec::with_capacity(device, capacity).unwrap();
        let error = select::run(&source, 2, &mut out, &mut places).unwrap_err();
        assert!(
            matches!(error, Error::Overflow { len: 500, capacity: room } if room == capacity),
            "{error}"
        );
        let kept = out.download().unwrap().to_vec();
        assert_eq!((kept.len(), places.len().unwrap()), (capacity, capacity));
        assert!(kept.iter().all(|row| *row == hit(row.id as usize) && row.id % 2 == 0));
    }
    let mut out = DeviceVec::with_capacity(device, 500).unwrap();
    select::run(&source, 2, &mut out, &mut places).unwrap();
    assert_fails(
        select::run(&source, 1000, &mut out, &mut places),
        "501 rows do not fit in a capacity of 500",
    );
}

/// `cpu` gathers these in a batch for each thread.
fn pushes_that_nobody_looks_at_lose_no_row(device: &Device) {
    let len = *lengths(device).last().unwrap();
    let mut out = vector(device, &vec![len; len]);
    out.truncate(1).unwrap();
    indices::run_over(device, 0..len, &mut out).unwrap();
    let mut found = out.download().unwrap().to_vec();
    found.sort_unstable();
    assert!(found.into_iter().eq(0..=len));

    let message = format!("{} rows do not fit in a capacity of {}", 2 * len + 1, len + 100);
    assert_fails(indices::run_over(device, 2 * len..3 * len, &mut out), &message);
    let mut added = out.download().unwrap().to_vec().split_off(len + 1);
    added.sort_unstable();
    added.dedup();
    assert!(added.len() == 99 && added[0] >= 2 * len && added[98] < 3 * len);
}

fn a_scalar_is_a_live_length(device: &Device) {
    let (source, others) = (upload(device, &hits(100)), vector(device, &hits(0)));
    let mut places = DeviceVec::with_capacity(device, 100).unwrap();
    let mut visits = DeviceArray::<u32>::zeroed(device, 100).unwrap();
    let mut event = DeviceCollection::<Hit, Found>::zeroed(device, 40).unwrap();
    select::queue(&source, 10, event.as_vec_mut(|s| s.count).unwrap(), &mut places).unwrap();
    mark::queue(event.as_vec_mut(|s| s.count).unwrap(), &places, &others, &mut visits).unwrap();
    assert_eq!(event.live(|s| s.count).unwrap().len().unwrap(), 10);
    assert_eq!(event.download().unwrap().columns().pos.z[8..12], [8.0, 9.0, 0.0, 0.0]);

    // Rows beside the borrowed ones would show a write past the end.
    let (rows, scalars) = event.parts_mut();
    let front =
        rows.slice(..20).into_vec_mut(scalars.split().column_mut(|s| s.count).unwrap()).unwrap();
    assert_fails(
        select::run(&source, 1, front, &mut places),
        "110 rows do not fit in a capacity of 20",
    );
    let back = event.download().unwrap();
    assert_eq!(*back.scalars().count, 20);
    assert_eq!(back.to_vec()[20..], Collection::<Hit>::zeroed(20).to_vec());

    for (count, message) in [(41, "rows do not fit in a capacity of 40"), (-2, "is negative: -2")] {
        let mut bad = Collection::<Hit, Found>::zeroed(40);
        *bad.scalars_mut().count = count;
        let mut event = device.upload(&bad).unwrap();
        assert_fails(
            mark::run(event.as_vec_mut(|s| s.count).unwrap(), &places, &others, &mut visits),
            message,
        );
        assert_fails(event.live(|s| s.count).unwrap().len(), message);
        assert_fails(
            select::run(&source, 1, event.as_vec_mut(|s| s.count).unwrap(), &mut places),
            message,
        );
        assert_eq!(event.download().unwrap().as_bytes(), bad.as_bytes());
    }
    assert_fails(source.view().with_len(visits.as_slice()), "must be one value there, not 100");
    let len = DeviceArray::upload(device, &[u32::MAX]).unwrap();
    assert_fails(source.view().with_len(len.as_slice()).unwrap().len(), "4294967295 rows");
}

fn live_lengths_must_agree(device: &Device) {
    let (mut rows, others) = (vector(device, &hits(5)), vector(device, &hits(1)));
    let (four, five) = (vector(device, &[0usize; 4]), vector(device, &[0usize; 5]));
    let mut visits = DeviceArray::<u32>::zeroed(device, 5).unwrap();
    assert_fails(
        mark::run(&mut rows, &four, &others, &mut visits),
        "`place` has 4 rows, but to match `hit` it needs 5",
    );
    for len in [0, 4] {
        assert_fails(
            mark::run(&mut rows, &five, &others, visits.as_mut_slice().slice(..len)),
            &format!("`visits` has {len} rows, but to match `hit` it needs 5"),
        );
    }
    assert_fails(
        mark::run_over(device, 0..5, &mut rows, &five, &others, &mut visits),
        "has a live length",
    );
    assert_rows(rows.download(), &hits(5));
}

fn atomics_lose_no_update(device: &Device) {
    const ROWS: usize = 3000;
    let mut tickets = DeviceArray::<u32>::zeroed(device, ROWS).unwrap();
    let mut counts = vector(device, &[0u32; 6]);
    let mut signed = DeviceArray::upload(device, &[0i64, 0, i64::MIN]).unwrap();
    let mut narrow = DeviceArray::upload(device, &[0i32, 0, -9]).unwrap();
    let mut floats = DeviceArray::upload(device, &[0.0, f32::NAN, -500.0, 0.0, 0.0]).unwrap();
    let mut event = DeviceCollection::<Hit, Found>::zeroed(device, 0).unwrap();
    let mut owner = DeviceArray::upload(device, &[usize::MAX, 0]).unwrap();
    let mut run = |owners| {
        let total = event.scalars_mut().split().column_mut(|s| s.total).unwrap();
        let owner = owner.as_mut_slice().slice(..owners);
        tally::run(&mut tickets, &mut counts, &mut signed, &mut narrow, &mut floats, total, owner)
    };
    assert_fails(run(2), "`owner` must be one value");
    run(1).unwrap();

    let (tickets, owner) = (tickets.download().unwrap(), owner.download().unwrap()[0] as u32);
    for counter in 0..3 {
        let mut own: Vec<_> = tickets.iter().copied().skip(counter).step_by(3).collect();
        own.sort_unstable();
        assert!(own.into_iter().eq(0..1000));
    }
    let sum: i64 = (-100..2900).sum();
    assert_rows(counts.download(), &[1000, 1000, 1000, 2999 | 1 << 31, 1, 1 + owner]);
    assert_eq!(signed.download().unwrap(), [-sum << 32, -100, 2899]);
    assert_eq!(narrow.download().unwrap(), [-100, -9, -9]);
    assert_eq!(floats.download().unwrap(), [sum as f32, -100.0, 2899.0, f32::from_bits(3000), 1.0]);
    assert_eq!(*event.download().unwrap().scalars().total, sum as f64);
}
