//! Checks a launch of a row kernel, and runs it natively or on its device.

#![allow(missing_docs)]

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use soa_core::__private::kernel::Type;
use soa_core::shape::Shape;
use soa_core::{RowIndex, zip};

use super::Cause;
use super::list::List;
use super::native::Outcome;
use super::survey::{Agreed, MOST_INDICES, Survey, live_count};
use super::translate::{ENTRY, Translation, Variant};
use super::tree::Callee;
use super::words::Words;
use crate::tiles::CopyPath;
use crate::vec::{Length, Problem};
use crate::{Backend, Binary, Device, Error, Result};

/// A launch has one bit for each argument.
const MOST_PARAMETERS: usize = u128::BITS as usize;

pub enum Mode<'a> {
    Run,
    Queue,
    Over(&'a Device, Range<usize>),
    Staged { path: CopyPath, queued: bool },
}

#[derive(Clone, Copy)]
enum Purpose {
    Rows,
    /// With the proxy that takes the function's result. It is the first parameter.
    Map(&'static Type),
    /// An operator on values of this shape.
    Combine(&'static Shape),
}

/// One kernel.
pub struct Program {
    pub(crate) name: &'static str,
    /// The names of the parameters after the index.
    pub(crate) parameters: &'static [&'static str],
    pub(crate) callee: fn() -> Callee,
    purpose: Purpose,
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
        Self { name, parameters, callee, purpose: Purpose::Rows, for_columns: OnceLock::new() }
    }

    pub const fn mapping(mut self, result: &'static Type) -> Self {
        self.purpose = Purpose::Map(result);
        self
    }

    pub const fn combining(mut self, values: &'static Shape) -> Self {
        self.purpose = Purpose::Combine(values);
        self
    }

    fn translate(&self, variant: Variant) -> Result<Arc<Translation>, String> {
        let callee = (self.callee)();
        let (id, describe) = callee.marked.expect("a kernel is marked");
        let translation = match self.purpose {
            Purpose::Rows => Translation::new(id, &describe(), variant),
            Purpose::Map(result) => Translation::new(
                "map",
                &super::map::kernel(callee, describe().types, result),
                variant,
            ),
            Purpose::Combine(values) => Translation::operator(values, id, &describe()),
        };
        translation.map(Arc::new)
    }

    #[inline]
    pub(crate) fn for_columns(&self) -> Result<&Arc<Translation>> {
        self.for_columns
            .get_or_init(|| self.translate(Variant::default()))
            .as_ref()
            .map_err(|reason| self.refuse(reason.clone()))
    }

    pub(crate) fn translation(&self, variant: Variant) -> Result<Arc<Translation>> {
        if variant == Variant::default() {
            self.for_columns().cloned()
        } else {
            self.translate(variant).map_err(|reason| self.refuse(reason))
        }
    }

    pub fn source(&self) -> String {
        match self.for_columns() {
            Ok(translation) => format!("{}{}", crate::Header::new(), translation.text),
            Err(error) => format!("#error {:?}\n", error.to_string()),
        }
    }

    pub fn compile(&self, architecture: &str) -> Result<Binary> {
        self.compile_variant(architecture, Variant::default())
    }

    /// The form that runs when the parameters with a bit in `live` have live lengths.
    pub fn compile_live(&self, architecture: &str, live: u128) -> Result<Binary> {
        self.compile_variant(architecture, Variant { live, ..Variant::default() })
    }

    pub fn compile_staged(&self, path: CopyPath, architecture: &str) -> Result<Binary> {
        self.compile_variant(architecture, Variant { staging: Some(path), ..Variant::default() })
    }

    fn compile_variant(&self, architecture: &str, variant: Variant) -> Result<Binary> {
        Binary::compile(&self.translation(variant)?.source(self.name), ENTRY, architecture)
    }

    #[cold]
    pub(crate) fn refuse(&self, reason: String) -> Error {
        Error::Refused { kernel: self.name.into(), reason }
    }

    pub(crate) fn failure(&self, row: usize, cause: Cause) -> Error {
        Error::RowFailed { kernel: self.name, row, cause }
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
    let (queued, over, staging) = match mode {
        Mode::Run => (false, None, None),
        Mode::Queue => (true, None, None),
        Mode::Over(device, indices) => (false, Some((device, indices)), None),
        Mode::Staged { path, queued } => (queued, None, Some(path)),
    };
    let first = over.as_ref().map_or(0, |(_, indices)| indices.start);
    let agreed = Agreed { staging, ..Survey::new(program, 0, queued, over).of(&arguments)? };
    // SAFETY: the caller's promise, and the survey has passed.
    unsafe { launch(program, agreed, first, queued, None, arguments, body) }
}

/// `count_to` gets the number of indices of a launch with live lengths.
///
/// # Safety
///
/// As for [`start`]. The arguments agree in this way, and `count_to` is borrowed mutably on their device.
#[inline]
pub(super) unsafe fn launch<'a, L: List<'a>>(
    program: &'static Program,
    Agreed { device, mut count, live, staging }: Agreed<'_>,
    first: usize,
    queued: bool,
    count_to: Option<Length>,
    mut arguments: L,
    body: impl Fn(usize, L::Parameters) -> Outcome<()> + Sync,
) -> Result<()> {
    if let Some(device) = device.filter(|device| device.backend() != Backend::Cpu) {
        let mut words = Words::new();
        words.variant.staging = staging;
        arguments.encode(&mut words, device)?;
        if live {
            words.words.push(count_to.map_or(0, Length::word));
            words.check();
        }
        // SAFETY: the words are those of `program`'s parameters, with `count` rows on this device.
        return unsafe { device.launch_rows(program, words, first..first + count, !queued) };
    }

    let finish = |failure: Option<Error>| match device {
        Some(device) if failure.is_some() || !queued => device.after_native_rows(failure, !queued),
        _ => failure.map_or(Ok(()), Err),
    };
    let explain = |problem: Problem| problem.error(program.name, program.parameters);
    let (mut tallies, in_batches) = (Vec::new(), !program.for_columns()?.reads_pushes);
    // SAFETY: the survey found every argument in host memory, and the tallies outlive the operands.
    let operands = unsafe {
        if live {
            match live_count(&arguments, count) {
                Ok(found) => count = found,
                Err(problem) => return finish(Some(explain(problem))),
            }
            arguments.cut(count);
            count_to.inspect(|length| length.set_on_host(count));
        }
        arguments.tally(in_batches, &mut tallies);
        (RowIndex, &[(); MOST_INDICES][..count], arguments.operand())
    };
    let failures = Failures { lowest: AtomicUsize::new(usize::MAX), cause: Mutex::new(None) };
    zip(operands).par_for_each(|(i, (), items)| {
        if let Err(cause) = body(first + i, L::parameters(items)) {
            failures.record(first + i, cause);
        }
    });
    // SAFETY: each vector is still borrowed, and every row has ended.
    let overflow = tallies.iter().map(|tally| unsafe { tally.close() }).fold(None, Option::or);
    let failure = failures.cause.into_inner().unwrap_or_else(PoisonError::into_inner);
    finish(overflow.map(explain).or(failure.map(|(row, cause)| program.failure(row, cause))))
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
