//! AMD's run-time compiler.

use std::ffi::CStr;

use cubecl_hip_sys as sys;

use crate::backend::rtc::compiler;
use crate::source::Unit;
use crate::{Binary, Error, Result};

/// hipRTC ends the process on an architecture that it does not know, and cannot list those it does.
/// Every ROCm from 6.3 on knows these. A device's own architecture needs no entry.
const KNOWN: &str = "gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx942 gfx1010 gfx1011 gfx1012 \
    gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 gfx1103 \
    gfx1150 gfx1151 gfx1152 gfx1200 gfx1201";

compiler! {
    module: sys, program: hiprtcProgram, check: check, rejected: sys::hiprtcResult_HIPRTC_ERROR_COMPILATION,
    calls: hiprtcCreateProgram hiprtcDestroyProgram hiprtcAddNameExpression hiprtcCompileProgram hiprtcGetLoweredName
        hiprtcGetProgramLogSize hiprtcGetProgramLog hiprtcGetCodeSize hiprtcGetCode
}

fn check(call: &'static str, status: sys::hiprtcResult) -> Result<()> {
    if status == sys::hiprtcResult_HIPRTC_SUCCESS {
        return Ok(());
    }
    // SAFETY: the library gave the status, so it is loaded, and it returns a static string.
    Err(Error::call(
        call,
        unsafe { CStr::from_ptr(sys::hiprtcGetErrorString(status)) }.to_string_lossy(),
    ))
}

pub fn compile(unit: &Unit, architecture: &str) -> Result<Binary> {
    super::check_present().map_err(Error::no_compiler)?;
    if !KNOWN.split(' ').any(|known| known == architecture) {
        return Err(Error::no_compiler(format!(
            "with no device, hipRTC compiles only for {KNOWN}; not {architecture:?}"
        )));
    }
    // SAFETY: the library is present, and knows the architecture.
    unsafe { compile_for(unit, architecture) }
}

/// # Safety
///
/// The library is present, and knows the architecture.
pub unsafe fn compile_for(unit: &Unit, architecture: &str) -> Result<Binary> {
    let options = ["-std=c++17", "-O3", &format!("--offload-arch={architecture}")];
    let inspect = |_, _: &str, binary: &mut Binary| {
        binary.registers = registers(binary);
        Ok(())
    };
    // SAFETY: the caller's promise.
    unsafe { compile_with(unit, &options, inspect) }
}

/// A code object starts with a MessagePack map for each kernel, whose keys are sorted.
fn registers(binary: &Binary) -> Option<u32> {
    let after =
        |bytes: &'_ [u8], text: &[u8]| memchr::memmem::find(bytes, text).map(|at| at + text.len());
    let kernel =
        &binary.image[after(&binary.image, &[binary.symbol.as_bytes(), b".kd"].concat())?..];
    match kernel[after(kernel, b".vgpr_count")?..] {
        [count @ ..0x80, ..] | [0xcc, count, ..] => Some(count.into()),
        [0xcd, high, low, ..] => Some(u16::from_be_bytes([high, low]).into()),
        _ => None,
    }
}
