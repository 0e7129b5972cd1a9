//! Loaded kernels.

use std::ffi::c_void;

use super::driver::Handle;
use super::runtime::Runtime;
use crate::{Binary, Grid, Result, Source};

/// The mirror of `soa::Fault`: whether a range check failed, the index, and the length.
pub type Fault = [u64; 3];

/// A kernel that is loaded for one stream.
pub struct Function {
    module: Module,
    function: Handle,
    fault_record: Option<u64>,
    /// Whether the fault record is known to be zero.
    clear: bool,
    /// The most dynamic shared memory that the driver has been asked to allow.
    shared_bytes: usize,
}

struct Module {
    runtime: Runtime,
    handle: Handle,
    /// A driver may load lazily, and HIP does not promise to copy the image.
    _image: Vec<u8>,
}

impl Drop for Module {
    fn drop(&mut self) {
        let stream = self.runtime.stream().handle;
        if let Some(driver) = self.runtime.context().driver.enter_to_release() {
            // SAFETY: the module is live, and after the wait no launch uses it.
            let _ = unsafe { (driver.synchronize(stream), driver.unload(self.handle)) };
        }
    }
}

impl Runtime {
    /// Makes a binary ready to launch.
    ///
    /// # Safety
    ///
    /// The binary is for this device, and its static constructors, which may run now, are sound.
    pub unsafe fn load(&self, binary: &Binary, has_fault_record: bool) -> Result<Function> {
        let ((driver, _), image) = (self.enter()?, binary.image.clone());
        // SAFETY: a `Binary` holds a compiler's output or NUL-ended PTX, and the module stays loaded.
        unsafe {
            let handle = driver.load(&image)?;
            let module = Module { runtime: self.clone(), handle, _image: image };
            let function = driver.function(handle, &binary.symbol)?;
            let fault_record = has_fault_record.then(|| driver.fault_record(handle)).transpose()?;
            Ok(Function { module, function, fault_record, clear: true, shared_bytes: 0 })
        }
    }

    /// Compiles and loads a kernel of this crate's own source, which has no range checks.
    pub(crate) fn load_own(&self, source: &Source, kernel: &str) -> Result<Function> {
        // SAFETY: this crate's source has no constructors.
        unsafe { self.load(&self.compile(source, kernel)?, false) }
    }
}

impl Function {
    /// Queues the kernel, with `shared_bytes` of dynamic shared memory for each block, and a fault
    /// record of zeros.
    ///
    /// # Safety
    ///
    /// `grid` has passed its check, `shared_bytes` is within the device's limit, `parameters` points
    /// at a value for each of the kernel's own, and the kernel is sound to run with them.
    pub unsafe fn launch(
        &mut self,
        grid: Grid,
        shared_bytes: usize,
        parameters: &[*const c_void],
    ) -> Result<()> {
        if let Some(record) = self.fault_record.filter(|_| !self.clear) {
            // SAFETY: the record lives as long as the module.
            unsafe { self.module.runtime.fill(record, 0, size_of::<Fault>()) }?;
        }
        // SAFETY: the caller's promise.
        unsafe { self.launch_again(grid, shared_bytes, parameters) }
    }

    /// The same, but a failure that is in the fault record stays there.
    pub unsafe fn launch_again(
        &mut self,
        grid: Grid,
        shared_bytes: usize,
        parameters: &[*const c_void],
    ) -> Result<()> {
        let (driver, stream) = self.module.runtime.enter()?;
        // SAFETY: the handles live as long as the module; the caller answers for the rest.
        unsafe {
            if shared_bytes > self.shared_bytes {
                driver.allow_shared(self.function, shared_bytes)?;
                self.shared_bytes = shared_bytes;
            }
            self.clear = false;
            driver.launch(self.function, grid, shared_bytes, parameters, stream)
        }
    }

    /// The address of its [`Fault`].
    pub fn fault_record(&self) -> Option<u64> {
        self.fault_record
    }

    /// Waits for the last launch, and returns what it put in the kernel's fault record.
    pub fn finish(&mut self) -> Result<Fault> {
        let (runtime, mut fault) = (&self.module.runtime, Fault::default());
        match self.fault_record {
            // SAFETY: the record lives as long as the module.
            Some(record) => unsafe { runtime.read(bytemuck::bytes_of_mut(&mut fault), record) }?,
            None => runtime.synchronize()?,
        }
        self.clear = fault[0] == 0;
        Ok(fault)
    }
}
