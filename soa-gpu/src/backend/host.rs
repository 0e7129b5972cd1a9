//! `cpu` and `emulator`: host memory, and device source run by the emulator.

use std::ffi::{CString, c_void};

use soa_core::{AlignedBytes, SimdLevel};

use super::{Fault, Function, Memory, Runtime};
use crate::borrows::pointer;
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
        Ok(Binary::new(emulator::build(unit.text.as_bytes(), &unit.kernel)?, CString::default()))
    }

    unsafe fn load(&self, binary: &Binary, _has_fault_record: bool) -> Result<Box<dyn Function>> {
        // SAFETY: the image came from `compile`, and the caller answers for its constructors.
        let module = unsafe { Module::load(&binary.image) }?;
        Ok(Box::new(HostFunction { module, order: self.order }))
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise; this device's addresses are the host's.
        unsafe { pointer(to).copy_from_nonoverlapping(pointer(from), bytes) };
        Ok(())
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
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
        to.copy_from_slice(&self[..to.len()]);
        Ok(())
    }

    fn host_bytes(&mut self) -> Option<&mut [u8]> {
        Some(self)
    }
}

struct HostFunction {
    module: Module,
    order: ThreadOrder,
}

impl Function for HostFunction {
    unsafe fn launch(&mut self, grid: Grid, parameters: &[*const c_void]) -> Result<()> {
        self.finish()?;
        // SAFETY: the caller's promise.
        unsafe { self.module.run(grid, self.order, parameters.as_ptr()) }
    }

    fn finish(&mut self) -> Result<Fault> {
        // SAFETY: the record is part of the module, and no thread runs once `launch` has returned.
        Ok(unsafe { self.module.fault_record().replace(Fault::default()) })
    }
}
