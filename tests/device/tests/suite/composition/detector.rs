//! The detector example, against a flood fill on the host.

use libtest_mimic::Trial;
use soa_core::Collection;
use soa_device_tests::assert_fails;
use soa_device_tests::composed::detector::{
    BIN_WIDTH, BINS, Event, Found, Hit, Module, SIDE, WINDOW, calibrate, with_columns, with_structs,
};
use soa_gpu::Device;

use super::noise;
use crate::fakes;

const MODULES: usize = 6;

pub fn trials(device: &Device, can_run: bool) -> Vec<Trial> {
    crate::trials![device, can_run; both_layouts_find_the_clusters]
}

/// Modules from crowded to sparse, and one with no hits. Some pixels fire twice.
fn readout(len: usize) -> (Vec<Hit>, Vec<Module>) {
    let hit = |i: usize| {
        let [a, b, x, y, adc, time] = std::array::from_fn(|k| noise(6 * i + k));
        Hit {
            module: [0, 1, 2, 4, 5][(a % 5) * (b % 5) / 4],
            x: x as u8 % SIDE,
            y: y as u8 % SIDE,
            adc: (adc % 1000) as u16,
            time: (time % 29) as f32 - 14.0,
            charge: 0,
        }
    };
    let module = |m| Module { pedestal: 100.0 + m as f32, gain: 9.5, threshold: 300 * m as u32 };
    ((0..len).map(hit).collect(), (0..MODULES).map(module).collect())
}

fn flood_fill(hits: &[Hit], modules: &[Module]) -> (Vec<Found>, [u32; BINS]) {
    let (mut all, mut spectrum) = (Vec::new(), [0; BINS]);
    for (m, module) in modules.iter().enumerate() {
        let charge = |hit: &Hit| ((f32::from(hit.adc) - module.pedestal) * module.gain) as u32;
        let own = hits.iter().filter(|it| usize::from(it.module) == m && it.time.abs() <= WINDOW);
        let mut left: Vec<_> = own.filter(|it| charge(it) >= module.threshold).collect();
        let mut found = Found { hits: left.len() as u32, clusters: 0 };
        while let Some(seed) = left.pop() {
            let (mut edge, mut total) = (vec![seed], 0);
            while let Some(hit) = edge.pop() {
                total += charge(hit);
                edge.extend(
                    left.extract_if(.., |it| it.x.abs_diff(hit.x).max(it.y.abs_diff(hit.y)) <= 1),
                );
            }
            found.clusters += 1;
            spectrum[(BINS - 1).min((total / BIN_WIDTH) as usize)] += 1;
        }
        all.push(found);
    }
    (all, spectrum)
}

/// The pipeline calls for no more waits than its upload and its download do with one kernel between them.
fn waits_only_for_its_copies(device: &Device, event: &Event) {
    let counted = [c"Synchronize", c"HtoD", c"DtoH"];
    let copies = fakes::count_calls(counted, || {
        let mut there = device.upload(event).unwrap();
        let (hits, modules) = there.blocks_mut();
        calibrate::queue(hits.rows, modules.rows).unwrap();
        there.download().unwrap();
    });
    assert_eq!(fakes::count_calls(counted, || drop(with_columns(device, event).unwrap())), copies);
}

fn both_layouts_find_the_clusters(device: &Device) {
    let event = |hits: &[Hit], modules: &Collection<Module>| {
        Event::from_collections((&Collection::from_structs(hits, ()), modules))
    };
    for len in [0, 3000] {
        let (hits, modules) = readout(len);
        let (expected, spectrum) = flood_fill(&hits, &modules);
        assert!(len == 0 || spectrum.iter().filter(|&&count| count > 0).count() > BINS / 2);
        let modules = Collection::from_structs(&modules, ());
        let summary = with_columns(device, &event(&hits, &modules)).unwrap();
        assert_eq!(summary.blocks().0.rows.to_vec(), expected);
        assert_eq!(summary.blocks().1.rows.columns(), spectrum);
        assert_eq!(with_structs(device, &hits, &modules).unwrap().as_bytes(), summary.as_bytes());
    }
    let (mut hits, modules) = readout(10);
    if fakes::loaded() {
        waits_only_for_its_copies(device, &event(&hits, &Collection::from_structs(&modules, ())));
    }
    hits[7] = Hit { x: SIDE, adc: 999, time: 0.0, ..hits[7] };
    let result = with_columns(device, &event(&hits, &Collection::from_structs(&modules, ())));
    assert_fails(result, "kernel `cluster_columns`: index 64 is out of range for length 64");
    hits[4].module = MODULES as u16;
    let result = with_columns(device, &event(&hits, &Collection::from_structs(&modules, ())));
    assert_fails(result, "kernel `calibrate` failed at row 4: index 6 is out of range");
}
