//! Marked functions, methods and operators, and closures.

#![allow(clippy::all)]

use std::ops::{Add, AddAssign, Mul, Neg};

use soa_core::{AsRow, AsRowMut, Soa};
use soa_gpu::kernel;

use super::{Bits, Case};
use crate::rows::{Pair, Vec3};

#[kernel]
impl Vec3 {
    pub const ZERO: Self = Self { x: 0.0, y: 0.0, z: 0.0 };

    pub fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    pub fn dot(&self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    pub fn halve(&mut self) {
        *self = 0.5 * *self;
    }

    pub fn flat(mut self) -> Self {
        self.z = Self::ZERO.z;
        self
    }
}

#[kernel]
impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

#[kernel]
impl AddAssign for Vec3 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[kernel]
impl Mul<Vec3> for f32 {
    type Output = Vec3;

    fn mul(self, Vec3 { x, y, z }: Vec3) -> Vec3 {
        Vec3::new(self * x, self * y, self * z)
    }
}

#[kernel]
impl Neg for &Vec3 {
    type Output = Vec3;

    fn neg(self) -> Vec3 {
        -1.0 * *self
    }
}

#[kernel]
impl<T: soa_core::Leaf + Add<Output = T>> Add for Pair<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Pair(self.0 + other.0, self.1 + other.1)
    }
}

#[derive(Soa)]
#[soa(pod)]
struct Random(u64);

#[kernel]
impl Random {
    fn next(&mut self) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 60) as usize
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.next() as f32, self.next() as f32, 1.0)
    }
}

mod generic {
    use std::ops::Add;

    #[soa_gpu::kernel]
    pub fn total<T: Copy + Add<Output = T>, const N: usize>(values: [T; N]) -> T {
        let mut total = values[0];
        for k in 1..N {
            total = total + values[k];
        }
        total
    }

    #[soa_gpu::kernel]
    pub fn larger<'a, T>(a: &'a mut T, b: &'a mut T) -> &'a mut T
    where
        T: PartialOrd,
    {
        if *a > *b { a } else { b }
    }
}

use generic::larger as renamed;

#[kernel]
fn weight(odd: bool) -> &'static f32 {
    if odd { &1.5 } else { &2.5 }
}

#[kernel]
fn first_above(values: &[u8], limit: u8) -> Option<usize> {
    for (k, value) in values.iter().enumerate() {
        if *value > limit {
            return Some(k);
        }
    }
    None
}

#[kernel]
fn calls(i: usize, out: &mut Bits, a: &Bits, b: &Bits) {
    let (mut x, mut y) = (a[0] as u8, b[0] as u8);
    let mut v = Vec3::new(x.into(), 0.1, f32::from(y));
    out[0] = match i % 10 {
        0 => generic::total([x, y, 3]).into(),
        1 => generic::total::<Pair<u64>, 2>([Pair(a[0], 1); 2]).0,
        2 => {
            *renamed(&mut x, &mut y) = 0;
            (x ^ y).into()
        }
        3 => (weight(x % 2 == 1) * weight(true) * 100.0) as u64,
        4 => first_above(&[3, x, 200], y).unwrap_or(9) as u64,
        5 => {
            v.halve();
            v += generic::total([v.flat(), -&v, v]);
            Vec3::dot(&v, v).to_bits().into()
        }
        // With an operator of the user's, the place is evaluated before the value.
        6 => {
            let (mut random, mut bins) = (Random(a[0]), [Vec3::ZERO; 16]);
            bins[random.next()] += random.vector();
            bins[b[0] as usize % 16].dot(v) as u64
        }
        7 => {
            let gain = 3;
            let scale = |value: u8| value / 4 * gain;
            let mut calls = 0;
            let mut twice = |(p, q): (u8, u8)| -> u64 {
                calls += 1;
                if p == 0 {
                    return 1000 / u64::from(q);
                }
                scale(scale(p)).into()
            };
            twice((x, y)) + twice((y, x)) + calls
        }
        8 => {
            let view: &[u8] = if x > y { &[1, 2, 3] } else { &[x, y][..] };
            view.len() as u64 + u64::from(view[0])
        }
        _ => {
            *v.as_row_mut().y += 1.0;
            let old = v.replace_row(Vec3::ZERO);
            (old.to_row().y + *v.as_row().x).to_bits().into()
        }
    };
}

#[kernel]
fn bump<T: Copy + AddAssign>(bins: &mut [T; 16], values: &[T; 16], random: &mut Random) {
    bins[random.next()] += values[random.next()];
}

/// Which side of `+=` comes first, and which value a borrow keeps.
#[kernel]
fn borrows(i: usize, out: &mut Bits, a: &Bits, b: &Bits) {
    let (mut random, mut bins) = (Random(a[0] ^ b[1]), [0u64; 16]);
    let values = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16];
    match i % 8 {
        0 => bins[random.next()] += values[random.next()],
        1 => bins[random.next()] += &values[random.next()],
        2 => bump(&mut bins, &values, &mut random),
        3 => {
            let pairs = [(a[0], 0), (b[0], 1), (9, 2), (7, 3)];
            let mut least = &pairs[0];
            for k in 1..4 {
                let pair = &pairs[k];
                if pair.0 < least.0 {
                    least = pair;
                }
            }
            bins[least.1] = 1;
        }
        4 => {
            let mut from = &values;
            bins[0] = *from
                .get({
                    from = &[99; 16];
                    1
                })
                .unwrap()
                + from[0];
        }
        5 => {
            bins[1..3][a[0] as usize % 3] = 2;
            bins[4..][0] += 1;
        }
        6 => {
            let slice: Option<&[u64]> = if a[0] > 5 { Some(&values) } else { None };
            bins[0] = match slice {
                Option::None => 1,
                Some(slice) => slice.len() as u64,
            };
        }
        _ => *renamed(&mut bins[0], &mut 0) += 3,
    }
    for bin in bins {
        out[0] = out[0].wrapping_mul(31) ^ bin;
    }
}

pub fn cases() -> Vec<Case> {
    vec![case!(calls, 10, Integers), case!(borrows, 8, Integers)]
}
