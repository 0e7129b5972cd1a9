//! Checks a launch of a row kernel, and runs it natively or on its device.

#![allow(missing_docs)]

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use soa_core::{RowIndex, zip};

use super::Cause;
use super::arguments::List;
use super::feed::{Role, Words};
use super::native::Outcome;
use super::translate::{ENTRY, Translation};
use super::tree::Callee;
use crate::{Backend, Binary, Device, Error, Result};

/// A failure record has 40 bits for the row.
const MOST_INDICES: usize = (1 << 40) - 1;
/// A launch has one bit for each argument.
const MOST_PARAMETERS: usize = u128::BITS as usize;

pub enum Mode<'a> {
    Run,
    Queue,
    Over(&'a Device, Range<usize>),
}

/// One kernel.
pub struct Program {
    pub(crate) name: &'static str,
    /// The names of the parameters after the index.
    parameters: &'static [&'static str],
    callee: fn() -> Callee,
    for_columns: OnceLock<Result<Arc<Translation>, String>>,
}

impl Program {
    pub const fn new(
        name: &'static str,
        parameters: &'static [&'static str],
        callee: fn() -> Callee,
    ) -> Self {
        assert!(
            parameters.len() <= MOST_PARAMETERS,
            "a kernel has at most 128 parameters; group values in a struct"
        );
        Self { name, parameters, callee, for_columns: OnceLock::new() }
    }

    fn translate(&self, structs: u128) -> Result<Arc<Translation>, String> {
        Translation::new((self.callee)().marked.expect("a kernel is marked"), structs).map(Arc::new)
    }

    #[inline]
    fn for_columns(&self) -> Result<&Arc<Translation>> {
        self.for_columns
            .get_or_init(|| self.translate(0))
            .as_ref()
            .map_err(|reason| self.refuse(reason.clone()))
    }

    /// `structs` has a bit for each parameter whose rows lie in an array of structs.
    pub(crate) fn translation(&self, structs: u128) -> Result<Arc<Translation>> {
        if structs == 0 {
            self.for_columns().cloned()
        } else {
            self.translate(structs).map_err(|reason| self.refuse(reason))
        }
    }

    pub fn source(&self) -> String {
        match self.for_columns() {
            Ok(translation) => format!("{}{}", crate::Header::new(), translation.text),
            Err(error) => format!("#error {:?}\n", error.to_string()),
        }
    }

    pub fn compile(&self, architecture: &str) -> Result<Binary> {
        Binary::compile(&self.for_columns()?.source(self.name), ENTRY, architecture)
    }

    #[cold]
    fn refuse(&self, reason: String) -> Error {
        Error::Refused { kernel: self.name.into(), reason }
    }

    pub(crate) fn failure(&self, row: usize, cause: Cause) -> Error {
        Error::RowFailed { kernel: self.name, row, cause }
    }
}

/// What the arguments of a launch have in common.
struct Survey<'a> {
    program: &'static Program,
    queued: bool,
    seen: usize,
    /// Each of these comes with the name of the argument that set it.
    device: Option<(&'a Device, &'static str)>,
    count: Option<(usize, &'static str)>,
    on_host: Option<&'static str>,
    conflict: Option<String>,
}

impl<'a> Survey<'a> {
    #[inline]
    fn add(&mut self, role: Role, device: Option<&'a Device>) {
        let name = self.program.parameters[self.seen];
        self.seen += 1;
        if let Some(device) = device {
            let (first, first_name) = *self.device.get_or_insert((device, name));
            if device != first {
                self.conflict(format_args!(
                    "`{name}` is on `{}`, but `{first_name}` is on `{}`",
                    device.name(),
                    first.name()
                ));
            } else if self.queued && !device.shares_queue_with(first) {
                self.conflict(format_args!("`{name}` and `{first_name}` come from devices that were opened separately; clone one `Device`"));
            }
        } else if role != Role::Copied {
            self.on_host.get_or_insert(name);
        }
        if let Role::Rows { rows, per_index } = role {
            let Some(own) = rows.checked_div(per_index).filter(|own| own * per_index == rows)
            else {
                return self.conflict(format_args!(
                    "`{name}` has {rows} rows, which is no multiple of {per_index}"
                ));
            };
            let (count, first_name) = *self.count.get_or_insert((own, name));
            if own != count {
                let needed = count as u128 * per_index as u128;
                self.conflict(format_args!(
                    "`{name}` has {rows} rows, but to match `{first_name}` it needs {needed}"
                ));
            }
        }
    }

    #[cold]
    fn conflict(&mut self, reason: std::fmt::Arguments<'_>) {
        self.conflict.get_or_insert_with(|| reason.to_string());
    }

    /// The device, if any argument is on one, and the number of indices.
    #[inline]
    fn finish(mut self) -> Result<(Option<&'a Device>, usize)> {
        let count = self.count.map_or(1, |(count, _)| count);
        if let (Some(name), Some((device, other))) =
            (self.on_host, self.device.filter(|(it, _)| it.backend() != Backend::Cpu))
        {
            self.conflict(format_args!(
                "`{name}` is on the host, but `{other}` is on `{}`; upload it",
                device.name()
            ));
        }
        if count > MOST_INDICES {
            self.conflict(format_args!("a launch has fewer than 2^40 rows, not {count}"));
        }
        self.conflict.map_or(Ok((self.device.map(|(device, _)| device), count)), |reason| {
            Err(self.program.refuse(reason))
        })
    }
}

/// # Safety
///
/// The arguments are of the kinds of `program`'s parameters, and `body` is its native copy.
#[inline]
pub unsafe fn start<'a, L: List<'a>>(
    program: &'static Program,
    mode: Mode<'a>,
    arguments: L,
    body: impl Fn(usize, L::Parameters) -> Outcome<()> + Sync,
) -> Result<()> {
    // A kernel that a device would refuse is refused everywhere.
    program.for_columns()?;
    let queued = matches!(mode, Mode::Queue);
    let mut survey = Survey {
        program,
        queued,
        seen: 0,
        device: None,
        count: None,
        on_host: None,
        conflict: None,
    };
    let mut first = 0;
    if let Mode::Over(device, indices) = mode {
        (survey.device, survey.count, first) =
            (Some((device, "device")), Some((indices.len(), "indices")), indices.start);
    }
    arguments.survey(&mut |role, device| survey.add(role, device));
    let (device, count) = survey.finish()?;

    if let Some(device) = device.filter(|device| device.backend() != Backend::Cpu) {
        let mut words = Words::new();
        arguments.encode(&mut words, device)?;
        // SAFETY: the words are those of `program`'s parameters, with `count` rows on this device.
        return unsafe { device.launch_rows(program, words, first..first + count, !queued) };
    }

    let failures = Failures { lowest: AtomicUsize::new(usize::MAX), cause: Mutex::new(None) };
    // SAFETY: the survey found every argument in host memory.
    let operands = (RowIndex, &[(); MOST_INDICES][..count], unsafe { arguments.operand() });
    zip(operands).par_for_each(|(i, (), items)| {
        if let Err(cause) = body(first + i, L::parameters(items)) {
            failures.record(first + i, cause);
        }
    });
    let failure = failures.cause.into_inner().unwrap_or_else(PoisonError::into_inner);
    let failure = failure.map(|(row, cause)| program.failure(row, cause));
    match device {
        Some(device) => device.after_native_rows(failure, !queued),
        None => failure.map_or(Ok(()), Err),
    }
}

/// Keeps the failure of the lowest row.
struct Failures {
    lowest: AtomicUsize,
    cause: Mutex<Option<(usize, Cause)>>,
}

impl Failures {
    #[cold]
    #[inline(never)]
    fn record(&self, row: usize, cause: Cause) {
        if row < self.lowest.load(Relaxed) {
            let mut kept = self.cause.lock().unwrap_or_else(PoisonError::into_inner);
            if row < self.lowest.fetch_min(row, Relaxed) {
                *kept = Some((row, cause));
            }
        }
    }
}
