//! Every kind of borrow as the argument of a C++ kernel, launched and queued.

use libtest_mimic::Trial;
use soa_core::SoaVec;
use soa_device_tests::assert_fails;
use soa_device_tests::composed::source;
use soa_device_tests::rows::{Event, Hit};
use soa_gpu::{
    Argument, Device, DeviceArray, DeviceBlock, DeviceChain, DeviceCollection, DeviceVec, Grid,
    Kernel, Result,
};

use super::views::three;
use super::{hits, upload};

pub fn trials(device: &Device, compiles: bool) -> Vec<Trial> {
    crate::trials![device, compiles; cpp_takes_every_kind_of_borrow]
}

/// Its parts share one compilation.
fn cpp_takes_every_kind_of_borrow(device: &Device) {
    let kernel = device.compile(&source(), "composed").unwrap();
    borrows_reach_the_kernel(device, &kernel);
    live_lengths_are_read_and_checked(device, &kernel);
    a_queued_failure_surfaces_once_at_the_next_wait(device, &kernel);
    parts_from_elsewhere_are_refused(device, &kernel);
}

fn borrows_reach_the_kernel(device: &Device, kernel: &Kernel) {
    let mut none = DeviceVec::<Hit>::with_capacity(device, 0).unwrap();
    let (mut blocks, mut there) = (device.upload(&three(4)).unwrap(), upload(device, &hits(0..9)));
    let mut views = Vec::from_iter(there.view_mut().split_by_offsets(&[0, 0, 4, 4, 9]).unwrap());
    views.reverse();
    let mut chain = DeviceChain::new(device, views).unwrap();
    let (mut ids, mut offsets) = (upload(device, &[0_u32; 6]), upload(device, &[0_u32, 2, 2, 5]));
    let (mut block, _, firsts) = blocks.blocks_mut();

    let mut launch = |offsets: &DeviceCollection<u32>, keys| {
        let runs = ids.view_mut().with_offsets(offsets.column(|c| c).unwrap()).unwrap();
        // SAFETY: each thread has its own run and its own hits, and only the first writes the scalars.
        unsafe {
            kernel
                .launch(Grid::new(1, keys), (runs, &mut chain, &mut block, &firsts.rows, &mut none))
        }
    };
    launch(&offsets, 3).unwrap();
    offsets.view_mut().upload_from(&SoaVec::from([7, 7, 7, 7])).unwrap();
    assert_fails(launch(&offsets, 1), "index 6 is out of range for length 6");
    offsets.view_mut().upload_from(&SoaVec::from([3, 2, 2, 2])).unwrap();
    assert_fails(launch(&offsets, 1), "index 3 is out of range for length 2");
    assert_fails(launch(&upload(device, &[]), 1), "index 0 is out of range for length 0");

    let runs = ids.view().with_offsets(offsets.column(|c| c).unwrap()).unwrap();
    // SAFETY: it is refused.
    let shared =
        unsafe { kernel.launch(Grid::new(1, 1), (runs, &chain, &block, &firsts.rows, &mut none)) };
    assert_fails(
        shared,
        "parameter 1 is AssociationMut<u32>, but the argument is Association<u32>",
    );

    drop(chain);
    assert_eq!(ids.download().unwrap().columns(), [7, 8, 0, 1, 2, 0]);
    assert_eq!(there.download().unwrap().columns().pos.z, [2., 2., 2., 0.5, 0.5, 0.5, 0.5, 0., 0.]);
    let Event { total, gain } = blocks.blocks().0.scalars.download().unwrap();
    assert_eq!((total, gain), (1006, 3.0 + 5.0 + 2.0 + 9.0));
}

/// Queues the kernel so that it only adds 100 to the ids of `live`. The other arguments are dropped at once.
fn mark(kernel: &Kernel, [rows, scalars]: [&Device; 2], live: impl Argument) -> Result<()> {
    let [mut first, mut second] =
        [rows, scalars].map(|it| DeviceCollection::<Hit, Event>::zeroed(it, 0).unwrap());
    let block = DeviceBlock { rows: first.view_mut(), scalars: second.scalars_mut() };
    let (mut ids, offsets) =
        (DeviceCollection::<u32>::zeroed(rows, 0)?, DeviceArray::zeroed(rows, 2)?);
    let runs = ids.view_mut().with_offsets(offsets.as_slice())?;
    let chain = DeviceChain::<Hit, true>::new(rows, [])?;
    // SAFETY: there is one thread, and it checks every index.
    unsafe { kernel.queue(Grid::new(1, 1), (runs, chain, block, offsets.as_slice(), live)) }
}

/// Marks as many of `rows` as a number on the device says.
fn mark_first(kernel: &Kernel, rows: &mut DeviceCollection<Hit>, len: i32) {
    let device = &rows.device().clone();
    // A second number shows a read that is too wide.
    let len = DeviceArray::upload(device, &[len, 1]).unwrap();
    mark(kernel, [device; 2], rows.view_mut().with_len(len.as_slice().slice(..1)).unwrap())
        .unwrap();
}

fn live_lengths_are_read_and_checked(device: &Device, kernel: &Kernel) {
    let mut vector = DeviceVec::with_capacity(device, 5).unwrap();
    vector.extend(&SoaVec::from(&hits(0..2)[..])).unwrap();
    mark(kernel, [device; 2], &mut vector).unwrap();
    mark(kernel, [device; 2], vector.as_vec_mut()).unwrap();
    assert_eq!(vector.download().unwrap().columns().id, [200, 201]);
    assert_fails(
        mark(kernel, [device; 2], &vector),
        "5 is LiveMut<Hit>, but the argument is Live<Hit>",
    );

    let pairs = soa_core::Association::from_pairs(1, hits(0..2).into_iter().map(|it| (0, it)));
    let mut full = device.upload(&pairs.unwrap()).unwrap();
    mark(kernel, [device; 2], full.content_mut()).unwrap();
    assert_eq!(full.download().unwrap().content().columns().id, [100, 101]);

    let mut rows = upload(device, &hits(0..3));
    mark_first(kernel, &mut rows, 2);
    mark_first(kernel, &mut rows, -1);
    assert_fails(device.wait(), "is out of range for length 3");
    assert_eq!(rows.download().unwrap().columns().id, [100, 101, 2]);
}

fn a_queued_failure_surfaces_once_at_the_next_wait(device: &Device, kernel: &Kernel) {
    let mut rows = upload(device, &hits(0..3));
    for len in [1, 5, 9, 2] {
        mark_first(kernel, &mut rows, len);
    }
    assert_fails(rows.download(), "kernel `composed`: index 4 is out of range for length 3");
    assert_eq!(rows.download().unwrap().columns().id, [200, 101, 2]);

    let mut pinned = soa_gpu::PinnedCollection::zeroed(device, 3).unwrap();
    mark_first(kernel, &mut rows, 4);
    rows.queue_download(&mut pinned).unwrap();
    assert_fails(pinned.view(), "kernel `composed`: index 3 is out of range for length 3");
    mark_first(kernel, &mut rows, 3);
    assert_eq!(rows.download().unwrap().columns().id, [300, 201, 102]);
}

fn parts_from_elsewhere_are_refused(device: &Device, kernel: &Kernel) {
    let mut vector = DeviceVec::<Hit>::with_capacity(device, 1).unwrap();
    let (stream, twin) = (device.new_stream().unwrap(), Device::open(device.name()).unwrap());
    let far = format!("argument 3 is on `{}`, but the kernel is on", stream.name());
    assert_fails(mark(kernel, [device, &stream], &mut vector), &far);
    assert_fails(mark(kernel, [&twin; 2], &mut vector), "opened separately");
}
