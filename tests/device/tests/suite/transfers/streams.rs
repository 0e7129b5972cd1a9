//! Streams, events and pinned memory. On the fakes, each of these fails if a wait is missing.

use std::time::Duration;

use libtest_mimic::Trial;
use soa_core::{Collection, SoaSlice};
use soa_device_tests::rows::{Event, Hit, Vec3, hit};
use soa_device_tests::{assert_fails, jobs};
use soa_gpu::{Backend, Device, DeviceArray, DeviceCollection, PinnedCollection};

use super::{LENGTHS, points};

pub fn trials(device: &Device, runs_rows: bool) -> Vec<Trial> {
    let mut trials = crate::trials! { device, true;
        pinned_rows_come_back_with_the_same_bytes,
        ranges_of_pinned_rows_go_each_way,
        a_write_on_the_host_waits_for_every_upload,
        dropping_a_buffer_in_use_is_harmless,
        copies_on_one_pinned_buffer_keep_their_order_across_streams,
        events_order_streams_and_measure_time,
    };
    trials.extend(crate::trials! { device, runs_rows;
        two_streams_take_turns_with_frames,
        a_collection_moves_to_another_stream,
        a_copy_between_streams_sees_earlier_kernels_and_no_later_ones,
        a_kernel_refuses_arguments_from_two_streams,
        threads_run_kernels_on_one_stream_and_on_their_own,
        a_failed_kernel_is_reported_by_the_download_after_it,
        frames_with_no_wait_stop_allocating_and_still_report_a_failure,
    });
    trials
}

fn pinned(device: &Device, len: usize) -> PinnedCollection<Vec3> {
    PinnedCollection::from_slice(device, &points(len), ()).unwrap()
}

/// Whether `points` have had `jobs::axpy` with factors that add up to `a`.
fn have_gained(rows: &SoaSlice<Vec3>, a: f32) -> bool {
    rows.iter().enumerate().all(|(i, point)| *point.y == 1.0 + a * i as f32)
}

fn pinned_rows_come_back_with_the_same_bytes(device: &Device) {
    for len in LENGTHS {
        let scalars = Event { total: 7, gain: 1.5 };
        let event = Collection::from_fn(len, scalars, hit);
        let input = PinnedCollection::from_slice(device, &event, scalars).unwrap();
        assert!(input.as_bytes().unwrap() == event.as_bytes());
        let mut output = PinnedCollection::<Hit, Event>::zeroed(device, len).unwrap();
        assert!(output.as_bytes().unwrap().iter().all(|&byte| byte == 0));
        device.upload(&input).unwrap().queue_download(&mut output).unwrap();
        assert_eq!(*output.scalars().unwrap().total, 7);
        assert!(output.to_collection().unwrap().as_bytes() == event.as_bytes());
    }
}

fn ranges_of_pinned_rows_go_each_way(device: &Device) {
    let (mut here, mut there) =
        (pinned(device, 10), DeviceCollection::<Vec3>::zeroed(device, 4).unwrap());
    there.view_mut().slice(1..).queue_upload(&here, 7).unwrap();
    there.view().queue_download(&mut here, 2).unwrap();
    assert_eq!(here.view().unwrap().columns().x, [0., 1., 0., 7., 8., 9., 6., 7., 8., 9.]);
}

fn a_write_on_the_host_waits_for_every_upload(device: &Device) {
    let mut here = pinned(device, 100);
    let copies = [device.clone(), device.new_stream().unwrap()].map(|on| on.upload(&here).unwrap());
    here.view_mut().unwrap().columns_mut().y.fill(-1.0);
    assert!(copies.iter().all(|there| have_gained(&there.download().unwrap(), 0.0)));
}

fn dropping_a_buffer_in_use_is_harmless(device: &Device) {
    for cap in [1 << 20, 0] {
        device.pinned_pool().set_cap(cap);
        device.memory_pool().set_cap(cap);
        let there = device.upload(&pinned(device, 100)).unwrap();
        let mut reused = PinnedCollection::<Vec3>::zeroed(device, 100).unwrap();
        there.queue_download(&mut reused).unwrap();
        drop(reused);
        let zeros = PinnedCollection::<Vec3>::zeroed(device, 100).unwrap();

        let mut output = PinnedCollection::zeroed(device, 100).unwrap();
        there.queue_download(&mut output).unwrap();
        drop(there);
        DeviceCollection::<Vec3>::zeroed(&device.new_stream().unwrap(), 100)
            .unwrap()
            .download()
            .unwrap();
        assert!(have_gained(&output.view().unwrap(), 0.0));
        assert!(zeros.as_bytes().unwrap().iter().all(|&byte| byte == 0));
    }
}

fn copies_on_one_pinned_buffer_keep_their_order_across_streams(device: &Device) {
    let [first, second, third] = [(); 3].map(|()| device.new_stream().unwrap());
    let zeros = DeviceCollection::<Vec3>::zeroed(&second, 100).unwrap();
    let mut here = pinned(device, 100);
    let before = first.upload(&here).unwrap();
    zeros.queue_download(&mut here).unwrap();
    let after = third.upload(&here).unwrap();
    // The last is waited for first, so that nothing else makes the others run.
    assert_eq!(after.download().unwrap().columns().y, [0.0; 100]);
    assert!(have_gained(&before.download().unwrap(), 0.0));

    before.queue_download(&mut here).unwrap();
    zeros.queue_download(&mut here).unwrap();
    second.wait().unwrap();
    assert_eq!(here.view().unwrap().columns().y, [0.0; 100]);
}

fn events_order_streams_and_measure_time(device: &Device) {
    let stream = device.new_stream().unwrap();
    assert!(stream != *device && stream == stream.clone());
    assert!(stream.name().starts_with(&format!("{}#", device.name())));

    let start = device.record().unwrap();
    start.wait().unwrap();
    std::thread::sleep(Duration::from_millis(2));
    let middle = device.record().unwrap();
    stream.queue_after(&middle).unwrap();
    let end = stream.record().unwrap();
    end.wait().unwrap();
    assert!(middle.is_done().unwrap());
    assert!(end.since(&start).unwrap() >= middle.since(&start).unwrap());
    assert!(middle.since(&start).unwrap() > Duration::ZERO);
    assert_eq!(start.since(&end).unwrap(), Duration::ZERO);
    if device.backend() != Backend::Cpu {
        let other = Device::open("cpu").unwrap().record().unwrap();
        assert_fails(end.since(&other), "an event of another device");
    }
}

fn two_streams_take_turns_with_frames(device: &Device) {
    let mut lanes = [(); 2].map(|()| {
        let there = DeviceCollection::zeroed(&device.new_stream().unwrap(), 500).unwrap();
        (pinned(device, 500), there)
    });
    for frame in 0..6 {
        let (here, there) = &mut lanes[frame % 2];
        assert!(have_gained(&here.view().unwrap(), (frame / 2) as f32));
        there.queue_upload(here).unwrap();
        jobs::axpy::queue(&mut *there, 1.0).unwrap();
        there.queue_download(here).unwrap();
    }
}

fn a_collection_moves_to_another_stream(device: &Device) {
    let mut there = device.upload(&pinned(device, 100)).unwrap();
    let streams = [device.new_stream(), Device::open(device.name()), device.new_stream()];
    for (moves, stream) in (1u8..).zip(&streams.map(Result::unwrap)) {
        jobs::axpy::queue(&mut there, 1.0).unwrap();
        there.move_to(stream).unwrap();
        assert_eq!(there.device().name(), stream.name());
        assert!(have_gained(&there.download().unwrap(), moves.into()));
    }
    if device.backend() != Backend::Cpu {
        assert_fails(there.move_to(&Device::open("cpu").unwrap()), "copy the collection");
    }
}

fn a_copy_between_streams_sees_earlier_kernels_and_no_later_ones(device: &Device) {
    for source_first in [true, false] {
        let mut source = device.upload(&points(100)).unwrap();
        let mut copy = DeviceCollection::zeroed(&device.new_stream().unwrap(), 100).unwrap();
        jobs::axpy::queue(&mut source, 1.0).unwrap();
        copy.queue_copy_from(&source).unwrap();
        jobs::axpy::queue(&mut source, 1.0).unwrap();
        if source_first {
            assert!(have_gained(&source.download().unwrap(), 2.0));
        }
        assert!(have_gained(&copy.download().unwrap(), 1.0));
    }
}

fn a_kernel_refuses_arguments_from_two_streams(device: &Device) {
    let mut here = DeviceCollection::<Vec3>::zeroed(device, 1).unwrap();
    let there = DeviceCollection::<Vec3>::zeroed(&device.new_stream().unwrap(), 1).unwrap();
    let expected =
        format!("`a` is on `{}`, but `out` is on `{}`", there.device().name(), device.name());
    assert_fails(jobs::add::run(&mut here, &there, &there), &expected);
}

fn threads_run_kernels_on_one_stream_and_on_their_own(device: &Device) {
    std::thread::scope(|scope| {
        for own_stream in [false, false, true, true] {
            scope.spawn(move || {
                let on = if own_stream { device.new_stream().unwrap() } else { device.clone() };
                let mut here = pinned(&on, 300);
                for round in 1..=10 {
                    let mut there = on.upload(&here).unwrap();
                    jobs::axpy::queue(&mut there, 1.0).unwrap();
                    there.queue_download(&mut here).unwrap();
                    assert!(have_gained(&here.view().unwrap(), round as f32));
                }
            });
        }
    });
}

fn a_failed_kernel_is_reported_by_the_download_after_it(device: &Device) {
    let (there, mut here) = (device.upload(&points(3)).unwrap(), pinned(device, 3));
    let mut values = DeviceArray::upload(device, &[1, 9]).unwrap();
    jobs::fail::queue(&mut values, 1, 5, &DeviceArray::zeroed(device, 1).unwrap()).unwrap();
    (0..3).for_each(|_| there.queue_download(&mut here).unwrap());
    assert_fails(here.view(), "kernel `fail` failed at row 1");
    device.wait().unwrap();
}

fn frames_with_no_wait_stop_allocating_and_still_report_a_failure(device: &Device) {
    let (there, mut here) = (device.upload(&points(3)).unwrap(), pinned(device, 3));
    let table = DeviceArray::zeroed(device, 1).unwrap();
    let mut frame = |value| {
        jobs::fail::queue(&mut DeviceArray::upload(device, &[value])?, 1, 5, &table)?;
        there.queue_download(&mut here)?;
        here.view().map(|_| device.pinned_pool().usage().allocations)
    };
    for _ in 0..2 {
        let warm = frame(1).unwrap();
        (0..20).for_each(|_| assert_eq!(frame(1).unwrap(), warm));
        assert_fails(frame(9), "kernel `fail` failed at row 0");
    }
}
