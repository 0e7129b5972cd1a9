//! The structs and the device source of the tests of tiles and tensors.

use soa_core::Soa;
use soa_gpu::{Source, kernel};

use crate::rows::Cell;

/// Its columns start at any multiple of 4 bytes.
#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod, align = 4)]
pub struct Loose {
    pub byte: u8,
    pub triple: [u8; 3],
    pub half: u16,
    #[soa(flatten)]
    pub pair: [u32; 2],
    pub sum: u32,
    pub plain: u32,
}

/// A member for each tensor of `tensors`.
#[derive(Soa)]
#[soa(pod)]
pub struct Sheet {
    pub line: u8,
    #[soa(flatten)]
    pub matrix: [[f32; 3]; 2],
    pub padded: [i16; 24],
    pub wide: [f64; 16],
    #[soa(flatten)]
    pub deep: [Block; 2],
    pub narrow: [i8; 32],
}

#[derive(Soa)]
#[soa(pod)]
pub struct Block {
    pub values: [[u32; 8]; 2],
}

#[derive(Soa)]
#[soa(pod)]
pub struct Point {
    pub heat: f32,
    pub mean: f32,
}

/// Each index owns two rows of one argument and one of another, and can fail.
#[kernel]
pub fn churn(i: usize, rows: [LooseMut<'_>; 2], by: &u8, table: &[u32]) {
    let [first, second] = rows;
    *first.half += u16::from(*by);
    second.triple[i % 3] = *first.byte;
    *second.pair[i % 2] += table[usize::from(*by)];
    *first.sum = i as u32;
}

#[kernel]
pub fn touch_wide(i: usize, row: &mut [u32; 400]) {
    row[i % 400] = 1;
}

pub fn tensor_tiles() -> Source {
    Source::new("tensor_tiles.cu", include_str!("../../../benches/gpu/tensor_tiles.cu"))
}

pub fn add_one() -> Source {
    Source::new("add_one.cu", include_str!("../../../examples/tiles/add_one.cu")).declare::<Cell>()
}

pub fn stencil() -> Source {
    Source::new("stencil.cu", include_str!("../../../examples/tiles/stencil.cu")).declare::<Point>()
}

pub fn tiles() -> Source {
    Source::new("tiles.cu", include_str!("../kernels/tiles.cu")).declare::<Loose>()
}

pub fn tensors() -> Source {
    Source::new("tensors.cu", include_str!("../kernels/tensors.cu"))
}
