//! What the builder of tensor maps refuses, what the fake driver refuses, and the choice of swizzle.

use std::path::PathBuf;

use libtest_mimic::Trial;
use soa_device_tests::assert_fails;
use soa_device_tests::staging::{Loose, Sheet};
use soa_gpu::tensor::Swizzle;
use soa_gpu::{Backend, Device, DeviceArray, DeviceCollection};

use crate::fakes;

pub fn trials(device: &Device) -> Vec<Trial> {
    let mut trials = crate::trials!(device, true; a_refusal_names_the_rule_and_the_value);
    trials.extend(crate::trials!(device, table().is_some(); every_swizzle_is_tritons));
    trials.extend(crate::trials!(device, fakes::loaded() && device.backend() == Backend::Cuda;
        the_fake_driver_checks_each_rule_itself,
    ));
    trials
}

fn table() -> Option<PathBuf> {
    Some(PathBuf::from(std::env::var_os("SOA_CMS_DATA")?).join("triton-swizzle.csv"))
}

fn every_swizzle_is_tritons(_: &Device) {
    let text = std::fs::read_to_string(table().unwrap()).unwrap();
    let mut lines = text.lines();
    assert_eq!(lines.next(), Some("element_bytes,outer,inner,swizzle_bytes"));
    let check = |line: &str| {
        let row: Vec<usize> = line.split(',').map(|number| number.parse().unwrap()).collect();
        assert_eq!(Swizzle::for_tile(row[0], row[1], row[2]).bytes(), row[3], "{line}");
    };
    assert!(lines.inspect(|line| check(line)).count() > 100);
}

fn a_refusal_names_the_rule_and_the_value(device: &Device) {
    let sheet = DeviceCollection::<Sheet>::zeroed(device, 96).unwrap();
    let c = || sheet.view().split();
    let line = || c().tensor(|c| c.line).unwrap();
    assert_eq!(c().tensor(|c| [c.matrix[0][0], c.matrix[1][0]]).unwrap().shape(), [2, 96]);
    assert_eq!(
        c().tensor(|c| [[c.wide]]).unwrap().tile([1, 1, 8, 16]).unwrap().shape(),
        [1, 1, 96, 16]
    );

    let [x, y, z] = [0, 1, 2];
    let run = |picks: [usize; 3]| c().tensor(|c| picks.map(|k| c.matrix[k / 3][k % 3]));
    assert_fails(run([x, y, 3]), "evenly spaced; the one at position 2");
    assert_fails(run([z, y, x]), "evenly spaced; the one at position 1");
    assert_fails(run([x, x, x]).unwrap().tile([1, 4]), "is 0 bytes, and 384 are needed");
    assert_fails(c().tensor(|c| [c.line; 0]), "that of dimension 0 is 0");
    assert_fails(line().reshape([5, 16]), "96 elements cannot become [5, 16]");
    assert_fails(line().crop([97]), "[96] cannot be cropped to [97]");
    assert_fails(line().reshape([4, 24]).unwrap().tile([1, 16]), "that of dimension 0 is 24");
    assert_fails(line().reshape([1, 1, 1, 1, 1, 96]).unwrap().tile([16]), "not 6");
    assert_fails(line().tile([usize::MAX]), "1 to 256 elements");
    assert_fails(line().tile([]), "its tile has 0");
    let later = || sheet.view().slice(1..).split();
    assert_fails(later().tensor(|c| c.line).unwrap().tile([16]), "is no multiple of 16");
    let narrow = || later().tensor(|c| c.narrow).unwrap();
    assert_fails(narrow().swizzle(Swizzle::Bytes32).tile([8, 32]), "is no multiple of 128");
    assert_eq!(narrow().tile([8, 32]).unwrap().swizzle(), Swizzle::None);

    let mut loose = DeviceCollection::<Loose>::zeroed(device, 1).unwrap();
    let mut c = loose.view_mut().split();
    c.tensor_mut(|c| c.pair).map(drop).unwrap();
    assert_fails(c.tensor(|c| c.pair[1]), "already borrowed");
}

fn the_fake_driver_checks_each_rule_itself(device: &Device) {
    #[repr(C, align(64))]
    struct Map([u64; 17]);
    #[rustfmt::skip]
    type Encode = unsafe extern "C" fn(
        *mut u64, u32, u32, u64, *const u64, *const u64, *const u32, *const u32, u32, u32, u32, u32,
    ) -> i32;

    let memory = DeviceArray::<f32>::zeroed(device, 64 * 64).unwrap();
    // The map's offset in words, the type, the rank, the address's offset, two sizes, the stride, the
    // box, a step and the swizzle.
    // SAFETY: these are the types of the fake's functions, and each list has the rank's length.
    let encode = |it: [u64; 11]| unsafe {
        let (mut map, mut context) = (Map([0; 17]), 0usize);
        fakes::function::<extern "C" fn(&mut usize, i32) -> i32>("cuDevicePrimaryCtxRetain")(
            &mut context,
            1,
        );
        fakes::function::<extern "C" fn(usize) -> i32>("cuCtxPushCurrent_v2")(context);
        let narrow = it.map(|n| n as u32);
        let status = fakes::function::<Encode>("cuTensorMapEncodeTiled")(
            map.0.as_mut_ptr().add(it[0] as usize),
            narrow[1],
            narrow[2],
            memory.as_slice().base().address() + it[3],
            it[4..].as_ptr(),
            it[6..].as_ptr(),
            narrow[7..].as_ptr(),
            [1, narrow[9]].as_ptr(),
            0,
            narrow[10],
            0,
            0,
        );
        fakes::function::<extern "C" fn(&mut usize) -> i32>("cuCtxPopCurrent_v2")(&mut context);
        fakes::function::<extern "C" fn(i32) -> i32>("cuDevicePrimaryCtxRelease_v2")(1);
        status
    };
    let good = [0, 7, 2, 0, 60, 32, 256, 16, 8, 1, 2];
    assert_eq!(encode(good), 0);
    let spoilers: [&[u64]; 11] = [
        &[1],
        &[99],
        &[0, 6],
        &[8, 64],
        &[0],
        &[0, 65],
        &[248, 224, 1 << 40],
        &[0, 3, 20],
        &[0, 257],
        &[0, 9],
        &[1],
    ];
    for (k, values) in spoilers.into_iter().enumerate() {
        for &value in values {
            let mut bad = good;
            bad[k] = value;
            assert_eq!(encode(bad), 1, "{bad:?}");
            assert!(fakes::take_report().contains("cuTensorMapEncodeTiled"));
        }
    }
}
