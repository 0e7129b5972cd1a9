//! The whole interface beside soa_derive, soa-rs, layout, `Vec<T>` and memcpy, on one thread.
//!
//! `cargo bench --bench suite` ends with tables of ratios. With no filter it also writes them to
//! docs/suite.md, and a chart to docs/suite.svg. A filter such as `mixed/sort/.*/5000$` names the
//! struct, the operation, the contender and the rows.

mod cell;
#[path = "../../examples/compare_layouts/chart.rs"]
mod chart;
#[path = "../common/contenders.rs"]
mod contenders;
mod limits;
mod operations;
mod report;
#[path = "../common/timing.rs"]
mod timing;

use operations::suite;

/// A number of rows.
#[derive(Clone, Copy, PartialEq)]
enum Size {
    Rows(usize),
    /// As many as fill this many bytes.
    Tier(&'static str, usize),
}

/// The sizes that the targets are judged at.
const TIERS: [Size; 3] =
    [Size::Tier("L2", 280_000), Size::Tier("L3", 8_400_000), Size::Tier("memory", 168_000_000)];
const SIZES: [Size; 7] = [
    Size::Rows(10),
    Size::Rows(100),
    Size::Rows(1024),
    Size::Rows(65_536),
    TIERS[0],
    TIERS[1],
    TIERS[2],
];

suite! {
    mixed, pod, moves [x vx, y vy, z vz],
    x: f32, y: f32, z: f32, vx: f32, vy: f32, vz: f32, mass: f32, charge: f32,
    time: f64, id: u64, key: u32, kind: u16, flags: u8
}
suite! { narrow, pod, moves [x vx], x: f32, vx: f32, key: u32 }
suite! {
    wide, pod, moves [x vx, y vy, z vz],
    x: f32, y: f32, z: f32, vx: f32, vy: f32, vz: f32, key: u32, a: f32, b: f32, c: f32, d: f32, e: f32,
    f: f32, g: f32, h: f32, j: f32, k: f32, l: f32, m: f32, n: f32, o: f32, p: f32, q: f32, r: f32
}
suite! { named, owning, moves [x vx], x: f32, vx: f32, key: u32, name: String }

fn main() -> std::io::Result<()> {
    // glibc keeps freed memory in proportion to the largest block so far. This puts it in the state
    // of a program that has run for a while, so that no contender depends on those before it.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));

    let mut results = cell::Results::new(timing::criterion(30, 10));
    for run in [mixed::run, narrow::run, wide::run] {
        SIZES.into_iter().for_each(|size| run(&mut results, size));
    }
    // With a `String`, the allocator sets the pace, and the last tier would take minutes.
    SIZES[..SIZES.len() - 1].iter().for_each(|&size| named::run(&mut results, size));
    let limits = limits::table(&mut results);

    let tables = report::tables(&results) + &limits;
    println!("\n{tables}");
    if results.is_complete() && std::env::args().any(|argument| argument == "--bench") {
        let docs = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
        std::fs::write(docs.join("suite.md"), report::heading() + &tables)?;
        std::fs::write(docs.join("suite.svg"), report::chart(&results))?;
    }
    Ok(())
}
