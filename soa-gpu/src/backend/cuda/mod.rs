//! NVIDIA GPUs, through the driver API and each device's primary context.

mod nvrtc;

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut, without_provenance_mut};
use std::sync::LazyLock;

use cudarc::driver::sys::{self, CUdevice_attribute, CUjit_option, CUresult};
pub use nvrtc::compile;

use super::Runtime;
use super::gpu::{Driver, Gpu, Handle};
use crate::source::Unit;
use crate::{Binary, Error, Result};

/// Calls a function of the driver, and names it if it fails.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        check(stringify!($function), sys::$function($($argument),*))
    };
}

fn check(call: &'static str, status: CUresult) -> Result<()> {
    status.result().map_err(|_| {
        let mut text = null();
        // SAFETY: the driver gave the status, so it is loaded, and it returns a static string or null.
        let text = unsafe {
            let _ = sys::cuGetErrorString(status, &mut text);
            if text.is_null() { c"no description" } else { CStr::from_ptr(text) }
        };
        Error::call(
            call.trim_end_matches("_v2"),
            format_args!("{} ({status:?})", text.to_string_lossy()),
        )
    })
}

/// The number of devices, or why there can be none.
pub fn count() -> Result<usize, String> {
    // SAFETY: the driver's initialisers are sound to run.
    static PRESENT: LazyLock<bool> = LazyLock::new(|| unsafe { sys::is_culib_present() });
    if !*PRESENT {
        return Err("no NVIDIA driver was found".into());
    }
    let mut count = 0;
    // SAFETY: the driver is present.
    unsafe { call!(cuInit(0)).and_then(|()| call!(cuDeviceGetCount(&mut count))) }
        .map_err(|error| error.to_string())?;
    Ok(count as usize)
}

/// Opens a device whose ordinal is below [`count`].
pub fn open(ordinal: usize) -> Result<Box<dyn Runtime>> {
    let (mut device, mut major, mut minor, mut driver_version) = (0, 0, 0, 0);
    let (mut name, mut context) = ([0u8; 256], null_mut());
    // SAFETY: `count` initialised the driver, and `name` keeps its last NUL.
    unsafe {
        call!(cuDriverGetVersion(&mut driver_version))?;
        call!(cuDeviceGet(&mut device, ordinal as i32))?;
        call!(cuDeviceGetName(name.as_mut_ptr().cast(), 255, device))?;
        call!(cuDeviceGetAttribute(
            &mut major,
            CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
            device
        ))?;
        call!(cuDeviceGetAttribute(
            &mut minor,
            CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
            device
        ))?;
        call!(cuDevicePrimaryCtxRetain(&mut context, device))?;
    }
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned();
    Ok(Gpu::boxed(Cuda {
        device,
        context,
        name,
        architecture: format!("sm_{major}{minor}"),
        driver_version,
    }))
}

struct Cuda {
    device: sys::CUdevice,
    /// The device's primary context, retained until drop.
    context: sys::CUcontext,
    name: String,
    architecture: String,
    driver_version: i32,
}

// SAFETY: the driver is thread-safe, and a context can be current on several threads.
unsafe impl Send for Cuda {}
// SAFETY: as for `Send`.
unsafe impl Sync for Cuda {}

impl Cuda {
    /// Makes our context current until the guard is dropped.
    fn enter(&self) -> Result<impl Drop> {
        struct Entered;

        impl Drop for Entered {
            fn drop(&mut self) {
                // SAFETY: it pops what `enter` pushed on this thread.
                let _ = unsafe { sys::cuCtxPopCurrent_v2(&mut null_mut()) };
            }
        }

        // SAFETY: the context is retained.
        unsafe { call!(cuCtxPushCurrent_v2(self.context)) }.map(|()| Entered)
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        // SAFETY: `open` retained it, and everything made in it holds this value.
        let _ = unsafe { sys::cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}

/// Runs driver calls in our context.
macro_rules! within {
    ($cuda:ident, $calls:expr) => {{
        let _entered = $cuda.enter()?;
        // SAFETY: the context is current, out-pointers are to locals, and the contract of `Driver`
        // covers addresses and handles.
        unsafe { $calls }
    }};
}

impl Driver for Cuda {
    fn description(&self) -> String {
        format!("{}, {}", self.name, self.architecture)
    }

    fn check_compiler(&self) -> Result<()> {
        let (compiler, driver) = (nvrtc::version()?, self.driver_version / 1000);
        if compiler > driver {
            let reason = format!(
                "NVRTC is from CUDA {compiler}, but the driver runs code only up to CUDA {driver}"
            );
            return Err(Error::no_compiler(reason));
        }
        nvrtc::check_architecture(&self.architecture)
    }

    fn compile(&self, unit: &Unit) -> Result<Binary> {
        nvrtc::compile_to_run(unit, &self.architecture)
    }

    fn allocate(&self, bytes: usize) -> Result<Option<u64>> {
        let mut address = 0;
        match within!(self, sys::cuMemAlloc_v2(&mut address, bytes)) {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Ok(None),
            status => check("cuMemAlloc", status).map(|()| Some(address)),
        }
    }

    fn free_memory(&self) -> Result<usize> {
        let (mut free, mut total) = (0, 0);
        within!(self, call!(cuMemGetInfo_v2(&mut free, &mut total))).map(|()| free)
    }

    unsafe fn free(&self, address: u64) -> Result<()> {
        within!(self, call!(cuMemFree_v2(address)))
    }

    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<()> {
        within!(self, call!(cuMemsetD8_v2(address, 0, bytes)))
    }

    unsafe fn upload(&self, to: u64, from: &[u8]) -> Result<()> {
        within!(self, call!(cuMemcpyHtoD_v2(to, from.as_ptr().cast(), from.len())))
    }

    unsafe fn download(&self, to: &mut [u8], from: u64) -> Result<()> {
        within!(self, call!(cuMemcpyDtoH_v2(to.as_mut_ptr().cast(), from, to.len())))
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        within!(self, call!(cuMemcpyDtoD_v2(to, from, bytes)))
    }

    unsafe fn load(&self, image: &[u8]) -> Result<Handle> {
        let (mut module, mut log) = (null_mut(), vec![0u8; 8192]);
        let mut options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
        ];
        let mut values = [log.as_mut_ptr().cast::<c_void>(), without_provenance_mut(log.len() - 1)];
        let (image, options, values) =
            (image.as_ptr().cast(), options.as_mut_ptr(), values.as_mut_ptr());
        match within!(self, call!(cuModuleLoadDataEx(&mut module, image, 2, options, values))) {
            Err(Error::Call { call, reason }) => {
                let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
                Err(Error::call(call, format!("{reason}\n{log}").trim_end()))
            }
            other => other.map(|()| Handle(module.cast())),
        }
    }

    unsafe fn unload(&self, module: Handle) -> Result<()> {
        within!(self, call!(cuModuleUnload(module.0.cast())))
    }

    unsafe fn function(&self, module: Handle, symbol: &CStr) -> Result<Handle> {
        let mut function = null_mut();
        within!(self, call!(cuModuleGetFunction(&mut function, module.0.cast(), symbol.as_ptr())))?;
        Ok(Handle(function.cast()))
    }

    unsafe fn global(&self, module: Handle, symbol: &CStr) -> Result<u64> {
        let (mut address, mut bytes) = (0, 0);
        within!(
            self,
            call!(cuModuleGetGlobal_v2(&mut address, &mut bytes, module.0.cast(), symbol.as_ptr()))
        )?;
        Ok(address)
    }

    fn synchronize(&self) -> Result<()> {
        within!(self, call!(cuStreamSynchronize(null_mut())))
    }

    unsafe fn launch(
        &self,
        function: Handle,
        blocks: [u32; 3],
        threads: [u32; 3],
        parameters: *mut *mut c_void,
    ) -> Result<()> {
        let (function, [bx, by, bz], [tx, ty, tz]) = (function.0.cast(), blocks, threads);
        within!(
            self,
            call!(cuLaunchKernel(
                function,
                bx,
                by,
                bz,
                tx,
                ty,
                tz,
                0,
                null_mut(),
                parameters,
                null_mut()
            ))
        )
    }
}
