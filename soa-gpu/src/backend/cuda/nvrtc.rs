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

/// Compiles for a device, with nothing but the cubin.
pub fn compile_to_run(unit: &Unit, architecture: &str) -> Result<Binary> {
    compile_for(unit, architecture, &[], |_, _, _| Ok(()))
}

/// Compiles for people to read, with the PTX and the register count.
pub fn compile(unit: &Unit, architecture: &str) -> Result<Binary> {
    compile_for(unit, architecture, &["--ptxas-options=-v"], |program, log, binary| {
        let mut size = 0;
        // SAFETY: the program is compiled, and the buffer has the size that the library asked for.
        let ptx = unsafe {
            check("nvrtcGetPTXSize", sys::nvrtcGetPTXSize(program, &mut size))?;
            let mut ptx = vec![0u8; size];
            check("nvrtcGetPTX", sys::nvrtcGetPTX(program, ptx.as_mut_ptr().cast()))
                .map(|()| ptx)?
        };
        binary.ptx = Some(String::from_utf8_lossy(&ptx).trim_end_matches('\0').into());
        let report =
            log.split_once(&format!("entry function '{}'", binary.symbol.to_string_lossy()));
        binary.registers = report
            .and_then(|(_, rest)| rest.split_once("Used ")?.1.split(' ').next()?.parse().ok());
        Ok(())
    })
}

fn compile_for(
    unit: &Unit,
    architecture: &str,
    extra: &[&str],
    inspect: impl FnOnce(sys::nvrtcProgram, &str, &mut Binary) -> Result<()>,
) -> Result<Binary> {
    check_architecture(architecture)?;
    let target = format!("--gpu-architecture={architecture}");
    let mut options = [&["--std=c++17", &target], extra].concat();
    // The option exists only on Linux, so it is given only to source that needs it.
    options
        .extend(memchr::memmem::find(unit.text.as_bytes(), b"__int128").map(|_| "--device-int128"));
    // SAFETY: the library is present, and knows the architecture.
    unsafe { compile_with(unit, &options, inspect) }
}
