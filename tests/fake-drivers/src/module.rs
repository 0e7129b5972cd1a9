//! Modules and launches.

use std::ffi::{CStr, c_char, c_void};

use soa_gpu::Grid;
use soa_gpu::emulator::{self, ThreadOrder};

use crate::compiler::Image;
use crate::machine::{Machine, Refusal, Result, require};
use crate::memory::Owner;
use crate::stream::StreamId;

pub struct Module {
    owner: Owner,
    code: Code,
    /// The most dynamic shared memory that a launch may ask for.
    shared_bytes: usize,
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
                let specific = architecture.starts_with("sm_")
                    && image.architecture == format!("{architecture}a");
                // AMD code that names no features runs with any.
                let general = architecture.split(':').next() == Some(image.architecture);
                let suits = image.architecture == architecture || specific || general;
                require(suits, Refusal::BadImage)?;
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
        let shared_bytes = if let Owner::Cuda(_) = owner { 48 << 10 } else { owner.shared_bytes() };
        self.modules.insert(handle, Module { owner, code, shared_bytes });
        Ok(handle)
    }

    fn code(&self, owner: Owner, handle: usize) -> Result<&Code> {
        let module = self.modules.get(&handle).ok_or(Refusal::BadHandle)?;
        require(module.owner == owner, Refusal::WrongContext)?;
        Ok(&module.code)
    }

    pub fn unload(&mut self, owner: Owner, handle: usize) -> Result {
        if let Code::Compiled { module, .. } = self.code(owner, handle)? {
            let record = module.fault_record() as usize;
            self.streams.require_unused(|address| address == record)?;
            self.memory.remove_global(record);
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

    pub fn allow_shared(&mut self, owner: Owner, function: usize, bytes: usize) -> Result {
        let handle = function.wrapping_sub(FUNCTION);
        self.code(owner, handle)?;
        require(bytes <= owner.shared_bytes(), Refusal::InvalidValue)?;
        self.modules.entry(handle).and_modify(|module| module.shared_bytes = bytes);
        Ok(())
    }

    pub unsafe fn launch(
        &mut self,
        stream @ (owner, _): StreamId,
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
            && (fits_hip || matches!(owner, Owner::Cuda(_)));
        require(fits, Refusal::BadLaunchShape)?;

        let (handle, shared_bytes) = (function.wrapping_sub(FUNCTION), shared_bytes as usize);
        let Code::Compiled { parameters, module, .. } = self.code(owner, handle)? else {
            return Err(Refusal::NotSupported);
        };
        require(shared_bytes <= self.modules[&handle].shared_bytes, Refusal::BadLaunchShape)?;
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
        let copy = |(i, &size): (usize, &u32)| {
            let size = size as usize;
            let mut words = vec![0usize; size.div_ceil(8)];
            // SAFETY: the caller gives a value of that size for each parameter.
            unsafe { words.as_mut_ptr().cast::<u8>().copy_from((*values.add(i)).cast(), size) };
            words
        };
        let values: Vec<_> = module.parameter_sizes().iter().enumerate().map(copy).collect();
        // Any word of a parameter may be an address.
        let uses = [values.concat(), vec![module.fault_record() as usize]].concat();
        let work = move |machine: &mut Self| {
            let Code::Compiled { module, .. } = machine.code(owner, handle)? else {
                return Err(Refusal::BadHandle);
            };
            let values: Vec<_> = values.iter().map(|value| value.as_ptr().cast()).collect();
            // SAFETY: the shape was checked, and the caller answers for the kernel.
            let run = || unsafe {
                module.launch(grid, shared_bytes, ThreadOrder::Forward, values.as_ptr())
            };
            machine.memory.with_all(owner, run).map_err(|_| Refusal::KernelFailed)
        };
        self.queue(stream, uses, Box::new(work))
    }
}

/// The parameter types that soa-gpu's header leaves in a binary.
fn parameters(library: &[u8]) -> Vec<String> {
    let list = after(library, b"soa kernel parameters\n").map(CStr::from_bytes_until_nul);
    let list = list.and_then(|it| it.ok()).unwrap_or_default().to_string_lossy();
    list.lines().map(String::from).collect()
}

/// What follows the first `tag` in a binary.
fn after<'a>(library: &'a [u8], tag: &[u8]) -> Option<&'a [u8]> {
    // SAFETY: both ranges are those of slices.
    let found = unsafe {
        libc::memmem(library.as_ptr().cast(), library.len(), tag.as_ptr().cast(), tag.len())
    };
    library.get(found.addr().checked_sub(library.as_ptr().addr())? + tag.len()..)
}
