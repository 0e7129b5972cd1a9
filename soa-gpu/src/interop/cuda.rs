//! The streams and buffers of cudarc, cust and CUDA's C interface.

use std::ffi::c_void;
use std::sync::Arc;

use cudarc::driver::{self, CudaStream, SyncOnDrop};
use soa_core::{DevicePtr, PodRow, ScalarsOf};

use super::{BorrowedCollection, DeviceCollectionMut, DeviceCollectionRef};
use crate::backend::{Keeper, cuda};
use crate::{Backend, Device, Error, Result};

impl Device {
    /// A device that works on this stream of cudarc, in its context, and keeps both alive.
    ///
    /// Its work and yours run in the order in which they are queued. It is a
    /// [stream](Self::new_stream) like any other, with pools of its own, so make it once.
    ///
    /// # Errors
    ///
    /// If it is the per-thread stream, or the driver refuses.
    ///
    /// # Safety
    ///
    /// The stream is not being captured into a graph while the device, or anything made on it, uses it.
    /// A graph could replay that work after its memory is freed.
    pub unsafe fn from_cudarc(stream: &Arc<CudaStream>) -> Result<Self> {
        let (context, handle) = (stream.context().cu_ctx(), stream.cu_stream());
        // SAFETY: the stream holds its context, and is kept.
        unsafe { Self::on_cuda(Some(context.cast()), handle.cast(), stream.clone()) }
    }

    /// Like [`from_cudarc`](Self::from_cudarc), for a stream of cust. It needs the feature `cust`.
    ///
    /// # Safety
    ///
    /// As for [`from_cuda_stream`](Self::from_cuda_stream).
    #[cfg(feature = "cust")]
    pub unsafe fn from_cust(stream: &cust::stream::Stream) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::from_cuda_stream(stream.as_inner().cast()) }
    }

    /// Like [`from_cudarc`](Self::from_cudarc), for a `CUstream` or a `cudaStream_t`. Null is the
    /// default stream of the thread's current context.
    ///
    /// # Safety
    ///
    /// The stream and its context outlive this device, its clones and streams, and everything that
    /// is made on them. The stream is not being captured while they use it.
    pub unsafe fn from_cuda_stream(stream: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::on_cuda(None, stream, Arc::new(())) }
    }

    unsafe fn on_cuda(
        context: Option<*mut c_void>,
        stream: *mut c_void,
        keeper: Keeper,
    ) -> Result<Self> {
        // SAFETY: the caller keeps both alive.
        Self::adopt(Backend::Cuda, stream, || unsafe { cuda::adopt(context, stream, keeper) })
    }

    /// The stream that this device was made from, if it can use memory that was allocated on `other`.
    fn cudarc_stream(&self, other: &CudaStream) -> Result<&CudaStream> {
        let refuse = |why: &str| Error::Foreign {
            what: "buffer",
            reason: format!("`{}` {why}", self.name()),
        };
        let own = self.runtime().keeper().and_then(|it| it.downcast_ref::<CudaStream>());
        let own = own.ok_or_else(|| refuse("does not come from `Device::from_cudarc`"))?;
        if own.context() != other.context() {
            return Err(refuse("is in another context"));
        }
        // Two `CudaContext`s can be one context, and each decides for itself whether to use events.
        let has_events = |it: &CudaStream| it.context().is_managing_stream_synchronization();
        let ordered = if has_events(other) { has_events(own) } else { own == other };
        ordered.then_some(own).ok_or_else(|| {
            refuse(
                "is on a stream that cudarc does not order with the buffer's; \
                 share one `CudaContext`, and leave its tracking of events on",
            )
        })
    }
}

/// When dropped, it puts the later work on a buffer after ours.
pub(super) struct Tracking<'a> {
    _events: SyncOnDrop<'a>,
    /// Our stream and the buffer's, if we only read. cudarc remembers just the last read, so the
    /// next one would let a write or the release overtake ours.
    reading: Option<(&'a CudaStream, &'a CudaStream)>,
}

impl Drop for Tracking<'_> {
    fn drop(&mut self) {
        if let Some((own, home)) = self.reading.filter(|(own, home)| own != home) {
            own.context().record_err(home.join(own).or_else(|_| own.synchronize()));
        }
    }
}

impl<'a, T: PodRow, S: ScalarsOf<T>, const MUT: bool> BorrowedCollection<'a, T, S, MUT> {
    unsafe fn tracked(
        device: &'a Device,
        (address, events): (u64, SyncOnDrop<'a>),
        reading: Option<(&'a CudaStream, &'a CudaStream)>,
        bytes: usize,
        len: usize,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let mut new = unsafe { Self::from_raw_parts(device, DevicePtr::new(address), bytes, len) }?;
        new.tracking = Some(Tracking { _events: events, reading });
        Ok(new)
    }

    #[cfg(feature = "cust")]
    unsafe fn over_cust<E: cust::memory::DeviceCopy>(
        device: &'a Device,
        buffer: &cust::memory::DeviceSlice<E>,
        len: usize,
    ) -> Result<Self> {
        device.require(Backend::Cuda)?;
        let start = DevicePtr::new(buffer.as_device_ptr().as_raw());
        // SAFETY: the caller's promise.
        unsafe { Self::from_raw_parts(device, start, buffer.len() * size_of::<E>(), len) }
    }
}

impl<'a, T: PodRow, S: ScalarsOf<T>> DeviceCollectionMut<'a, T, S> {
    /// `len` rows in a slice or view of cudarc, with elements of any type. cudarc's events put our
    /// work between the earlier and the later work on the buffer, on any stream.
    ///
    /// # Errors
    ///
    /// Unless `device` comes from [`Device::from_cudarc`], in the buffer's context, and cudarc orders
    /// the two streams; and as for [`from_raw_parts`](Self::from_raw_parts).
    ///
    /// # Safety
    ///
    /// The `bool`s and enums are valid, and what is written is valid for `E`. If another stream owns
    /// or uses the buffer, cudarc's tracking of events is on, and this is dropped, not forgotten.
    pub unsafe fn from_cudarc<E>(
        device: &'a Device,
        buffer: &'a mut impl driver::DevicePtrMut<E>,
        len: usize,
    ) -> Result<Self> {
        let (stream, bytes) = (device.cudarc_stream(buffer.stream())?, buffer.num_bytes());
        // SAFETY: the caller's promise; cudarc frees a buffer in the order of its stream and events.
        unsafe { Self::tracked(device, buffer.device_ptr_mut(stream), None, bytes, len) }
    }

    /// `len` rows in a buffer or slice of cust, with elements of any type. It needs the feature `cust`.
    ///
    /// # Safety
    ///
    /// As for [`from_raw_parts`](Self::from_raw_parts), and what is written is valid for `E`.
    #[cfg(feature = "cust")]
    pub unsafe fn from_cust<E: cust::memory::DeviceCopy>(
        device: &'a Device,
        buffer: &'a mut cust::memory::DeviceSlice<E>,
        len: usize,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::over_cust(device, buffer, len) }
    }
}

impl<'a, T: PodRow, S: ScalarsOf<T>> DeviceCollectionRef<'a, T, S> {
    /// The shared form of [`DeviceCollectionMut`]'s `from_cudarc`. Once it is dropped, the buffer's
    /// stream waits for ours. cudarc remembers only the last read, so a third stream that reads the
    /// buffer and then writes it must wait for ours itself.
    ///
    /// # Safety
    ///
    /// As for that.
    pub unsafe fn from_cudarc<E>(
        device: &'a Device,
        buffer: &'a impl driver::DevicePtr<E>,
        len: usize,
    ) -> Result<Self> {
        let stream = device.cudarc_stream(buffer.stream())?;
        let (reading, bytes) = (Some((stream, &**buffer.stream())), buffer.num_bytes());
        // SAFETY: as in the mutable form.
        unsafe { Self::tracked(device, buffer.device_ptr(stream), reading, bytes, len) }
    }

    /// The shared form of [`DeviceCollectionMut`]'s `from_cust`.
    ///
    /// # Safety
    ///
    /// As for [`from_raw_parts`](Self::from_raw_parts).
    #[cfg(feature = "cust")]
    pub unsafe fn from_cust<E: cust::memory::DeviceCopy>(
        device: &'a Device,
        buffer: &'a cust::memory::DeviceSlice<E>,
        len: usize,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::over_cust(device, buffer, len) }
    }
}
