//! The row kernels that a device has compiled, and those of its launches that have not been waited for.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use crate::backend::{Function, Memory, Runtime};
use crate::rows::private::Program;
use crate::rows::translate::{ENTRY, Translation};
use crate::{Error, Grid, Result};

/// How many launches that can fail may be queued before the queue waits by itself.
const RECORDS: usize = 1024;
/// Copies of host slices are freed at a wait, so past this many the queue waits by itself.
const UPLOADS: usize = 64;
/// Each thread takes several steps in a larger launch, which keeps it within every device's limits.
const MOST_BLOCKS: usize = 1 << 22;

/// What `fail` in runtime.cuh writes. The last word is spare.
type Record = [u64; 8];

struct Pending {
    program: &'static Program,
    translation: Arc<Translation>,
    first_index: usize,
}

/// A kernel's address, and which of its arguments are arrays of structs.
type Variant = (usize, u128);

#[derive(Default)]
pub struct Queue {
    compiled: HashMap<Variant, (Function, Arc<Translation>)>,
    /// A record for each of `pending`. The others are zero.
    records: Option<Memory>,
    pending: Vec<Pending>,
    uploads: Vec<Memory>,
    busy: bool,
    /// The first failure since the last wait.
    failure: Option<Error>,
}

impl Queue {
    /// # Safety
    ///
    /// `words` are those of the program's parameters, with a row for each index, on this device.
    pub unsafe fn launch(
        &mut self,
        runtime: &Runtime,
        program: &'static Program,
        crate::rows::Words { mut words, structs, uploads, .. }: crate::rows::Words,
        indices: Range<usize>,
    ) -> Result<()> {
        if indices.is_empty() {
            return Ok(());
        }
        if self.pending.len() == RECORDS || self.uploads.len() >= UPLOADS {
            self.drain(runtime)?;
        }
        let (function, translation) =
            match self.compiled.entry((std::ptr::from_ref(program).addr(), structs)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let translation = program.translation(structs)?;
                    let binary = runtime.compile(&translation.source(program.name).unit(ENTRY)?)?;
                    // SAFETY: generated source has no constructors.
                    entry.insert((unsafe { runtime.load(&binary, false) }?, translation))
                }
            };

        let (plan, count) = (&translation.plan, indices.len());
        let aligned =
            plan.alignments.iter().all(|&(word, align)| words[word].is_multiple_of(align as u64));
        let steps = count.checked_div(plan.wide_step).filter(|_| aligned).unwrap_or(0);
        let wide = steps * plan.wide_step;
        words[..3].copy_from_slice(&[indices.start, count, wide].map(|n| n as u64));
        let can_fail = !translation.sites.is_empty();
        if can_fail {
            let records = match &mut self.records {
                Some(records) => records,
                empty => empty.insert(runtime.allocate(
                    RECORDS * size_of::<Record>(),
                    align_of::<Record>(),
                    true,
                )?),
            };
            words[3] = records.address() + (self.pending.len() * size_of::<Record>()) as u64;
        }
        let mut grid = Grid::for_rows(steps.max(count - wide));
        grid.blocks[0] = grid.blocks[0].min(MOST_BLOCKS);

        self.busy = true;
        self.uploads.extend(uploads);
        self.pending.extend(can_fail.then(|| Pending {
            program,
            translation: translation.clone(),
            first_index: indices.start,
        }));
        // SAFETY: the caller's promise; generated source stays within its rows and checks the rest.
        unsafe { function.launch(grid, 0, &[words.as_ptr().cast()]) }
    }

    pub fn note(&mut self, failure: Option<Error>) {
        self.failure = self.failure.take().or(failure);
    }

    /// Whether a failure is known, and the address and size of records that are zero unless there is another.
    pub fn evidence(&self) -> (bool, Option<(u64, usize)>) {
        let records = self.records.as_ref().filter(|_| !self.pending.is_empty());
        let bytes = self.pending.len() * size_of::<Record>();
        (self.failure.is_some(), records.map(|records| (records.address(), bytes)))
    }

    /// Waits for every launch, and returns the first failure.
    pub fn wait(&mut self, runtime: &Runtime) -> Result<()> {
        self.drain(runtime)?;
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Waits for every launch, and keeps the first failure.
    fn drain(&mut self, runtime: &Runtime) -> Result<()> {
        if !self.busy {
            return Ok(());
        }
        runtime.synchronize()?;
        let mut found = vec![Record::default(); self.pending.len()];
        if let Some(records) = self.records.as_ref().filter(|_| !found.is_empty()) {
            records.read(bytemuck::cast_slice_mut(&mut found))?;
        }
        if let Some((record, launch)) =
            found.iter().zip(&self.pending).find(|(record, _)| record[0] != 0)
        {
            let payload = |k: usize| (!record[k] & 0xff_ffff) as usize;
            let number = |k: usize| payload(k) | payload(k + 1) << 24 | payload(k + 2) << 48;
            let cause = launch.translation.sites[payload(0)].with(number(1), number(4));
            self.note(Some(
                launch.program.failure(launch.first_index + (!record[0] >> 24) as usize, cause),
            ));
            self.records = None;
        }
        self.pending.clear();
        self.uploads.clear();
        self.busy = false;
        Ok(())
    }
}
