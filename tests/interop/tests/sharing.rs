//! These run on the fake drivers, which put work off until a wait, and fail the process on a leak.

use std::ptr::{null_mut, without_provenance_mut};
use std::sync::Arc;

use cudarc::driver::CudaContext;
use hip_sys::hiprt::{hipFree, hipMalloc, hipSetDevice};
use soa_core::Collection;
use soa_gpu::{Device, DeviceCollection, DeviceCollectionMut, DeviceCollectionRef, Header};
use soa_interop::*;

#[track_caller]
fn assert_fails<T>(result: soa_gpu::Result<T>, expected: &str) {
    let message = result.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(message.contains(expected), "expected {expected:?}, got {message:?}");
}

fn selected(hits: &Collection<Hit, Event>) -> usize {
    hits.columns().good.iter().filter(|&&good| good).count()
}

#[test]
fn a_buffer_of_another_cudarc_stream_is_ordered_by_its_events() -> Result {
    let context = CudaContext::new(1)?;
    let (other, raw) = (context.new_stream()?, raw_hits());
    let device = adopt(&context.new_stream()?)?;
    let mut buffer = other.clone_htod(raw.as_bytes())?;
    // SAFETY: it holds a collection, and cudarc tracks events.
    let mut hits =
        unsafe { DeviceCollectionMut::<Hit, Event>::from_cudarc(&device, &mut buffer, ROWS) }?;
    select::queue(hits.view_mut(), 990.0)?;
    drop(hits);
    let bytes = other.clone_dtoh(&buffer)?;
    other.synchronize()?;
    assert_eq!(selected(&Collection::from_bytes(&bytes, ROWS)?), 10);
    Ok(device.wait()?)
}

#[test]
fn a_later_read_by_cudarc_does_not_hide_ours() -> Result {
    let context = CudaContext::new(1)?;
    let (other, raw) = (context.new_stream()?, raw_hits());
    let device = adopt(&context.new_stream()?)?;
    let mut buffer = other.clone_htod(raw.as_bytes())?;
    let mut copy = DeviceCollection::<Hit, Event>::zeroed(&device, ROWS)?;
    // SAFETY: it holds a collection, and cudarc tracks events.
    let hits = unsafe { DeviceCollectionRef::<Hit, Event>::from_cudarc(&device, &buffer, ROWS) }?;
    copy.view_mut().queue_copy_from(hits.view())?;
    drop(hits);
    let _bytes = other.clone_dtoh(&buffer)?;
    other.memset_zeros(&mut buffer)?;
    other.synchronize()?;
    assert_eq!(copy.download()?.columns().energy[999], 999.0);
    Ok(())
}

#[test]
fn a_buffer_that_cudarc_would_not_order_is_refused() -> Result {
    // Each `CudaContext` counts its own streams, and with only the default one it uses no events.
    let (alone, raw) = (CudaContext::new(1)?.default_stream(), raw_hits());
    let device = adopt(&CudaContext::new(1)?.new_stream()?)?;
    let buffer = alone.clone_htod(raw.as_bytes())?;
    let rows = |device: &Device| {
        // SAFETY: it holds a collection, and cudarc tracks events.
        unsafe { DeviceCollectionRef::<Hit, Event>::from_cudarc(device, &buffer, ROWS) }?.download()
    };
    assert_fails(rows(&device), "share one `CudaContext`");
    assert_eq!(rows(&adopt(&alone)?)?.to_vec(), raw.to_vec());
    Ok(())
}

#[test]
fn a_context_of_the_programs_own_is_used_and_kept_alive() -> Result {
    let stream = CudaContext::new_non_primary(1, 0)?.default_stream();
    let (adopted, primary) = (adopt(&stream)?, Device::open("cuda:1")?);
    let device = adopted.new_stream()?;
    assert!(device.name().starts_with("cuda:1@"), "{device}");

    let foreign = CudaContext::new(1)?.default_stream().alloc_zeros::<u8>(128)?;
    // SAFETY: it is refused.
    let view = unsafe { DeviceCollectionRef::<u8>::from_cudarc(&adopted, &foreign, 1) };
    assert_fails(view, "is in another context");
    drop((stream, adopted));

    let mut hits = DeviceCollection::zeroed(&device, ROWS)?;
    hits.copy_from(&primary.upload(&raw_hits())?)?;
    select::queue(&mut hits, 990.0)?;
    assert_eq!(selected(&hits.download()?), 10);
    assert_fails(hits.move_to(&primary), "copy the collection");
    assert_fails(Arc::new(hits).to_dlpack("energy"), "the primary context");
    Ok(())
}

#[test]
fn rows_move_between_the_programs_stream_and_ours() -> Result {
    let stream = CudaContext::new(1)?.new_stream()?;
    let (theirs, ours) = (adopt(&stream)?, Device::open("cuda:1")?);
    assert!(
        theirs.name().starts_with("cuda:1#") && theirs.raw_stream() == stream.cu_stream().cast()
    );
    let mut hits = ours.upload(&raw_hits())?;
    hits.move_to(&theirs)?;
    select::queue(&mut hits, 990.0)?;
    drop((stream, theirs));
    hits.move_to(&ours)?;
    assert_eq!(selected(&hits.download()?), 10);
    Ok(())
}

#[test]
fn unsuitable_streams_and_devices_are_refused() -> Result {
    let (context, cpu) = (CudaContext::new(1)?, Device::open("cpu")?);
    assert_fails(adopt(&context.per_thread_stream()), "the per-thread stream");
    let ours = context.default_stream().alloc_zeros::<u8>(128)?;
    let custs = cust::memory::DeviceBuffer::from_slice(&[0u8; 128])?;
    // SAFETY: each is refused.
    unsafe {
        assert_fails(Device::from_hip_sys(without_provenance_mut(2)), "the per-thread stream");
        assert_fails(DeviceCollectionRef::<u8>::from_cudarc(&cpu, &ours, 1), "Device::from_cudarc");
        assert_fails(
            DeviceCollectionRef::<u8>::from_cust(&cpu, &custs, 1),
            "does not lie on `cpu`",
        );
    }
    Ok(())
}

#[test]
fn a_hip_buffer_must_hold_the_rows() -> Result {
    let mut buffer = null_mut();
    // SAFETY: the default stream is always there, and no view is used.
    unsafe {
        hipSetDevice(1);
        let device = Device::from_hip_sys(null_mut())?;
        assert!(device.name().starts_with("hip:1#"));
        hipMalloc(&mut buffer, 1024);
        let view = |at, len| DeviceCollectionRef::<u8>::from_hip_sys(&device, at, len);
        assert_eq!(view(buffer.byte_add(128), 100)?.len(), 100);
        assert_fails(view(buffer.byte_add(128), 1000), "need 1024 bytes, but it has 896");
        assert_fails(view(null_mut(), 1), "HIP knows no allocation");
        assert!(view(null_mut(), 0)?.is_empty());
        hipFree(buffer);
    }
    Ok(())
}

#[test]
fn a_tensor_names_its_gpu_and_comes_after_queued_kernels() -> Result {
    for (name, code) in [("cuda:1", 2), ("hip:1", 10)] {
        let device = Device::open(name)?.new_stream()?;
        let mut hits = device.upload(&raw_hits())?;
        select::queue(&mut hits, 990.0)?;
        let queued = device.record()?;
        let (hits, error) = hits.into_dlpack("mass").unwrap_err();
        assert_eq!(error.to_string().split(' ').next_back(), Some("`mass`"));
        let tensor = hits.into_dlpack("pos").map_err(|(_, error)| error)?;
        assert!(queued.is_done()?);
        assert_eq!((tensor.device(), tensor.shape()), ((code, 1), &[1000, 2][..]));
        assert_eq!(tensor.strides(), [1, 1024]);

        // The consumer's last kernel is on a stream that the tensor knows nothing of.
        let consumer = device.new_stream()?;
        let last_use = consumer.record()?;
        drop(tensor);
        assert!(last_use.is_done()?);
        assert_eq!(device.memory_pool().usage().used, 0);
    }
    Ok(())
}

#[test]
fn a_header_is_written_only_if_it_differs() -> Result {
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/hits.cuh");
    Header::new().write(path)?;
    let long_ago = std::time::UNIX_EPOCH;
    std::fs::File::open(path)?.set_modified(long_ago)?;
    Header::new().write(path)?;
    assert_eq!(std::fs::metadata(path)?.modified()?, long_ago);
    Header::new().declare::<Hit>().write(path)?;
    assert!(std::fs::read_to_string(path)?.contains("struct Hit {"));
    let error = Header::new().write("no/such/folder.cuh").unwrap_err();
    assert!(error.to_string().starts_with("cannot write no/such/folder.cuh: "));
    Ok(())
}

#[test]
#[cfg_attr(not(nvcc), ignore = "NVCC names no compiler")]
fn nvcc_compiles_the_header_to_the_parameter_that_rust_passes() -> Result {
    let ptx = std::fs::read_to_string(concat!(env!("OUT_DIR"), "/cuda.ptx"))?;
    // The length, four columns and one scalar.
    assert!(ptx.contains(".b8 calibrate_param_0[48]"), "{ptx}");
    let hits = Device::open("cpu")?.upload(&raw_hits())?;
    let parameter = hits.parameter();
    // SAFETY: that is what a launch reads.
    let words = unsafe { parameter.as_ptr().cast::<[u64; 6]>().read() };
    let at = |name| hits.base().add(hits.layout().member(name).unwrap().offset).address();
    assert_eq!(words, [1000, at("energy"), at("pos[0]"), at("pos[1]"), at("good"), at("gain")]);

    let (_, reject) = ptx.split_once(".entry reject(").ok_or("`reject` is missing")?;
    assert!(reject.contains("trap;") && !ptx.contains("soa_fault"), "{ptx}");
    Ok(())
}

#[test]
#[cfg_attr(not(hipcc), ignore = "HIPCC names no compiler")]
fn hipcc_compiles_the_header() -> Result {
    let object = std::fs::read(concat!(env!("OUT_DIR"), "/hip.o"))?;
    assert!(String::from_utf8_lossy(&object).contains("calibrate.kd"));
    Ok(())
}

fn adopt(stream: &std::sync::Arc<cudarc::driver::CudaStream>) -> soa_gpu::Result<Device> {
    // SAFETY: no test captures a graph.
    unsafe { Device::from_cudarc(stream) }
}
