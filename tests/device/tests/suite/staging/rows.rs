//! Row kernels with staged columns, against the same kernels run natively.

use soa_core::Collection;
use soa_device_tests::assert_fails;
use soa_device_tests::staging::churn;
use soa_gpu::tiles::CopyPath;
use soa_gpu::{Device, DeviceArray, DeviceVec};

use super::tiles::loose;

pub fn job(device: &Device, path: CopyPath) -> Vec<u8> {
    let (table, mut produced): (Vec<u32>, _) = ((0..256).map(|n| 3 * n).collect(), Vec::new());
    // Each range is skewed in its own way, and has rows on both sides that must not change.
    for (skip, len, known) in
        [(0, 0, 256), (1, 1, 256), (2, 256, 256), (5, 700, 200), (3, 20_001, 256)]
    {
        let mut expected = Collection::from_fn(skip + 2 * len + 3, (), loose);
        let by: Vec<_> = (0..len).map(|i| i as u8).collect();
        let (mut there, by_there) =
            (device.upload(&expected).unwrap(), DeviceArray::upload(device, &by).unwrap());

        let (range, table) = (skip..skip + 2 * len, &table[..known]);
        let native = churn::run(expected.slice_mut(range.clone()), &by, table);
        let staged = churn::run_staged(path, there.view_mut().slice(range), &by_there, table);
        match native {
            Ok(()) => staged.unwrap(),
            Err(error) => assert_fails(staged, &error.to_string()),
        }
        let back = there.download().unwrap();
        assert!(back.as_bytes() == expected.as_bytes(), "{len} indices from row {skip}");
        produced.extend(back.as_bytes());
    }

    if device.name() == "emulator" && path == CopyPath::Bulk {
        over_a_live_length(device, path, &table);
    }
    produced
}

fn over_a_live_length(device: &Device, path: CopyPath, table: &[u32]) {
    let (mut expected, by) = (Collection::from_fn(1400, (), loose), [9u8; 1000]);
    let mut there = DeviceVec::with_capacity(device, 2000).unwrap();
    there.extend(&expected).unwrap();
    churn::queue_staged(path, &mut there, &DeviceArray::upload(device, &by).unwrap(), table)
        .unwrap();
    churn::run(&mut expected, &by[..700], table).unwrap();
    assert!(there.download().unwrap().to_vec() == expected.to_vec());
}
