//! The kernels that a device has compiled, and those of its launches that have not been waited for.

use std::any::TypeId;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use super::records::{Pending, Records};
use crate::backend::{Function, Runtime};
use crate::rows::Words;
use crate::rows::private::Program;
use crate::rows::translate::{ENTRY, Translation, Variant};
use crate::{Grid, Result, Source};

/// Each thread takes several steps in a larger launch, which keeps it within every device's limits.
const MOST_BLOCKS: usize = 1 << 22;
/// A live length may be far below the capacity, so its launch has only enough blocks to fill a GPU.
const MOST_LIVE_BLOCKS: usize = 1 << 13;

#[derive(Default)]
pub struct Queue {
    /// By the address of the kernel.
    compiled: HashMap<(usize, Variant), (Function, Arc<Translation>)>,
    /// The kernels of the algorithms, each by a type that stands for it.
    algorithms: HashMap<TypeId, Function>,
    pub records: Records,
    pub sort_memory: crate::algorithms::SortMemory,
}

impl Queue {
    /// # Safety
    ///
    /// `words` are those of the program's parameters, with a row for each index, on this device.
    pub unsafe fn launch(
        &mut self,
        runtime: &Runtime,
        program: &'static Program,
        Words { mut words, variant, checks, uploads: _uploads, .. }: Words,
        indices: Range<usize>,
    ) -> Result<()> {
        // Live lengths are checked even if there is no room for a row.
        if indices.is_empty() && variant.live == 0 {
            return Ok(());
        }
        let (function, translation) =
            match self.compiled.entry((std::ptr::from_ref(program).addr(), variant)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let translation = program.translation(variant)?;
                    let function = runtime.load_own(&translation.source(program.name), ENTRY)?;
                    entry.insert((function, translation))
                }
            };

        let (plan, count) = (&translation.plan, indices.len());
        let aligned =
            plan.alignments.iter().all(|&(word, align)| words[word].is_multiple_of(align as u64));
        let steps = count.checked_div(plan.wide_step).filter(|_| aligned).unwrap_or(0);
        let wide = steps * plan.wide_step;
        words[..3].copy_from_slice(&[indices.start, count, wide].map(|n| n as u64));

        let can_fail = !translation.sites.is_empty();
        self.records.reserve(runtime, checks.len() + usize::from(can_fail))?;
        for word in checks {
            words[word] = self.records.add(Pending::Checks(program.name, program.parameters));
        }
        if can_fail {
            let (translation, first_index) = (translation.clone(), indices.start);
            words[3] = self.records.add(Pending::Rows { program, translation, first_index });
        }
        let mut grid = match plan.tiles {
            Some((_, rows)) => crate::tiles::grid(runtime.facts().multiprocessors, count, rows),
            None => Grid::for_rows(steps.max(count - wide)),
        };
        let most = if variant.live == 0 { MOST_BLOCKS } else { MOST_LIVE_BLOCKS };
        grid.blocks[0] = grid.blocks[0].clamp(1, most);
        // SAFETY: the caller's promise; generated source stays within its rows and checks the rest.
        unsafe { function.launch(grid, 0, &[words.as_ptr().cast()]) }
    }

    /// Loads the kernel that `key` stands for, the first time.
    pub fn load_algorithm(
        &mut self,
        runtime: &Runtime,
        key: TypeId,
        entry: &str,
        source: impl FnOnce() -> Result<Source>,
    ) -> Result<()> {
        if let Entry::Vacant(slot) = self.algorithms.entry(key) {
            slot.insert(runtime.load_own(&source()?, entry)?);
        }
        Ok(())
    }

    pub fn algorithm(&mut self, key: TypeId) -> &mut Function {
        self.algorithms.get_mut(&key).expect("it has been loaded")
    }

    /// Waits for every launch, and returns the first failure.
    pub fn wait(&mut self, runtime: &Runtime) -> Result<()> {
        if self.records.is_empty() {
            runtime.synchronize()?;
        }
        self.records.first_failure()
    }
}
