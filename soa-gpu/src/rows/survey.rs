//! Checks that the arguments of a launch agree in device and in length.

use std::ops::Range;

use super::feed::Role;
use super::list::{List, Seen};
use super::program::Program;
use crate::tiles::CopyPath;
use crate::vec::Problem;
use crate::{Backend, Device, Result};

/// A failure record has 40 bits for the row.
pub const MOST_INDICES: usize = (1 << 40) - 1;

/// What the arguments of a launch have in common.
pub struct Survey<'a> {
    program: &'static Program,
    queued: bool,
    seen: usize,
    /// Each of these comes with the name of the argument that set it.
    device: Option<(&'a Device, &'static str)>,
    count: Option<(usize, &'static str)>,
    /// The most indices that the row arguments with live lengths can have.
    room: Option<usize>,
    /// Whether any argument has a live length.
    live: bool,
    over: bool,
    on_host: Option<&'static str>,
    conflict: Option<String>,
}

/// A launch whose arguments agree, as far as the host can tell.
pub struct Agreed<'a> {
    /// The device, if any argument is on one.
    pub device: Option<&'a Device>,
    /// The number of indices, or with live lengths the most that there can be.
    pub count: usize,
    pub live: bool,
    /// What moves the columns through shared memory, if they go that way.
    pub staging: Option<CopyPath>,
}

impl<'a> Survey<'a> {
    /// It starts at parameter `seen`. `over` is what `run_over` was given.
    #[inline]
    pub fn new(
        program: &'static Program,
        seen: usize,
        queued: bool,
        over: Option<(&'a Device, Range<usize>)>,
    ) -> Self {
        Self {
            program,
            queued,
            seen,
            over: over.is_some(),
            device: over.as_ref().map(|(device, _)| (*device, "device")),
            count: over.map(|(_, indices)| (indices.len(), "indices")),
            room: None,
            live: false,
            on_host: None,
            conflict: None,
        }
    }

    #[inline]
    pub fn of(mut self, arguments: &impl List<'a>) -> Result<Agreed<'a>> {
        arguments.survey(&mut |seen| self.add(seen));
        self.finish()
    }

    #[inline]
    fn add(&mut self, Seen { role, device, live }: Seen<'a>) {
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
        self.live |= live.is_some();
        if let Role::One(len) = role
            && (len != 1 || live.is_some())
        {
            self.conflict(format_args!("`{name}` must be one value, with a fixed length of 1; for more, take a slice of atomics"));
        }
        if let Role::Rows { rows, per_index } = role {
            if live.is_some() && per_index > 0 {
                if self.over {
                    self.conflict(format_args!(
                        "`{name}` has a live length, so use `run` and not `run_over`"
                    ));
                }
                self.room = Some(self.room.unwrap_or(usize::MAX).min(rows / per_index));
                return;
            }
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

    #[inline]
    fn finish(mut self) -> Result<Agreed<'a>> {
        let count =
            self.count.map(|(count, _)| count).into_iter().chain(self.room).min().unwrap_or(1);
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
        let agreed = Agreed {
            device: self.device.map(|(device, _)| device),
            count,
            live: self.live,
            staging: None,
        };
        self.conflict.map_or(Ok(agreed), |reason| Err(self.program.refuse(reason)))
    }
}

/// The number of indices that the live lengths give. It is the native twin of `translate::live`.
///
/// # Safety
///
/// Every argument is in host memory, and `most` is the count that their survey agreed on.
pub unsafe fn live_count<'a>(arguments: &impl List<'a>, most: usize) -> Result<usize, Problem> {
    let (mut overflow, mut mismatch, mut argument) = (None, None, 0);
    let (mut first, mut fixed) = (None, None);
    arguments.survey(&mut |Seen { role, live, .. }| {
        // SAFETY: the caller's promise.
        let len = live.map(|(length, capacity)| unsafe { length.on_host(capacity) });
        match (len, role) {
            (Some(Err(problem)), _) => _ = overflow.get_or_insert(problem),
            (Some(Ok(has)), Role::Rows { per_index, .. }) => {
                let (count, other) = *first.get_or_insert((has / per_index, argument));
                let needs = count * per_index;
                if has != needs {
                    mismatch.get_or_insert(Problem::Mismatch { argument, has, other, needs });
                }
            }
            (None, Role::Rows { per_index, .. }) => _ = fixed.get_or_insert((per_index, argument)),
            _ => {}
        }
        argument += 1;
    });
    let (count, other) = first.unwrap_or((most, 0));
    let short = fixed.filter(|_| count > most).map(|(per_index, argument)| Problem::Mismatch {
        argument,
        has: most * per_index,
        other,
        needs: count * per_index,
    });
    overflow.or(mismatch).or(short).map_or(Ok(count), Err)
}
