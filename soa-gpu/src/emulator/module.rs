//! A compiled kernel, loaded into this process.

use std::error::Error as _;
use std::ffi::c_void;
use std::sync::atomic::AtomicU64;

use libloading::Library;
use tempfile::TempDir;

use super::block::{ForgetFrames, Launch, RunThreads, ThreadOrder};
use super::schedule;
use crate::backend::Fault;
use crate::{Error, Grid, Result};

pub struct Module {
    run_threads: RunThreads,
    forget_frames: ForgetFrames,
    warp_size: u32,
    block_nanos: AtomicU64,
    fault_record: unsafe extern "C" fn() -> *mut Fault,
    parameter_sizes: unsafe extern "C" fn() -> *const u32,
    /// Keeps the functions valid.
    _library: Library,
    /// Windows cannot delete a library while it is loaded.
    _folder: Option<TempDir>,
}

impl Module {
    /// # Safety
    ///
    /// `image` came from [`compile`](super::compile), and its static constructors are sound to run.
    pub unsafe fn load(image: &[u8]) -> Result<Self> {
        let folder =
            tempfile::tempdir().map_err(|error| Error::call("making a temporary folder", error))?;
        let path = folder.path().join(libloading::library_filename("kernel"));
        std::fs::write(&path, image)
            .map_err(|error| Error::call("writing the compiled kernel", error))?;
        let failed = |error: libloading::Error| {
            Error::call(
                "loading the compiled kernel",
                error.source().map_or(error.to_string(), ToString::to_string),
            )
        };
        // SAFETY: the caller's promise; entry.cuh declares the functions with these types.
        unsafe {
            let library = Library::new(&path).map_err(failed)?;
            let warp_size: unsafe extern "C" fn() -> u32 =
                *library.get("soa_warp_size").map_err(failed)?;
            Ok(Self {
                warp_size: warp_size(),
                block_nanos: u64::MAX.into(),
                forget_frames: *library.get("soa_forget_frames").map_err(failed)?,
                run_threads: *library.get("soa_run_threads").map_err(failed)?,
                fault_record: *library.get("soa_fault_record").map_err(failed)?,
                parameter_sizes: *library.get("soa_parameter_sizes").map_err(failed)?,
                _library: library,
                _folder: cfg!(windows).then_some(folder),
            })
        }
    }

    /// The module's `soa_fault`, which lives as long as it does.
    pub fn fault_record(&self) -> *mut Fault {
        // SAFETY: the library is loaded, and the function only takes an address.
        unsafe { (self.fault_record)() }
    }

    pub fn parameter_sizes(&self) -> &[u32] {
        // SAFETY: the library is loaded, and has a constant list that starts with its length.
        unsafe {
            let list = (self.parameter_sizes)();
            std::slice::from_raw_parts(list.add(1), *list as usize)
        }
    }

    /// Runs the kernel to its end.
    ///
    /// # Safety
    ///
    /// `grid` is within the limits of a launch, `parameters` points at a value for each of the
    /// kernel's own, and the kernel is sound to run with them.
    pub unsafe fn launch(
        &self,
        grid: Grid,
        shared_bytes: usize,
        order: ThreadOrder,
        parameters: *const *const c_void,
    ) -> Result<()> {
        let Self { run_threads, forget_frames, warp_size, .. } = *self;
        let launch =
            Launch { run_threads, forget_frames, parameters, grid, order, warp_size, shared_bytes };
        // SAFETY: the caller's promise.
        unsafe { schedule::run(&launch, &self.block_nanos) }
    }
}
