//! Each call to the fake drivers fails in turn.

use libtest_mimic::Trial;
use soa_core::Collection;
use soa_device_tests::rows::{Cell, Hit, Vec3, hit};
use soa_device_tests::{jobs, threads};
use soa_gpu::{
    Backend, Device, DeviceCollection, DeviceVec, Grid, PinnedCollection, Result, algorithms,
};

use crate::fakes::{take_report, with_failure};
use crate::transfers::points;

pub fn trials(device: &Device) -> Vec<Trial> {
    crate::trials! { device, true;
        in_opening,
        in_kernels,
        in_copies_to_the_host,
        in_queued_copies,
        in_copies_between_streams_and_devices,
        in_chunks,
        in_growth_and_algorithms,
    }
}

/// Runs `job` on what `prepare` makes, once for each call that it makes, with that call failing.
///
/// The error must name the call, `check` must accept what is left, and nothing may leak. A failure
/// during a release gives no error, since there is nobody to give it to.
fn sweep<S>(
    device: &Device,
    expected_calls: &[&str],
    prepare: impl Fn(&Device) -> S,
    job: impl Fn(&Device, &mut S) -> Result<()>,
    check: impl Fn(&mut S),
) {
    let (before, mut messages) = (take_report(), Vec::new());
    for calls in 0.. {
        let fresh = Device::open(device.name()).unwrap();
        let mut state = prepare(&fresh);
        let Some(outcome) = with_failure(calls, || job(&fresh, &mut state)) else { break };
        check(&mut state);
        if let Err(error) = outcome {
            let message = error.to_string();
            assert!(message.contains(" failed: refused by the fake"), "call {calls}: {message}");
            messages.push(message);
            job(&fresh, &mut state).expect("the device is still usable");
        }
        drop((state, fresh));
        assert_eq!(take_report(), before, "after call {calls}");
    }
    assert_eq!(take_report(), before);
    for call in expected_calls {
        assert!(
            messages.iter().any(|it| it.contains(call)),
            "no error named {call}: {messages:#?}"
        );
    }
}

fn in_opening(device: &Device) {
    let open = |device: &Device, (): &mut ()| Device::open(device.name()).map(drop);
    sweep(device, &["Count failed"], |_| (), open, |()| {});
}

fn in_kernels(device: &Device) {
    let job = |device: &Device, (): &mut ()| {
        let mut cells = DeviceCollection::<Cell>::zeroed(device, 1)?;
        // SAFETY: the only write is atomic.
        unsafe { device.compile(&threads(), "count")?.launch(Grid::new(1, 5), (&mut cells,)) }?;
        jobs::check_sorted::run_over(device, 1..2, &[1, 2])?;
        assert_eq!(cells.download()?.columns().value, [5]);
        Ok(())
    };
    let calls = [
        "lloc failed",
        "Memset",
        "CompileProgram",
        "ModuleLoad",
        "GetFunction",
        "GetGlobal",
        "Launch",
        "Synchronize",
    ];
    sweep(device, &calls, |_| (), job, |()| {});
}

fn gained(a: f32) -> Collection<Vec3> {
    Collection::from_fn(30, (), |i| Vec3 { x: i as f32, y: 1.0 + a * i as f32, z: 0.0 })
}

fn in_copies_to_the_host(device: &Device) {
    let job = |device: &Device, here: &mut Collection<Vec3>| {
        let mut there = device.upload(&points(30).to_vec())?;
        assert_eq!(there.to_vec()?, points(30).to_vec());
        there.view_mut().upload_from(&points(30))?;
        there.view().download_into(here)
    };
    let whole_or_untouched = |here: &mut Collection<Vec3>| {
        assert!(
            here.as_bytes() == points(30).as_bytes()
                || here.as_bytes().iter().all(|&byte| byte == 0)
        );
    };
    sweep(
        device,
        &["HtoD", "DtoH", "Host", "Launch"],
        |_| Collection::zeroed(30),
        job,
        whole_or_untouched,
    );
}

fn in_queued_copies(device: &Device) {
    let prepare = |device: &Device| {
        let input = PinnedCollection::from_slice(device, &points(30), ()).unwrap();
        (input, PinnedCollection::zeroed(device, 30).unwrap())
    };
    let job = |device: &Device, (input, output): &mut (PinnedCollection<Vec3>, _)| {
        let stream = device.new_stream()?;
        let start = device.record()?;
        let mut there = device.upload(input)?;
        there.move_to(&stream)?;
        jobs::axpy::queue(&mut there, 2.0)?;
        there.queue_download(output)?;
        let end = stream.record()?;
        end.is_done().and_then(|_| end.since(&start))?;
        assert!(PinnedCollection::as_bytes(output)? == gained(2.0).as_bytes());
        input.wait()
    };
    let calls = [
        "StreamCreate",
        "EventCreate",
        "EventRecord",
        "StreamWaitEvent",
        "EventQuery",
        "EventSynchronize",
        "ElapsedTime",
    ];
    sweep(device, &calls, prepare, job, |(input, ..)| {
        assert!(input.as_bytes().unwrap() == points(30).as_bytes());
    });
}

fn in_copies_between_streams_and_devices(device: &Device) {
    let prepare = |device: &Device| {
        let others = [device.new_stream().unwrap(), Device::open("cuda:0").unwrap()];
        let copies = others.map(|other| DeviceCollection::zeroed(&other, 30).unwrap());
        (device.upload(&points(30)).unwrap(), copies)
    };
    let job =
        |_: &Device,
         (source, copies): &mut (DeviceCollection<Vec3>, [DeviceCollection<Vec3>; 2])| {
            copies.iter_mut().try_for_each(|copy| {
                copy.copy_from(source)?;
                assert!(copy.download()?.as_bytes() == points(30).as_bytes());
                Ok(())
            })
        };
    let across = if device.backend() == Backend::Cuda { "PeerAsync" } else { "HtoD" };
    sweep(device, &["DtoD", across, "StreamWaitEvent"], prepare, job, |(source, _)| {
        assert!(source.download().unwrap().as_bytes() == points(30).as_bytes());
    });
}

fn in_chunks(device: &Device) {
    let job = |device: &Device, (rows, done): &mut (Collection<Vec3>, usize)| {
        (*rows, *done) = (points(30), 0);
        let chunks = device.chunks().rows(10).progress(|it| *done = it.done);
        chunks.update(rows, |chunk, _| jobs::axpy::queue(chunk, 2.0))
    };
    sweep(
        device,
        &["in the chunk of rows 20..30", "DtoH"],
        |_| (points(30), 0),
        job,
        |(rows, done)| {
            let expected = [&gained(2.0).to_vec()[..*done], &points(30).to_vec()[*done..]].concat();
            assert_eq!(rows.to_vec(), expected);
        },
    );
}

fn in_growth_and_algorithms(device: &Device) {
    let hits = Collection::from_fn(10, (), hit);
    let prepare = |device: &Device| {
        let mut list = DeviceVec::<Hit>::with_capacity(device, 10).unwrap();
        list.extend(&hits).unwrap();
        (list, device.upload(&hits).unwrap())
    };
    let job = |device: &Device, (list, source): &mut (DeviceVec<Hit>, DeviceCollection<Hit>)| {
        list.extend(&hits)?;
        let mut good = DeviceVec::with_capacity(device, 10)?;
        algorithms::filter(&mut good, &*source, source.column(|c| c.good)?)?;
        assert_eq!(good.download()?.columns().id, [0, 2, 4, 6, 8]);
        Ok(())
    };
    sweep(device, &["DtoD", "HtoD", "Launch"], prepare, job, |(list, _)| {
        let rows = list.download().unwrap().to_vec();
        assert!(rows == hits.to_vec() || rows == hits.to_vec().repeat(2));
    });
}
