//! Each case must give the same bits as a plain Rust function, under `run` on the host, and on the device.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use libtest_mimic::Trial;
use soa_device_tests::cases::{self, Bits, Case, Values};
use soa_device_tests::trial;
use soa_gpu::{Device, DeviceArray};

/// What a row holds until its kernel writes it.
const UNWRITTEN: Bits = [0xAAAA_AAAA, 0];

thread_local! {
    static MAY_PANIC: Cell<bool> = const { Cell::new(false) };
}

pub fn trials(device: &Device, can_run: bool) -> Vec<Trial> {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !MAY_PANIC.get() {
            report(panic);
        }
    }));
    let one = |case: Case| {
        let device = device.name().to_owned();
        trial(format!("differential::{}", case.name), can_run, move || {
            check(case, &Device::open(&device).unwrap())
        })
    };
    cases::all().into_iter().map(one).collect()
}

fn edge_values(values: Values) -> Vec<Bits> {
    let Values::Floats(bytes, _) = values else {
        let small = [
            0,
            1,
            2,
            3,
            7,
            10,
            31,
            64,
            100,
            255,
            u128::MAX,
            u128::MAX - 1,
            0x1234_5678_9abc_def0_0fed_cba9_8765_4321,
        ];
        let signs = [7, 15, 31, 63, 127].into_iter().flat_map(|bit| [1u128 << bit, (1 << bit) - 1]);
        return small
            .into_iter()
            .chain(signs)
            .chain([0x7ff0 << 48, 0xff80_0000, 0x4f00_0000])
            .map(|n| [n as u64, (n >> 64) as u64])
            .collect();
    };
    let sizes = [
        0.0,
        1e-40,
        5e-324,
        0.1,
        0.499_999_97,
        0.5,
        1.0,
        1.5,
        2.5,
        3.7,
        255.5,
        2_147_483_648.0,
        1.9e19,
        3e38,
        1e300,
        f64::INFINITY,
    ];
    let all = sizes.into_iter().flat_map(|size| [size, -size]).chain([f64::NAN]);
    all.map(|x| [if bytes == 4 { (x as f32).to_bits().into() } else { x.to_bits() }, 0]).collect()
}

fn check(case: Case, device: &Device) {
    let edges = edge_values(case.values);
    let pairs = edges.iter().flat_map(|a| edges.iter().map(move |b| (*a, *b)));
    let (a, b): (Vec<_>, Vec<_>) =
        pairs.flat_map(|pair| std::iter::repeat_n(pair, case.operations)).unzip();
    let run = |device: &Device| {
        let upload = |values: &[Bits]| DeviceArray::upload(device, values).unwrap();
        let mut out = upload(&vec![UNWRITTEN; a.len()]);
        let failure = (case.run)(&mut out, &upload(&a), &upload(&b)).err();
        assert!(matches!(failure, None | Some(soa_gpu::Error::RowFailed { .. })), "{failure:?}");
        (out.download().unwrap(), failure.map(|failure| failure.to_string()))
    };
    let ((native, native_failure), (there, failure)) =
        (run(&Device::open("cpu").unwrap()), run(device));
    assert_eq!(failure, native_failure);

    let tolerance = if let Values::Floats(_, units) = case.values { units } else { 0 };
    let agree = |x: Bits, y: Bits| x[0].abs_diff(y[0]) <= tolerance && x[1] == y[1];
    let mut compared = 0;
    for i in 0..a.len() {
        let context =
            || format!("row {i}, operation {} on {:x?} and {:x?}", i % case.operations, a[i], b[i]);
        assert!(
            agree(there[i], native[i]),
            "{}: {:x?} on the device, {:x?} natively",
            context(),
            there[i],
            native[i]
        );
        // The plain function panics where `run` fails, and in a debug build also where it wraps.
        let mut plain = UNWRITTEN;
        MAY_PANIC.set(true);
        let ended =
            catch_unwind(AssertUnwindSafe(|| (case.plain)(i, &mut plain, &a[i], &b[i]))).is_ok();
        MAY_PANIC.set(false);
        assert!(
            !ended || agree(there[i], plain),
            "{}: {:x?} on the device, {plain:x?} in Rust",
            context(),
            there[i]
        );
        compared += usize::from(ended);
    }
    assert!(compared > a.len() / 3, "only {compared} of {} rows ran in plain Rust", a.len());
}
