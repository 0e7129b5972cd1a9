//! The add-one job through shared memory, by the block's threads and by the bulk-copy engine.

use soa_core::Soa;
use soa_gpu::tiles::CopyPath;
use soa_gpu::{Backend, DeviceCollection, Grid, Source, kernel};

use crate::harness::{Bench, Result, Target, check};

const BATCH: u32 = 4;
/// The tiles of a tensor, whose rows are swizzled in two panels.
const TILE: [usize; 2] = [64, 64];

#[derive(Soa)]
#[soa(pod)]
struct Cell {
    value: u32,
}

#[kernel]
fn number(i: usize, cell: CellMut<'_>) {
    *cell.value = i as u32;
}

#[kernel]
fn add_one(_: usize, cell: CellMut<'_>) {
    *cell.value = cell.value.wrapping_add(1);
}

type Cells = DeviceCollection<Cell>;

pub fn run(bench: &Bench) -> Result {
    let (device, copy) = (&bench.device, bench.device_copy()?);
    // `cpu` stages nothing for a row kernel, and runs C++ on the emulator.
    if device.backend() == Backend::Cpu {
        return Ok(());
    }
    let len = bench.bytes / size_of::<u32>() / TILE[1] * TILE[1];
    let mut cells = Cells::zeroed(device, len)?;
    for (path, mover) in [(CopyPath::Portable, "threads"), (CopyPath::Bulk, "the engine")] {
        if path == CopyPath::Bulk && device.backend().is_gpu() && !path.is_hardware_on(device) {
            continue;
        }
        let target = if path == CopyPath::Bulk { Target::Speed(0.9) } else { Target::None };
        let mut measure = |form: &str, target, work: &mut dyn FnMut(&mut Cells) -> Result| {
            let name = format!("add one, {form}, moved by {mover}");
            number::run(&mut cells)?;
            let ours = bench.time(2 * len * size_of::<u32>(), BATCH, || work(&mut cells))?;
            let (back, added) = (cells.download()?, bench.calls(BATCH));
            let right = |(i, &value): (usize, &u32)| value == (i as u32).wrapping_add(added);
            check(&name, back.columns().value.iter().enumerate().all(right))?;
            bench.report(&name, ours, "a copy on the device", Ok(copy), target);
            Result::Ok(())
        };
        let compile = |name: &str, text: &str| {
            let source = Source::new(format!("{name}.cu"), text).declare::<Cell>();
            device.compile(&source.copy_path(path), name)
        };

        measure("row kernel", target, &mut |cells| Ok(add_one::queue_staged(path, cells)?))?;

        let kernel = compile("add_one", include_str!("../../examples/tiles/add_one.cu"))?;
        let grid = Grid::for_tiles(device, len, 1024);
        // SAFETY: each row belongs to one tile, and to one thread of that tile's block.
        measure("C++ tiles", target, &mut |cells| Ok(unsafe { kernel.queue(grid, (cells,)) }?))?;

        let kernel = compile("tensor_tiles", include_str!("tensor_tiles.cu"))?;
        let grid = Grid::new((len / TILE[1]).div_ceil(TILE[0]), 256);
        measure("tensor map", Target::None, &mut |cells| {
            let column = cells.view_mut().split().tensor_mut(|c| c.value)?;
            let mut map = column.reshape([len / TILE[1], TILE[1]])?.tile(TILE)?;
            // SAFETY: each block has a tile of its own, and each element belongs to one thread.
            Ok(unsafe { kernel.queue(grid, (&mut map,)) }?)
        })?;
    }
    Ok(())
}
