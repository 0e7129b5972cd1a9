//! Where queued launches report their failures, and what each report means.

use std::sync::Arc;

use crate::backend::{Memory, Runtime};
use crate::rows::private::Program;
use crate::rows::translate::Translation;
use crate::vec::Problem;
use crate::{Error, Result};

/// How many records can be in use before the queue waits by itself.
const RECORDS: usize = 4096;

/// It is zero unless something failed.
type Record = [u64; 8];

/// What a record is for.
pub enum Pending {
    /// What `fail` in runtime.cuh writes.
    Rows { program: &'static Program, translation: Arc<Translation>, first_index: usize },
    /// A [`Problem`], with the name of the kernel and those of its arguments.
    Checks(&'static str, &'static [&'static str]),
    /// A copy of the fault record of the C++ kernel with this name.
    Fault(Arc<str>),
}

impl Pending {
    fn failure(&self, record: &Record) -> Option<Error> {
        match self {
            _ if record[0] == 0 => None,
            Self::Rows { program, translation, first_index } => {
                let payload = |k: usize| (!record[k] & 0xff_ffff) as usize;
                let number = |k: usize| payload(k) | payload(k + 1) << 24 | payload(k + 2) << 48;
                let cause = translation.sites[payload(0)].with(number(1), number(4));
                Some(program.failure(first_index + (!record[0] >> 24) as usize, cause))
            }
            Self::Checks(kernel, names) => {
                Problem::from_record(record).map(|problem| problem.error(kernel, names))
            }
            Self::Fault(kernel) => crate::launch::failure(kernel, *record.first_chunk()?),
        }
    }
}

#[derive(Default)]
pub struct Records {
    /// A record for each of `pending`. The others are zero.
    memory: Option<Memory>,
    pending: Vec<Pending>,
    /// How many records were in use before those.
    drained: u64,
    /// This many records, of all that there have been, are known to have stayed zero.
    clean: u64,
    /// The host's copy, kept for its capacity.
    found: Vec<Record>,
    /// The first failure since the last wait.
    failure: Option<Error>,
}

impl Records {
    /// Makes room to [`add`](Self::add) that many, for one launch.
    #[inline]
    pub fn reserve(&mut self, runtime: &Runtime, count: usize) -> Result<()> {
        if self.pending.len() + count > RECORDS {
            self.drain()?;
        }
        if count > 0 && self.memory.is_none() {
            let bytes = RECORDS * size_of::<Record>();
            self.memory = Some(runtime.allocate(bytes, align_of::<Record>(), true)?);
        }
        Ok(())
    }

    /// The address of a record of zeros.
    pub fn add(&mut self, purpose: Pending) -> u64 {
        let memory = self.memory.as_ref().filter(|_| self.pending.len() < RECORDS);
        let address = memory.expect("it was reserved").address() + self.bytes() as u64;
        self.pending.push(purpose);
        address
    }

    fn bytes(&self) -> usize {
        self.pending.len() * size_of::<Record>()
    }

    pub fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    /// Notes the outcome of native work, which comes after that of every launch with a record.
    pub fn note_last(&mut self, failure: Option<Error>) -> Result<()> {
        if failure.is_some() {
            self.drain()?;
            self.note(failure);
        }
        Ok(())
    }

    fn note(&mut self, failure: Option<Error>) {
        self.failure = self.failure.take().or(failure);
    }

    /// Whether a failure is known, and the address and size of records that are zero unless there is another.
    pub fn evidence(&self) -> (bool, Option<(u64, usize)>) {
        let skipped = self.clean.saturating_sub(self.drained) as usize * size_of::<Record>();
        let rest = |memory: &Memory| (memory.address() + skipped as u64, self.bytes() - skipped);
        (self.failure.is_some(), self.memory.as_ref().filter(|_| skipped < self.bytes()).map(rest))
    }

    /// It stays the same until the records in use are read.
    pub fn batch(&self) -> u64 {
        self.drained
    }

    /// How many records there have been.
    pub fn count(&self) -> u64 {
        self.drained + self.pending.len() as u64
    }

    /// Notes that the evidence was all zeros when there had been `count`, so later evidence leaves it out.
    pub fn acquit(&mut self, count: u64) {
        self.clean = self.clean.max(count);
    }

    /// Waits for the launches that have records, and takes the first failure.
    pub fn first_failure(&mut self) -> Result<()> {
        self.drain()?;
        self.failure.take().map_or(Ok(()), Err)
    }

    fn drain(&mut self) -> Result<()> {
        let Some(memory) = self.memory.as_ref().filter(|_| !self.pending.is_empty()) else {
            return Ok(());
        };
        self.found.resize(self.pending.len(), Record::default());
        memory.read(bytemuck::cast_slice_mut(&mut self.found))?;
        if self.found.iter().any(|record| *record != Record::default()) {
            self.memory = None;
        }
        self.drained = self.count();
        let failure =
            self.pending.drain(..).zip(&self.found).find_map(|(it, record)| it.failure(record));
        self.note(failure);
        Ok(())
    }
}
