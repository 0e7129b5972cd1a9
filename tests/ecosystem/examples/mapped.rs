//! Stores a `Collection` in a file, then maps the file and views it in place.
//!
//! `cargo run --manifest-path tests/ecosystem/Cargo.toml --example mapped -- event.bin`

use std::error::Error;
use std::fs::File;
use std::io::Write;

use memmap2::Mmap;
use soa_core::{Collection, Soa, View};

#[derive(Soa)]
#[soa(pod)]
struct Hit {
    energy: f32,
    layer: u8,
}

#[derive(Soa)]
#[soa(pod, scalars_of = Hit)]
struct Event {
    run: u32,
}

/// The bytes have no header, so the reader must know this.
const ROWS: usize = 100_000;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a new file to write")?;

    let hit = |i| Hit { energy: (i % 10) as f32, layer: (i % 4) as u8 };
    let event = Collection::from_fn(ROWS, Event { run: 7 }, hit);
    File::create_new(&path)?.write_all(event.as_bytes())?;

    // SAFETY: this program made the file, and nothing changes it while it is mapped.
    let map = unsafe { Mmap::map(&File::open(&path)?) }?;
    // A mapping starts on a page, which satisfies any `align` up to 4096.
    let (hits, scalars) = View::<Hit>::from_bytes_with_scalars::<Event>(&map, ROWS)?;
    assert_eq!(hits.columns().energy.as_ptr().cast(), map.as_ptr());

    let energy: f32 = hits.iter().filter(|hit| *hit.layer == 0).map(|hit| hit.energy).sum();
    println!("run {}: layer 0 has the energy {energy}", scalars.run);
    Ok(())
}
