//! Why a thread has stopped running, and which threads may go on.

use std::ffi::{CStr, c_char};
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
#[allow(dead_code)] // Only C++ makes them.
pub enum Reason {
    /// It has ended early.
    Stopped,
    /// It did what its `name` says, which ends the launch.
    Failed,
    /// It is polling memory, and lets the others run.
    Paused,
    /// It waits for every thread of the block that has not ended.
    Barrier,
    /// It waits for each lane in its mask that has not ended to call the same function with that mask.
    NamedLanes,
    /// It goes on with the lanes that reach the same call.
    ActiveLanes,
}

/// A C string that lives as long as the kernel's library.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Text(*const c_char);

impl Text {
    fn get(&self) -> &CStr {
        // SAFETY: only prelude.cuh makes one, from a literal, and it is read only during the launch.
        unsafe { CStr::from_ptr(self.0) }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.get() == other.get()
    }
}

#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
struct Site {
    file: Text,
    line: u32,
}

/// The mirror of `Wait` in prelude.cuh.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Wait {
    pub reason: Reason,
    /// Its number in the block.
    pub thread: u32,
    name: Text,
    site: Site,
    mask: u64,
    /// What it brings to the others.
    pub value: u64,
}

/// The lanes of one warp that can go on together, if any. A lane that has ended is `None`.
pub fn ready_lanes<'a>(warp: impl Iterator<Item = Option<&'a Wait>> + Clone) -> Option<u64> {
    let lanes = |test: &dyn Fn(&Wait) -> bool| {
        let bit = |(lane, wait): (usize, Option<_>)| u64::from(wait.is_some_and(test)) << lane;
        warp.clone().enumerate().map(bit).sum::<u64>()
    };
    let with = |reason| warp.clone().flatten().filter(move |wait| wait.reason == reason);
    let named = with(Reason::NamedLanes).find_map(|own| {
        let came =
            lanes(&|it| it.reason == own.reason && it.mask == own.mask && it.name == own.name);
        (came == own.mask & lanes(&|_| true)).then_some(came)
    });
    // Lanes that took a branch catch up with those that skipped it, so the earliest call goes first.
    named.or_else(|| {
        let own = with(Reason::ActiveLanes).min_by_key(|wait| wait.site.line)?;
        Some(lanes(&|it| it.reason == own.reason && it.site == own.site && it.name == own.name))
    })
}

/// Says why a warp's lanes can never go on, if one of them waits for others.
pub fn deadlock<'a>(warp: impl Iterator<Item = Option<&'a Wait>> + Clone) -> Option<String> {
    let own = warp.clone().flatten().find(|wait| wait.reason == Reason::NamedLanes)?;
    let named = warp.enumerate().filter(|(lane, _)| own.mask >> lane & 1 == 1);
    let mut others = named.filter_map(|(_, wait)| wait);
    let other = others.find(|it| it.name != own.name || it.mask != own.mask)?;
    Some(format!("a warp call can never complete: {own}, but {other}"))
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (thread, name) = (self.thread, self.name.get().to_string_lossy());
        match self.reason {
            Reason::Failed => write!(f, "thread {thread} {name}"),
            Reason::NamedLanes => {
                write!(f, "thread {thread} waits in `{name}` for lanes {:#x}", self.mask)
            }
            _ => write!(f, "thread {thread} waits in `{name}`"),
        }?;
        write!(f, " at {}:{}", self.site.file.get().to_string_lossy(), self.site.line)
    }
}
