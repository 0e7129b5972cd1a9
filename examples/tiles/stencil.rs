//! A moving mean, whose threads read their neighbours from a tile in shared memory.
//!
//! `cargo run --example stencil -- [ROWS] [--bulk]`

mod options;

use soa_core::{Collection, Soa};
use soa_gpu::tiles::CopyPath;
use soa_gpu::{Device, Grid, Source};

#[derive(Soa)]
#[soa(pod)]
struct Point {
    heat: f32,
    mean: f32,
}

fn stencil(device: &Device, rows: usize, path: CopyPath) -> options::Outcome {
    let source = Source::new("stencil.cu", include_str!("stencil.cu")).declare::<Point>();
    let kernel = device.compile(&source.copy_path(path), "stencil")?;

    let before = Collection::from_fn(rows, (), |i| Point { heat: (i % 101) as f32, mean: 0.0 });
    let mut points = device.upload(&before)?;
    // SAFETY: `heat` is only read, and each `mean` is written by one thread.
    unsafe { kernel.launch(Grid::for_tiles(device, rows, 1024), (&mut points,)) }?;

    for (i, &mean) in points.download()?.columns().mean.iter().enumerate() {
        let near = &before.columns().heat[i.saturating_sub(3)..rows.min(i + 4)];
        let expected = near.iter().sum::<f32>() / near.len() as f32;
        if mean != expected {
            return Err(format!("row {i} is {mean}, not {expected}").into());
        }
    }
    println!("all {rows} rows verified");
    Ok(())
}

fn main() -> std::process::ExitCode {
    options::run(stencil)
}
