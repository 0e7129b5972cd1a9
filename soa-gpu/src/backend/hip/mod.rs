//! AMD GPUs, through the HIP runtime.

mod hiprtc;

use std::ffi::{CStr, c_void};
use std::ptr::{null_mut, without_provenance_mut};

use cubecl_hip_sys as sys;
pub use hiprtc::compile;

use super::Runtime;
use super::gpu::{Driver, Gpu, Handle};
use crate::source::Unit;
use crate::{Binary, Error, Result};

/// Calls a function of the runtime, and names it if it fails.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        check(stringify!($function), sys::$function($($argument),*))
    };
}

fn check(call: &'static str, status: sys::hipError_t) -> Result<()> {
    if status == sys::HIP_SUCCESS {
        return Ok(());
    }
    // SAFETY: the runtime gave the status, so it is loaded, and it returns a static string.
    let text = unsafe { CStr::from_ptr(sys::hipGetErrorString(status)) }.to_string_lossy();
    Err(Error::call(call, format_args!("{text} ({status})")))
}

fn check_present() -> Result<(), &'static str> {
    sys::is_available()
        .then_some(())
        .ok_or("the HIP runtime and hipRTC were not found; install ROCm, and set ROCM_PATH")
}

/// The number of devices, or why there can be none.
pub fn count() -> Result<usize, String> {
    check_present()?;
    let mut count = 0;
    // SAFETY: the runtime is present.
    unsafe { call!(hipGetDeviceCount(&mut count)) }.map_err(|error| error.to_string())?;
    Ok(count as usize)
}

/// Opens a device whose ordinal is below [`count`].
pub fn open(ordinal: usize) -> Result<Box<dyn Runtime>> {
    let ordinal = ordinal as i32;
    // SAFETY: the runtime is present, and the properties are plain numbers.
    let properties = unsafe {
        let mut properties: sys::hipDeviceProp_tR0600 = std::mem::zeroed();
        call!(hipGetDevicePropertiesR0600(&mut properties, ordinal))?;
        properties
    };
    let text = |field: &[std::ffi::c_char]| {
        CStr::from_bytes_until_nul(bytemuck::cast_slice(field))
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    Ok(Gpu::boxed(Hip {
        ordinal,
        name: text(&properties.name),
        architecture: text(&properties.gcnArchName),
    }))
}

struct Hip {
    ordinal: i32,
    name: String,
    /// With the device's features, as in `gfx90a:sramecc+:xnack-`.
    architecture: String,
}

impl Hip {
    /// Makes ours the thread's device until the guard is dropped.
    fn enter(&self) -> Result<impl Drop> {
        struct Restore(i32);

        impl Drop for Restore {
            fn drop(&mut self) {
                // SAFETY: the runtime is present.
                let _ = unsafe { sys::hipSetDevice(self.0) };
            }
        }

        let mut before = 0;
        // SAFETY: the runtime is present.
        unsafe {
            call!(hipGetDevice(&mut before)).and_then(|()| call!(hipSetDevice(self.ordinal)))
        }?;
        Ok(Restore(before))
    }
}

/// Runs calls on our device.
macro_rules! within {
    ($hip:ident, $calls:expr) => {{
        let _entered = $hip.enter()?;
        // SAFETY: the device is current, out-pointers are to locals, and the contract of `Driver`
        // covers addresses and handles.
        unsafe { $calls }
    }};
}

fn pointer(address: u64) -> *mut c_void {
    without_provenance_mut(address as usize)
}

impl Driver for Hip {
    fn description(&self) -> String {
        format!("{}, {}", self.name, self.architecture)
    }

    fn check_compiler(&self) -> Result<()> {
        check_present().map_err(Error::no_compiler)
    }

    fn compile(&self, unit: &Unit) -> Result<Binary> {
        // SAFETY: the runtime reports only devices that its own compiler knows.
        unsafe { hiprtc::compile_for(unit, &self.architecture) }
    }

    fn allocate(&self, bytes: usize) -> Result<Option<u64>> {
        let mut address = null_mut();
        match within!(self, sys::hipMalloc(&mut address, bytes)) {
            sys::hipError_t_hipErrorOutOfMemory => Ok(None),
            status => check("hipMalloc", status).map(|()| Some(address.addr() as u64)),
        }
    }

    fn free_memory(&self) -> Result<usize> {
        let (mut free, mut total) = (0, 0);
        within!(self, call!(hipMemGetInfo(&mut free, &mut total))).map(|()| free)
    }

    unsafe fn free(&self, address: u64) -> Result<()> {
        within!(self, call!(hipFree(pointer(address))))
    }

    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<()> {
        within!(self, call!(hipMemsetD8(pointer(address), 0, bytes)))
    }

    unsafe fn upload(&self, to: u64, from: &[u8]) -> Result<()> {
        // Before ROCm 7 the source is declared mutable, though it is only read.
        within!(
            self,
            call!(hipMemcpyHtoD(pointer(to), from.as_ptr().cast_mut().cast(), from.len()))
        )
    }

    unsafe fn download(&self, to: &mut [u8], from: u64) -> Result<()> {
        within!(self, call!(hipMemcpyDtoH(to.as_mut_ptr().cast(), pointer(from), to.len())))
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        within!(self, call!(hipMemcpyDtoD(pointer(to), pointer(from), bytes)))
    }

    unsafe fn load(&self, image: &[u8]) -> Result<Handle> {
        let mut module = null_mut();
        within!(self, call!(hipModuleLoadData(&mut module, image.as_ptr().cast())))?;
        Ok(Handle(module.cast()))
    }

    unsafe fn unload(&self, module: Handle) -> Result<()> {
        within!(self, call!(hipModuleUnload(module.0.cast())))
    }

    unsafe fn function(&self, module: Handle, symbol: &CStr) -> Result<Handle> {
        let mut function = null_mut();
        within!(
            self,
            call!(hipModuleGetFunction(&mut function, module.0.cast(), symbol.as_ptr()))
        )?;
        Ok(Handle(function.cast()))
    }

    unsafe fn global(&self, module: Handle, symbol: &CStr) -> Result<u64> {
        let (mut address, mut bytes) = (null_mut(), 0);
        within!(
            self,
            call!(hipModuleGetGlobal(&mut address, &mut bytes, module.0.cast(), symbol.as_ptr()))
        )?;
        Ok(address.addr() as u64)
    }

    fn synchronize(&self) -> Result<()> {
        within!(self, call!(hipStreamSynchronize(null_mut())))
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
            call!(hipModuleLaunchKernel(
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
