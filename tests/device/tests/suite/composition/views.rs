//! Projections, blocks, splits and chains.

use libtest_mimic::Trial;
use soa_core::{Blocks, Chain, Collection, Soa, SoaVec};
use soa_device_tests::assert_fails;
use soa_device_tests::composed::{Flag, Position, Push, Step, flatten, shift};
use soa_device_tests::rows::{Event, Hit, hit};
use soa_gpu::{Device, DeviceBlocks, DeviceChain, DeviceCollection, DeviceProjector, DeviceVec};

use super::{hits, upload};

pub fn trials(device: &Device, runs_rows: bool) -> Vec<Trial> {
    let mut all = crate::trials![device, true;
        a_bad_projection_names_its_cause,
        blocks_have_the_bytes_of_the_hosts,
        offsets_split_a_view,
    ];
    all.extend(crate::trials![device, runs_rows;
        disjoint_projections_meet_in_one_kernel,
        a_chain_gives_the_right_row_for_every_index,
    ]);
    all
}

fn disjoint_projections_meet_in_one_kernel(device: &Device) {
    let mut there = upload(device, &hits(0..70));
    let steps = device.upload(&Collection::from_fn(67, (), |_| Step { step: 2.0 })).unwrap();
    let mut columns = DeviceProjector::new().with_mut(there.view_mut().slice(3..)).with(&steps);
    let (push, place) = (columns.view::<Push>().unwrap(), columns.view_mut::<Position>().unwrap());
    shift::run(push, place, columns.view_mut::<Flag>().unwrap()).unwrap();

    let copy = DeviceCollection::try_from(push).unwrap().download().unwrap();
    assert_eq!(
        (copy.columns().step, copy.columns().id),
        (&[2.0; 67][..], &Vec::from_iter(3..70)[..])
    );
    let mut expected = hits(0..70);
    for hit in &mut expected[3..] {
        (hit.pos.z, hit.good) = (0.5 + 2.0 * hit.id as f32, true);
    }
    assert_eq!(there.download().unwrap().to_vec(), expected);

    let mut live = DeviceVec::with_capacity(device, 10).unwrap();
    live.extend(&SoaVec::from([hit(0), hit(1)])).unwrap();
    let flags = live.view().project::<Flag>().unwrap().fixed().unwrap().download().unwrap();
    assert_eq!(flags.columns().good, [true, false]);
}

fn a_bad_projection_names_its_cause(device: &Device) {
    #[derive(Soa)]
    #[soa(pod)]
    struct Signed {
        id: i32,
    }
    let (mut there, short) = (upload(device, &hits(0..3)), upload(device, &[Step { step: 1.0 }]));
    assert_fails(there.project::<Push>(), "column `step`: no source has");
    assert_fails(there.project_mut::<Signed>(), "column `id` as `i32`: it holds `u32`");
    let both = || DeviceProjector::new().with(&there);
    assert_fails(both().with(&there).view::<Flag>(), "more than one source");
    assert_fails(both().view_mut::<Flag>(), "both shared and mutable");
    assert_fails(both().with(&short).view::<Push>(), "has 1 rows, but those before it have 3");
    assert_fails(DeviceProjector::new().view::<Flag>(), "needs a source");
    let far = DeviceCollection::<Step>::zeroed(&device.new_stream().unwrap(), 3).unwrap();
    assert_fails(both().with(&far).view::<Push>(), "must be on one `Device`");

    let mut columns = DeviceProjector::new().with_mut(&mut there);
    columns.view_mut::<Flag>().unwrap();
    assert_fails(columns.view::<Hit>(), "column `good`: it would be both shared and mutable");
}

pub type Three = (Collection<Hit, Event>, Collection<u8>, Collection<u32>);

pub fn three(len: usize) -> Blocks<Three> {
    let first = Collection::from_fn(len, Event { total: 1000, gain: 0.5 }, hit);
    let last = Collection::from_structs(&[3, 0, 5], ());
    Blocks::from_collections((&first, &Collection::zeroed(0), &last))
}

fn blocks_have_the_bytes_of_the_hosts(device: &Device) {
    let here = three(33);
    let mut there = device.upload(&here).unwrap();
    assert_eq!((there.lens(), there.offsets()), (here.lens(), here.offsets()));
    assert_eq!(there.download().unwrap().as_bytes(), here.as_bytes());
    let (first, none, last) = there.blocks();
    assert!([first, first].iter().all(|copy| copy.rows.device() == device));
    assert_eq!(first.rows.download().unwrap().to_vec(), hits(0..33));
    assert_eq!((first.scalars.download().unwrap().total, none.rows.len()), (1000, 0));
    assert_eq!(last.rows.download().unwrap().columns(), [3, 0, 5]);

    there.blocks_mut().2.rows.slice(1..2).upload_from(&SoaVec::from([9])).unwrap();
    assert_eq!(there.download().unwrap().blocks().2.rows.columns(), [3, 9, 5]);
    assert_fails(there.upload_from(&three(34)), "blocks of [34, 0, 3] rows on the host to");
    there.upload_from(&here).unwrap();
    assert_eq!(there.download().unwrap().as_bytes(), here.as_bytes());

    drop(there);
    let zeros = DeviceBlocks::<Three>::zeroed(device, here.lens()).unwrap().download().unwrap();
    assert_eq!(zeros.as_bytes(), vec![0; here.as_bytes().len()]);
    assert_fails(DeviceBlocks::<Three>::zeroed(device, [1, usize::MAX, 1]), "capacity overflow");
}

fn offsets_split_a_view(device: &Device) {
    let mut there = upload(device, &hits(0..8));
    let parts = Vec::from_iter(there.view_mut().split_by_offsets(&[1, 3, 3, 5]).unwrap());
    let [first, empty, mut last] = parts.try_into().unwrap();
    assert!(empty.is_empty());
    last.copy_from(first.share()).unwrap();
    assert_eq!(there.download().unwrap().columns().id, [0, 1, 2, 1, 2, 5, 6, 7]);

    assert_eq!(there.view().split_by_offsets::<u32>(&[]).unwrap().len(), 0);
    assert_fails(there.view().split_by_offsets(&[2, 1]), "offset 1 is 1, but must be from 2 to 8");
    assert_fails(there.view().split_by_offsets(&[0, 9]), "offset 1 is 9");
    assert_fails(there.view().split_by_offsets(&[-1, 2]), "offset 0 is -1");
}

fn a_chain_gives_the_right_row_for_every_index(device: &Device) {
    let here = Collection::from_structs(&hits(0..40), ());
    let there = device.upload(&here).unwrap();
    let cases: [&[(usize, usize)]; 3] = [
        &[(1, 40)],
        &[(30, 33), (0, 1), (5, 25)],
        &[(0, 0), (0, 0), (9, 12), (4, 4), (39, 40), (7, 7), (7, 7), (0, 35), (40, 40)],
    ];
    for ranges in cases {
        let mut expected = Vec::new();
        for (view, &(start, end)) in ranges.iter().enumerate() {
            let rows = (0..).zip(hits(start..end));
            expected.extend(rows.map(|(row, mut hit)| {
                hit.samples[..2].copy_from_slice(&[view as i16, row]);
                hit
            }));
        }
        let len = expected.len();
        let chain =
            DeviceChain::new(device, ranges.iter().map(|it| there.view().slice(it.0..it.1)));
        let chain = chain.unwrap();
        assert_eq!(
            (chain.len(), chain.locate(len), chain.views().len()),
            (len, None, ranges.len())
        );
        let mut out = DeviceCollection::<Hit>::zeroed(device, len + 1).unwrap();
        let past = format!("row {len}: index {len} is out of range for length {len}");
        assert_fails(flatten::run(&mut out, &chain), &past);
        assert_eq!(out.download().unwrap().to_vec()[..len], expected);

        let mut out = Collection::<Hit>::zeroed(len);
        let chain = Chain::new(ranges.iter().map(|it| here.slice(it.0..it.1)));
        flatten::run(&mut out, &chain).unwrap();
        assert_eq!(out.to_vec(), expected);
    }
    let (none, mut out) = (DeviceChain::<Hit>::new(device, []).unwrap(), upload(device, &[hit(0)]));
    assert_fails(flatten::run(&mut out, &none), "index 0 is out of range for length 0");
    let stream = device.new_stream().unwrap();
    assert_fails(DeviceChain::new(&stream, [there.view()]), "must be on one `Device`");
}
