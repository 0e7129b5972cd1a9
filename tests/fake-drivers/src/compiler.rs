//! NVRTC and hipRTC. They build source with the emulator's compiler.

use std::ffi::{CStr, CString, c_char};

use crate::exports;
use crate::machine::{Machine, Refusal, Result, put_text, require};

const MAGIC: &[u8; 8] = b"\x7fFAKEBIN";

/// A binary: `MAGIC`, the length of the rest, and then these with a NUL between them.
pub struct Image<'a> {
    pub architecture: &'a str,
    pub symbol: &'a str,
    pub library: &'a [u8],
}

impl Image<'_> {
    fn write(&self) -> Vec<u8> {
        let rest = [self.architecture.as_bytes(), self.symbol.as_bytes(), self.library].join(&0);
        [&MAGIC[..], &rest.len().to_ne_bytes(), &rest].concat()
    }

    pub unsafe fn read(image: *const u8) -> Option<Self> {
        // SAFETY: the caller gives a whole binary, or text, whose NUL ends the comparison.
        let rest = unsafe {
            (0..8).all(|i| *image.add(i) == MAGIC[i]).then_some(())?;
            std::slice::from_raw_parts(image.add(16), image.add(8).cast::<usize>().read_unaligned())
        };
        let mut parts = rest.splitn(3, |&byte| byte == 0);
        let mut text = || str::from_utf8(parts.next()?).ok();
        Some(Self { architecture: text()?, symbol: text()?, library: parts.next()? })
    }
}

#[derive(Default)]
pub struct Program {
    source: CString,
    /// The name expression, and its lowered name.
    kernel: Option<(CString, CString)>,
    log: String,
    binary: Option<Vec<u8>>,
}

impl Machine {
    fn program(&mut self, handle: usize) -> Result<&mut Program> {
        self.programs.get_mut(&handle).ok_or(Refusal::BadHandle)
    }
}

impl Program {
    fn compile(&mut self, options: &[&str], flag: &str, others: &[&str]) -> Result {
        require(
            options.iter().all(|option| option.starts_with(flag) || others.contains(option)),
            Refusal::InvalidValue,
        )?;
        let architecture = options
            .iter()
            .find_map(|option| option.strip_prefix(flag))
            .ok_or(Refusal::InvalidValue)?;
        let (_, symbol) = self.kernel.as_ref().ok_or(Refusal::InvalidValue)?;
        let warp_size = if architecture.starts_with("gfx9") { 64 } else { 32 };
        let library = soa_gpu::emulator::compile(self.source.as_bytes(), "", warp_size);
        let library = library.map_err(|error| {
            self.log = error.to_string();
            Refusal::DoesNotCompile
        })?;
        self.binary = Some(
            Image { architecture, symbol: &symbol.to_string_lossy(), library: &library }.write(),
        );
        Ok(())
    }

    fn binary(&self) -> Result<&[u8]> {
        self.binary.as_deref().ok_or(Refusal::InvalidValue)
    }
}

/// Both libraries number these alike.
fn status(refusal: Refusal) -> i32 {
    match refusal {
        Refusal::Injected => 1,
        Refusal::BadHandle => 4,
        Refusal::DoesNotCompile => 6,
        _ => 3,
    }
}

macro_rules! compiler {
    ($flag:literal, $others:expr, $create:ident $destroy:ident $add_name:ident $compile:ident $lowered:ident
        $log_size:ident $log:ident $code_size:ident $code:ident $describe:ident) => {
        exports! { status, machine;
            fn $create(out: *mut usize, source: *const c_char, name: *const c_char, headers: i32, texts: usize, names: usize) {
                require(headers == 0 && !source.is_null(), Refusal::InvalidValue)?;
                *out = machine.new_handle();
                machine.programs.insert(*out, Program { source: CStr::from_ptr(source).into(), ..Program::default() });
            }
            fn $destroy(program: *mut usize) {
                machine.programs.remove(&*program).ok_or(Refusal::BadHandle)?;
            }
            fn $add_name(program: usize, name: *const c_char) {
                let (program, name) = (machine.program(program)?, CStr::from_ptr(name));
                require(program.binary.is_none(), Refusal::InvalidValue)?;
                let plain = format!("extern \"C\" __global__ void {}(", name.to_string_lossy());
                let prefix: &[u8] = if program.source.to_string_lossy().contains(&plain) { b"" } else { b"_Z" };
                program.kernel = Some((name.into(), CString::new([prefix, name.to_bytes()].concat()).unwrap()));
            }
            fn $compile(program: usize, count: i32, options: *const *const c_char) {
                let options: Vec<_> = (0..count as usize).map(|i| CStr::from_ptr(*options.add(i)).to_str().unwrap()).collect();
                machine.program(program)?.compile(&options, $flag, &$others)?;
            }
            fn $lowered(program: usize, name: *const c_char, out: *mut *const c_char) {
                let program = machine.program(program)?;
                program.binary()?;
                let kernel = program.kernel.as_ref().filter(|(known, _)| **known == *CStr::from_ptr(name));
                *out = kernel.ok_or(Refusal::InvalidValue)?.1.as_ptr();
            }
            fn $log_size(program: usize, out: *mut usize) {
                *out = machine.program(program)?.log.len() + 1;
            }
            fn $log(program: usize, out: *mut u8) {
                let log = &machine.program(program)?.log;
                put_text(out, log.len() + 1, log);
            }
            fn $code_size(program: usize, out: *mut usize) {
                *out = machine.program(program)?.binary()?.len();
            }
            fn $code(program: usize, out: *mut u8) {
                let binary = machine.program(program)?.binary()?;
                out.copy_from_nonoverlapping(binary.as_ptr(), binary.len());
            }
        }

        #[unsafe(no_mangle)]
        extern "C" fn $describe(_: i32) -> *const c_char {
            c"refused by the fake compiler".as_ptr()
        }
    };
}

compiler! {
    "--gpu-architecture=", ["--std=c++17", "--device-int128", "--ptxas-options=-v"],
    nvrtcCreateProgram nvrtcDestroyProgram nvrtcAddNameExpression nvrtcCompileProgram nvrtcGetLoweredName
    nvrtcGetProgramLogSize nvrtcGetProgramLog nvrtcGetCUBINSize nvrtcGetCUBIN nvrtcGetErrorString
}

compiler! {
    "--offload-arch=", ["-std=c++17", "-O3"],
    hiprtcCreateProgram hiprtcDestroyProgram hiprtcAddNameExpression hiprtcCompileProgram hiprtcGetLoweredName
    hiprtcGetProgramLogSize hiprtcGetProgramLog hiprtcGetCodeSize hiprtcGetCode hiprtcGetErrorString
}

exports! { status, machine;
    fn nvrtcVersion(major: *mut i32, minor: *mut i32) {
        (*major, *minor) = (13, 0);
    }
    // The PTX is empty.
    fn nvrtcGetPTXSize(program: usize, out: *mut usize) {
        *out = machine.program(program)?.binary().map(|_| 1)?;
    }
    fn nvrtcGetPTX(program: usize, out: *mut u8) {
        *out = machine.program(program)?.binary().map(|_| 0)?;
    }
    fn nvrtcGetNumSupportedArchs(count: *mut i32) {
        *count = 2;
    }
    fn nvrtcGetSupportedArchs(list: *mut [i32; 2]) {
        *list = [75, 90];
    }
}
