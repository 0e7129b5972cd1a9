//! Streams and events.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::Device;
use crate::backend::Mark;
use crate::{Error, Result};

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
        static STREAMS: AtomicU64 = AtomicU64::new(1);
        let name = format!("{}#{}", self.hardware(), STREAMS.fetch_add(1, Relaxed));
        Ok(Self::assemble(
            name,
            self.backend(),
            self.choice().clone(),
            self.runtime().new_stream()?,
        ))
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
