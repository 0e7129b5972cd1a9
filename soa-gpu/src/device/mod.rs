//! One interface over the four back ends.

mod choice;
mod name;
mod queue;
mod records;
mod rows;
mod stream;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

pub use choice::Choice;
pub use name::Backend;
pub use stream::DeviceEvent;

use crate::backend::{Facts, Memory, MemoryPool, Runtime, lock};
use crate::launch::Loaded;
use crate::transfer::Transposers;
use crate::{Error, Kernel, Result, Source, Upload};
pub(crate) use queue::Queue;
pub(crate) use records::Pending;

/// When the cache has this many kernels, those that no `Kernel` holds are unloaded.
const CACHED_KERNELS: usize = 256;

/// A GPU, the CPU or the emulator. It is cheap to clone, and can be used from any thread.
///
/// ```
/// let device = soa_gpu::Device::best()?;
/// println!("{device}\n{}", device.choice());
/// # Ok::<(), soa_gpu::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    name: String,
    backend: Backend,
    choice: Choice,
    kernels: Mutex<HashMap<(Source, String), Arc<Loaded>>>,
    queue: Mutex<Queue>,
    transposers: Transposers,
    runtime: Runtime,
}

impl Device {
    /// The device that the environment variable `SOA_DEVICE` names. Without that, the first CUDA or
    /// HIP device that can compile kernels, or else `cpu`. [`choice`](Self::choice) says why.
    ///
    /// # Errors
    ///
    /// Only if `SOA_DEVICE` names a device that cannot be opened.
    pub fn best() -> Result<Self> {
        choice::best().map(Self::new)
    }

    /// The device named `cpu`, `emulator`, `cuda:N` or `hip:N`. `cuda` and `hip` alone mean device 0,
    /// and the emulator takes `:warp64` for warps of 64 threads, and then `:reversed` to run the
    /// threads of each block last to first.
    ///
    /// # Errors
    ///
    /// If it cannot be opened. No other device is ever used in its place.
    pub fn open(name: &str) -> Result<Self> {
        choice::named(name, "it was asked for by name").map(Self::new)
    }

    fn new((name, runtime, choice): choice::Opened) -> Self {
        Self::assemble(name.to_string(), name.backend(), choice, runtime)
    }

    fn assemble(name: String, backend: Backend, choice: Choice, runtime: Runtime) -> Self {
        Self(Arc::new(Shared {
            name,
            backend,
            choice,
            kernels: Mutex::default(),
            queue: Mutex::default(),
            transposers: Transposers::default(),
            runtime,
        }))
    }

    /// The name that [`open`](Self::open) takes. A [stream](Self::new_stream) adds a number of its
    /// own, as in `cuda:0#1`. Devices with the same name are equal.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The kind of device.
    pub fn backend(&self) -> Backend {
        self.0.backend
    }

    /// Why this device was chosen, and why others were passed over.
    pub fn choice(&self) -> &Choice {
        &self.0.choice
    }

    /// Its architecture and its limits.
    pub fn facts(&self) -> &Facts {
        self.runtime().facts()
    }

    /// The pool of device memory that this device, its clones and its streams allocate from.
    pub fn memory_pool(&self) -> &MemoryPool {
        self.runtime().memory_pool()
    }

    /// The pool of pinned host memory that this device, its clones and its streams allocate from.
    pub fn pinned_pool(&self) -> &MemoryPool {
        self.runtime().pinned_pool()
    }

    /// Copies rows to a new collection on the device. [`Upload`] lists what it takes.
    ///
    /// # Errors
    ///
    /// If the device has too little memory, or the transfer fails.
    pub fn upload<U: Upload + ?Sized>(&self, rows: &U) -> Result<U::Output> {
        rows.upload_to(self)
    }

    /// Checks that the device's compiler is there: NVRTC, hipRTC, or the system's C++ compiler.
    ///
    /// # Errors
    ///
    /// With what is missing.
    pub fn check_compiler(&self) -> Result<()> {
        self.runtime().check_compiler()
    }

    /// Compiles the `__global__` function named `kernel`, such as `fill` or `hits::scale<float>`.
    ///
    /// This device and its clones keep the result, so the same source is compiled once.
    ///
    /// # Errors
    ///
    /// If there is no compiler, or the source does not compile.
    pub fn compile(&self, source: &Source, kernel: &str) -> Result<Kernel> {
        let key = (source.clone(), kernel.to_owned());
        let cache = || lock(&self.0.kernels);
        let cached = cache().get(&key).cloned();
        let loaded = match cached {
            Some(loaded) => loaded,
            None => {
                let loaded = Arc::new(Loaded::compile(self.runtime(), source, kernel)?);
                let mut cache = cache();
                if cache.len() >= CACHED_KERNELS {
                    cache.retain(|_, loaded| Arc::strong_count(loaded) > 1);
                }
                cache.entry(key).or_insert(loaded).clone()
            }
        };
        Ok(Kernel { device: self.clone(), loaded })
    }

    /// Loads the kernel `entry` from ready-made PTX, which needs no NVRTC. A launch checks the number
    /// and the sizes of its arguments, since PTX has no more to tell.
    ///
    /// # Errors
    ///
    /// If this is not a CUDA device, the PTX has no such entry, or the driver rejects it.
    pub fn load_ptx(&self, ptx: &str, entry: &str) -> Result<Kernel> {
        if self.backend() != Backend::Cuda {
            return Err(Error::Unsupported {
                device: self.name().into(),
                operation: "run PTX; that needs an NVIDIA GPU",
            });
        }
        Ok(Kernel {
            device: self.clone(),
            loaded: Arc::new(Loaded::from_ptx(self.runtime(), ptx, entry)?),
        })
    }

    pub(crate) fn copy_of(&self, bytes: &[u8], align: usize) -> Result<Memory> {
        let mut memory = self.runtime().allocate(bytes.len(), align, false)?;
        memory.write(0, bytes).map(|()| memory)
    }

    pub(crate) fn transposers(&self) -> &Transposers {
        &self.0.transposers
    }

    pub(crate) fn runtime(&self) -> &Runtime {
        &self.0.runtime
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.name() == other.name()
    }
}

impl Eq for Device {}

/// The name and what it is, as in `cuda:0 (NVIDIA H100, sm_90)`.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name(), self.runtime().description())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}
