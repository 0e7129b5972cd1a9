//! The streams and buffers of hip-sys and HIP's C interface.

use std::ffi::c_void;

use crate::backend::hip;
use crate::{Backend, Device, Result};

impl Device {
    /// A device that works on this `hipStream_t` of the thread's current device. Null is the default
    /// stream. It needs the feature `hip`.
    ///
    /// Its work and yours run in the order in which they are queued. It is a
    /// [stream](Self::new_stream) like any other, with pools of its own, so make it once.
    ///
    /// # Errors
    ///
    /// If it is the per-thread stream, or the runtime is not found or refuses.
    ///
    /// # Safety
    ///
    /// The stream belongs to the current device, in the ROCm that `ROCM_PATH` names if that is set.
    /// It outlives this device, its clones and streams, and everything that is made on them, and is
    /// not being captured into a graph while they use it.
    pub unsafe fn from_hip_stream(stream: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        Self::adopt(Backend::Hip, stream, || unsafe { hip::adopt(stream) })
    }
}

#[cfg(feature = "hip-sys")]
mod linked {
    use hip_sys::hiprt::{hipDeviceptr_t, hipError_t, hipMemGetAddressRange, hipStream_t};
    use soa_core::layout::Plan;
    use soa_core::{DevicePtr, PodRow, ScalarsOf};

    use crate::{Backend, BorrowedCollection, Device, Error, Result};

    impl Device {
        /// Like [`from_hip_stream`](Self::from_hip_stream), for a stream of hip-sys. It needs the
        /// feature `hip-sys`.
        ///
        /// # Safety
        ///
        /// As for that.
        pub unsafe fn from_hip_sys(stream: hipStream_t) -> Result<Self> {
            // SAFETY: the caller's promise.
            unsafe { Self::from_hip_stream(stream.cast()) }
        }
    }

    impl<'a, T: PodRow, S: ScalarsOf<T>, const MUT: bool> BorrowedCollection<'a, T, S, MUT> {
        /// `len` rows from `start` on, in memory from `hipMalloc`. It needs the feature `hip-sys`.
        ///
        /// # Errors
        ///
        /// If HIP knows no allocation there, or it ends too soon, or `start` is misaligned.
        ///
        /// # Safety
        ///
        /// As for [`from_raw_parts`](Self::from_raw_parts).
        pub unsafe fn from_hip_sys(
            device: &'a Device,
            start: hipDeviceptr_t,
            len: usize,
        ) -> Result<Self> {
            device.require(Backend::Hip)?;
            let needed = Plan::<T, S>::new(len)?.bytes();
            let (mut base, mut size) = (start, 0);
            // SAFETY: it only looks the address up, and writes to locals.
            let mut look_up = || unsafe { hipMemGetAddressRange(&mut base, &mut size, start) };
            if needed > 0 && look_up() != hipError_t::hipSuccess {
                let reason = format!("HIP knows no allocation at {start:p}");
                return Err(Error::Foreign { what: "buffer", reason });
            }
            let bytes = needed.min(base.addr() + size - start.addr());
            // SAFETY: the caller's promise.
            unsafe { Self::from_raw_parts(device, DevicePtr::new(start.addr() as u64), bytes, len) }
        }
    }
}
