//! A program on cust.

use cust::prelude::{Context, CudaFlags, DeviceBuffer, Module, Stream, StreamFlags, launch};
use soa_core::Collection;
use soa_gpu::{Device, DeviceCollectionMut, ViewParameter};
use soa_interop::*;

fn main() -> Result {
    cust::init(CudaFlags::empty())?;
    let _context = Context::new(cust::device::Device::get_device(ordinal()?.into())?)?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    // SAFETY: the stream and the context are declared first, so they are dropped last.
    let device = unsafe { Device::from_cust(&stream) }?;
    println!("{device}");

    let module = Module::from_cubin(calibrate_binary(&device)?.as_bytes(), &[])?;
    // SAFETY: the arguments are the kernel's, and each thread writes only its own row.
    let calibrate = |hits: ViewParameter<'_, Hit, Event>| unsafe {
        launch!(module.calibrate<<<BLOCKS, THREADS, 0, stream>>>(hits, OFFSET))
    };

    let raw = raw_hits();
    let mut ours = device.upload(&raw)?;
    calibrate(ours.parameter_mut())?;
    check("soa-gpu's", &ours.download()?, ROWS)?;

    let mut buffer = DeviceBuffer::from_slice(raw.as_bytes())?;
    // SAFETY: it holds the bytes of a collection, and is left alone until the wait.
    let mut theirs = unsafe { DeviceCollectionMut::from_cust(&device, &mut buffer, ROWS) }?;
    select::queue(theirs.view_mut(), 900.0)?;
    calibrate(theirs.parameter_mut())?;
    drop(theirs);
    device.wait()?;
    check("cust's", &Collection::from_bytes(&buffer.as_host_vec()?, ROWS)?, 900)
}
