//! A driver's stream, and how far its work is known to have got.

use std::any::Any;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

use super::driver::{Driver, Handle};
use super::lock;
use crate::Result;

/// Whatever keeps another library's stream alive.
pub type Keeper = Arc<dyn Any + Send + Sync>;

/// Idle memory that was last used on a stream keeps it alive.
pub(super) struct Stream {
    driver: Arc<dyn Driver>,
    pub handle: Handle,
    /// `None` if the stream was created here, and so is destroyed here.
    pub keeper: Option<Keeper>,
    /// How many tickets have been given out.
    tickets: AtomicU64,
    /// The work before each ticket up to this one is done.
    passed: AtomicU64,
    /// Held by a pool while it waits, since the handle may be destroyed once the stream is closed.
    settling: Mutex<()>,
}

/// The work that a stream had at some moment. Unlike an event, it takes no call to the driver.
pub(super) struct Ticket {
    pub stream: Arc<Stream>,
    number: u64,
}

impl Stream {
    pub fn new(driver: &Arc<dyn Driver>, handle: Handle, keeper: Option<Keeper>) -> Arc<Self> {
        // The host's work is done when its call returns.
        let passed = if driver.facts().memory_bytes.is_none() { u64::MAX } else { 0 };
        let (tickets, passed, settling) = (0.into(), passed.into(), Mutex::default());
        Arc::new(Self { driver: driver.clone(), handle, keeper, tickets, passed, settling })
    }

    /// Stands for all work that is queued so far.
    pub fn ticket(self: &Arc<Self>) -> Ticket {
        Ticket { stream: self.clone(), number: self.tickets.fetch_add(1, SeqCst) + 1 }
    }

    /// Waits for all work so far.
    ///
    /// # Safety
    ///
    /// The device is entered, and the stream is not closed.
    pub unsafe fn synchronize(self: &Arc<Self>) -> Result<()> {
        let ticket = self.ticket();
        // SAFETY: the caller's promise.
        unsafe { self.driver.synchronize(self.handle) }.inspect(|()| ticket.pass())
    }

    /// Waits for all work. No more may come.
    pub fn close(self: &Arc<Self>) {
        self.ticket().settle();
        let _no_pool_is_waiting = lock(&self.settling);
        self.passed.store(u64::MAX, SeqCst);
    }
}

impl Ticket {
    /// Notes that its work is done.
    pub fn pass(&self) {
        self.stream.passed.fetch_max(self.number, SeqCst);
    }

    pub fn has_passed(&self) -> bool {
        self.number <= self.stream.passed.load(SeqCst)
    }

    /// Waits for its work, where no error can be reported.
    pub fn settle(&self) {
        let _not_closing = lock(&self.stream.settling);
        if !self.has_passed() {
            let entered = self.stream.driver.enter_to_release();
            // SAFETY: the device is entered, and every ticket of a closed stream has passed.
            let _ = entered.map(|_entered| unsafe { self.stream.synchronize() });
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.keeper.is_none() && self.handle != Handle::DEFAULT_STREAM {
            // SAFETY: the stream is not used again.
            let _ =
                self.driver.enter_to_release().map(|it| unsafe { it.destroy_stream(self.handle) });
        }
    }
}
