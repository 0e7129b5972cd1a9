//! Layouts made from other layouts, and walks over their members.

mod associations;
mod blocks;
mod members;
mod projections;
mod views;

use soa_core::{Leaf, Soa, SoaVec};

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod, derive(Debug, PartialEq))]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod, derive(Debug, PartialEq))]
struct Hit {
    #[soa(flatten)]
    pos: Point,
    #[soa(flatten)]
    pair: [u16; 2],
    id: u32,
}

/// Zero is not one of its values.
#[derive(Leaf, Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
enum Side {
    Left = 1,
    Right = 2,
}

#[derive(Soa, Clone, Debug, PartialEq)]
#[soa(derive(Clone, Debug, PartialEq))]
struct Named {
    name: String,
    id: u32,
}

fn hit(id: u32) -> Hit {
    Hit { pos: Point { x: id as f32, y: -1.0 }, pair: [id as u16, 9], id }
}

fn hits(len: u32) -> SoaVec<Hit> {
    (0..len).map(hit).collect()
}

fn named(len: u32) -> SoaVec<Named> {
    (0..len).map(|id| Named { name: id.to_string(), id }).collect()
}

#[track_caller]
fn refusal<T>(result: Result<T, soa_core::Error>) -> String {
    result.err().expect("it should be refused").to_string()
}
