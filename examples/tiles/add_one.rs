//! Adds one to a column of any length, 4,096 bytes at a time through shared memory, and checks it.
//!
//! `cargo run --example add_one -- [ROWS] [--bulk]`

mod options;

use soa_core::{Collection, Soa};
use soa_gpu::tiles::CopyPath;
use soa_gpu::{Device, Grid, Source};

#[derive(Soa)]
#[soa(pod)]
struct Cell {
    value: u32,
}

fn add_one(device: &Device, rows: usize, path: CopyPath) -> options::Outcome {
    let source = Source::new("add_one.cu", include_str!("add_one.cu")).declare::<Cell>();
    let kernel = device.compile(&source.copy_path(path), "add_one")?;

    let mut cells = device.upload(&Collection::from_fn(rows, (), |i| Cell { value: i as u32 }))?;
    // SAFETY: each row belongs to one tile, and to one thread of that tile's block.
    unsafe { kernel.launch(Grid::for_tiles(device, rows, 1024), (&mut cells,)) }?;

    let back = cells.download()?;
    if let Some(i) = (0..rows).find(|&i| *back.at(i).value != (i + 1) as u32) {
        return Err(format!("row {i} is wrong").into());
    }
    println!("all {rows} rows verified");
    Ok(())
}

fn main() -> std::process::ExitCode {
    options::run(add_one)
}
