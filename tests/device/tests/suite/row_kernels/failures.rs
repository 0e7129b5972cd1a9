//! Launches that are refused, rows that fail, and when a queue reports them.

use libtest_mimic::Trial;
use soa_device_tests::{assert_fails, jobs};
use soa_gpu::{Device, DeviceArray};

use super::{point, points};

pub fn trials(device: &Device, can_run: bool) -> Vec<Trial> {
    crate::trials! { device, can_run;
        arguments_that_disagree_are_refused,
        a_failure_names_the_kernel_the_lowest_row_and_the_cause,
        overflow_wraps,
        a_queued_failure_surfaces_at_the_next_wait,
        a_long_queue_keeps_its_first_failure,
    }
}

fn counting(device: &Device, len: i32) -> DeviceArray<i32> {
    DeviceArray::upload(device, &(0..len).collect::<Vec<_>>()).unwrap()
}

fn arguments_that_disagree_are_refused(device: &Device) {
    let (mut out, a, short) = (points(device, 5), points(device, 5), points(device, 4));
    assert_fails(
        jobs::add::run(&mut out, &a, &short),
        "cannot launch `add`: `b` has 4 rows, but to match `out` it needs 5",
    );
    let again = points(&Device::open(device.name()).unwrap(), 5);
    assert_fails(jobs::add::queue(&mut out, &a, &again), "were opened separately");
    if device.name() != "cpu" {
        let on_cpu = points(&Device::open("cpu").unwrap(), 5);
        assert_fails(
            jobs::add::run(&mut out, &on_cpu, &a),
            &format!("`a` is on `cpu`, but `out` is on `{}`", device.name()),
        );
        assert_fails(
            jobs::add::run(&mut out, &a, &on_cpu.download().unwrap()),
            "`b` is on the host",
        );
    }
    assert!(out.download().unwrap().to_vec().into_iter().eq((0..5).map(point)));
}

fn a_failure_names_the_kernel_the_lowest_row_and_the_cause(device: &Device) {
    let causes = [
        "index 1125899906845625 is out of range for length 2",
        "division by zero",
        "range end 3001 is out of range for length 2",
        "assertion failed: assert_ne!(old, old)",
        "reached `unreachable!`",
    ];
    for (how, cause) in (0..).zip(causes) {
        let (mut there, mut host) = (counting(device, 9000), (0..9000).collect::<Vec<_>>());
        let message = format!("kernel `fail` failed at row 3001: {cause}");
        assert_eq!(
            jobs::fail::run(&mut there, how, 3001, &[1, 2]).unwrap_err().to_string(),
            message
        );
        assert_eq!(
            jobs::fail::run(&mut host, how, 3001, &[1, 2]).unwrap_err().to_string(),
            message
        );
        assert!(
            host.iter().copied().eq((1..=3001).chain([-1; 5999]))
                && there.download().unwrap() == host
        );
        jobs::fail::run(&mut there, how, 10_000, &[1, 2]).unwrap();
    }
}

fn overflow_wraps(device: &Device) {
    let mut there = DeviceArray::upload(device, &[1, 2, (1 << 30) + 1]).unwrap();
    jobs::overflow::run(&mut there).unwrap();
    assert_eq!(there.download().unwrap(), [0, -2, i32::MIN]);
}

fn a_queued_failure_surfaces_at_the_next_wait(device: &Device) {
    let (mut there, other) = (counting(device, 10), points(device, 1));
    jobs::fail::queue(&mut there, 1, 7, &[]).unwrap();
    jobs::check_sorted::run_over(&Device::open(device.name()).unwrap(), 1..1, &[]).unwrap();
    jobs::fail::queue(&mut there, 4, 2, &[]).unwrap();
    assert_fails(other.download(), "kernel `fail` failed at row 7: division by zero");
    assert_eq!(there.download().unwrap(), [2, -1, -1, -1, -1, -1, -1, 0, 0, 0]);

    jobs::fail::queue(&mut there, 4, 2, &[]).unwrap();
    drop(there);
    assert_fails(device.wait(), "failed at row 0: reached");
    device.wait().unwrap();
}

fn a_long_queue_keeps_its_first_failure(device: &Device) {
    let (mut there, table) = (counting(device, 1), counting(device, 1));
    for launch in 0..2100 {
        jobs::fail::queue(&mut there, if launch < 2000 { 1 } else { 4 }, 500, &table).unwrap();
    }
    assert_fails(device.wait(), "division by zero");
    assert_eq!(there.download().unwrap(), [92]);
}
