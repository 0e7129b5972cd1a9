//! Checks the arguments of an algorithm, and runs it natively or on its device.

use soa_core::PodRow;

use super::rows::{Form, Table};
use crate::borrows::Span;
use crate::vec::{Length, Problem};
use crate::{Backend, Device, Error, Result};

/// An argument's rows, as `Extent` in common.cuh has them.
#[derive(Clone, Copy)]
pub struct Extent {
    pub capacity: usize,
    pub length: Option<Length>,
    pub argument: usize,
}

/// One call of an algorithm. Its arguments are added in the order of `names`, and borrowed for `'a`.
pub struct Call<'a> {
    pub name: &'static str,
    pub names: &'static [&'static str],
    seen: usize,
    /// Each comes with the argument that set it.
    device: Option<(&'a Device, usize)>,
    on_host: Option<usize>,
    /// The arguments that have a row for each other's. Those with a live length come first.
    matched: [Option<Extent>; 3],
    pub indexed: Option<Extent>,
    pub vectors: [Option<Extent>; 2],
    /// Whether it returns its own failure, which another thread's wait must then not take.
    pub waits: bool,
}

/// Why a native run ended early.
pub enum Stop {
    /// A device would find it, so it surfaces at the next wait.
    Problem(Problem),
    /// The operator failed, which surfaces there too.
    Failed(Error),
    /// The caller gets it at once.
    Now(Error),
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Now(error)
    }
}

/// The lengths of a native run.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub rows: usize,
    /// The length of what is indexed.
    pub bound: usize,
}

impl<'a> Call<'a> {
    pub fn new(name: &'static str, names: &'static [&'static str]) -> Self {
        let (matched, vectors) = Default::default();
        let (device, on_host, indexed) = (None, None, None);
        Self { name, names, seen: 0, device, on_host, matched, indexed, vectors, waits: false }
    }

    pub fn refuse(&self, reason: impl Into<String>) -> Error {
        Error::Refused { kernel: self.name.into(), reason: reason.into() }
    }

    /// Adds an argument whose length does not matter.
    pub fn add<T: PodRow>(&mut self, table: &Table<'a, T>) -> Result<Extent> {
        let (argument, names) = (self.seen, self.names);
        self.seen += 1;
        match table.device {
            Some(device) => _ = self.device.get_or_insert((device, argument)),
            None => _ = self.on_host.get_or_insert(argument),
        }
        if let Some((first, position)) = self.device {
            let (name, other, place) = (names[argument], names[position], first.name());
            let own = table.device.unwrap_or(first);
            if own != first {
                return Err(self.refuse(format!(
                    "`{name}` is on `{}`, but `{other}` is on `{place}`",
                    own.name()
                )));
            }
            if !own.shares_queue_with(first) {
                return Err(self.refuse(format!(
                    "`{name}` and `{other}` come from devices that were opened separately; clone one `Device`"
                )));
            }
            if let Some(host) = self.on_host.filter(|_| first.backend() != Backend::Cpu) {
                return Err(self.refuse(format!(
                    "`{}` is on the host, but `{other}` is on `{place}`; upload it",
                    names[host]
                )));
            }
        }
        Ok(Extent { capacity: table.form.rows(), length: table.length, argument })
    }

    /// Adds an argument that has a row for each of the others'.
    pub fn matched<T: PodRow>(&mut self, table: &Table<'a, T>) -> Result<()> {
        let own = self.add(table)?;
        let fixed = self.matched.iter().flatten().find(|it| it.length.is_none());
        if let Some(other) = fixed.filter(|it| own.length.is_none() && it.capacity != own.capacity)
        {
            let (argument, has, needs) = (own.argument, own.capacity, other.capacity);
            return Err(self.explain(Problem::Mismatch {
                argument,
                has,
                other: other.argument,
                needs,
            }));
        }
        *self.matched.iter_mut().find(|it| it.is_none()).expect("three at most") = Some(own);
        self.matched.sort_by_key(|it| it.map_or(2, |it| u8::from(it.length.is_none())));
        Ok(())
    }

    /// Adds the argument that indices point into.
    pub fn indexed<T: PodRow>(&mut self, table: &Table<'a, T>) -> Result<()> {
        self.add(table).map(|own| self.indexed = Some(own))
    }

    /// Adds an output, which is resized if it is a vector and otherwise matched.
    pub fn output<T: PodRow>(&mut self, table: &Table<'a, T>) -> Result<()> {
        if !table.is_vector {
            return self.matched(table);
        }
        let own = self.add(table)?;
        *self.vectors.iter_mut().find(|it| it.is_none()).expect("two at most") = Some(own);
        Ok(())
    }

    /// Refuses to move rows between an array of structs and columns.
    pub fn same_layout<T: PodRow>(&self, a: Form<T>, b: Form<T>) -> Result<()> {
        if std::mem::discriminant(&a) == std::mem::discriminant(&b) {
            return Ok(());
        }
        Err(self.refuse("it cannot move rows between an array of structs and columns; convert one with `queue_from_structs` or `queue_from_columns`"))
    }

    /// The matched arguments, with the first in the place of any that are missing.
    pub fn extents(&self) -> [Extent; 3] {
        self.matched.map(|it| it.or(self.matched[0]).expect("each algorithm has rows"))
    }

    /// The most rows that there can be.
    pub fn most(&self) -> usize {
        self.extents().iter().fold(usize::MAX, |most, it| most.min(it.capacity))
    }

    /// Refuses more rows than `u32` positions and counts can serve.
    pub fn within_u32(&self) -> Result<()> {
        match self.most() {
            most if most < u32::MAX as usize => Ok(()),
            most => Err(self.refuse(format!("it takes fewer than 2^32 - 1 rows, not {most}"))),
        }
    }

    fn explain(&self, problem: Problem) -> Error {
        problem.error(self.name, self.names)
    }

    /// The device, if it runs device source. Otherwise every argument is in host memory.
    pub fn on_device(&self) -> Option<&'a Device> {
        self.device.map(|(device, _)| device).filter(|device| device.backend() != Backend::Cpu)
    }

    /// The device whose memory serves as scratch.
    pub fn device(&self) -> Result<Device> {
        self.device.map_or_else(|| Device::open("cpu"), |(device, _)| Ok(device.clone()))
    }

    /// Makes the checks of `Sizes` in common.cuh, and runs `work` if they pass.
    ///
    /// # Safety
    ///
    /// [`on_device`](Self::on_device) gave `None`.
    pub unsafe fn natively(&self, work: impl FnOnce(Sizes) -> Result<(), Stop>) -> Result<()> {
        let read = |it: Extent| {
            // SAFETY: the caller's promise.
            it.length.map_or(Ok(it.capacity), |length| unsafe { length.on_host(it.capacity) })
        };
        let sizes = || {
            let [first, second, third] = self.extents();
            let (rows, others) = (read(first)?, [(second, read(second)?), (third, read(third)?)]);
            let bound = self.indexed.map_or(Ok(0), read)?;
            match others
                .into_iter()
                .find(|(it, len)| *len < rows || *len > rows && it.length.is_some())
            {
                Some((Extent { argument, .. }, has)) => {
                    Err(Problem::Mismatch { argument, has, other: first.argument, needs: rows })
                }
                None => Ok(Sizes { rows, bound }),
            }
        };
        let failure = match sizes().map_err(Stop::from).and_then(work) {
            Ok(()) => None,
            Err(Stop::Now(error)) => return Err(error),
            Err(Stop::Problem(problem)) => Some(self.explain(problem)),
            Err(Stop::Failed(error)) => Some(error),
        };
        match self.device {
            Some((device, _)) => device.after_native_rows(failure, self.waits),
            None => failure.map_or(Ok(()), Err),
        }
    }

    /// In a native run: has `write` fill `len` rows of the vectors, if they have room, and gives them that length.
    ///
    /// # Safety
    ///
    /// As for [`natively`](Self::natively). `write` leaves that many rows valid, even if it fails.
    pub unsafe fn resizing(
        &self,
        len: usize,
        write: impl FnOnce() -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let vectors = || self.vectors.iter().flatten();
        if let Some(short) = vectors().find(|it| it.capacity < len) {
            return Err(Problem::Overflow { len, capacity: short.capacity }.into());
        }
        let written = write();
        // SAFETY: the caller's promise, and a vector's length is borrowed mutably.
        vectors().filter_map(|it| it.length).for_each(|length| unsafe { length.set_on_host(len) });
        written
    }
}
