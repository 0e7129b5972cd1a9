//! Shapes, layouts and bytes.

mod abi;
mod bytes;
mod description;

use soa_core::{DevicePtr, Leaf, Soa};

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod, derive(Debug, PartialEq))]
struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Leaf, Clone, Copy, Debug, PartialEq)]
#[repr(i16)]
enum Charge {
    Negative = -1,
    Neutral,
    Positive,
}

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod, derive(Debug, PartialEq))]
struct Hit {
    good: bool,
    #[soa(flatten)]
    pos: Vec3,
    #[soa(flatten)]
    cov: [[f64; 2]; 2],
    fired: [bool; 3],
    charge: Charge,
    parent: DevicePtr<f64>,
}

#[derive(Soa, Clone, Copy)]
#[soa(pod, scalars_of = Hit, derive(Debug, PartialEq))]
struct Event {
    total: f32,
    #[soa(before = charge)]
    closed: bool,
}

fn hit(i: usize) -> Hit {
    let x = i as f32;
    Hit {
        good: i.is_multiple_of(2),
        pos: Vec3 { x, y: x + 0.25, z: x + 0.5 },
        cov: [[1.0, 2.0], [3.0, f64::from(x)]],
        fired: [true, false, i.is_multiple_of(3)],
        charge: [Charge::Negative, Charge::Neutral, Charge::Positive][i % 3],
        parent: DevicePtr::new(i as u64),
    }
}
