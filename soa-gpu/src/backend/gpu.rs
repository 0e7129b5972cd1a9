//! Memory and kernels on a GPU, written once over the calls that CUDA and HIP share.

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use super::{Fault, Function, Memory, Runtime};
use crate::source::Unit;
use crate::{Binary, Error, Grid, Result};

/// The alignment that both vendors promise for an allocation.
const NATIVE_ALIGN: usize = 256;

/// A module or a function, as the driver knows it.
#[derive(Clone, Copy)]
pub struct Handle(pub *mut c_void);

// SAFETY: both drivers let any thread use a handle.
unsafe impl Send for Handle {}

/// One GPU, through its vendor's driver. Every call works from any thread, leaves that thread's
/// current device as it found it, and is ordered after the calls before it.
///
/// The unsafe methods need addresses and handles that this driver gave out and that are still live.
pub trait Driver: Send + Sync + 'static {
    fn description(&self) -> String;
    fn check_compiler(&self) -> Result<()>;
    fn compile(&self, unit: &Unit) -> Result<Binary>;

    /// `None` if the device is out of memory. `bytes` is not zero.
    fn allocate(&self, bytes: usize) -> Result<Option<u64>>;
    fn free_memory(&self) -> Result<usize>;
    unsafe fn free(&self, address: u64) -> Result<()>;
    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<()>;
    unsafe fn upload(&self, to: u64, from: &[u8]) -> Result<()>;
    unsafe fn download(&self, to: &mut [u8], from: u64) -> Result<()>;
    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()>;

    /// `image` must come from the vendor's compiler, or be text that ends in NUL.
    unsafe fn load(&self, image: &[u8]) -> Result<Handle>;
    unsafe fn unload(&self, module: Handle) -> Result<()>;
    unsafe fn function(&self, module: Handle, symbol: &CStr) -> Result<Handle>;
    unsafe fn global(&self, module: Handle, symbol: &CStr) -> Result<u64>;
    fn synchronize(&self) -> Result<()>;
    /// The contract is that of [`Function::launch`].
    unsafe fn launch(
        &self,
        function: Handle,
        blocks: [u32; 3],
        threads: [u32; 3],
        parameters: *mut *mut c_void,
    ) -> Result<()>;
}

pub struct Gpu(Arc<dyn Driver>);

impl Gpu {
    pub fn boxed(driver: impl Driver) -> Box<dyn Runtime> {
        Box::new(Self(Arc::new(driver)))
    }
}

impl Runtime for Gpu {
    fn description(&self) -> String {
        self.0.description()
    }

    fn allocate(&self, bytes: usize, align: usize, zeroed: bool) -> Result<Box<dyn Memory>> {
        let padded = bytes.max(1) + align.saturating_sub(NATIVE_ALIGN);
        let Some(base) = self.0.allocate(padded)? else {
            return Err(Error::OutOfMemory { bytes: padded, free: self.0.free_memory()? });
        };
        let start = base.next_multiple_of(align as u64);
        let memory = GpuMemory { driver: self.0.clone(), base, start, bytes };
        if zeroed && bytes > 0 {
            // SAFETY: the allocation holds `bytes` from `start`.
            unsafe { self.0.zero(start, bytes) }?;
        }
        Ok(Box::new(memory))
    }

    fn check_compiler(&self) -> Result<()> {
        self.0.check_compiler()
    }

    fn compile(&self, unit: &Unit) -> Result<Binary> {
        self.0.check_compiler()?;
        self.0.compile(unit)
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.copy(to, from, bytes) }
    }

    fn synchronize(&self) -> Result<()> {
        self.0.synchronize()
    }

    unsafe fn load(&self, binary: &Binary, has_fault_record: bool) -> Result<Box<dyn Function>> {
        let (driver, binary) = (&self.0, binary.clone());
        // SAFETY: a `Binary` holds a compiler's output or NUL-ended PTX, and the module stays loaded.
        unsafe {
            let module = GpuModule {
                driver: driver.clone(),
                handle: driver.load(&binary.image)?,
                _image: binary.image,
            };
            let function = driver.function(module.handle, &binary.symbol)?;
            let fault_record =
                has_fault_record.then(|| driver.global(module.handle, c"soa_fault")).transpose()?;
            Ok(Box::new(GpuFunction { module, function, fault_record, clear: true }))
        }
    }
}

struct GpuMemory {
    driver: Arc<dyn Driver>,
    /// The allocation, which holds `bytes` from `start`.
    base: u64,
    start: u64,
    bytes: usize,
}

impl Memory for GpuMemory {
    fn address(&self) -> u64 {
        self.start
    }

    fn write(&mut self, offset: usize, from: &[u8]) -> Result<()> {
        assert!(offset <= self.bytes && from.len() <= self.bytes - offset);
        if from.is_empty() {
            return Ok(());
        }
        // SAFETY: the range lies in the allocation.
        unsafe { self.driver.upload(self.start + offset as u64, from) }
    }

    fn read(&self, to: &mut [u8]) -> Result<()> {
        assert!(to.len() <= self.bytes);
        // SAFETY: the range lies in the allocation.
        if to.is_empty() { Ok(()) } else { unsafe { self.driver.download(to, self.start) } }
    }
}

impl Drop for GpuMemory {
    fn drop(&mut self) {
        // If either call fails, the context is lost, and its memory goes with it.
        let _ = self.driver.synchronize();
        // SAFETY: the allocation is live, and every launch has ended.
        let _ = unsafe { self.driver.free(self.base) };
    }
}

struct GpuModule {
    driver: Arc<dyn Driver>,
    handle: Handle,
    /// A driver may load lazily, and HIP does not promise to copy the image.
    _image: Vec<u8>,
}

impl Drop for GpuModule {
    fn drop(&mut self) {
        let _ = self.driver.synchronize();
        // SAFETY: as for `GpuMemory`.
        let _ = unsafe { self.driver.unload(self.handle) };
    }
}

struct GpuFunction {
    module: GpuModule,
    function: Handle,
    fault_record: Option<u64>,
    /// Whether the fault record is known to be zero.
    clear: bool,
}

impl Function for GpuFunction {
    unsafe fn launch(&mut self, grid: Grid, parameters: &[*const c_void]) -> Result<()> {
        let (driver, (blocks, threads)) = (&self.module.driver, grid.narrow());
        // SAFETY: the handles and the record live as long as the module; the caller answers for the rest.
        unsafe {
            if let Some(record) = self.fault_record.filter(|_| !self.clear) {
                driver.zero(record, size_of::<Fault>())?;
            }
            self.clear = false;
            driver.launch(self.function, blocks, threads, parameters.as_ptr().cast_mut().cast())
        }
    }

    fn finish(&mut self) -> Result<Fault> {
        let (driver, mut fault) = (&self.module.driver, Fault::default());
        driver.synchronize()?;
        if let Some(record) = self.fault_record {
            // SAFETY: the record lives as long as the module.
            unsafe { driver.download(bytemuck::bytes_of_mut(&mut fault), record) }?;
        }
        self.clear = fault[0] == 0;
        Ok(fault)
    }
}
