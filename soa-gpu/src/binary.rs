//! Compiled device code.

use std::ffi::CString;

use crate::{Error, Result, Source, backend};

/// A kernel compiled for one architecture. Making one needs the vendor's compiler, but no GPU.
#[derive(Clone, Debug)]
pub struct Binary {
    pub(crate) image: Vec<u8>,
    /// The kernel's symbol in the image.
    #[cfg_attr(not(any(feature = "cuda", feature = "hip")), allow(dead_code))]
    pub(crate) symbol: CString,
    pub(crate) ptx: Option<String>,
    pub(crate) registers: Option<u32>,
}

impl Binary {
    pub(crate) fn new(image: Vec<u8>, symbol: CString) -> Self {
        Self { image, symbol, ptx: None, registers: None }
    }

    /// Compiles `kernel` with NVRTC for an architecture such as `sm_90a`, or with hipRTC for one such
    /// as `gfx942`. The other kernels of the source may be left out.
    ///
    /// # Errors
    ///
    /// If the compiler is missing, does not know the architecture, or rejects the source.
    pub fn compile(source: &Source, kernel: &str, architecture: &str) -> Result<Self> {
        let compile = if architecture.starts_with("sm_") {
            backend::cuda::compile
        } else if architecture.starts_with("gfx") {
            backend::hip::compile
        } else {
            return Err(Error::no_compiler(format!(
                "{architecture:?} is no architecture; they are named like sm_90 or gfx942"
            )));
        };
        source.compile(kernel, |unit| compile(unit, architecture))
    }

    /// The PTX, for an NVIDIA architecture.
    pub fn ptx(&self) -> Option<&str> {
        self.ptx.as_deref()
    }

    /// The registers that each thread uses (on AMD, the vector registers), if the compiler told.
    pub fn registers(&self) -> Option<u32> {
        self.registers
    }

    /// The cubin or AMD code object, as `cuobjdump` or `llvm-objdump` reads it.
    pub fn as_bytes(&self) -> &[u8] {
        &self.image
    }
}
