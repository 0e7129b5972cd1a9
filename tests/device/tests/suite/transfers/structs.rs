//! Arrays of structs, which the device turns into columns and back.

use libtest_mimic::Trial;
use soa_core::{Collection, PodRow, Soa};
use soa_device_tests::assert_fails;
use soa_device_tests::rows::{Hit, Nothing, hit};
use soa_gpu::{Device, DeviceArray, DeviceCollection};

pub fn trials(device: &Device, runs_rows: bool) -> Vec<Trial> {
    let mut trials = crate::trials! { device, true;
        padded_structs_go_each_way,
        structs_too_large_for_a_tile_go_each_way,
        structs_with_no_bytes_keep_their_number,
    };
    trials.extend(
        crate::trials!(device, runs_rows; structs_on_the_device_are_converted_at_any_offset),
    );
    trials
}

/// Each direction is checked against the host's conversion, so that two faults cannot cancel.
fn go_each_way<T: PodRow + Clone + PartialEq>(device: &Device, structs: &[T]) {
    let columns = Collection::from(structs);
    assert!(device.upload(structs).unwrap().download().unwrap().as_bytes() == columns.as_bytes());
    assert!(device.upload(&columns).unwrap().to_vec().unwrap() == structs);
}

fn padded_structs_go_each_way(device: &Device) {
    for len in [0, 1, 255, 256, 257, 5000] {
        go_each_way(device, &(0..len).map(hit).collect::<Vec<_>>());
    }
}

fn structs_too_large_for_a_tile_go_each_way(device: &Device) {
    #[derive(Soa, Clone, PartialEq)]
    #[soa(pod)]
    struct Trace {
        on: bool,
        channel: u16,
        samples: [u32; 600],
        sum: u128,
    }

    let ramp = std::array::from_fn(|k| !k as u32);
    let trace = |i: u16| Trace {
        on: i.is_multiple_of(3),
        channel: i,
        samples: {
            let mut samples = ramp;
            samples[usize::from(i) % 600] = i.into();
            samples
        },
        sum: u128::from(i) << 100 | 1,
    };
    // These are more than pass through the device at a time.
    go_each_way(device, &(0..7000).map(trace).collect::<Vec<_>>());
}

fn structs_with_no_bytes_keep_their_number(device: &Device) {
    assert_eq!(device.upload(&[Nothing {}, Nothing {}]).unwrap().to_vec().unwrap().len(), 2);
    if device.check_compiler().is_ok() {
        let most = device.upload(&[const { Nothing {} }; usize::MAX]).unwrap();
        assert_eq!(most.to_vec().unwrap().len(), usize::MAX);
    }
}

fn structs_on_the_device_are_converted_at_any_offset(device: &Device) {
    let hits: Vec<_> = (0..600).map(hit).collect();
    let mut structs = DeviceArray::upload(device, &hits).unwrap();
    let mut columns = DeviceCollection::<Hit>::zeroed(device, 600).unwrap();
    // With an odd first row, the structs do not start at a multiple of 16 bytes.
    assert_eq!(size_of::<Hit>() % 16, 8);
    columns.view_mut().slice(3..590).queue_from_structs(structs.as_slice().slice(1..588)).unwrap();
    assert!(columns.download().unwrap().to_vec()[3..590] == hits[1..588]);
    assert_eq!(columns.download().unwrap().columns().id[590..], [0; 10]);

    structs.as_mut_slice().slice(5..592).queue_from_columns(columns.view().slice(3..590)).unwrap();
    assert!(structs.download().unwrap() == [&hits[..5], &hits[1..588], &hits[592..]].concat());

    let elsewhere = DeviceArray::zeroed(&device.new_stream().unwrap(), 600).unwrap();
    assert_fails(
        columns.view_mut().queue_from_structs(elsewhere.as_slice()),
        "cannot copy 600 rows",
    );
}
