//! Streaming loops beside the memory's bandwidth, and parallel loops beside serial ones.

use std::fmt::Write;
use std::hint::black_box;

use soa_core::{Soa, SoaVec, bulk};

use crate::Size;
use crate::cell::{Results, STRUCTS, Side};

/// Each column takes 128 MB.
const STREAMED: usize = 32_000_000;

#[derive(Soa, Clone)]
#[soa(pod)]
struct Body {
    x: f32,
    vx: f32,
}

fn bodies(len: usize) -> SoaVec<Body> {
    SoaVec::from_row(Body { x: 1.0, vx: 0.5 }, len)
}

/// Keeps the multipliers busy for a few nanoseconds a row.
#[inline(always)]
fn polynomial(x: f32) -> f32 {
    let mut y = x;
    for _ in 0..64 {
        y = y * x + 0.25;
    }
    y
}

pub fn table(results: &mut Results) -> String {
    let ours = |name| (Side::Collection, name);
    let mut cell = results.cell("limits", "bandwidth", Size::Rows(STREAMED), STREAMED);
    let words = || vec![1u64; STREAMED];
    let read = cell.repeat(STRUCTS, words, |words| words.iter().fold(0, |all, word| all ^ word));
    let copy = cell.memcpy(8).map(|time| 16.0 / time);
    let dt = black_box(0.01);
    let make = || bodies(STREAMED);
    let loops = [
        ("`bulk::sum`", 4.0, cell.repeat(ours("sum"), make, |rows| bulk::sum(rows.columns().x))),
        ("`bulk::max`", 4.0, cell.repeat(ours("max"), make, |rows| bulk::max(rows.columns().x))),
        (
            "`map_reduce`",
            8.0,
            cell.repeat(ours("map_reduce"), make, |rows| {
                rows.map_reduce(
                    (0.0, 0.0),
                    |row| (row.x * row.vx, *row.vx),
                    |a, b| (a.0 + b.0, a.1 + b.1),
                )
            }),
        ),
        (
            "`for_each_mut`",
            12.0,
            cell.repeat(ours("for_each_mut"), make, |rows| {
                rows.for_each_mut(|row| *row.x += *row.vx * dt)
            }),
        ),
    ];
    let mut text = String::new();
    if let (Some(read), Some(copy)) = (read.map(|time| 8.0 / time), copy) {
        _ = write!(
            text,
            "\n## Past the caches\n\nOne thread reads a plain array at {read:.1} GB/s, and memcpy reads and \
             writes {copy:.1} GB/s.\n\n| loop | GB/s | share of the better of those |\n|---|--:|--:|\n"
        );
        for (name, bytes, time) in loops {
            let speed = bytes / time.unwrap_or(f64::NAN);
            _ = writeln!(text, "| {name} | {speed:.1} | {:.2} |", speed / read.max(copy));
        }
    }

    let mut lines = String::new();
    for len in [100, 10_000, 100_000, 1_000_000] {
        let (mut cell, make) =
            (results.cell("limits", "threads", Size::Rows(len), len), || bodies(len));
        let step = |row: BodyMut<'_>| *row.x = polynomial(*row.vx);
        let (map, add) = (|row: BodyRef<'_>| polynomial(*row.vx), |a, b| a + b);
        let times = [
            cell.repeat(ours("for_each_mut"), make, |rows| rows.for_each_mut(step)),
            cell.repeat(ours("par_for_each_mut"), make, |rows| rows.par_for_each_mut(step)),
            cell.repeat(ours("map_reduce"), make, |rows| rows.map_reduce(0.0, map, add)),
            cell.repeat(ours("par_map_reduce"), make, |rows| rows.par_map_reduce(0.0, map, add)),
        ];
        if let [Some(each), Some(par_each), Some(sum), Some(par_sum)] = times {
            _ = writeln!(
                lines,
                "| {len} | {each:.2} | {:.2} | {:.2} |",
                each / par_each,
                sum / par_sum
            );
        }
    }
    if !lines.is_empty() {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        _ = write!(
            text,
            "\n## On {threads} threads\n\nSpeed-ups over the serial form, for a polynomial of degree 64.\n\n\
             | rows | serial ns a row | `par_for_each_mut` | `par_map_reduce` |\n|--:|--:|--:|--:|\n{lines}"
        );
    }
    text
}
