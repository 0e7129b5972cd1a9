//! The calls to the CUDA driver on an open device.

use std::ffi::{CStr, c_void};
use std::ptr::{null_mut, without_provenance_mut};

use cudarc::driver::sys::{self, CUevent_flags, CUjit_option, CUresult};

use super::{Cuda, call, check, nvrtc};
use crate::backend::driver::{Driver, Facts, Handle, Peer, Run, Space, vendor_calls};
use crate::borrows::pointer;
use crate::source::Unit;
use crate::tensor::Encoding;
use crate::{Binary, Error, Grid, Result};

/// A function of the driver that some versions of cudarc's bindings lack.
///
/// # Safety
///
/// The driver is present, and `F` is the function's type.
unsafe fn look_up<F: Copy>(name: &'static str) -> Result<F> {
    // SAFETY: the caller's promise; the library is never unloaded.
    unsafe { sys::culib().get(name.as_bytes()) }
        .map(|function| *function)
        .map_err(|_| Error::call(name, "the driver is too old to have it"))
}

type ElapsedTime = unsafe extern "C" fn(*mut f32, *mut c_void, *mut c_void) -> CUresult;

#[repr(C, align(128))]
struct TensorMap([u64; 16]);

#[rustfmt::skip]
type EncodeTiled = unsafe extern "C" fn(
    *mut TensorMap, u32, u32, u64, *const u64, *const u64, *const u32, *const u32, u32, u32, u32, u32,
) -> CUresult;

impl Driver for Cuda {
    fn description(&self) -> String {
        format!("{}, {}", self.name, self.facts.architecture)
    }

    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn ordinal(&self) -> i32 {
        self.ordinal
    }

    fn as_peer(&self) -> Option<Peer> {
        Some(Peer::Cuda(Handle(self.context.cast())))
    }

    fn check_compiler(&self) -> Result<()> {
        let (compiler, driver) = (nvrtc::version()?, self.driver_version / 1000);
        if compiler > driver {
            let reason = format!(
                "NVRTC is from CUDA {compiler}, but the driver runs code only up to CUDA {driver}"
            );
            return Err(Error::no_compiler(reason));
        }
        nvrtc::check_architecture(&self.facts.architecture)
    }

    fn compile(&self, unit: &Unit) -> Result<Binary> {
        self.check_compiler()?;
        // The binary runs on this chip alone, so it may use the instructions that only this one has.
        let suffix = if self.facts.compute_capability >= Some(90) { "a" } else { "" };
        nvrtc::compile_to_run(unit, &format!("{}{suffix}", self.facts.architecture))
    }

    fn make_current(&self) -> Result<i32> {
        // SAFETY: the context is live.
        unsafe { call!(cuCtxPushCurrent_v2(self.context)) }.map(|()| 0)
    }

    unsafe fn copy_to_peer(&self, peer: Peer, run: Run, stream: Handle) -> Result<()> {
        let Peer::Cuda(Handle(peer)) = peer else { unreachable!("it is of this vendor") };
        let (Run { to, from, bytes }, stream) = (run, stream.0.cast());
        // SAFETY: the caller's promise.
        unsafe { call!(cuMemcpyPeerAsync(to, peer.cast(), from, self.context, bytes, stream)) }
    }

    vendor_calls! {
        fn restore(_before: i32) {
            let _ = sys::cuCtxPopCurrent_v2(&mut null_mut());
        }

        fn allocate(space: Space, bytes: usize) -> Result<Option<u64>> {
            let (mut address, mut host) = (0, null_mut());
            let (name, status) = match space {
                Space::Device => ("cuMemAlloc", sys::cuMemAlloc_v2(&mut address, bytes)),
                // It is not write-combined, which would make it slow for the host to read.
                Space::Pinned => {
                    let status = sys::cuMemHostAlloc(&mut host, bytes, sys::CU_MEMHOSTALLOC_PORTABLE);
                    address = host.expose_provenance() as u64;
                    ("cuMemHostAlloc", status)
                }
            };
            match status {
                CUresult::CUDA_ERROR_OUT_OF_MEMORY => Ok(None),
                status => check(name, status).map(|()| Some(address)),
            }
        }
        fn free(space: Space, address: u64) -> Result<()> {
            match space {
                Space::Device => call!(cuMemFree_v2(address)),
                Space::Pinned => call!(cuMemFreeHost(pointer(address).as_ptr().cast())),
            }
        }
        fn free_bytes() -> Result<Option<usize>> {
            let (mut free, mut total) = (0, 0);
            call!(cuMemGetInfo_v2(&mut free, &mut total)).map(|()| Some(free))
        }

        fn fill(to: u64, value: u8, bytes: usize, stream: Handle) -> Result<()> {
            call!(cuMemsetD8Async(to, value, bytes, stream.0.cast()))
        }
        fn upload(to: u64, from: *const u8, bytes: usize, stream: Handle) -> Result<()> {
            call!(cuMemcpyHtoDAsync_v2(to, from.cast(), bytes, stream.0.cast()))
        }
        fn download(to: *mut u8, from: u64, bytes: usize, stream: Handle) -> Result<()> {
            call!(cuMemcpyDtoHAsync_v2(to.cast(), from, bytes, stream.0.cast()))
        }
        fn copy(to: u64, from: u64, bytes: usize, stream: Handle) -> Result<()> {
            call!(cuMemcpyDtoDAsync_v2(to, from, bytes, stream.0.cast()))
        }
        fn enable_peer(peer: Peer) {
            if let Peer::Cuda(context) = peer {
                let _ = sys::cuCtxEnablePeerAccess(context.0.cast(), 0);
            }
        }

        fn create_stream() -> Result<Handle> {
            let (mut stream, flags) = (null_mut(), sys::CUstream_flags::CU_STREAM_NON_BLOCKING);
            call!(cuStreamCreate(&mut stream, flags as _)).map(|()| Handle(stream.cast()))
        }
        fn destroy_stream(stream: Handle) -> Result<()> {
            call!(cuStreamDestroy_v2(stream.0.cast()))
        }
        fn synchronize(stream: Handle) -> Result<()> {
            call!(cuStreamSynchronize(stream.0.cast()))
        }
        fn synchronize_all() -> Result<()> {
            call!(cuCtxSynchronize())
        }

        fn create_event(timed: bool) -> Result<Handle> {
            let mut event = null_mut();
            let flags =
                if timed { CUevent_flags::CU_EVENT_DEFAULT } else { CUevent_flags::CU_EVENT_DISABLE_TIMING };
            call!(cuEventCreate(&mut event, flags as _)).map(|()| Handle(event.cast()))
        }
        fn destroy_event(event: Handle) -> Result<()> {
            call!(cuEventDestroy_v2(event.0.cast()))
        }
        fn record(event: Handle, stream: Handle) -> Result<()> {
            call!(cuEventRecord(event.0.cast(), stream.0.cast()))
        }
        fn hold_until(stream: Handle, event: Handle) -> Result<()> {
            call!(cuStreamWaitEvent(stream.0.cast(), event.0.cast(), 0))
        }
        fn wait_for(event: Handle) -> Result<()> {
            call!(cuEventSynchronize(event.0.cast()))
        }
        fn is_done(event: Handle) -> Result<bool> {
            match sys::cuEventQuery(event.0.cast()) {
                CUresult::CUDA_ERROR_NOT_READY => Ok(false),
                status => check("cuEventQuery", status).map(|()| true),
            }
        }
        fn seconds_between(start: Handle, end: Handle) -> Result<f64> {
            // The bindings for CUDA 13 have only `_v2`, which drivers before 12.8 lack.
            let (name, mut milliseconds) = ("cuEventElapsedTime", 0.0);
            let elapsed = look_up::<ElapsedTime>("cuEventElapsedTime_v2").or_else(|_| look_up(name))?;
            check(name, elapsed(&mut milliseconds, start.0, end.0))?;
            Ok(f64::from(milliseconds) / 1e3)
        }

        fn load(image: &[u8]) -> Result<Handle> {
            let (mut module, mut log) = (null_mut(), vec![0u8; 8192]);
            let mut options = [
                CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
                CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
            ];
            let mut values = [log.as_mut_ptr().cast::<c_void>(), without_provenance_mut(log.len() - 1)];
            let (image, options, values) =
                (image.as_ptr().cast(), options.as_mut_ptr(), values.as_mut_ptr());
            match call!(cuModuleLoadDataEx(&mut module, image, 2, options, values)) {
                Err(Error::Call { call, reason }) => {
                    let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
                    Err(Error::call(call, format!("{reason}\n{log}").trim_end()))
                }
                other => other.map(|()| Handle(module.cast())),
            }
        }
        fn unload(module: Handle) -> Result<()> {
            call!(cuModuleUnload(module.0.cast()))
        }
        fn function(module: Handle, symbol: &CStr) -> Result<Handle> {
            let mut function = null_mut();
            call!(cuModuleGetFunction(&mut function, module.0.cast(), symbol.as_ptr()))?;
            Ok(Handle(function.cast()))
        }
        fn fault_record(module: Handle) -> Result<u64> {
            let (mut address, mut bytes, symbol) = (0, 0, c"soa_fault".as_ptr());
            call!(cuModuleGetGlobal_v2(&mut address, &mut bytes, module.0.cast(), symbol))?;
            Ok(address)
        }
        // The default limit of 48 KiB counts static shared memory too, so any size may need this.
        fn allow_shared(function: Handle, bytes: usize) -> Result<()> {
            let attribute = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            call!(cuFuncSetAttribute(function.0.cast(), attribute, bytes as i32))
        }
        fn launch(
            function: Handle, grid: Grid, shared_bytes: usize, parameters: &[*const c_void], stream: Handle
        ) -> Result<()> {
            let ([bx, by, bz], [tx, ty, tz]) = grid.narrow();
            call!(cuLaunchKernel(
                function.0.cast(), bx, by, bz, tx, ty, tz, shared_bytes as u32, stream.0.cast(),
                parameters.as_ptr().cast_mut().cast(), null_mut()
            ))
        }

        fn encode_tensor_map(it: &Encoding) -> Option<Result<[u64; 16]>> {
            let (name, mut map) = ("cuTensorMapEncodeTiled", TensorMap([0; 16]));
            let (no_interleave, promote_128_bytes, fill_with_zeros) = (0, 2, 0);
            Some(look_up::<EncodeTiled>(name).and_then(|encode| {
                let status = encode(
                    &mut map, it.data_type, it.rank, it.address, it.sizes.as_ptr(), it.strides.as_ptr(),
                    it.tile.as_ptr(), it.steps.as_ptr(), no_interleave, it.swizzle, promote_128_bytes,
                    fill_with_zeros,
                );
                check(name, status).map(|()| map.0)
            }))
        }
    }
}
