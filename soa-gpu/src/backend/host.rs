//! `cpu` and `emulator`: host memory, and device source run by the emulator.

use std::ffi::{CString, c_void};

use soa_core::{AlignedBytes, SimdLevel};

use super::{Fault, Function, Memory, Runtime};
use crate::emulator::{self, Module, ThreadOrder};
use crate::source::Unit;
use crate::{Binary, Grid, Result};

pub struct Host {
    pub native: bool,
    pub order: ThreadOrder,
}

impl Runtime for Host {
    fn description(&self) -> String {
        let threads = rayon_core::current_num_threads();
        if self.native {
            format!("{threads} threads, {}", SimdLevel::current())
        } else {
            format!("device source on {threads} CPU threads, not a GPU")
        }
    }

    fn allocate(&self, bytes: usize, align: usize, _zeroed: bool) -> Result<Box<dyn Memory>> {
        Ok(Box::new(AlignedBytes::zeroed(bytes, align)?))
    }

    fn check_compiler(&self) -> Result<()> {
        emulator::check_compiler()
    }

    fn compile(&self, unit: &Unit) -> Result<Binary> {
        Ok(Binary {
            image: emulator::build(unit.text.as_bytes(), &unit.kernel)?,
            symbol: CString::default(),
        })
    }

    fn load(&self, binary: Binary, _has_fault_record: bool) -> Result<Box<dyn Function>> {
        Ok(Box::new(HostFunction { image: binary.image, module: None, order: self.order }))
    }
}

impl Memory for AlignedBytes {
    fn address(&self) -> u64 {
        self.as_non_null().as_ptr().expose_provenance() as u64
    }

    fn write(&mut self, offset: usize, from: &[u8]) -> Result<()> {
        self[offset..][..from.len()].copy_from_slice(from);
        Ok(())
    }

    fn read(&self, to: &mut [u8]) -> Result<()> {
        to.copy_from_slice(self);
        Ok(())
    }

    fn host_bytes(&mut self) -> Option<&mut [u8]> {
        Some(self)
    }
}

struct HostFunction {
    image: Vec<u8>,
    /// Loading runs the source's static constructors, so it waits for the first, unsafe, launch.
    module: Option<Module>,
    order: ThreadOrder,
}

impl Function for HostFunction {
    unsafe fn run(&mut self, grid: Grid, parameters: &[*const c_void]) -> Result<Fault> {
        // SAFETY: the caller answers for the source and its parameters. The fault record is part of
        // the module, and no thread of the kernel runs once `run` has returned.
        unsafe {
            let module = match &mut self.module {
                Some(module) => module,
                empty => empty.insert(Module::load(&self.image)?),
            };
            let ran = module.run(grid, self.order, parameters.as_ptr());
            let fault = module.fault_record().replace(Fault::default());
            ran.map(|()| fault)
        }
    }
}
