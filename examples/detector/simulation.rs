//! Made-up readout: particles that cross the modules, among noise and hits of other collisions.

use fastrand::Rng;

use crate::reconstruction::{Hit, Module, SIDE, WINDOW};

/// The particles that cross a module, and its pixels that fire by themselves, on average.
const PARTICLES: usize = 60;
const NOISE: usize = 150;

/// The hits, in no order, and the calibration of each module. They are the same on every run.
pub fn readout(count: u16) -> (Vec<Hit>, Vec<Module>) {
    let mut rng = Rng::with_seed(1);
    let module = |_| Module {
        pedestal: 100.0 + 50.0 * rng.f32(),
        gain: 8.0 + 4.0 * rng.f32(),
        threshold: rng.u32(1500..2000),
    };
    let modules: Vec<_> = (0..count).map(module).collect();

    let mut hits = Vec::new();
    for (module, Module { pedestal, gain, .. }) in (0..count).zip(&modules) {
        let mut fire = |[x, y]: [u8; 2], electrons: f32, time| {
            let adc = (pedestal + electrons / gain) as u16;
            hits.push(Hit { module, x, y, adc, time, charge: 0 });
        };
        for _ in 0..rng.usize(..=2 * PARTICLES) {
            let (mut pixel, length) = ([rng.u8(..SIDE), rng.u8(..SIDE)], rng.u8(1..=5));
            // The charge has a peak and a long tail.
            let electrons = 14_000.0 + 6000.0 * rng.f32() - 6000.0 * (1.0 - rng.f32()).ln();
            let time = WINDOW * (2.4 * rng.f32() - 1.2);
            for _ in 0..length {
                fire(pixel, electrons / f32::from(length), time);
                let axis = rng.usize(..2);
                pixel[axis] = (pixel[axis] + 1).min(SIDE - 1);
            }
        }
        for _ in 0..rng.usize(..=2 * NOISE) {
            let electrons = -350.0 * (1.0 - rng.f32()).ln();
            fire([rng.u8(..SIDE), rng.u8(..SIDE)], electrons, WINDOW * (4.0 * rng.f32() - 2.0));
        }
    }
    rng.shuffle(&mut hits);
    (hits, modules)
}
