//! Tiles of rows, staged in shared memory.
//!
//! A C++ kernel stages columns with `soa::tiles`, and a row kernel with its `run_staged`. The manual's
//! page on tiles describes both.

pub(crate) mod rows;

use crate::header::device_files;
use crate::{Device, Grid};

pub(crate) const DEVICE_SOURCE: &str =
    device_files!("engine.cuh", "model.cuh", "stager.cuh", "tile.cuh");

/// What moves tiles between a device's memory and shared memory. Every path gives the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CopyPath {
    /// The block's threads, on every device.
    #[default]
    Portable,
    /// The bulk-copy engine of sm_90 and later. **It has never run on a GPU**, so it must be asked for.
    ///
    /// Other GPUs take the portable path, and the emulator runs a model of the engine.
    Bulk,
}

impl CopyPath {
    /// Whether `device` has a bulk-copy engine, and this path uses it.
    pub fn is_hardware_on(self, device: &Device) -> bool {
        self == Self::Bulk && device.facts().compute_capability >= Some(90)
    }
}

impl Grid {
    /// A grid for a kernel that goes through `rows` rows with `soa::tiles<tile_rows>`.
    ///
    /// Any grid gives the same result. This one fills the device, and then gives each block several
    /// tiles, so that one is loaded while another is worked on.
    ///
    /// # Panics
    ///
    /// If `tile_rows` is 0.
    pub fn for_tiles(device: &Device, rows: usize, tile_rows: usize) -> Self {
        grid(device.facts().multiprocessors, rows, tile_rows)
    }
}

pub(crate) fn grid(multiprocessors: usize, rows: usize, tile_rows: usize) -> Grid {
    const THREADS: usize = 256;
    const RESIDENT_BLOCKS: usize = 8;
    const TILES_PER_BLOCK: usize = 8;
    /// It keeps the grid within HIP's limit.
    const MOST_BLOCKS: usize = 1 << 22;
    let tiles = rows.div_ceil(tile_rows);
    let blocks = tiles.min(RESIDENT_BLOCKS * multiprocessors).max(tiles / TILES_PER_BLOCK);
    Grid::new(blocks.min(MOST_BLOCKS), THREADS)
}
