//! Compiled kernels, and their checked launch.

mod arguments;
mod borrowed;
mod fault;
mod grid;
mod ptx;
mod signature;

use std::ffi::CString;
use std::fmt;
use std::sync::{Arc, Mutex};

pub use arguments::{Argument, Arguments, ByRow, ByValue};
pub(crate) use fault::failure;
pub use grid::Grid;

use crate::backend::{Function, Runtime, lock};
use crate::{Binary, Device, Error, Result, Source};
use arguments::{Erased, MOST_ARGUMENTS, Type};
use signature::Signature;

/// A kernel that is ready to run on one device. It is cheap to clone.
///
/// Get one from [`Device::compile`] or [`Device::load_ptx`].
#[derive(Clone)]
pub struct Kernel {
    pub(crate) device: Device,
    pub(crate) loaded: Arc<Loaded>,
}

pub(crate) struct Loaded {
    name: Arc<str>,
    signature: Signature,
    /// A kernel has one fault record, so its launches take turns.
    state: Mutex<State>,
}

enum Code {
    /// Loading may run the source's static constructors, so it waits for the first, unsafe, launch.
    Compiled {
        binary: Binary,
        range_checks: bool,
    },
    Ready(Function),
}

struct State {
    code: Code,
    /// The types of the last arguments that matched.
    matched: Option<Vec<Type>>,
    /// The batch of the queue that has the outcome of the last launch, if that was queued.
    batch: Option<u64>,
}

impl Loaded {
    pub fn compile(runtime: &Runtime, source: &Source, kernel: &str) -> Result<Self> {
        let binary = runtime.compile(source, kernel)?;
        let signature =
            Signature::from_image(&binary.image, &source.header.types).ok_or_else(|| {
                Error::compile(
                    kernel,
                    "the compiler left the kernel's parameters out of the binary",
                )
            })?;
        Ok(Self::new(
            kernel,
            signature,
            Code::Compiled { binary, range_checks: source.range_checks },
        ))
    }

    pub fn from_ptx(runtime: &Runtime, ptx: &str, entry: &str) -> Result<Self> {
        let ptx = ptx.trim_start_matches('\u{feff}').trim_end_matches('\0');
        let sizes =
            ptx::parameter_sizes(ptx, entry).map_err(|reason| Error::compile(entry, reason))?;
        // The driver tells PTX from a binary, whose lengths it trusts, by the first bytes. The space
        // makes sure that it reads this as text.
        let (Ok(image), Ok(symbol)) = (CString::new(format!(" {ptx}")), CString::new(entry)) else {
            return Err(Error::compile(entry, "the PTX holds a NUL character"));
        };
        let binary = Binary::new(image.into_bytes_with_nul(), symbol);
        // SAFETY: PTX has no constructors.
        let code = Code::Ready(unsafe { runtime.load(&binary, false) }?);
        Ok(Self::new(entry, Signature::Sized(sizes), code))
    }

    fn new(name: &str, signature: Signature, code: Code) -> Self {
        Self {
            name: name.into(),
            signature,
            state: Mutex::new(State { code, matched: None, batch: None }),
        }
    }
}

impl Kernel {
    /// The name that it was compiled or loaded under.
    pub fn name(&self) -> &str {
        &self.loaded.name
    }

    /// Runs the kernel, and waits for it to end. See [`Argument`] for what can be passed.
    ///
    /// The failure of an earlier, queued kernel is left for [`Device::wait`] or a download.
    ///
    /// # Errors
    ///
    /// - [`Error::Refused`], before anything runs, if the arguments do not match the kernel's
    ///   parameters, a collection is on another device, or the grid is out of bounds.
    /// - [`Error::IndexOutOfRange`] if a range check failed. Other threads may have run to their end.
    /// - [`Error::Call`] if the driver reports a failure.
    ///
    /// # Safety
    ///
    /// Rust cannot check C++ or PTX. The code must have no undefined behaviour for this grid and these
    /// arguments: no data race, and no access out of bounds. It may write only to collections passed
    /// by `&mut`, and through pointers to collections that nothing else is using. An invalid `bool` or
    /// enum that it leaves is caught by `download`, but must not reach a row kernel.
    pub unsafe fn launch(&self, grid: Grid, arguments: impl Arguments) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_shared(grid, 0, arguments) }
    }

    /// Like [`launch`](Self::launch), with `shared_bytes` of dynamic shared memory for each block: what
    /// `extern __shared__` arrays and `soa::shared_memory<T>()` refer to.
    ///
    /// # Errors
    ///
    /// As for `launch`. It is also refused if the device's blocks cannot have that much.
    ///
    /// # Safety
    ///
    /// As for `launch`.
    pub unsafe fn launch_shared(
        &self,
        grid: Grid,
        shared_bytes: usize,
        arguments: impl Arguments,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_erased(grid, shared_bytes, arguments.erase().as_ref(), false) }
    }

    /// Like [`launch`](Self::launch), but it does not wait. The kernel runs in order with the other
    /// work of its [`Device`], so its arguments can be used again, or dropped, at once.
    ///
    /// # Errors
    ///
    /// At once, if `launch` would refuse it or an argument comes from a `Device` that was opened
    /// separately. A failed range check surfaces at the next [`Device::wait`] or download, and the
    /// kernels that were queued after it still run.
    ///
    /// # Safety
    ///
    /// As for `launch`, and that must hold even if a kernel that was queued before it has failed. What
    /// it reaches through pointers must belong to this `Device`, or else stay live, and be used by
    /// nothing that conflicts with it, until the kernel has ended.
    pub unsafe fn queue(&self, grid: Grid, arguments: impl Arguments) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.queue_shared(grid, 0, arguments) }
    }

    /// Like [`queue`](Self::queue), with the shared memory of [`launch_shared`](Self::launch_shared).
    ///
    /// # Errors
    ///
    /// As for those two.
    ///
    /// # Safety
    ///
    /// As for `queue`.
    pub unsafe fn queue_shared(
        &self,
        grid: Grid,
        shared_bytes: usize,
        arguments: impl Arguments,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_erased(grid, shared_bytes, arguments.erase().as_ref(), true) }
    }

    /// Says why argument `number` cannot lie on `other`, if it cannot.
    fn check_device(&self, number: usize, other: &Device, queued: bool) -> Result<(), String> {
        if *other != self.device {
            let (theirs, ours) = (other.name(), self.device.name());
            Err(format!("argument {number} is on `{theirs}`, but the kernel is on `{ours}`"))
        } else if queued && !other.shares_queue_with(&self.device) {
            Err(format!(
                "argument {number} and the kernel come from devices that were opened separately; clone one `Device`"
            ))
        } else {
            Ok(())
        }
    }

    unsafe fn launch_erased(
        &self,
        grid: Grid,
        shared_bytes: usize,
        arguments: &[Erased<'_>],
        queued: bool,
    ) -> Result<()> {
        let refused = |reason| Error::Refused { kernel: self.name().into(), reason };
        grid.check(self.device.backend()).map_err(refused)?;
        let most = self.device.facts().shared_bytes;
        if shared_bytes > most {
            return Err(refused(format!(
                "a block has at most {most} bytes of shared memory, not {shared_bytes}"
            )));
        }
        let mut parameters = [std::ptr::null(); MOST_ARGUMENTS];
        for (i, argument) in arguments.iter().enumerate() {
            for other in argument.devices.into_iter().flatten() {
                self.check_device(i + 1, other, queued).map_err(refused)?;
            }
            parameters[i] = argument.bytes.as_ptr().cast();
        }

        let mut state = lock(&self.loaded.state);
        let same = |types: &[Type]| {
            types.len() == arguments.len()
                && types.iter().zip(arguments).all(|(ty, argument)| ty.is(argument.ty))
        };
        if !state.matched.as_deref().is_some_and(same) {
            self.loaded.signature.check(arguments).map_err(refused)?;
            state.matched = Some(arguments.iter().map(|argument| argument.ty).collect());
        }
        if grid.blocks.contains(&0) {
            return Ok(());
        }
        if let Code::Compiled { binary, range_checks } = &state.code {
            // SAFETY: the caller answers for the code.
            state.code = Code::Ready(unsafe { self.device.runtime().load(binary, *range_checks) }?);
        }
        let State { code: Code::Ready(function), batch, .. } = &mut *state else {
            unreachable!("it has just been loaded")
        };
        let (parameters, last) = (&parameters[..arguments.len()], batch.take());
        if let Some(fault) = function.fault_record().filter(|_| queued) {
            // Only the first failure of a batch is reported, so its launches need not clear the record.
            let launch = |now| {
                let launch =
                    if last == Some(now) { Function::launch_again } else { Function::launch };
                // SAFETY: the grid and the arguments were checked, and the caller answers for the code.
                unsafe { launch(function, grid, shared_bytes, parameters) }
            };
            *batch = Some(fault::defer(&self.device, &self.loaded.name, fault, launch)?);
            return Ok(());
        }
        // SAFETY: as above.
        unsafe { function.launch(grid, shared_bytes, parameters) }?;
        if queued { Ok(()) } else { failure(self.name(), function.finish()?).map_or(Ok(()), Err) }
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel").field("name", &self.name()).field("device", &self.device).finish()
    }
}
