//! Points in a stream's work.

use std::sync::{Arc, Mutex};

use super::driver::{Driver, Handle};
use super::lock;
use super::runtime::{Context, Runtime};
use super::stream::Ticket;
use crate::Result;

/// The driver's events that nothing holds: those that keep no time, and those that do.
pub(super) struct SpareEvents {
    driver: Arc<dyn Driver>,
    spare: Mutex<[Vec<Handle>; 2]>,
}

impl SpareEvents {
    pub fn new(driver: &Arc<dyn Driver>) -> Self {
        Self { driver: driver.clone(), spare: Mutex::default() }
    }
}

impl Drop for SpareEvents {
    fn drop(&mut self) {
        for &event in lock(&self.spare).iter().flatten() {
            // SAFETY: the event is not used again.
            let _ =
                self.driver.enter_to_release().map(|driver| unsafe { driver.destroy_event(event) });
        }
    }
}

/// The end of all work that a stream had when this was made.
pub struct Mark {
    context: Arc<Context>,
    event: Handle,
    timed: bool,
    ticket: Ticket,
}

impl Runtime {
    /// Marks the work so far. A mark that is not `timed` costs less.
    pub fn mark(&self, timed: bool) -> Result<Mark> {
        let (context, (driver, stream)) = (self.context().clone(), self.enter()?);
        let spare = lock(&context.events.spare)[usize::from(timed)].pop();
        // SAFETY: the device is entered, and the handles are live. Whatever waits for an earlier
        // record of the event is not affected by a new one.
        unsafe {
            let event = spare.map_or_else(|| driver.create_event(timed), Ok)?;
            let mark = Mark { context, event, timed, ticket: self.stream().ticket() };
            driver.record(event, stream).map(|()| mark)
        }
    }

    /// Runs `work`, which queues on this stream, and marks its end. On failure, that work is over.
    pub fn marking(&self, work: impl FnOnce() -> Result<()>) -> Result<Mark> {
        let (driver, stream) = self.enter()?;
        // SAFETY: the stream is live.
        let wait = |_: &_| _ = unsafe { driver.synchronize(stream) };
        work().and_then(|()| self.mark(false)).inspect_err(wait)
    }

    /// Puts later work after `mark`. The host waits only if that was made through another driver.
    pub fn hold_until(&self, mark: &Mark) -> Result<()> {
        if !Arc::ptr_eq(self.context(), &mark.context) {
            return mark.wait();
        }
        let (driver, stream) = self.enter()?;
        // SAFETY: both handles are live, and this driver's.
        unsafe { driver.hold_until(stream, mark.event) }
    }
}

impl Mark {
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the event is live.
        unsafe { self.context.driver.enter()?.wait_for(self.event) }
            .inspect(|()| self.ticket.pass())
    }

    /// Waits where no error can be reported.
    pub fn settle(&self) {
        // SAFETY: the event is live.
        let _ = self.context.driver.enter_to_release().map(|it| unsafe { it.wait_for(self.event) });
    }

    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: the event is live.
        let done = unsafe { self.context.driver.enter()?.is_done(self.event) }?;
        if done {
            self.ticket.pass();
        }
        Ok(done)
    }

    /// Waits for both marks, and gives the time from `start` to this one.
    ///
    /// # Safety
    ///
    /// Both are timed, and on the same device.
    pub unsafe fn seconds_since(&self, start: &Self) -> Result<f64> {
        start.wait().and_then(|()| self.wait())?;
        // SAFETY: the caller's promise, and both are done.
        unsafe { self.context.driver.enter()?.seconds_between(start.event, self.event) }
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        lock(&self.context.events.spare)[usize::from(self.timed)].push(self.event);
    }
}
