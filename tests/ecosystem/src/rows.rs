//! A struct with a field of each kind. `python/test_arrow.py` states the same rows.

use soa_core::{Leaf, Soa, SoaVec};

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod, derive(Debug, PartialEq))]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

#[derive(Leaf, Clone, Copy, Debug, PartialEq)]
#[repr(i16)]
pub enum Charge {
    Negative = -1,
    Positive = 1,
}

#[derive(Soa, Clone, Debug, PartialEq)]
#[soa(derive(Clone, Debug, PartialEq))]
pub struct Record {
    pub id: u32,
    pub energy: f32,
    pub good: bool,
    pub name: String,
    pub layer: Option<u8>,
    pub charge: Charge,
    pub samples: [i16; 3],
    #[soa(flatten)]
    pub pos: Point,
    #[soa(flatten)]
    pub cov: [[f64; 2]; 2],
    pub seed: Option<Point>,
    pub tags: Vec<Option<String>>,
}

pub fn records(len: u32) -> SoaVec<Record> {
    let record = |id: u32| {
        let (x, n) = (id as f32, f64::from(id));
        Record {
            id,
            energy: x / 4.0,
            good: id.is_multiple_of(2),
            name: format!("a name longer than a view holds, n°{}", id % 3),
            layer: (id % 3 != 1).then_some(id as u8),
            charge: if id % 3 == 2 { Charge::Negative } else { Charge::Positive },
            samples: [id as i16, -1, 300],
            pos: Point { x, y: x + 0.5 },
            cov: [[n, 0.1], [0.2, -n]],
            seed: (id % 2 == 1).then_some(Point { x: 1.0, y: x }),
            tags: (0..id % 4).map(|tag| (tag != 1).then(|| tag.to_string())).collect(),
        }
    };
    (0..len).map(record).collect()
}
