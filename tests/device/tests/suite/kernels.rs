//! Kernels that run, through the generated header.

#![allow(clippy::undocumented_unsafe_blocks)] // Each is a launch of a kernel written for its test.

use libtest_mimic::Trial;
use soa_core::Collection;
use soa_device_tests::rows::{
    Byte, Cell, Charge, Constants, Event, Extreme, Hit, Many, Nothing, Pair, Vec3, class, hit,
};
use soa_device_tests::{assert_fails, fill, hits, odd_names, proxy_fill, threads};
use soa_gpu::{Backend, ByRow, ByValue, Device, DeviceCollection, Grid};

pub fn trials(device: &Device, compiles: bool) -> Vec<Trial> {
    let mut trials = crate::trials! { device, compiles;
        the_fill_job_is_right,
        every_kind_of_member_is_read_and_written,
        whole_rows_move_between_collections_of_different_lengths,
        a_mutable_view_converts_to_a_shared_one,
        every_kind_of_value_is_passed,
        a_declared_struct_is_passed_by_value,
        launches_from_a_parallel_loop_do_not_deadlock,
        a_template_in_a_namespace_is_found,
        reserved_names_and_empty_members_work,
        four_hundred_columns_work,
        an_index_out_of_range_is_an_error_and_the_device_goes_on,
        an_invalid_bool_is_caught_on_download,
        barriers_and_shared_memory_work,
        each_thread_of_a_three_dimensional_grid_runs_once,
        one_kernel_is_launched_from_several_threads,
    };
    // The fakes would have to touch all of that memory to clear it.
    trials.extend(crate::trials!(device, compiles && !crate::fakes::loaded(); rows_past_four_billion_are_reached));
    let emulated = compiles && device.backend() == Backend::Emulator;
    trials.extend(crate::trials!(device, emulated; a_missing_barrier_shows_in_one_thread_order));
    trials
}

fn event(len: usize) -> Collection<Hit, Event> {
    Collection::from_fn(len, Event { total: 0, gain: 2.0 }, hit)
}

fn cells(device: &Device, len: usize) -> DeviceCollection<Cell> {
    DeviceCollection::zeroed(device, len).unwrap()
}

fn values(cells: &DeviceCollection<Cell>) -> Vec<u32> {
    cells.download().unwrap().columns().value.to_vec()
}

fn the_fill_job_is_right(device: &Device) {
    let fill_soa = device.compile(&proxy_fill().range_checks(false), "fill_soa").unwrap();
    for len in [0, 1, 100, 70_001] {
        let mut there = DeviceCollection::<fill::Row, fill::Scalars>::zeroed(device, len).unwrap();
        unsafe { fill_soa.launch(Grid::for_rows(len), (&mut there,)) }.unwrap();
        fill::verify(&there.download().unwrap().to_vec(), there.column_base(|c| c.y), 1).unwrap();
    }
}

fn every_kind_of_member_is_read_and_written(device: &Device) {
    let mut there = device.upload(&event(1000)).unwrap();
    unsafe { device.compile(&hits(), "step").unwrap().launch(Grid::for_rows(1000), (&mut there,)) }
        .unwrap();
    let back = there.download().unwrap();
    assert_eq!((*back.scalars().total, *back.scalars().gain), (1000, 2.0));
    for (i, found) in back.to_vec().into_iter().enumerate() {
        let mut expected =
            Hit { parent: there.column_base(|c| c.id).add(i), good: i % 2 == 1, ..hit(i) };
        (expected.pos.z, expected.cov[0][i % 3], expected.samples[0]) =
            (2.0 * i as f32, i as f64, i as i16);
        expected.charge = [Charge::Negative, Charge::Negative, Charge::Positive][i % 3];
        assert_eq!(found, expected);
    }
}

fn whole_rows_move_between_collections_of_different_lengths(device: &Device) {
    let (from, mut to) =
        (device.upload(&event(33)).unwrap(), DeviceCollection::<Hit>::zeroed(device, 100).unwrap());
    unsafe {
        device.compile(&hits(), "copy_rows").unwrap().launch(Grid::for_rows(33), (&from, &mut to))
    }
    .unwrap();
    let rows = to.download().unwrap().to_vec();
    for i in 0..33 {
        let changed =
            Hit { pos: Vec3 { x: 1.0, y: 2.0, z: 3.0 }, cov: [hit(i).cov[1]; 2], ..hit(i) };
        assert_eq!([rows[i], rows[i + 33], rows[i + 66]], [hit(i), hit(i), changed]);
    }
    assert_eq!(rows[99].cov, [[0.0; 3]; 2]);
}

fn a_mutable_view_converts_to_a_shared_one(device: &Device) {
    let mut there = device.upload(&event(5000)).unwrap();
    unsafe { device.compile(&hits(), "sum_ids").unwrap().launch(Grid::new(7, 64), (&mut there,)) }
        .unwrap();
    assert_eq!(*there.download().unwrap().scalars().total, 4999 * 5000 / 2);
}

fn every_kind_of_value_is_passed(device: &Device) {
    let (mut there, other) =
        (device.upload(&event(3)).unwrap(), device.upload(&event(50)).unwrap());
    let (samples, ids) = ([9i16, 8, 7, 6], other.column_base(|c| c.id).add(42));
    let arguments =
        (&mut there, true, Charge::Negative, samples, ByValue([10f32, 20.0]), ids, 1usize);
    unsafe { device.compile(&hits(), "update").unwrap().launch(Grid::new(1, 1), arguments) }
        .unwrap();
    let pos = Vec3 { x: 11.0, y: 19.0, z: 0.5 };
    let expected = Hit { pos, samples, good: true, charge: Charge::Negative, id: 42, ..hit(1) };
    assert_eq!(there.download().unwrap().to_vec(), [hit(0), expected, hit(2)]);
}

fn a_template_in_a_namespace_is_found(device: &Device) {
    let mut there = device.upload(&event(2)).unwrap();
    let scale = device.compile(&hits(), "hits::scale<double, 3>").unwrap();
    unsafe { scale.launch(Grid::new(1, 2), (&mut there, 1.5f64)) }.unwrap();
    assert_eq!(there.download().unwrap().columns().cov[0][0], [4.5; 2]);
}

fn reserved_names_and_empty_members_work(device: &Device) {
    let mut there = DeviceCollection::<class>::zeroed(device, 2).unwrap();
    unsafe {
        device.compile(&odd_names(), "odd_names").unwrap().launch(Grid::new(1, 1), (&mut there,))
    }
    .unwrap();
    let rows = there.download().unwrap().to_vec();
    let r = rows[1];
    assert_eq!(rows[0], r);
    assert_eq!(
        [r.int, r.int_, r.r#struct, r.größe, r.__device__, r.soa, r.soa_row, r.size, r.Pair],
        [1, 2, 3, 4, 5, 6, 7, 8, 9]
    );
    assert_eq!((r.narrow, r.wide), ([Pair(0.0, 0.0), Pair(10.0, 11.0)], Pair(12.0, 13.0)));
    assert_eq!((r.huge, r.extreme), (14 << 64, Extreme::NULL));
}

fn four_hundred_columns_work(device: &Device) {
    let many = device
        .upload(&Collection::from_fn(3, (), |i| Many { values: [[i as u8 * 50; 20]; 20] }))
        .unwrap();
    let mut out = DeviceCollection::<Nothing, Constants>::zeroed(device, 5).unwrap();
    unsafe {
        device
            .compile(&odd_names(), "last_of_many")
            .unwrap()
            .launch(Grid::new(1, 1), (&many, &mut out))
    }
    .unwrap();
    assert_eq!(*out.download().unwrap().scalars().found, 105);
}

fn rows_past_four_billion_are_reached(device: &Device) {
    let last = (1u64 << 32) + 7;
    let mut bytes = DeviceCollection::<Byte>::zeroed(device, last as usize + 1).unwrap();
    let mut out = DeviceCollection::<Nothing, Constants>::zeroed(device, 0).unwrap();
    let far_row = device.compile(&odd_names(), "far_row").unwrap();
    unsafe { far_row.launch(Grid::new(1, 1), (&mut bytes, last, &mut out)) }.unwrap();
    assert_eq!(*out.download().unwrap().scalars().found, last + 9);
    let past = unsafe { far_row.launch(Grid::new(1, 1), (&mut bytes, last + 1, &mut out)) };
    assert_fails(past, "index 4294967304 is out of range for length 4294967304");
}

fn an_index_out_of_range_is_an_error_and_the_device_goes_on(device: &Device) {
    let mut there = device.upload(&event(33)).unwrap();
    let kernel = device.compile(&hits(), "out_of_range").unwrap();
    for (which, index, len) in [(0i32, 33i64, 33), (0, -1, 33), (1, 40, 33), (2, 2, 2), (3, 4, 4)] {
        let result = unsafe { kernel.launch(Grid::new(1, 128), (&mut there, which, index)) };
        assert_fails(
            result,
            &format!("kernel `out_of_range`: index {index} is out of range for length {len}"),
        );
    }
    assert_eq!(there.download().unwrap().as_bytes(), event(33).as_bytes());
    unsafe { kernel.launch(Grid::new(1, 128), (&mut there, 0i32, 32i64)) }.unwrap();
    assert_eq!(*there.download().unwrap().at(32).id, 777);
}

fn an_invalid_bool_is_caught_on_download(device: &Device) {
    let mut there = device.upload(&event(2)).unwrap();
    unsafe { device.compile(&hits(), "spoil").unwrap().launch(Grid::new(1, 1), (&mut there,)) }
        .unwrap();
    assert_fails(there.download(), "column `good` holds 2 in row 1");
    assert!(there.host_parts_mut().is_err());

    let structs = soa_gpu::DeviceArray::upload(device, &event(3).to_vec()).unwrap();
    let good = structs.as_slice().base().add(2).cast::<u8>().add(std::mem::offset_of!(Hit, good));
    unsafe { device.compile(&hits(), "spoil_byte").unwrap().launch(Grid::new(1, 1), (good,)) }
        .unwrap();
    assert_fails(structs.download(), "column `good` holds 2 in row 2");
}

fn barriers_and_shared_memory_work(device: &Device) {
    let kernel = device.compile(&threads(), "reverse_blocks").unwrap();
    for threads in [1, 33, 1024] {
        let mut there = device
            .upload(&Collection::from_fn(9 * threads, (), |i| Cell { value: i as u32 }))
            .unwrap();
        unsafe { kernel.launch(Grid::new(9, threads), (&mut there,)) }.unwrap();
        let expected =
            (0..9 * threads).map(|i| (i - i % threads + threads - 1 - i % threads) as u32);
        assert!(values(&there).into_iter().eq(expected));
    }
}

fn each_thread_of_a_three_dimensional_grid_runs_once(device: &Device) {
    let (grid, len) = (Grid { blocks: [5, 3, 2], threads: [4, 7, 3] }, 30 * 84);
    let mut there = cells(device, len);
    unsafe { device.compile(&threads(), "coordinates").unwrap().launch(grid, (&mut there,)) }
        .unwrap();
    assert!(values(&there).into_iter().eq(1..=len as u32));
}

fn one_kernel_is_launched_from_several_threads(device: &Device) {
    let kernel = device.compile(&threads(), "count").unwrap();
    let launch = |len: usize| {
        let mut there = cells(device, len);
        for _ in 0..20 {
            // Only the launches over no cells fail, and each failure goes to its own thread.
            assert_eq!(unsafe { kernel.launch(Grid::new(3, 32), (&mut there,)) }.is_ok(), len > 0);
        }
        assert_eq!(values(&there), vec![20 * 96; len]);
    };
    std::thread::scope(|scope| {
        [0, 1, 0, 1].into_iter().for_each(|len| _ = scope.spawn(move || launch(len)))
    });
}

fn a_missing_barrier_shows_in_one_thread_order(device: &Device) {
    let mut there = cells(device, 4);
    unsafe {
        device.compile(&threads(), "no_barrier").unwrap().launch(Grid::new(1, 4), (&mut there,))
    }
    .unwrap();
    assert_eq!(values(&there) == [7; 4], device.name() == "emulator");
}

fn a_declared_struct_is_passed_by_value(device: &Device) {
    let mut there = device.upload(&event(2)).unwrap();
    unsafe {
        device
            .compile(&hits(), "store")
            .unwrap()
            .launch(Grid::new(1, 1), (&mut there, 1u8, ByRow(hit(50))))
    }
    .unwrap();
    assert_eq!(there.download().unwrap().to_vec(), [hit(0), hit(50)]);
}

fn launches_from_a_parallel_loop_do_not_deadlock(device: &Device) {
    let kernel = device.compile(&threads(), "count").unwrap();
    let mut all: Vec<_> = (0..200).map(|_| cells(device, 1)).collect();
    let launch = |one: &mut DeviceCollection<Cell>| {
        unsafe { kernel.launch(Grid::new(16, 64), (one,)) }.unwrap()
    };
    std::thread::scope(|scope| {
        scope.spawn(|| (0..50).for_each(|_| launch(&mut cells(device, 1))));
        soa_core::zip(&mut all).par_for_each(launch);
    });
    assert!(all.iter().all(|one| values(one) == [1024]));
}
