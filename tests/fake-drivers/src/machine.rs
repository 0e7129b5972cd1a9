//! The state that all the fake libraries share.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, MutexGuard};

use crate::compiler::Program;
use crate::memory::Memory;
use crate::module::Module;
use crate::stream::Streams;

pub const DEVICES: usize = 2;

/// Why a call was refused. Each vendor has its own status for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    NotInitialised,
    InvalidValue,
    InvalidDevice,
    WrongContext,
    BadPointer,
    BadHandle,
    BadImage,
    BadLaunchShape,
    IllegalAddress,
    /// Something was released while queued work still needs it.
    StillInUse,
    // The rest are no fault of the caller.
    OutOfMemory,
    NotFound,
    NotReady,
    KernelFailed,
    NotSupported,
    DoesNotCompile,
    Injected,
}

pub type Result<T = ()> = std::result::Result<T, Refusal>;

pub fn require(condition: bool, otherwise: Refusal) -> Result {
    if condition { Ok(()) } else { Err(otherwise) }
}

#[derive(Default)]
pub struct Machine {
    pub cuda_initialised: bool,
    /// How often each device's primary context is retained, and whether the last has a second one.
    pub retained: [usize; DEVICES + 1],
    pub memory: Memory,
    /// The size of each pinned allocation, by address.
    pub pinned: HashMap<usize, usize>,
    pub streams: Streams,
    pub modules: HashMap<usize, Module>,
    pub programs: HashMap<usize, Program>,
    handles: usize,
    pub calls: HashMap<&'static str, u64>,
    pub complaints: Vec<String>,
    /// How many more calls succeed before one is made to fail.
    pub fail_after: Option<u64>,
}

impl Machine {
    pub fn new_handle(&mut self) -> usize {
        self.handles += 16;
        self.handles
    }

    pub fn leaks(&self) -> Vec<String> {
        let counts = [
            (self.memory.live(), "allocations"),
            (self.pinned.len(), "pinned allocations"),
            (self.streams.live().0, "streams"),
            (self.streams.live().1, "events"),
            (self.modules.len(), "modules"),
            (self.programs.len(), "programs"),
            (self.retained.iter().sum(), "retained contexts"),
        ];
        counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("leaked {what}: {count}"))
            .collect()
    }
}

pub fn lock() -> MutexGuard<'static, Machine> {
    static MACHINE: LazyLock<Mutex<Machine>> = LazyLock::new(|| {
        // SAFETY: the handler stays loaded; the C library runs it before it unloads this one.
        unsafe { libc::atexit(report) };
        Mutex::default()
    });
    MACHINE.lock().unwrap()
}

extern "C" fn report() {
    let machine = lock();
    let faults = [machine.complaints.clone(), machine.leaks()].concat();
    faults.iter().for_each(|fault| eprintln!("fake driver: {fault}"));
    if !faults.is_empty() {
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(97) }
    }
}

/// Counts a call, runs it, and notes a refusal that is the caller's fault.
pub fn call(name: &'static str, body: impl FnOnce(&mut Machine) -> Result) -> Result {
    let mut machine = lock();
    *machine.calls.entry(name).or_default() += 1;
    let mut injected = false;
    if let Some(left) = machine.fail_after.filter(|_| !is_cleanup(name)) {
        machine.fail_after = left.checked_sub(1);
        injected = left == 0;
    }
    // A real wait fails because of the work that it waited for, so that work is over.
    require(!injected || name.contains("Synchronize"), Refusal::Injected)?;
    body(&mut machine).inspect_err(|refusal| {
        use Refusal::{
            DoesNotCompile, KernelFailed, NotFound, NotReady, NotSupported, OutOfMemory,
        };
        if ![OutOfMemory, NotFound, NotReady, KernelFailed, NotSupported, DoesNotCompile]
            .contains(refusal)
        {
            machine.complaints.push(format!("{name}: {refusal:?}"));
        }
    })?;
    require(!injected, Refusal::Injected)
}

/// Calls that release something. If one fails, no caller could avoid a leak.
fn is_cleanup(name: &str) -> bool {
    ["Free", "Unload", "Destroy", "Release", "PopCurrent"].iter().any(|part| name.contains(part))
        || (name == "hipSetDevice" && crate::hip::has_left_first_device())
}

/// Copies `text` and a NUL into a buffer of `room` bytes.
pub unsafe fn put_text(to: *mut u8, room: usize, text: &str) {
    let len = text.len().min(room - 1);
    // SAFETY: the buffer has `room` bytes.
    unsafe {
        to.copy_from_nonoverlapping(text.as_ptr(), len);
        to.add(len).write(0);
    }
}
