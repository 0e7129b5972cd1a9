//! Control flow, patterns, places and constants, with the cases that are easy to translate wrongly.

#![allow(clippy::all, unused_assignments)]

use soa_gpu::kernel;

use super::{Bits, Case};
use crate::rows::Charge::{self, Neutral};
use crate::rows::{Pair, Vec3};

const LIMIT: u8 = 100;
const SQUARES: [u32; 8] = [0, 1, 4, 9, 16, 25, 36, 49];
const ODD: &[f32] = &[f32::INFINITY, -0.0, 1e-40, f32::NAN, 0.1, 3.0];
const UP: Vec3 = Vec3 { x: 0.0, y: 1.0, z: 0.5 };
const MIXED: (Option<i8>, [bool; 2], Charge) = (Some(-3), [false, true], Charge::Negative);
static SHARED: [u8; 3] = [7, 8, 9];

#[kernel]
fn literals(i: usize, out: &mut Bits, a: &Bits, _: &Bits) {
    const LOCAL: i16 = -300;
    use std::f64::consts::PI;
    let n = a[0] as usize;
    out[0] = match i % 16 {
        0 => 3_000_000_000 as u64,
        1 => (-128i8) as u64 ^ (!0 as u32 as u64) ^ (-1 as i16 as u64),
        2 => (1 << 31) as u64,
        3 => (16_777_217.0 as f32) as u64 + (16_777_217.0 + 0.0) as u64,
        4 => {
            let x = 200;
            let y = x + 50;
            let narrow: u8 = y;
            narrow.leading_zeros().into()
        }
        5 => (*if n % 2 == 0 { &1.5 } else { &2.5 } * 4.0) as u64,
        6 => SQUARES[n % 9].into(),
        7 => (ODD[n % 6] * 1e38) as u64 + ODD.len() as u64,
        8 => (UP.y + UP.z * PI as f32).to_bits().into(),
        9 => (MIXED.0.unwrap() as i16 + MIXED.1[n % 2] as i16 + MIXED.2 as i16 + LOCAL) as u64,
        10 => u64::from(SHARED[n % 3] + b'a'),
        11 => {
            let mut copy = SQUARES;
            copy[n % 8] = 1000;
            (copy[3] + SQUARES[3]).into()
        }
        12 => (const { size_of::<Vec3>() * 2 }) as u64,
        13 => (1.0 / ODD[1]).to_bits().into(),
        14 => i64::MIN as u64,
        _ => 0x7f,
    };
}

#[kernel]
fn patterns(i: usize, out: &mut Bits, a: &Bits, b: &Bits) {
    let (x, y) = (a[0] as u8, b[0] as i8);
    let charge = [Charge::Negative, Neutral, Charge::Positive][x as usize % 3];
    let mut pair = Pair(x, 9);
    out[0] = match i % 12 {
        0 => match (x, y) {
            (0, _) | (_, 0) => 1,
            (LIMIT.., ..=-2) => 2,
            (n @ 1..LIMIT, -128 | 127) => n.into(),
            (n, m) if i16::from(n) > m.into() => 4,
            _ => 5,
        },
        1 => match charge {
            Charge::Negative => 10,
            Neutral => 20,
            other => other as u64,
        },
        2 => u64::from(charge == Neutral) + 2 * u64::from(matches!(y, -1..=1 | i8::MAX if x > 0)),
        3 => {
            let Some(sum) = x.checked_add(200) else { return };
            sum.into()
        }
        4 => {
            if let Some(n) = x.checked_sub(2)
                && n > 5
                && let None = n.checked_mul(4)
            {
                n.into()
            } else {
                0
            }
        }
        5 => {
            let Pair(first, second) = &mut pair;
            (*first, *second) = (*second, *first);
            u64::from(pair.0) << 8 | u64::from(pair.1)
        }
        6 => {
            let Pair(ref mut first, ..) = pair;
            *first ^= 1;
            pair.0.into()
        }
        7 => {
            let [first, .., last] = [x, 1, 2, y as u8];
            u64::from(first) * 1000 + u64::from(last)
        }
        8 => match &SQUARES[..x as usize % 4] {
            [] => 0,
            [one] => u64::from(*one) + 1,
            &[_, .., last] => last.into(),
        },
        9 => {
            let v @ Vec3 { x: first, z, .. } = Vec3 { x: x.into(), ..UP };
            (first + z * 2.0 + v.y) as u64
        }
        10 => {
            let (mut p, mut q, later);
            [p, _, q] = [x, 0, 3];
            (p, q) = (q, p);
            later = p ^ q;
            later.into()
        }
        _ => {
            let x = x as u64;
            let x = {
                let x = x + 1;
                x * 2
            } + x;
            x
        }
    };
}

#[kernel]
fn loops(i: usize, out: &mut Bits, a: &Bits, b: &Bits) {
    let (n, m) = (a[0] as u8, b[0] as i8);
    let mut values = [5u64, 6, 7, 8, 9];
    let mut mix = |value: u64| out[0] = out[0].wrapping_mul(31).wrapping_add(value);
    match i % 12 {
        0 => {
            for k in n..=u8::MAX {
                mix(k.into());
            }
        }
        1 => {
            for k in (m..100).rev().step_by(n.into()) {
                mix(k as u64);
            }
        }
        2 => {
            for k in (i8::MIN..=m).step_by(7).rev().skip(1).take(n.into()) {
                mix(k as u64);
            }
        }
        3 => {
            for k in 0..=u64::MAX {
                if k > n.into() {
                    break;
                }
                mix(k);
            }
        }
        4 => {
            for (k, (value, &square)) in
                values.iter_mut().zip(&SQUARES[n as usize % 9..]).enumerate().rev()
            {
                *value += u64::from(square) * k as u64;
            }
        }
        5 => {
            'outer: for p in 0..n % 9 {
                let mut q = 0;
                while q < 9 {
                    q += 1;
                    if q == p {
                        continue 'outer;
                    } else if q * p > 30 {
                        break 'outer;
                    } else if q % 2 == 0 {
                        continue;
                    }
                    mix((p * 10 + q).into());
                }
            }
        }
        6 => {
            let mut rest = a[0];
            let steps = loop {
                rest /= 3;
                values[0] += 1;
                if rest == 0 {
                    break values[0] * 2;
                }
            };
            mix(steps);
        }
        7 => {
            let found = 'search: {
                for square in SQUARES.iter().copied() {
                    if square > n.into() {
                        break 'search square;
                    }
                }
                0
            };
            mix(found.into());
        }
        8 => {
            // The loop runs over a copy, and its end is read once.
            let mut end = 3;
            for (value, k) in values.into_iter().zip(0..end) {
                (values[4 - k], end) = (value, 0);
            }
        }
        9 => {
            let mut k = n as usize % 7;
            while let Some(value) = values.get(k) {
                mix(*value);
                k += 2;
            }
        }
        10 => values.swap(n as usize % 6, 1),
        _ => {
            for value in &mut values[1..=n as usize % 6] {
                *value = 0;
            }
        }
    }
    for value in values {
        mix(value);
    }
}

#[kernel]
fn evaluation_order(i: usize, out: &mut Bits, a: &Bits, _: &Bits) {
    let (mut k, mut x) = (0, a[0] % 100);
    let mut grid = [[1u64; 3]; 3];
    match i % 7 {
        0 => {
            grid[0][k] = {
                k += 1;
                50
            }
        }
        1 => {
            grid[k][1] += {
                k += 2;
                x
            }
        }
        2 => {
            grid[{
                k += 1;
                k
            }][{
                k += 1;
                k
            }] *= 7
        }
        3 => {
            x += {
                x *= 2;
                1
            }
        }
        4 => {
            x = x.max({
                x = 1000;
                3
            })
        }
        5 => grid[x as usize % 4][100 / x as usize] = 0,
        _ => {
            let _ = x > 50 && {
                x += 1;
                true
            } || {
                x += 2;
                false
            };
        }
    }
    for cell in [grid[0][0], grid[0][1], grid[1][2], grid[2][1], k as u64, x] {
        out[0] = out[0].wrapping_mul(31) ^ cell;
    }
}

pub fn cases() -> Vec<Case> {
    vec![
        case!(literals, 16, Integers),
        case!(patterns, 12, Integers),
        case!(loops, 12, Integers),
        case!(evaluation_order, 7, Integers),
    ]
}
