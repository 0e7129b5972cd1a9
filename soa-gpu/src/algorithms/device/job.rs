//! The launches of one call, which share a kernel, a parameter and a record.

use std::any::TypeId;
use std::sync::MutexGuard;

use soa_core::PodRow;

use crate::algorithms::call::{Call, Extent};
use crate::algorithms::rows::Form;
use crate::backend::Memory;
use crate::device::{Pending, Queue};
use crate::vec::{LENGTHS, Length};
use crate::{Device, Grid, Result, Source};

pub const ENTRY: &str = "algorithms::kernel";

// These are the constants of common.cuh.
pub const THREADS: usize = 256;
pub const RANGES: usize = 2048;
pub const TABLE: usize = 32;
const TABLE_WORDS: usize = 1 + 4 * TABLE;

/// A kernel that serves every struct.
pub trait Module: 'static {
    /// The rows that a block takes at a time.
    const TILE: usize;
    fn source() -> Source;
}

/// `before` must have the lengths' source, and `text` is that of `file`.
pub fn source(file: &str, before: &str, text: &str) -> Source {
    let common = include_str!("common.cuh");
    Source::new(file, format!("{before}\n{common}\n#line 1\n{text}")).range_checks(false)
}

pub fn plain_source(file: &str, definitions: &str, text: &str) -> Source {
    source(file, &format!("{definitions}\n{LENGTHS}"), text)
}

macro_rules! modules {
    ($($name:ident $file:literal $definitions:literal $tile:literal;)*) => {$(
        pub struct $name;

        impl Module for $name {
            const TILE: usize = $tile;

            fn source() -> $crate::Source {
                $crate::algorithms::device::job::plain_source($file, $definitions, include_str!($file))
            }
        }
    )*};
}
pub(super) use modules;

pub struct Job<'a> {
    device: &'a Device,
    /// It is held throughout, so that no wait takes the record between two phases.
    pub queue: MutexGuard<'a, Queue>,
    kernel: TypeId,
    /// The kernel's parameter, which starts with a `Head`.
    pub words: Vec<u64>,
    pub blocks: usize,
    scratch: Vec<Memory>,
}

impl<'a> Job<'a> {
    pub fn of<M: Module>(device: &'a Device, call: &Call<'_>) -> Result<Self> {
        Self::new(device, call, TypeId::of::<M>(), M::TILE, || Ok(M::source()))
    }

    /// One more record can be added to the queue.
    pub fn new(
        device: &'a Device,
        call: &Call<'_>,
        kernel: TypeId,
        tile: usize,
        source: impl FnOnce() -> Result<Source>,
    ) -> Result<Self> {
        let mut queue = device.queue();
        queue.load_algorithm(device.runtime(), kernel, ENTRY, source)?;
        queue.records.reserve(device.runtime(), 2)?;
        let mut words = Vec::with_capacity(512);
        words.extend([0, queue.records.add(Pending::Checks(call.name, call.names))]);
        let absent = |capacity| Extent { capacity, length: None, argument: 0 };
        let vectors = call.vectors.map(|it| it.unwrap_or(absent(usize::MAX)));
        for it in
            call.extents().into_iter().chain([call.indexed.unwrap_or(absent(0))]).chain(vectors)
        {
            words.extend([
                it.capacity as u64,
                it.length.map_or(0, Length::word),
                it.argument as u64,
            ]);
        }
        let mut job = Self { device, queue, kernel, words, blocks: 0, scratch: Vec::new() };
        job.share_out(call.most(), tile);
        Ok(job)
    }

    /// Takes enough blocks for any `Range` of up to this many rows.
    pub fn share_out(&mut self, rows: usize, tile: usize) {
        self.blocks = rows.div_ceil(tile).clamp(1, RANGES);
    }

    /// The address of memory that lasts for all the launches.
    pub fn scratch(&mut self, bytes: usize, zeroed: bool) -> Result<u64> {
        self.aligned_scratch(bytes, 256, zeroed)
    }

    pub fn aligned_scratch(&mut self, bytes: usize, align: usize, zeroed: bool) -> Result<u64> {
        Ok(self.scratch.push_mut(self.device.runtime().allocate(bytes, align, zeroed)?).address())
    }

    pub fn push(&mut self, words: impl IntoIterator<Item = u64>) {
        self.words.extend(words);
    }

    /// Ends the parameter with an empty `Table`.
    pub fn end_with_table(&mut self) {
        self.push([0; TABLE_WORDS]);
    }

    /// # Safety
    ///
    /// The words are the kernel's whole parameter, and it is sound to run this phase with them.
    pub unsafe fn launch(&mut self, phase: u64) -> Result<()> {
        self.words[0] = phase;
        let (grid, parameter) = (Grid::new(self.blocks, THREADS), self.words.as_ptr().cast());
        // SAFETY: the caller's promise.
        unsafe { self.queue.algorithm(self.kernel).launch(grid, 0, &[parameter]) }
    }

    /// Launches a phase for each table of columns, and at least once.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch). The parameter ends with a table, and the rows have one layout.
    pub unsafe fn launch_moves<T: PodRow>(
        &mut self,
        phase: u64,
        to: Form<T>,
        from: Form<T>,
    ) -> Result<()> {
        let table = self.words.len() - TABLE_WORDS;
        let mut pairs = to.stretches().zip(from.stretches()).peekable();
        loop {
            let (count, slots) =
                self.words[table..].split_first_mut().expect("a table has a count");
            *count = 0;
            for (slot, ((to, size), (from, _))) in
                slots.as_chunks_mut().0.iter_mut().zip(&mut pairs)
            {
                let (to, from) = (to.addr().get(), from.addr().get());
                let unit = 1 << (to | from | size | 16).trailing_zeros();
                *slot = [to, from, unit, size / unit].map(|word| word as u64);
                *count += 1;
            }
            // SAFETY: the caller's promise.
            unsafe { self.launch(phase) }?;
            if pairs.peek().is_none() {
                return Ok(());
            }
        }
    }
}
