//! Modules and launches.

use std::ffi::{CStr, c_char, c_void};

use soa_gpu::Grid;
use soa_gpu::emulator::{self, ThreadOrder};

use crate::compiler::Image;
use crate::machine::{Machine, Refusal, Result, require};
use crate::memory::Owner;

pub struct Module {
    owner: Owner,
    code: Code,
}

enum Code {
    Compiled {
        symbol: String,
        parameters: Vec<String>,
        module: emulator::Module,
    },
    /// It loads, but nothing here can run it.
    Ptx(String),
}

/// A function's handle is that of its module, plus this.
const FUNCTION: usize = 8;

impl Machine {
    pub unsafe fn load(
        &mut self,
        owner: Owner,
        architecture: &str,
        image: *const u8,
    ) -> Result<usize> {
        // SAFETY: the caller gives an image from the fake compiler, or text that ends in NUL.
        let code = unsafe {
            if let Some(image) = Image::read(image) {
                require(image.architecture == architecture, Refusal::BadImage)?;
                let module =
                    emulator::Module::load(image.library).map_err(|_| Refusal::BadImage)?;
                self.memory.add_global(owner, module.fault_record() as usize, 24);
                Code::Compiled {
                    symbol: image.symbol.into(),
                    parameters: parameters(image.library),
                    module,
                }
            } else {
                let text = CStr::from_ptr(image.cast()).to_string_lossy();
                let complete =
                    [".version", ".target"].iter().all(|directive| text.contains(directive));
                require(complete && matches!(owner, Owner::Cuda(_)), Refusal::DoesNotCompile)?;
                Code::Ptx(text.into())
            }
        };
        let handle = self.new_handle();
        self.modules.insert(handle, Module { owner, code });
        Ok(handle)
    }

    fn code(&self, owner: Owner, handle: usize) -> Result<&Code> {
        let module = self.modules.get(&handle).ok_or(Refusal::BadHandle)?;
        require(module.owner == owner, Refusal::WrongContext)?;
        Ok(&module.code)
    }

    pub fn unload(&mut self, owner: Owner, handle: usize) -> Result {
        if let Code::Compiled { module, .. } = self.code(self.idle(owner)?, handle)? {
            self.memory.remove_global(module.fault_record() as usize);
        }
        self.modules.remove(&handle);
        Ok(())
    }

    pub unsafe fn function(
        &self,
        owner: Owner,
        handle: usize,
        name: *const c_char,
    ) -> Result<usize> {
        // SAFETY: the caller gives a C string.
        let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
        let found = match self.code(owner, handle)? {
            Code::Compiled { symbol, .. } => *symbol == name,
            Code::Ptx(text) => text.contains(&format!(".entry {name}(")),
        };
        require(found, Refusal::NotFound).map(|()| handle + FUNCTION)
    }

    /// The address and size of a global.
    pub unsafe fn global(
        &self,
        owner: Owner,
        handle: usize,
        name: *const c_char,
    ) -> Result<(usize, usize)> {
        // SAFETY: the caller gives a C string.
        let name = unsafe { CStr::from_ptr(name) };
        match self.code(owner, handle)? {
            Code::Compiled { module, .. } if name == c"soa_fault" => {
                Ok((module.fault_record() as usize, 24))
            }
            _ => Err(Refusal::NotFound),
        }
    }

    pub unsafe fn launch(
        &mut self,
        owner: Owner,
        function: usize,
        [blocks, threads]: [[u32; 3]; 2],
        shared_bytes: u32,
        values: *const *const c_void,
    ) -> Result {
        let grid =
            Grid { blocks: blocks.map(|n| n as usize), threads: threads.map(|n| n as usize) };
        let within =
            |sizes: [usize; 3], most: [usize; 3]| (0..3).all(|i| (1..=most[i]).contains(&sizes[i]));
        let fits_hip = (0..3).all(|i| blocks[i].checked_mul(threads[i]).is_some());
        let fits = within(grid.blocks, [(1 << 31) - 1, 65_535, 65_535])
            && within(grid.threads, [1024, 1024, 64])
            && grid.threads.iter().product::<usize>() <= 1024
            && shared_bytes <= 48 << 10
            && (fits_hip || matches!(owner, Owner::Cuda(_)));
        require(fits, Refusal::BadLaunchShape)?;

        let Code::Compiled { parameters, module, .. } =
            self.code(owner, function.wrapping_sub(FUNCTION))?
        else {
            return Err(Refusal::NotSupported);
        };
        require(parameters.is_empty() || !values.is_null(), Refusal::InvalidValue)?;
        for (i, parameter) in parameters.iter().enumerate() {
            // A view's first address follows its length.
            let is_view = parameter.starts_with("View");
            if is_view || parameter.ends_with('*') {
                // SAFETY: the caller gives a value for each parameter.
                let address = unsafe {
                    (*values.add(i)).cast::<usize>().add(is_view.into()).read_unaligned()
                };
                require(
                    address == 0 || self.memory.holds(owner, address),
                    Refusal::IllegalAddress,
                )?;
            }
        }
        // SAFETY: the shape was checked, and the caller answers for the kernel.
        let run = || unsafe { module.run(grid, ThreadOrder::Forward, values) };
        self.memory.with_all(owner, run).map_err(|_| Refusal::OutOfMemory)?;
        self.wait(owner);
        self.busy.push(owner);
        Ok(())
    }
}

/// The parameter types that soa-gpu's header leaves in a binary.
fn parameters(library: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(library);
    let list =
        text.split_once("soa kernel parameters\n").and_then(|(_, rest)| rest.split('\0').next());
    list.unwrap_or("").lines().map(String::from).collect()
}
