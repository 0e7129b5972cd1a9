//! NVIDIA's run-time compiler.

use std::ffi::CStr;
use std::sync::LazyLock;

use cudarc::nvrtc::sys::{self, nvrtcResult};

use crate::backend::rtc::compiler;
use crate::source::Unit;
use crate::{Binary, Error, Result};

compiler! {
    module: sys, program: nvrtcProgram, check: check, rejected: nvrtcResult::NVRTC_ERROR_COMPILATION,
    calls: nvrtcCreateProgram nvrtcDestroyProgram nvrtcAddNameExpression nvrtcCompileProgram nvrtcGetLoweredName
        nvrtcGetProgramLogSize nvrtcGetProgramLog nvrtcGetCUBINSize nvrtcGetCUBIN
}

fn check(call: &'static str, status: nvrtcResult) -> Result<()> {
    // SAFETY: the library gave the status, so it is loaded, and it returns a static string.
    let reason = || unsafe { CStr::from_ptr(sys::nvrtcGetErrorString(status)) }.to_string_lossy();
    status.result().map_err(|_| Error::call(call, reason()))
}

/// The major version of NVRTC.
pub fn version() -> Result<i32> {
    // SAFETY: NVRTC's initialisers are sound to run.
    static PRESENT: LazyLock<bool> = LazyLock::new(|| unsafe { sys::is_culib_present() });
    if !*PRESENT {
        return Err(Error::no_compiler(
            "NVRTC was not found; install it, and put its folder on the library path",
        ));
    }
    let (mut major, mut minor) = (0, 0);
    // SAFETY: the library is present.
    check("nvrtcVersion", unsafe { sys::nvrtcVersion(&mut major, &mut minor) })?;
    if major < 12 {
        return Err(Error::no_compiler(format!(
            "NVRTC {major}.{minor} is too old; 12.0 or later is needed"
        )));
    }
    Ok(major)
}

/// Checks that NVRTC compiles for `architecture`, such as `sm_90a`.
pub fn check_architecture(architecture: &str) -> Result<()> {
    let major = version()?;
    let mut count = 0;
    // SAFETY: the library is present, and the list has the length that it gave.
    let known = unsafe {
        check("nvrtcGetNumSupportedArchs", sys::nvrtcGetNumSupportedArchs(&mut count))?;
        let mut known = vec![0; count as usize];
        check("nvrtcGetSupportedArchs", sys::nvrtcGetSupportedArchs(known.as_mut_ptr()))?;
        known.iter().map(|number| format!("sm_{number}")).collect::<Vec<_>>()
    };
    if known
        .iter()
        .any(|name| name == architecture.strip_suffix(['a', 'f']).unwrap_or(architecture))
    {
        return Ok(());
    }
    Err(Error::no_compiler(format!(
        "NVRTC {major} does not know {architecture}; it knows {}",
        known.join(", ")
    )))
}

pub fn compile(unit: &Unit, architecture: &str) -> Result<Binary> {
    check_architecture(architecture)?;
    // SAFETY: the library is present, and knows the architecture.
    unsafe { compile_with(unit, &["--std=c++17", &format!("--gpu-architecture={architecture}")]) }
}
