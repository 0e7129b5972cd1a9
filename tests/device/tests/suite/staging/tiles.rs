//! Tiles of rows in a C++ kernel.

use soa_core::Collection;
use soa_device_tests::assert_fails;
use soa_device_tests::staging::{self, Loose};
use soa_gpu::tiles::CopyPath;
use soa_gpu::{Device, Grid};

pub fn loose(i: usize) -> Loose {
    let (byte, word) = (i as u8, i as u32);
    let triple = [byte / 2, 7, byte / 3];
    Loose { byte, triple, half: (i % 999) as u16, pair: [5, word % 1000], sum: !0, plain: word % 7 }
}

/// What `staged` leaves in `len` rows.
fn model(len: usize) -> Vec<Loose> {
    let sum = |i: usize| {
        let term = |j: usize| {
            let near = loose(j);
            (u32::from(near.byte) + near.pair[1] + near.plain) * (j + 4 - i) as u32
        };
        let near = i.saturating_sub(3)..len.min(i + 4);
        i as u32 + u32::from(loose(i).byte) + near.map(term).sum::<u32>()
    };
    let row = |i: usize| {
        let (mut row, first) = (loose(i), i - i % 64);
        row.sum = sum(i);
        row.triple[i % 64 % 3] += 1;
        row.half += 1;
        row.pair[0] += 1 + sum(len.min(first + 64) - 1 - i % 64);
        row
    };
    (0..len).map(row).collect()
}

pub fn job(device: &Device, path: CopyPath) -> Vec<u8> {
    let kernel = device.compile(&staging::tiles().copy_path(path), "staged").unwrap();
    let run = |len: usize, grid: Grid, bad: i64| {
        let mut there = device.upload(&Collection::from_fn(len, (), loose)).unwrap();
        // SAFETY: each thread writes only its own rows, in columns that no neighbour reads.
        (unsafe { kernel.launch(grid, (&mut there, bad)) }, there.download().unwrap())
    };

    // The thread that starts the copies fails, and then another. Neither may hang the block, or
    // leave rubbish in a row.
    for bad in [128, 133] {
        let (result, rows) = run(700, Grid::new(1, 32), bad);
        assert_fails(result, "index -4 is out of range for length 64");
        assert!(
            rows.iter().enumerate().all(|(i, row)| *row.half - loose(i).half == u16::from(i < 128))
        );
    }
    assert_fails(run(100, Grid::new(1, 32), -3).0, "`staged` stages column 5 twice");
    // AMD's barriers count whole wavefronts.
    if device.backend() != soa_gpu::Backend::Hip {
        assert_fails(run(100, Grid::new(1, 32), -2).0, "only 31 of a block's 32 threads");
    }

    let cube = Grid { blocks: [1, 2, 2], threads: [5, 3, 2] };
    let small = [0, 1, 2, 5, 15, 63, 64, 65, 66, 67, 128, 449, 450, 451, 1024];
    let grids = [Grid::new(1, 1), Grid::new(1, 96), Grid::new(3, 32), cube];
    let large = if device.backend().is_gpu() && !crate::fakes::loaded() { 1_000_001 } else { 2049 };
    let cases = small.into_iter().flat_map(|len| grids.map(|grid| (len, grid)));
    let mut produced = Vec::new();
    for (len, grid) in cases.chain([(large, Grid::for_tiles(device, large, 64))]) {
        let (result, rows) = run(len, grid, -1);
        result.unwrap();
        assert!(rows.to_vec() == model(len), "{len} rows in {grid:?}");
        produced.extend(rows.as_bytes());
    }
    produced
}
