//! Associations: moved, built on the device, and read from a row kernel.

use libtest_mimic::Trial;
use soa_core::{Association, SoaVec};
use soa_device_tests::assert_fails;
use soa_device_tests::composed::look_up;
use soa_device_tests::rows::{Hit, hit};
use soa_gpu::{Device, DeviceArray, DeviceAssociation, DeviceVec};

use super::{hits, noise, upload};

pub fn trials(device: &Device, can_run: bool) -> Vec<Trial> {
    crate::trials![device, can_run; a_row_kernel_reads_each_key, count_and_fill_matches_the_host]
}

/// Keys below `keys`, of which every third is left out.
fn keys_of(len: usize, keys: usize) -> Vec<u16> {
    (0..len).map(|i| noise(i) % keys).map(|key| (key - usize::from(key % 3 == 1)) as u16).collect()
}

fn on_host(keys: usize, key_of: &[u16]) -> Association<Hit> {
    let pairs = key_of.iter().enumerate().map(|(i, &key)| (key.into(), hit(i)));
    Association::from_pairs(keys, pairs).unwrap()
}

fn a_row_kernel_reads_each_key(device: &Device) {
    let here = on_host(37, &keys_of(300, 37));
    let there = device.upload(&here).unwrap();
    assert_eq!(there.download().unwrap().as_bytes(), here.as_bytes());
    assert_eq!((there.key_count(), there.content().len().unwrap()), (37, 300));
    let expected = |key: usize| {
        let ids = here.at(key).columns().id;
        let folded = ids.iter().fold(0, |folded, id| (folded * 31 + 2 * id) % 1_000_003);
        [folded, here.get(key + 1).map_or(37, |it| it.len() as u32), here.offsets()[key], 300]
    };
    let expected = Vec::from_iter((0..37).map(expected));

    let mut out = DeviceArray::<[u32; 4]>::zeroed(device, 38).unwrap();
    assert_fails(look_up::run(&mut out, &there), "row 37: index 37 is out of range for length 37");
    assert_eq!(out.download().unwrap()[..37], expected);
    let mut in_place = vec![[0; 4]; 37];
    look_up::run(&mut in_place, &here).unwrap();
    assert_eq!(in_place, expected);

    let rows = upload(device, &hits(0..5));
    let mut with = |offsets: &[u32]| {
        let offsets = DeviceArray::upload(device, offsets).unwrap();
        let runs = rows.view().with_offsets(offsets.as_slice()).unwrap();
        look_up::run(out.as_mut_slice().slice(..1), runs).and_then(|()| out.download())
    };
    assert_eq!(with(&[1, 3, 4]).unwrap()[0], [2 * 31 + 4, 1, 1, 4]);
    assert_fails(with(&[3, 2]), "the range starts at 3 but ends at 2");
    assert_fails(with(&[0, 6]), "range end 6 is out of range for length 5");
    assert_fails(with(&[0, 1, 2, 9]), "range end 9 is out of range for length 5");
    assert_fails(with(&[]), "index 0 is out of range for length 0");
}

fn count_and_fill_matches_the_host(device: &Device) {
    fn vector<T: soa_core::PodRow + Clone>(device: &Device, rows: &[T]) -> DeviceVec<T> {
        let mut vector = DeviceVec::with_capacity(device, rows.len() + 70).unwrap();
        vector.extend(&SoaVec::from(rows)).unwrap();
        vector
    }
    let bytes = |all: soa_gpu::Result<DeviceAssociation<Hit>>| {
        all.unwrap().download().unwrap().as_bytes().to_vec()
    };
    for (keys, len) in [(0, 0), (3, 0), (1, 5), (300, 2500)] {
        let (key_of, rows) = (keys_of(len, keys), hits(0..len));
        let expected = on_host(keys, &key_of);
        let (fixed_keys, fixed_rows) = (upload(device, &key_of), upload(device, &rows));
        let (live_keys, live_rows) = (vector(device, &key_of), vector(device, &rows));
        for found in [
            DeviceAssociation::from_pairs(keys, &fixed_keys, &fixed_rows),
            DeviceAssociation::from_pairs(keys, &live_keys, &fixed_rows),
            DeviceAssociation::from_pairs(keys, &live_keys, &live_rows),
        ] {
            assert!(bytes(found) == expected.as_bytes(), "{keys} keys, {len} rows");
        }
    }

    let (key_of, rows) = (vector(device, &[1_u16, 2, 0]), vector(device, &hits(0..3)));
    let (fewer, more) = (vector(device, &hits(0..2)), vector(device, &hits(0..4)));
    let failures = [
        (2, &rows, "`from_pairs` failed at row 1: index 2 is out of range for length 2"),
        (3, &fewer, "`from_pairs`: `rows` has 2 rows, but to match `key_of` it needs 3"),
        (3, &more, "`from_pairs`: `rows` has 4 rows, but to match `key_of` it needs 3"),
    ];
    for (keys, rows, message) in failures {
        let all = DeviceAssociation::from_pairs(keys, &key_of, rows).unwrap();
        assert_fails(all.download(), message);
        assert_eq!(all.download().unwrap().offsets(), vec![0; keys + 1]);
    }
    let short = DeviceAssociation::from_pairs(3, &key_of, &upload(device, &hits(0..2))).unwrap();
    assert_fails(
        short.download(),
        "`from_pairs`: `rows` has 2 rows, but to match `key_of` it needs 3",
    );
    assert_eq!(short.download().unwrap().offsets(), [0; 4]);
    let (key_of, rows) = (upload(device, &[0_u8; 3]), upload(device, &hits(0..2)));
    assert_fails(DeviceAssociation::from_pairs(1, &key_of, &rows), "`rows` has 2 rows");

    let counts = upload(device, &[2_u32, 0, 3]);
    let mut all = DeviceAssociation::<u32>::with_counts(&counts, 9).unwrap();
    all.content_mut().fixed().unwrap().slice(1..3).upload_from(&SoaVec::from([7, 8])).unwrap();
    let all = all.download().unwrap();
    assert_eq!((all.offsets(), all.content().columns()), (&[0, 2, 2, 5][..], &[0, 7, 8, 0, 0][..]));
    let short = DeviceAssociation::<u32>::with_counts(&counts, 4).unwrap();
    assert_fails(short.download(), "5 rows do not fit in a capacity of 4");
    let wraps = DeviceAssociation::<u32>::with_counts(&upload(device, &[u32::MAX, 2]), 4).unwrap();
    assert_fails(wraps.download(), "offset 1 is 4294967295");
    assert_fails(DeviceAssociation::<u32>::with_counts(&counts, 1 << 31), "fewer than 2^31 rows");
}
