//! A program on hip-sys.

use std::ptr::null_mut;

use hip_sys::hiprt::*;
use soa_core::Collection;
use soa_gpu::{Device, DeviceCollectionMut, ViewParameter};
use soa_interop::*;

fn ok(status: hipError_t) -> Result {
    if status == hipError_t::hipSuccess { Ok(()) } else { Err(format!("{status:?}").into()) }
}

fn main() -> Result {
    let mut stream = null_mut();
    // SAFETY: the stream is one of the current device, and outlives all that `run` makes.
    unsafe {
        ok(hipSetDevice(ordinal()?.into()))?;
        ok(hipStreamCreateWithFlags(&mut stream, hipStreamNonBlocking))?;
        run(&Device::from_hip_sys(stream)?, stream)?;
        ok(hipStreamDestroy(stream))
    }
}

/// # Safety
///
/// `stream` is that of `device`.
unsafe fn run(device: &Device, stream: hipStream_t) -> Result {
    println!("{device}");
    let (binary, mut module, mut function) = (calibrate_binary(device)?, null_mut(), null_mut());
    // SAFETY: the binary is for this device, and outlives the module.
    unsafe {
        ok(hipModuleLoadData(&mut module, binary.as_bytes().as_ptr().cast()))?;
        ok(hipModuleGetFunction(&mut function, module, c"calibrate".as_ptr()))?;
    }
    let calibrate = |hits: ViewParameter<'_, Hit, Event>| {
        let mut offset = OFFSET;
        let mut arguments = [hits.as_ptr(), (&raw mut offset).cast()];
        let (values, extra) = (arguments.as_mut_ptr(), null_mut());
        // SAFETY: the arguments are the kernel's, and each thread writes only its own row.
        ok(unsafe {
            hipModuleLaunchKernel(function, BLOCKS, 1, 1, THREADS, 1, 1, 0, stream, values, extra)
        })
    };

    let raw = raw_hits();
    let mut ours = device.upload(&raw)?;
    calibrate(ours.parameter_mut())?;
    check("soa-gpu's", &ours.download()?, ROWS)?;

    let (mut buffer, mut bytes) = (null_mut(), raw.as_bytes().to_vec());
    // SAFETY: the buffer gets the bytes of a collection, all work on it is on one stream, and each
    // copy is waited for.
    unsafe {
        ok(hipMalloc(&mut buffer, bytes.len()))?;
        ok(hipMemcpyHtoDAsync(buffer, bytes.as_mut_ptr().cast(), bytes.len(), stream))?;
        device.wait()?;

        let mut theirs = DeviceCollectionMut::from_hip_sys(device, buffer, ROWS)?;
        select::queue(theirs.view_mut(), 900.0)?;
        calibrate(theirs.parameter_mut())?;
        drop(theirs);

        ok(hipMemcpyDtoHAsync(bytes.as_mut_ptr().cast(), buffer, bytes.len(), stream))?;
        device.wait()?;
        ok(hipFree(buffer)).and(ok(hipModuleUnload(module)))?;
    }
    check("hip-sys's", &Collection::from_bytes(&bytes, ROWS)?, 900)
}
