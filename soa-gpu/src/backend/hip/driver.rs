//! The calls to the HIP runtime on an open device.

use std::ffi::{CStr, c_void};
use std::ptr::{null_mut, with_exposed_provenance_mut};

use cubecl_hip_sys as sys;

use super::{Hip, call, check, check_present, hiprtc};
use crate::backend::driver::{Driver, Facts, Handle, Peer, Run, Space, vendor_calls};
use crate::source::Unit;
use crate::{Binary, Error, Grid, Result};

fn pointer(address: u64) -> *mut c_void {
    with_exposed_provenance_mut(address as usize)
}

impl Driver for Hip {
    fn description(&self) -> String {
        format!("{}, {}", self.name, self.target)
    }

    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn ordinal(&self) -> i32 {
        self.ordinal
    }

    fn as_peer(&self) -> Option<Peer> {
        Some(Peer::Hip(self.ordinal))
    }

    fn check_compiler(&self) -> Result<()> {
        check_present().map_err(Error::no_compiler)
    }

    fn compile(&self, unit: &Unit) -> Result<Binary> {
        // SAFETY: the runtime reports only devices that its own compiler knows.
        unsafe { hiprtc::compile_for(unit, &self.target) }
    }

    fn make_current(&self) -> Result<i32> {
        let mut before = 0;
        // SAFETY: the runtime is present.
        unsafe {
            call!(hipGetDevice(&mut before))?;
            if before != self.ordinal {
                call!(hipSetDevice(self.ordinal))?;
            }
        }
        Ok(before)
    }

    unsafe fn restore(&self, before: i32) {
        if before != self.ordinal {
            // SAFETY: the runtime is present.
            let _ = unsafe { sys::hipSetDevice(before) };
        }
    }

    unsafe fn copy_to_peer(&self, peer: Peer, run: Run, stream: Handle) -> Result<()> {
        let Peer::Hip(peer) = peer else { unreachable!("it is of this vendor") };
        let (to, from, stream) = (pointer(run.to), pointer(run.from), stream.0.cast());
        // SAFETY: the caller's promise.
        unsafe { call!(hipMemcpyPeerAsync(to, peer, from, self.ordinal, run.bytes, stream)) }
    }

    vendor_calls! {
        fn allocate(space: Space, bytes: usize) -> Result<Option<u64>> {
            let mut address = null_mut();
            let (name, status) = match space {
                Space::Device => ("hipMalloc", sys::hipMalloc(&mut address, bytes)),
                Space::Pinned => {
                    ("hipHostMalloc", sys::hipHostMalloc(&mut address, bytes, sys::hipHostMallocPortable))
                }
            };
            match status {
                sys::hipError_t_hipErrorOutOfMemory => Ok(None),
                status => check(name, status).map(|()| Some(address.expose_provenance() as u64)),
            }
        }
        fn free(space: Space, address: u64) -> Result<()> {
            match space {
                Space::Device => call!(hipFree(pointer(address))),
                Space::Pinned => call!(hipHostFree(pointer(address))),
            }
        }
        fn free_bytes() -> Result<Option<usize>> {
            let (mut free, mut total) = (0, 0);
            call!(hipMemGetInfo(&mut free, &mut total)).map(|()| Some(free))
        }

        fn fill(to: u64, value: u8, bytes: usize, stream: Handle) -> Result<()> {
            call!(hipMemsetD8Async(pointer(to), value, bytes, stream.0.cast()))
        }
        fn upload(to: u64, from: *const u8, bytes: usize, stream: Handle) -> Result<()> {
            // Before ROCm 7 the source is declared mutable, though it is only read.
            call!(hipMemcpyHtoDAsync(pointer(to), from.cast_mut().cast(), bytes, stream.0.cast()))
        }
        fn download(to: *mut u8, from: u64, bytes: usize, stream: Handle) -> Result<()> {
            call!(hipMemcpyDtoHAsync(to.cast(), pointer(from), bytes, stream.0.cast()))
        }
        fn copy(to: u64, from: u64, bytes: usize, stream: Handle) -> Result<()> {
            call!(hipMemcpyDtoDAsync(pointer(to), pointer(from), bytes, stream.0.cast()))
        }
        fn enable_peer(peer: Peer) {
            if let Peer::Hip(ordinal) = peer
                && sys::hipDeviceEnablePeerAccess(ordinal, 0) != sys::HIP_SUCCESS
            {
                // The program's own next check would otherwise find this failure.
                let _ = sys::hipGetLastError();
            }
        }

        fn create_stream() -> Result<Handle> {
            let mut stream = null_mut();
            call!(hipStreamCreateWithFlags(&mut stream, sys::hipStreamNonBlocking))?;
            Ok(Handle(stream.cast()))
        }
        fn destroy_stream(stream: Handle) -> Result<()> {
            call!(hipStreamDestroy(stream.0.cast()))
        }
        fn synchronize(stream: Handle) -> Result<()> {
            call!(hipStreamSynchronize(stream.0.cast()))
        }
        fn synchronize_all() -> Result<()> {
            call!(hipDeviceSynchronize())
        }

        fn create_event(timed: bool) -> Result<Handle> {
            let (mut event, flags) = (null_mut(), if timed { 0 } else { sys::hipEventDisableTiming });
            call!(hipEventCreateWithFlags(&mut event, flags)).map(|()| Handle(event.cast()))
        }
        fn destroy_event(event: Handle) -> Result<()> {
            call!(hipEventDestroy(event.0.cast()))
        }
        fn record(event: Handle, stream: Handle) -> Result<()> {
            call!(hipEventRecord(event.0.cast(), stream.0.cast()))
        }
        fn hold_until(stream: Handle, event: Handle) -> Result<()> {
            call!(hipStreamWaitEvent(stream.0.cast(), event.0.cast(), 0))
        }
        fn wait_for(event: Handle) -> Result<()> {
            call!(hipEventSynchronize(event.0.cast()))
        }
        fn is_done(event: Handle) -> Result<bool> {
            match sys::hipEventQuery(event.0.cast()) {
                sys::hipError_t_hipErrorNotReady => Ok(false),
                status => check("hipEventQuery", status).map(|()| true),
            }
        }
        fn seconds_between(start: Handle, end: Handle) -> Result<f64> {
            let mut milliseconds = 0.0;
            call!(hipEventElapsedTime(&mut milliseconds, start.0.cast(), end.0.cast()))?;
            Ok(f64::from(milliseconds) / 1e3)
        }

        fn load(image: &[u8]) -> Result<Handle> {
            let mut module = null_mut();
            call!(hipModuleLoadData(&mut module, image.as_ptr().cast()))?;
            Ok(Handle(module.cast()))
        }
        fn unload(module: Handle) -> Result<()> {
            call!(hipModuleUnload(module.0.cast()))
        }
        fn function(module: Handle, symbol: &CStr) -> Result<Handle> {
            let mut function = null_mut();
            call!(hipModuleGetFunction(&mut function, module.0.cast(), symbol.as_ptr()))?;
            Ok(Handle(function.cast()))
        }
        fn fault_record(module: Handle) -> Result<u64> {
            let (mut address, mut bytes, symbol) = (null_mut(), 0, c"soa_fault".as_ptr());
            call!(hipModuleGetGlobal(&mut address, &mut bytes, module.0.cast(), symbol))?;
            Ok(address.addr() as u64)
        }
        fn launch(
            function: Handle, grid: Grid, shared_bytes: usize, parameters: &[*const c_void], stream: Handle
        ) -> Result<()> {
            let ([bx, by, bz], [tx, ty, tz]) = grid.narrow();
            call!(hipModuleLaunchKernel(
                function.0.cast(), bx, by, bz, tx, ty, tz, shared_bytes as u32, stream.0.cast(),
                parameters.as_ptr().cast_mut().cast(), null_mut()
            ))
        }
    }
}
