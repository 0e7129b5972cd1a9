//! Structs with every kind of member.

use std::marker::PhantomData;

use soa_core::{DevicePtr, Leaf, Soa};

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod, derive(AddAssign))]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

#[derive(Leaf, Clone, Copy, Debug, PartialEq)]
#[repr(i16)]
pub enum Charge {
    Negative = -1,
    Neutral,
    Positive,
}

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod)]
pub struct Hit {
    #[soa(flatten)]
    pub pos: Vec3,
    #[soa(flatten)]
    pub cov: [[f64; 3]; 2],
    pub samples: [i16; 4],
    pub good: bool,
    pub charge: Charge,
    pub id: u32,
    pub parent: DevicePtr<u32>,
}

#[derive(Soa, Clone, Copy)]
#[soa(pod, scalars_of = Hit)]
pub struct Event {
    pub total: u64,
    #[soa(before = good)]
    pub gain: f32,
}

pub fn hit(i: usize) -> Hit {
    let x = i as f32;
    Hit {
        pos: Vec3 { x, y: -x, z: 0.5 },
        cov: [[1.0, 2.0, 3.0], [4.0, 5.0, f64::from(x)]],
        samples: [1, 2, 3, i as i16],
        good: i.is_multiple_of(2),
        charge: [Charge::Negative, Charge::Neutral, Charge::Positive][i % 3],
        id: i as u32,
        parent: DevicePtr::NULL,
    }
}

#[derive(Soa)]
#[soa(pod)]
pub struct Cell {
    pub value: u32,
}

#[derive(Soa)]
#[soa(pod)]
pub struct Byte(pub u8);

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod)]
pub struct Pair<T>(pub T, pub T);

#[derive(Leaf, Clone, Copy, Debug, PartialEq)]
#[repr(i64)]
#[allow(non_camel_case_types, clippy::upper_case_acronyms)]
pub enum Extreme {
    NULL = i64::MIN,
    default = 0,
    INFINITY = i64::MAX,
}

/// Names that C++ reserves or that the header uses itself, and members that C++ lacks.
#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod)]
#[allow(non_camel_case_types, non_snake_case)]
pub struct class {
    pub int: u8,
    pub int_: u8,
    pub r#struct: u8,
    pub größe: u8,
    pub __device__: u8,
    pub soa: u8,
    pub soa_row: u8,
    pub size: u8,
    pub Pair: u8,
    pub tag: PhantomData<u8>,
    #[soa(flatten)]
    pub none: [f32; 0],
    #[soa(flatten)]
    pub narrow: [Pair<f32>; 2],
    #[soa(flatten)]
    pub wide: Pair<f64>,
    pub huge: u128,
    pub extreme: Extreme,
}

#[derive(Soa)]
#[soa(pod)]
pub struct Many {
    #[soa(flatten)]
    pub values: [[u8; 20]; 20],
}

#[derive(Soa)]
#[soa(pod, align = 4096)]
pub struct Nothing {}

#[derive(Soa)]
#[soa(pod, scalars_of = Nothing)]
pub struct Constants {
    pub found: u64,
}
