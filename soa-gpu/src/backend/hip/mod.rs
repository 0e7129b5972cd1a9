//! AMD GPUs, through the HIP runtime.

mod driver;
mod hiprtc;

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use cubecl_hip_sys as sys;
pub use hiprtc::compile;

use super::driver::Handle;
use super::{Facts, Runtime};
use crate::{Error, Result};

/// Calls a function of the runtime, and names it if it fails.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        check(stringify!($function), sys::$function($($argument),*))
    };
}
use call;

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
pub fn open(ordinal: usize) -> Result<Runtime> {
    describe(ordinal as i32).map(Runtime::new)
}

/// Works on another library's stream, and gives the name of its device.
///
/// # Safety
///
/// The stream is one of the current device, and outlives all that is made here.
pub unsafe fn adopt(stream: *mut c_void) -> Result<(String, Runtime)> {
    count().map_err(|reason| Error::Unavailable { device: "hip".into(), reason })?;
    let mut ordinal = 0;
    // SAFETY: the runtime is present.
    unsafe { call!(hipGetDevice(&mut ordinal)) }?;
    let runtime = Runtime::adopt(describe(ordinal)?, Handle(stream), Arc::new(()));
    Ok((format!("hip:{ordinal}"), runtime))
}

fn describe(ordinal: i32) -> Result<Hip> {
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
    let target = text(&properties.gcnArchName);
    let facts = Facts {
        architecture: target.split(':').next().unwrap_or_default().into(),
        compute_capability: None,
        warp_size: properties.warpSize as usize,
        multiprocessors: properties.multiProcessorCount as usize,
        shared_bytes: properties.sharedMemPerBlock,
        memory_bytes: Some(properties.totalGlobalMem),
    };
    Ok(Hip { ordinal, name: text(&properties.name), target, facts })
}

struct Hip {
    ordinal: i32,
    name: String,
    /// The architecture with the device's features, as in `gfx90a:sramecc+:xnack-`.
    target: String,
    facts: Facts,
}
