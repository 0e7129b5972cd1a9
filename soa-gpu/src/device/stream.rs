//! Streams and events.

use std::ffi::c_void;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::Device;
use crate::backend::Mark;
use crate::{Error, Result};

/// A name that no other stream has.
fn stream_name(hardware: &str) -> String {
    static STREAMS: AtomicU64 = AtomicU64::new(1);
    format!("{hardware}#{}", STREAMS.fetch_add(1, Relaxed))
}

impl Device {
    /// Another stream of this device: a `Device` whose work can overlap with this one's.
    ///
    /// A collection belongs to the stream that it was made on, and all work on it runs there, in
    /// order. Streams are not equal to each other, so a kernel refuses arguments from two of them.
    /// They share their pools, and compile each kernel once. On `cpu` and `emulator`, work is done
    /// when its call returns.
    ///
    /// # Errors
    ///
    /// If the driver refuses.
    pub fn new_stream(&self) -> Result<Self> {
        let (name, runtime) = (stream_name(self.hardware()), self.runtime().new_stream()?);
        Ok(Self::assemble(name, self.backend(), self.choice().clone(), runtime))
    }

    /// Its `CUstream` or `hipStream_t`, on which a program can queue work of its own, in order with
    /// the library's. It is null for the default stream, and on `cpu` and `emulator`.
    pub fn raw_stream(&self) -> *mut c_void {
        self.runtime().handle()
    }

    /// The device for another library's stream. `open` also gives the name of its hardware.
    #[cfg(any(feature = "cuda", feature = "hip"))]
    pub(crate) fn adopt(
        backend: crate::Backend,
        stream: *mut c_void,
        open: impl FnOnce() -> Result<(String, crate::backend::Runtime)>,
    ) -> Result<Self> {
        // Both vendors use this value.
        const PER_THREAD: usize = 2;
        if stream.addr() == PER_THREAD {
            let reason =
                "the per-thread stream is another one on each thread; create a stream".into();
            return Err(Error::Foreign { what: "stream", reason });
        }
        let (hardware, runtime) = open()?;
        let choice = super::Choice { reason: "it is the program's own", passed_over: Vec::new() };
        Ok(Self::assemble(stream_name(&hardware), backend, choice, runtime))
    }

    /// Checks that this device can hold a buffer of that vendor.
    #[cfg(any(feature = "cust", feature = "hip-sys"))]
    pub(crate) fn require(&self, backend: crate::Backend) -> Result<()> {
        (self.backend() == backend).then_some(()).ok_or_else(|| Error::Foreign {
            what: "buffer",
            reason: format!("it does not lie on `{}`", self.name()),
        })
    }

    /// The name with no stream.
    pub(crate) fn hardware(&self) -> &str {
        self.name().split_once('#').map_or(self.name(), |(device, _)| device)
    }

    /// An event that happens when all the work that is queued here so far is done.
    ///
    /// # Errors
    ///
    /// If the driver refuses.
    pub fn record(&self) -> Result<DeviceEvent> {
        Ok(DeviceEvent { mark: self.runtime().mark(true)?, device: self.clone() })
    }

    /// Puts the later work of this stream after `event`. The host goes on at once, unless the event
    /// is from a device that was opened separately.
    ///
    /// # Errors
    ///
    /// If the driver refuses.
    pub fn queue_after(&self, event: &DeviceEvent) -> Result<()> {
        self.runtime().hold_until(&event.mark)
    }
}

/// A point in the work of a stream, from [`Device::record`].
///
/// ```
/// let device = soa_gpu::Device::best()?;
/// let start = device.record()?;
/// // Queue kernels and copies here.
/// println!("they took {:?}", device.record()?.since(&start)?);
/// # Ok::<(), soa_gpu::Error>(())
/// ```
pub struct DeviceEvent {
    mark: Mark,
    device: Device,
}

impl DeviceEvent {
    /// Waits until it has happened. The failure of a row kernel is left for [`Device::wait`].
    ///
    /// # Errors
    ///
    /// If the driver reports a failure.
    pub fn wait(&self) -> Result<()> {
        self.mark.wait()
    }

    /// Whether it has happened. This does not wait.
    ///
    /// # Errors
    ///
    /// If the driver reports a failure.
    pub fn is_done(&self) -> Result<bool> {
        self.mark.is_done()
    }

    /// Waits for both events, and gives the time from `start` to this one by the device's clock. It
    /// is zero if `start` came later.
    ///
    /// # Errors
    ///
    /// If they are from different devices, or the driver reports a failure. Streams may differ.
    pub fn since(&self, start: &Self) -> Result<Duration> {
        if self.device.hardware() != start.device.hardware() {
            return Err(Error::Unsupported {
                device: self.device.name().into(),
                operation: "measure the time since an event of another device",
            });
        }
        // SAFETY: both are timed, and on one device.
        let seconds = unsafe { self.mark.seconds_since(&start.mark) }?;
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or_default())
    }
}

impl fmt::Debug for DeviceEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DeviceEvent").field(&self.device.name()).finish()
    }
}
