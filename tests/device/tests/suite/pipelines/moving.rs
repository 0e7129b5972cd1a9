//! Fill, filter, gather, scatter and histogram.

use libtest_mimic::Trial;
use soa_core::{Collection, SoaVec};
use soa_device_tests::assert_fails;
use soa_device_tests::jobs::many;
use soa_device_tests::jobs::pipeline::{Found, Totals, is_good};
use soa_device_tests::rows::{Hit, Nothing, hit};
use soa_gpu::algorithms::{fill, filter, gather, histogram, scatter};
use soa_gpu::{Device, DeviceArray, DeviceCollection, DeviceVec};

use super::{assert_no_allocation, assert_rows, hits, lengths, noise, upload, vector};

pub fn trials(device: &Device, can_run: bool) -> Vec<Trial> {
    crate::trials![device, can_run;
        fill_writes_its_rows_and_no_others,
        filter_keeps_rows_in_order,
        indices_move_and_count_rows,
        arguments_must_be_on_one_device,
    ]
}

fn fill_writes_its_rows_and_no_others(device: &Device) {
    for len in lengths(device) {
        let mut expected = hits(len + 5);
        let mut rows = upload(device, &expected);
        fill(rows.view_mut().slice(3..3 + len), hit(77)).unwrap();
        expected[3..3 + len].fill(hit(77));
        assert_rows(rows.download(), &expected);
    }
    let mut live = vector(device, &[Totals::default(); 300]);
    let value = Totals { rows: 1, weight: 2.0, samples: [3, 4, 5] };
    fill(&mut live, value).unwrap();
    assert_rows(live.download(), &[value; 300]);

    let mut structs = DeviceArray::<Hit>::zeroed(device, 300).unwrap();
    fill(&mut structs, hit(4)).unwrap();
    assert_eq!(structs.download().unwrap(), [hit(4); 300]);

    let large: [u16; 700] = std::array::from_fn(|i| i as u16);
    let mut whole = DeviceArray::<[u16; 700]>::zeroed(device, 3).unwrap();
    let mut split = DeviceCollection::<[u16; 700]>::zeroed(device, 3).unwrap();
    fill(&mut whole, large).and(fill(&mut split, large)).unwrap();
    assert_eq!(whole.download().unwrap(), [large; 3]);
    assert_rows(split.download(), &[large; 3]);
}

fn filter_keeps_rows_in_order(device: &Device) {
    for len in lengths(device) {
        let (all, mut out) = (hits(len + 1), vector(device, &hits(len)));
        let source = upload(device, &all);
        // The second mask starts unaligned, and has long stretches of each value.
        let masks: [fn(usize) -> bool; 2] =
            [|i| noise(i).is_multiple_of(2), |i| i < 4200 || i % 1000 == 999];
        for (skip, keeps) in masks.into_iter().enumerate() {
            let mask =
                DeviceArray::upload(device, &(0..=len).map(keeps).collect::<Vec<_>>()).unwrap();
            let range = skip..skip + len;
            filter(
                &mut out,
                source.view().slice(range.clone()),
                mask.as_slice().slice(range.clone()),
            )
            .unwrap();
            assert_rows(
                out.download(),
                &range.filter(|&i| keeps(i)).map(|i| all[i]).collect::<Vec<_>>(),
            );
        }
    }

    let (source, mut event) =
        (vector(device, &hits(90)), DeviceCollection::<Hit, Found>::zeroed(device, 10).unwrap());
    let mut frame = |below| {
        filter(event.as_vec_mut(|s| s.count)?, &source, &is_good::map(&source, below)?)?;
        device.wait()
    };
    frame(20).unwrap();
    assert_no_allocation(device, || frame(5).unwrap());
    assert_fails(frame(22), "11 rows do not fit in a capacity of 10");
    assert_rows(event.live(|s| s.count).unwrap().fixed().unwrap().download(), &[0, 2, 4].map(hit));

    let mask = vector(device, &[false, true, true]);
    let (wide, mut out) = (
        device.upload(&SoaVec::from([1, 2, 3].map(many))).unwrap(),
        DeviceVec::with_capacity(device, 2).unwrap(),
    );
    filter(&mut out, &wide, &mask).unwrap();
    assert!(
        out.download()
            .unwrap()
            .to_vec()
            .iter()
            .map(|it| it.values)
            .eq([2, 3].map(|i| many(i).values))
    );
    let mut none = DeviceVec::with_capacity(device, 2).unwrap();
    filter(&mut none, &DeviceCollection::<Nothing>::zeroed(device, 3).unwrap(), &mask).unwrap();
    assert_eq!(none.len().unwrap(), 2);

    filter(event.as_vec_mut(|s| s.count).unwrap(), &source, &mask).unwrap();
    assert_fails(
        device.wait(),
        "cannot launch `filter`: `keep` has 3 rows, but to match `source` it needs 90",
    );
}

fn indices_move_and_count_rows(device: &Device) {
    for len in lengths(device) {
        let bound = len / 3 + 1;
        let indices: Vec<_> = (0..len).map(|i| (noise(i) % bound as u64) as u32).collect();
        let (there, all) = (vector(device, &indices), hits(len.max(bound)));

        let mut out = DeviceVec::with_capacity(device, len).unwrap();
        gather(&mut out, &upload(device, &all[..bound]), &there).unwrap();
        assert_rows(out.download(), &indices.iter().map(|&i| all[i as usize]).collect::<Vec<_>>());

        let mut expected = vec![hit(9); bound];
        let mut target = upload(device, &expected);
        scatter(&mut target, &there, &upload(device, &all[..len])).unwrap();
        indices.iter().zip(&all).for_each(|(&i, &row)| expected[i as usize] = row);
        assert_rows(target.download(), &expected);

        // The larger one does not fit in shared memory.
        for bins in [bound, bound + 5000] {
            let (mut counts, mut expected) = (upload(device, &vec![7u32; bins]), vec![0; bins]);
            histogram(&mut counts, &there).unwrap();
            indices.iter().for_each(|&i| expected[i as usize] += 1);
            assert_rows(counts.download(), &expected);
        }
    }
    arrays_of_structs_move_too(device);
    a_bad_index_is_an_error_and_changes_nothing(device);
}

fn arrays_of_structs_move_too(device: &Device) {
    let source = DeviceArray::upload(device, &hits(3)).unwrap();
    let indices = DeviceArray::upload(device, &[2usize, 0, 2]).unwrap();
    let mut out = DeviceArray::<Hit>::zeroed(device, 3).unwrap();
    gather(&mut out, &source, &indices).unwrap();
    assert_eq!(out.download().unwrap(), [2, 0, 2].map(hit));
    scatter(&mut out, &indices, &source).unwrap();
    assert_no_allocation(device, || scatter(&mut out, &indices, &source).unwrap());
    assert_eq!(out.download().unwrap(), [1, 0, 2].map(hit));
    assert_fails(
        gather(&mut upload(device, &hits(3)), &source, &indices),
        "between an array of structs and columns",
    );
    assert_fails(
        gather(out.as_mut_slice().slice(1..), &source, &indices),
        "`indices` has 3 rows, but to match `out` it needs 2",
    );
}

fn a_bad_index_is_an_error_and_changes_nothing(device: &Device) {
    let mut indices = vec![1usize; 3000];
    (indices[2500], indices[700]) = (5, 1 << 40);
    let (indices, source) = (upload(device, &indices), upload(device, &hits(3000)));
    let (mut rows, mut counts) = (vector(device, &hits(5)), vector(device, &[8u64; 5]));
    let fails = |name, queued: soa_gpu::Result<()>| {
        queued.unwrap();
        let message = format!(
            "kernel `{name}` failed at row 700: index {} is out of range for length 5",
            1u64 << 40
        );
        assert_fails(device.wait(), &message);
    };
    let mut out = DeviceCollection::<Hit>::zeroed(device, 3000).unwrap();
    fails("gather", gather(&mut out, &rows, &indices));
    fails("scatter", scatter(&mut rows, &indices, &source));
    fails("histogram", histogram(&mut counts, &indices));
    assert_eq!(out.download().unwrap().as_bytes(), Collection::<Hit>::zeroed(3000).as_bytes());
    assert_rows(rows.download(), &hits(5));
    assert_rows(counts.download(), &[8; 5]);

    gather(&mut rows, &source, indices.view().slice(..106)).unwrap();
    assert_fails(device.wait(), "106 rows do not fit in a capacity of 105");
    assert_rows(rows.download(), &hits(5));
    assert_fails(histogram(&mut vector(device, &[0u8]), &indices), "a `u8` cannot count 3000 rows");
}

fn arguments_must_be_on_one_device(device: &Device) {
    let (mut counts, stream) = (upload(device, &[0u32; 2]), device.new_stream().unwrap());
    assert_fails(histogram(&mut counts, &upload(&stream, &[1u8])), "`bins` is on `");
    match device.backend() {
        soa_gpu::Backend::Cpu => histogram(&mut counts, &[1u8]).unwrap(),
        _ => assert_fails(histogram(&mut counts, &[1u8]), "`bins` is on the host"),
    }
    let mut on_host = [0u16; 2];
    histogram(&mut on_host, &[1u8, 1, 0]).unwrap();
    assert_eq!(on_host, [1, 2]);
    assert_fails(histogram(&mut on_host, &[2u8]), "index 2 is out of range for length 2");
}
