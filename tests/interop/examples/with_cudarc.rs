//! A program on cudarc.

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;
use soa_core::Collection;
use soa_gpu::{Device, DeviceCollectionMut, ViewParameter};
use soa_interop::*;

fn main() -> Result {
    let context = CudaContext::new(ordinal()?.into())?;
    let stream = context.new_stream()?;
    // SAFETY: this program captures no graph.
    let device = unsafe { Device::from_cudarc(&stream) }?;
    println!("{device}");

    let binary = calibrate_binary(&device)?;
    let module = context.load_module(Ptx::from_binary(binary.as_bytes().into()))?;
    let function = module.load_function("calibrate")?;
    let shape =
        LaunchConfig { grid_dim: (BLOCKS, 1, 1), block_dim: (THREADS, 1, 1), shared_mem_bytes: 0 };
    // SAFETY: the arguments are the kernel's, and each thread writes only its own row.
    let calibrate = |hits: ViewParameter<'_, Hit, Event>| unsafe {
        stream.launch_builder(&function).arg(&hits).arg(&OFFSET).launch(shape)
    };

    let raw = raw_hits();
    let mut ours = device.upload(&raw)?;
    calibrate(ours.parameter_mut())?;
    check("soa-gpu's", &ours.download()?, ROWS)?;

    let mut buffer = stream.clone_htod(raw.as_bytes())?;
    // SAFETY: it holds the bytes of a collection, and belongs to the device's stream.
    let mut theirs = unsafe { DeviceCollectionMut::from_cudarc(&device, &mut buffer, ROWS) }?;
    select::queue(theirs.view_mut(), 900.0)?;
    calibrate(theirs.parameter_mut())?;
    drop(theirs);
    let bytes = stream.clone_dtoh(&buffer)?;
    device.wait()?;
    check("cudarc's", &Collection::from_bytes(&bytes, ROWS)?, 900)
}
