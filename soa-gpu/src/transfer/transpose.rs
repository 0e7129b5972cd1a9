//! The kernel that goes between an array of structs and columns.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt::Write;
use std::ptr::NonNull;
use std::sync::{Mutex, OnceLock};

use soa_core::PodRow;
use soa_core::shape::{Column, columns};

use super::pieces::address;
use crate::backend::{Function, lock};
use crate::{Device, Grid, Result, Source};

const THREADS: usize = 256;
/// A larger struct, or one with more columns, takes the kernel that reads a table.
const MOST_TILED_BYTES: usize = 2048;
const MOST_TILED_COLUMNS: usize = 128;
/// It keeps a launch within every device's limits.
const MOST_BLOCKS: usize = 1 << 22;

/// The kernels that one stream has loaded.
#[derive(Default)]
pub struct Transposers {
    /// By the address and length of a struct's table of columns, and its size and alignment. The
    /// kernel that reads a table has the key `None`.
    loaded: Mutex<HashMap<Option<[usize; 4]>, Function>>,
    can_compile: OnceLock<bool>,
}

/// A `pod` struct, with its type erased.
#[derive(Clone, Copy)]
pub struct Struct {
    columns: &'static [Column],
    size: usize,
    align: usize,
}

/// The bytes in which a column is copied.
fn unit(column: &Column) -> usize {
    column.shape.column_align().min(8)
}

impl Struct {
    pub fn of<T: PodRow>() -> Self {
        Self { columns: columns::<T>(), size: size_of::<T>(), align: align_of::<T>() }
    }

    fn is_padded(&self) -> bool {
        self.columns.iter().map(|column| column.size).sum::<usize>() < self.size
    }

    /// The rows in a tile: a multiple of 16 that fills about 16 KiB, or up to 32 KiB for wide rows.
    fn tile_rows(&self) -> Option<usize> {
        let tiled = (1..=MOST_TILED_BYTES).contains(&self.size)
            && (1..=MOST_TILED_COLUMNS).contains(&self.columns.len());
        tiled.then(|| match self.size {
            ..=128 => THREADS * (64 / self.size).clamp(1, 16),
            _ => (32 << 10) / self.size / 16 * 16,
        })
    }

    pub fn source(&self) -> Source {
        let mut text = String::new();
        if let Some(rows) = self.tile_rows() {
            let mut list = String::new();
            for (k, it) in self.columns.iter().enumerate().filter(|(_, it)| it.size > 0) {
                let _ = write!(list, " each({k}, {}, {}, u{})", it.offset, it.size, 8 * unit(it));
            }
            text = format!(
                "#define SOA_ROW_BYTES {}\n#define SOA_ROW_UNIT u{}\n#define SOA_TILE_ROWS {rows}\n\
                 #define SOA_PADDED {}\n#define SOA_COLUMN_COUNT {}\n#define SOA_COLUMNS(each){list}\n#line 1\n",
                self.size,
                8 * self.align.min(8),
                self.is_padded(),
                self.columns.len(),
            );
        }
        Source::new("transpose.cuh", text + include_str!("transpose.cuh")).range_checks(false)
    }
}

impl Device {
    /// Whether the device has a compiler for [`transpose`](Self::transpose).
    pub(super) fn can_transpose(&self) -> bool {
        *self.transposers().can_compile.get_or_init(|| self.check_compiler().is_ok())
    }

    /// Queues a copy between `rows` structs and their columns. Padding becomes zero.
    ///
    /// # Safety
    ///
    /// Both sides hold `rows` rows on this stream, and the target is borrowed exclusively.
    pub(super) unsafe fn transpose(
        &self,
        row: Struct,
        (structs, starts, rows): (u64, &[NonNull<u8>], usize),
        to_columns: bool,
    ) -> Result<()> {
        if rows == 0 || row.columns.is_empty() {
            return Ok(());
        }
        let (runtime, tile_rows) = (self.runtime(), row.tile_rows());
        let key = [row.columns.as_ptr().addr(), row.columns.len(), row.size, row.align];
        let mut loaded = lock(&self.transposers().loaded);
        let function = match loaded.entry(tile_rows.map(|_| key)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(runtime.load_own(&row.source(), "transpose")?),
        };
        // SAFETY: the caller's promise. The words are those of a `Job`, whose rows the grid covers.
        let mut launch =
            |grid, job: &[u64]| unsafe { function.launch(grid, 0, &[job.as_ptr().cast()]) };
        let at = |k: usize, first: usize| address(starts[k]) + (first * row.columns[k].size) as u64;

        if let Some(tile_rows) = tile_rows {
            let step = MOST_BLOCKS * tile_rows;
            return (0..rows).step_by(step).try_for_each(|first| {
                let count = step.min(rows - first);
                let head = [structs + (first * row.size) as u64, count as u64, to_columns.into()];
                let job: Vec<_> =
                    head.into_iter().chain((0..starts.len()).map(|k| at(k, first))).collect();
                launch(Grid::new(count.div_ceil(tile_rows), THREADS), &job)
            });
        }
        let describe = |(k, it): (usize, &Column)| {
            [at(k, 0), it.offset as u64, it.size as u64, unit(it) as u64]
        };
        let table: Vec<_> = row.columns.iter().enumerate().map(describe).collect();
        let table = self.copy_of(bytemuck::cast_slice(&table), align_of::<u64>())?;
        if !to_columns && row.is_padded() {
            // SAFETY: the caller's promise.
            unsafe { runtime.fill(structs, 0, rows * row.size) }?;
        }
        let widest = row.columns.iter().map(|it| it.size / unit(it)).fold(1, usize::max);
        let blocks = (rows * widest).div_ceil(THREADS).min(16 * self.facts().multiprocessors);
        let job = [structs, rows as u64, to_columns.into(), row.size as u64, table.address()];
        launch(Grid { blocks: [blocks, starts.len(), 1], threads: [THREADS, 1, 1] }, &job)
    }
}
