//! NVIDIA GPUs, through the driver API and each device's primary context.

mod driver;
mod nvrtc;

use std::ffi::CStr;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};
pub use nvrtc::compile;

use super::{Facts, Runtime};
use crate::{Error, Result};

/// Calls a function of the driver, and names it if it fails.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        check(stringify!($function), sys::$function($($argument),*))
    };
}
use call;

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
pub fn open(ordinal: usize) -> Result<Runtime> {
    let (mut device, mut driver_version, mut memory_bytes) = (0, 0, 0);
    let (mut name, mut context) = ([0u8; 256], null_mut());
    // SAFETY: `count` initialised the driver, and `name` keeps its last NUL.
    unsafe {
        call!(cuDriverGetVersion(&mut driver_version))?;
        call!(cuDeviceGet(&mut device, ordinal as i32))?;
        call!(cuDeviceGetName(name.as_mut_ptr().cast(), 255, device))?;
        call!(cuDeviceTotalMem_v2(&mut memory_bytes, device))?;
    }
    let get = |attribute| {
        let mut value = 0;
        // SAFETY: the driver gave the device.
        unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, device)) }
            .map(|()| value as usize)
    };
    let capability = 10 * get(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
        + get(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let facts = Facts {
        architecture: format!("sm_{capability}"),
        compute_capability: Some(capability as u32),
        warp_size: get(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
        multiprocessors: get(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        shared_bytes: get(
            CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
        )?,
        memory_bytes: Some(memory_bytes),
    };
    // SAFETY: the driver gave the device.
    unsafe { call!(cuDevicePrimaryCtxRetain(&mut context, device)) }?;
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned();
    Ok(Runtime::new(Cuda { device, context, name, facts, driver_version }))
}

struct Cuda {
    device: sys::CUdevice,
    /// The device's primary context, retained until drop.
    context: sys::CUcontext,
    name: String,
    facts: Facts,
    driver_version: i32,
}

// SAFETY: the driver is thread-safe, and a context can be current on several threads.
unsafe impl Send for Cuda {}
// SAFETY: as for `Send`.
unsafe impl Sync for Cuda {}

impl Drop for Cuda {
    fn drop(&mut self) {
        // SAFETY: `open` retained it, and everything made in it holds this value.
        let _ = unsafe { sys::cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}
