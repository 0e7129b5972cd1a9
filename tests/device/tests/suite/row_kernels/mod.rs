//! Row kernels: each kind of argument.

mod failures;

use libtest_mimic::Trial;
use soa_core::{Collection, SoaVec};
use soa_device_tests::jobs::{self, Entry};
use soa_device_tests::rows::{Event, Hit, Vec3, Vec3Columns, class, hit};
use soa_device_tests::{assert_fails, fill};
use soa_gpu::{Device, DeviceArray, DeviceCollection, DevicePtr};

const LENGTHS: [usize; 6] = [0, 1, 3, 17, 1024, 5003];

pub fn trials(device: &Device, can_run: bool) -> Vec<Trial> {
    let mut all = crate::trials! { device, can_run;
        the_fill_job_runs_on_columns_and_on_structs,
        rows_of_three_collections_are_added,
        tiles_of_different_sizes_join_columns,
        every_sub_range_changes_its_own_rows_alone,
        the_result_is_that_of_the_plain_function,
        run_time_indices_reach_flattened_and_whole_arrays,
        two_of_four_hundred_columns_are_used,
        a_table_comes_from_the_host_or_the_device,
        neighbours_are_read_while_another_column_is_written,
        a_column_is_not_lent_twice,
        each_index_owns_several_rows,
        mutable_scalars_run_once,
        a_bare_range_gives_its_own_indices,
        reserved_names_and_empty_members_work,
    };
    all.extend(failures::trials(device, can_run));
    all
}

fn point(i: usize) -> Vec3 {
    Vec3 { x: i as f32 / 3.0, y: 0.7 * i as f32, z: -1.0 }
}

fn points(device: &Device, len: usize) -> DeviceCollection<Vec3> {
    device.upload(&Collection::from_fn(len, (), point)).unwrap()
}

fn event(len: usize) -> Collection<Hit, Event> {
    Collection::from_fn(len, Event { total: 5, gain: 0.3 }, hit)
}

fn the_fill_job_runs_on_columns_and_on_structs(device: &Device) {
    for len in LENGTHS {
        let (mut soa, mut aos) = (
            DeviceCollection::<fill::Row, fill::Scalars>::zeroed(device, len).unwrap(),
            DeviceArray::zeroed(device, len).unwrap(),
        );
        let y = soa.column_base(|c| c.y);
        fill::fill::run(&mut soa, y, 1).unwrap();
        fill::fill::run(&mut aos, y, 5).unwrap();
        fill::verify(&soa.download().unwrap().to_vec(), y, 1).unwrap();
        fill::verify(&aos.download().unwrap(), y, 5).unwrap();
    }
}

fn tiles_of_different_sizes_join_columns(device: &Device) {
    use soa_core::Tiled;
    use soa_gpu::DeviceTiled;

    for len in LENGTHS {
        let rows: Vec<_> = (0..len).map(point).collect();
        let (mut here, small) = (Tiled::<_, 32>::from(&rows[..]), Tiled::<_, 4>::from(&rows[..]));
        let mut there = DeviceTiled::upload(device, &here).unwrap();
        jobs::add::run(
            &mut there,
            &DeviceTiled::upload(device, &small).unwrap(),
            &points(device, len),
        )
        .unwrap();
        jobs::add::run(&mut here, &small, &rows).unwrap();
        let expected: Vec<_> = rows.iter().map(|&p| Vec3 { z: p.x + p.y, ..p }).collect();
        assert!(there.download().unwrap().to_vec() == expected && here.to_vec() == expected);
    }
}

fn rows_of_three_collections_are_added(device: &Device) {
    for len in LENGTHS {
        let (mut out, a) = (points(device, len), points(device, len));
        let b = DeviceArray::upload(device, &(0..len).map(point).collect::<Vec<_>>()).unwrap();
        jobs::add::run(&mut out, &a, &b).unwrap();
        let expected = (0..len).map(point).map(|p| Vec3 { z: p.x + p.y, ..p });
        assert!(out.download().unwrap().to_vec().into_iter().eq(expected));
    }
}

fn every_sub_range_changes_its_own_rows_alone(device: &Device) {
    for (start, end) in [(0, 100), (0, 37), (1, 99), (4, 41), (16, 83), (50, 50)] {
        let mut there = points(device, 100);
        jobs::axpy::run(there.view_mut().slice(start..end), 0.1).unwrap();
        let expected = (0..100).map(|i| Vec3 {
            y: point(i).y + if (start..end).contains(&i) { 0.1 * point(i).x } else { 0.0 },
            ..point(i)
        });
        assert!(there.download().unwrap().to_vec().into_iter().eq(expected));

        let mut bytes = DeviceArray::upload(device, &[200u8; 228]).unwrap();
        let (head, tail) = bytes.as_mut_slice().split_at(128);
        jobs::brighten::run(head.slice(start..end), tail.slice(start..end)).unwrap();
        let expected = (0..228).map(|i| if (start..end).contains(&i) { 255 } else { 200 });
        assert!(bytes.download().unwrap().into_iter().eq(expected));
    }
}

fn the_result_is_that_of_the_plain_function(device: &Device) {
    let (shift, ids) = (point(10), DevicePtr::new(4096));
    let (mut expected, mut host, mut there) =
        (event(1001), event(1001), device.upload(&event(1001)).unwrap());
    let scalars = event(0);
    expected
        .iter_mut()
        .enumerate()
        .for_each(|(i, hit)| jobs::step(i, hit, scalars.scalars(), shift, ids));

    let (rows, scalars) = host.parts_mut();
    jobs::step::run(rows, scalars, shift, ids).unwrap();
    let (rows, scalars) = there.parts_mut();
    jobs::step::run(rows, scalars, shift, ids).unwrap();
    assert!(
        host.as_bytes() == expected.as_bytes()
            && there.download().unwrap().as_bytes() == expected.as_bytes()
    );
}

fn run_time_indices_reach_flattened_and_whole_arrays(device: &Device) {
    let (mut expected, mut structs, mut there) =
        (SoaVec::from(&*event(99)), event(99).to_vec(), device.upload(&event(99)).unwrap());
    expected.iter_mut().enumerate().for_each(|(i, hit)| jobs::transpose_part(i, hit));
    jobs::transpose_part::run(&mut structs).unwrap();
    jobs::transpose_part::run(&mut there).unwrap();
    assert_eq!(
        [structs, there.download().unwrap().to_vec()],
        [expected.to_vec(), expected.to_vec()]
    );
}

fn two_of_four_hundred_columns_are_used(device: &Device) {
    let mut there = device.upload(&Collection::from_fn(70, (), jobs::many)).unwrap();
    jobs::two_of_many::run(&mut there).unwrap();
    let back = there.download().unwrap();
    assert!((0..70).all(
        |i| (*back.at(i).values[19][19], *back.at(i).values[19][18]) == (2 * i as u8, i as u8)
    ));
}

fn a_table_comes_from_the_host_or_the_device(device: &Device) {
    let entry = |i: i16| Entry { on: i != 1, gain: f64::from(i) / 2.0, offset: -i };
    let (table, extra) = ([0, 1, 2, 3].map(entry), [10, 20].map(entry));
    let resident = DeviceArray::upload(device, &table).unwrap();
    type Way<'a> = &'a dyn Fn(&mut DeviceCollection<Hit, Event>) -> soa_gpu::Result<()>;
    let ways: [Way<'_>; 4] = [
        &|hits| jobs::look_up::run(hits, &table, extra),
        &|hits| jobs::look_up::run(hits, &table[..], extra),
        &|hits| jobs::look_up::queue(hits, &table.to_vec(), extra),
        &|hits| jobs::look_up::run(hits, &resident, extra),
    ];
    for way in ways {
        let mut there = device.upload(&event(4)).unwrap();
        way(&mut there).unwrap();
        assert_eq!(there.download().unwrap().columns().cov[0][0], [0.0, -10.0, -1.0, -1.5]);
    }
    assert_eq!(resident.download().unwrap(), table);
}

fn neighbours_are_read_while_another_column_is_written(device: &Device) {
    let mut there = device.upload(&event(50)).unwrap();
    let mut columns = there.view_mut().split();
    let reordered = columns.rows(|c| Vec3Columns { x: c.pos.x, y: c.pos.y, z: c.pos.x }).unwrap();
    jobs::smooth::run(columns.column_mut(|c| c.pos.z).unwrap(), reordered).unwrap();
    let expected =
        (0..50).map(|i: usize| i as f32 - ((i + 1) % 50) as f32 + i.saturating_sub(1) as f32);
    assert!(there.download().unwrap().columns().pos.z.iter().copied().eq(expected));

    jobs::axpy::run(there.view_mut().split().rows_mut(|c| c.pos).unwrap(), 1.0).unwrap();
    assert_eq!(there.download().unwrap().columns().pos.y, [0.0; 50]);
}

fn a_column_is_not_lent_twice(device: &Device) {
    let mut there = device.upload(&event(5)).unwrap();
    let mut columns = there.view_mut().split();
    assert!(
        columns.column(|c| c.pos.y).is_ok()
            && columns.column(|c| c.pos.y).is_ok()
            && columns.column_mut(|c| c.id).is_ok()
    );
    assert_fails(columns.rows_mut(|c| c.pos), "column `pos.y` is already borrowed");
    assert_fails(columns.column(|c| c.id), "column `id` is already borrowed");
    assert_fails(
        columns.rows_mut(|c| Vec3Columns { x: c.pos.x, y: c.pos.z, z: c.pos.x }),
        "column `pos.x` is already borrowed",
    );
    assert_fails(
        columns.column_mut(|c| c.samples.as_flattened()),
        "must return columns that it was given",
    );
    assert_fails(columns.column(|_| &[1.0f32][..]), "must return columns that it was given");
    assert_eq!(columns.column_mut(|c| c.pos.x).unwrap().len(), 5);
}

fn each_index_owns_several_rows(device: &Device) {
    let zero = Collection::<Hit>::zeroed(1).to_vec()[0];
    let expected: Vec<_> = (0..33)
        .flat_map(|i| [Hit { id: i as u32 + 1000, ..hit(i) }, Hit { id: i as u32, ..zero }, zero])
        .collect();
    let from = device.upload(&event(33)).unwrap();
    let (mut soa, mut aos) = (
        DeviceCollection::<Hit>::zeroed(device, 99).unwrap(),
        DeviceArray::zeroed(device, 99).unwrap(),
    );
    jobs::spread::run(&mut soa, &from).unwrap();
    jobs::spread::run(&mut aos, &from).unwrap();
    assert!(soa.download().unwrap().to_vec() == expected && aos.download().unwrap() == expected);
    assert_fails(
        jobs::spread::run(soa.view_mut().slice(1..), &from),
        "`copies` has 98 rows, which is no multiple of 3",
    );
    assert_fails(
        jobs::spread::run(soa.view_mut().slice(3..), &from),
        "`hit` has 33 rows, but to match `copies` it needs 32",
    );
}

fn mutable_scalars_run_once(device: &Device) {
    let (mut host, mut there) = (event(100), device.upload(&event(100)).unwrap());
    let (rows, scalars) = there.parts_mut();
    jobs::total::run(scalars, rows).unwrap();
    let (rows, scalars) = host.parts_mut();
    jobs::total::run(scalars, rows).unwrap();
    assert_eq!([*there.download().unwrap().scalars().total, *host.scalars().total], [4955; 2]);
}

fn a_bare_range_gives_its_own_indices(device: &Device) {
    let mut out = DeviceArray::<u64>::zeroed(device, 70).unwrap();
    jobs::number::run_over(device, 1 << 45..(1 << 45) + 70, &mut out).unwrap();
    assert!(out.download().unwrap().into_iter().eq((0..70).map(|i| (1 << 45) + i)));
    jobs::check_sorted::run_over(device, 1..4, &[1, 2, 2, 3]).unwrap();
    assert_fails(
        jobs::check_sorted::run_over(device, 1..4, &[1, 2, 0, 3]),
        "failed at row 2: the values are not sorted",
    );
    assert_fails(jobs::check_sorted::run_over(device, 0..1 << 40, &[1]), "fewer than 2^40 rows");
}

fn reserved_names_and_empty_members_work(device: &Device) {
    let mut there = DeviceCollection::<class>::zeroed(device, 20).unwrap();
    jobs::odd_names::run(&mut there, 10).unwrap();
    let expected =
        class { größe: 16, huge: 1 << 100, ..Collection::<class>::zeroed(1).to_vec()[0] };
    assert_eq!(there.download().unwrap().to_vec(), [expected; 20]);
}
