//! NVIDIA GPUs, through the driver API, in each device's primary context or in a program's own.

mod driver;
mod nvrtc;

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};
pub use nvrtc::compile;

use super::driver::Handle;
use super::{Facts, Keeper, Runtime};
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
    let mut cuda = describe(ordinal as i32)?;
    cuda.retain_primary()?;
    Ok(Runtime::new(cuda))
}

/// Works on another library's stream, and gives a name for its context. With no `context`, the
/// driver is asked for it.
///
/// # Safety
///
/// The stream is one of that context, and both outlive all that is made here, or else `keeper`.
pub unsafe fn adopt(
    context: Option<*mut c_void>,
    stream: *mut c_void,
    keeper: Keeper,
) -> Result<(String, Runtime)> {
    let count = count().map_err(|reason| Error::Unavailable { device: "cuda".into(), reason })?;
    let (mut own, mut device): (sys::CUcontext, _) = (context.unwrap_or_default().cast(), 0);
    let (mut flags, mut active) = (0, 0);
    // SAFETY: the driver is initialised, and the caller answers for the handles.
    unsafe {
        if context.is_none() {
            call!(cuStreamGetCtx(stream.cast(), &mut own))?;
        }
        call!(cuCtxPushCurrent_v2(own))?;
        call!(cuCtxGetDevice(&mut device)).and(call!(cuCtxPopCurrent_v2(&mut null_mut())))?;
        call!(cuDevicePrimaryCtxGetState(device, &mut flags, &mut active))?;
    }
    let mut ordinal = 0;
    for candidate in 0..count as i32 {
        let mut handle = 0;
        // SAFETY: the driver is initialised.
        unsafe { call!(cuDeviceGet(&mut handle, candidate)) }?;
        ordinal = if handle == device { candidate } else { ordinal };
    }
    let (mut cuda, mut name) = (describe(ordinal)?, format!("cuda:{ordinal}"));
    // Retaining a primary context that is not active would create it, which takes time and memory.
    if active != 0 {
        cuda.retain_primary()?;
    }
    if cuda.context != own {
        // Contexts share no memory and no events, so each counts as hardware of its own.
        name = format!("{name}@{own:p}");
    }
    (cuda.context, cuda.keeper) = (own, Some(keeper.clone()));
    Ok((name, Runtime::adopt(cuda, Handle(stream), keeper)))
}

/// A device with no context yet.
fn describe(ordinal: i32) -> Result<Cuda> {
    let (mut device, mut driver_version, mut memory_bytes) = (0, 0, 0);
    let mut name = [0u8; 256];
    // SAFETY: `count` initialised the driver, and `name` keeps its last NUL.
    unsafe {
        call!(cuDriverGetVersion(&mut driver_version))?;
        call!(cuDeviceGet(&mut device, ordinal))?;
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
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned();
    let (context, retained, keeper) = (null_mut(), false, None);
    Ok(Cuda { ordinal, device, context, retained, keeper, name, facts, driver_version })
}

struct Cuda {
    ordinal: i32,
    device: sys::CUdevice,
    context: sys::CUcontext,
    /// Whether this holds the device's primary context, until drop.
    retained: bool,
    /// What keeps another library's context alive.
    keeper: Option<Keeper>,
    name: String,
    facts: Facts,
    driver_version: i32,
}

// SAFETY: the driver is thread-safe, and a context can be current on several threads.
unsafe impl Send for Cuda {}
// SAFETY: as for `Send`.
unsafe impl Sync for Cuda {}

impl Cuda {
    fn retain_primary(&mut self) -> Result<()> {
        // SAFETY: the driver gave the device.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut self.context, self.device)) }?;
        self.retained = true;
        Ok(())
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        if self.retained {
            // SAFETY: everything that was made in the context holds this value.
            let _ = unsafe { sys::cuDevicePrimaryCtxRelease_v2(self.device) };
        }
    }
}
