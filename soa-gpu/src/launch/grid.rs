//! The shape of a launch.

use crate::Backend;

const THREADS_PER_BLOCK: usize = 256;
const MOST_THREADS: [usize; 3] = [1024, 1024, 64];
const MOST_BLOCKS: [usize; 3] = [i32::MAX as usize, 65_535, 65_535];

/// How many blocks a kernel runs as, and how many threads each has, along x, y and z.
///
/// A block has at most 1,024 threads, 64 of them along z. There are fewer than 2^31 blocks along x,
/// and at most 65,535 along y and z. HIP also needs fewer than 2^32 threads along each axis.
/// A grid with no blocks runs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// The number of blocks.
    pub blocks: [usize; 3],
    /// The number of threads in each block.
    pub threads: [usize; 3],
}

impl Grid {
    /// `blocks` blocks of `threads` threads, along x.
    pub const fn new(blocks: usize, threads: usize) -> Self {
        Self { blocks: [blocks, 1, 1], threads: [threads, 1, 1] }
    }

    /// At least one thread for each of `rows` rows, in blocks of 256.
    pub const fn for_rows(rows: usize) -> Self {
        Self::new(rows.div_ceil(THREADS_PER_BLOCK), THREADS_PER_BLOCK)
    }

    pub(crate) fn check(&self, backend: Backend) -> Result<(), String> {
        for (i, axis) in ["x", "y", "z"].into_iter().enumerate() {
            let (blocks, threads) = (self.blocks[i], self.threads[i]);
            if !(1..=MOST_THREADS[i]).contains(&threads) {
                return Err(format!(
                    "a block has 1 to {} threads along {axis}, not {threads}",
                    MOST_THREADS[i]
                ));
            }
            if blocks > MOST_BLOCKS[i] {
                return Err(format!(
                    "a grid has at most {} blocks along {axis}, not {blocks}",
                    MOST_BLOCKS[i]
                ));
            }
            if backend == Backend::Hip && blocks as u64 * threads as u64 > u64::from(u32::MAX) {
                return Err(format!(
                    "HIP runs fewer than 2^32 threads along {axis}; give each thread several rows"
                ));
            }
        }
        match self.threads.iter().product::<usize>() {
            ..=1024 => Ok(()),
            threads => Err(format!("a block has at most 1024 threads, not {threads}")),
        }
    }

    /// The blocks and threads of a grid that has passed its check.
    pub(crate) fn narrow(&self) -> ([u32; 3], [u32; 3]) {
        (self.blocks.map(|n| n as u32), self.threads.map(|n| n as u32))
    }
}
