//! One stream of a device, and what the streams of a device share.

use std::collections::HashMap;
use std::ffi::c_void;
use std::mem::discriminant;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex};

use super::driver::{Driver, Entered, Facts, Handle, Peer, Run, Space};
use super::event::SpareEvents;
use super::lock;
use super::pool::MemoryPool;
use super::stream::{Keeper, Stream};
use crate::tensor::Encoding;
use crate::{Binary, Error, Result, Source};

/// When this many binaries are kept, all are dropped.
const CACHED_BINARIES: usize = 256;

/// Runs work on a device, in the order of the calls. Clones share that order.
#[derive(Clone)]
pub struct Runtime(Arc<Open>);

struct Open {
    stream: Arc<Stream>,
    context: Arc<Context>,
}

pub(super) struct Context {
    pub driver: Arc<dyn Driver>,
    pub memory: MemoryPool,
    pub pinned: MemoryPool,
    pub events: SpareEvents,
    binaries: Mutex<HashMap<(Source, String), Binary>>,
    /// The GPUs to which direct access has been asked for.
    peers: Mutex<Vec<Peer>>,
}

impl Drop for Open {
    fn drop(&mut self) {
        self.stream.close();
    }
}

impl Runtime {
    /// The default stream of a device.
    pub(super) fn new(driver: impl Driver) -> Self {
        Self::adopt(driver, Handle::DEFAULT_STREAM, Arc::new(()))
    }

    /// A stream that is not destroyed here.
    pub(super) fn adopt(driver: impl Driver, stream: Handle, keeper: Keeper) -> Self {
        let driver: Arc<dyn Driver> = Arc::new(driver);
        let context = Context {
            memory: MemoryPool::new(&driver, Space::Device),
            pinned: MemoryPool::new(&driver, Space::Pinned),
            events: SpareEvents::new(&driver),
            binaries: Mutex::default(),
            peers: Mutex::default(),
            driver,
        };
        Self::on(Arc::new(context), stream, Some(keeper))
    }

    fn on(context: Arc<Context>, handle: Handle, keeper: Option<Keeper>) -> Self {
        Self(Arc::new(Open { stream: Stream::new(&context.driver, handle, keeper), context }))
    }

    /// Another stream of the same device.
    pub fn new_stream(&self) -> Result<Self> {
        // SAFETY: the device is entered.
        let handle = unsafe { self.enter()?.0.create_stream() }?;
        Ok(Self::on(self.0.context.clone(), handle, None))
    }

    pub(super) fn context(&self) -> &Arc<Context> {
        &self.0.context
    }

    pub(super) fn stream(&self) -> &Arc<Stream> {
        &self.0.stream
    }

    #[inline]
    pub(super) fn enter(&self) -> Result<(Entered<'_>, Handle)> {
        Ok((self.0.context.driver.enter()?, self.0.stream.handle))
    }

    /// The driver's handle of the stream.
    pub fn handle(&self) -> *mut c_void {
        self.0.stream.handle.0
    }

    #[cfg(feature = "cuda")]
    pub fn keeper(&self) -> Option<&Keeper> {
        self.0.stream.keeper.as_ref()
    }

    #[cfg(feature = "dlpack")]
    pub fn ordinal(&self) -> i32 {
        self.0.context.driver.ordinal()
    }

    /// Waits for every stream of the device, whoever made it, where no error can be reported.
    #[cfg(feature = "dlpack")]
    pub fn settle_all_streams(&self) {
        // SAFETY: the device is entered.
        let _ = self.0.context.driver.enter_to_release().map(|it| unsafe { it.synchronize_all() });
    }

    pub fn description(&self) -> String {
        self.0.context.driver.description()
    }

    pub fn facts(&self) -> &Facts {
        self.0.context.driver.facts()
    }

    /// Whether the device's addresses are the host's, and its work is done when a call returns.
    pub fn is_host(&self) -> bool {
        self.facts().memory_bytes.is_none()
    }

    pub fn memory_pool(&self) -> &MemoryPool {
        &self.0.context.memory
    }

    pub fn pinned_pool(&self) -> &MemoryPool {
        &self.0.context.pinned
    }

    pub fn check_compiler(&self) -> Result<()> {
        self.0.context.driver.check_compiler()
    }

    /// Compiles a kernel once for all streams of the device.
    pub(crate) fn compile(&self, source: &Source, kernel: &str) -> Result<Binary> {
        let Context { driver, binaries, .. } = &*self.0.context;
        let key = (source.clone(), kernel.to_owned());
        if let Some(binary) = lock(binaries).get(&key) {
            return Ok(binary.clone());
        }
        let binary = source.compile(kernel, |unit| driver.compile(unit))?;
        let mut binaries = lock(binaries);
        if binaries.len() >= CACHED_BINARIES {
            binaries.clear();
        }
        binaries.insert(key, binary.clone());
        Ok(binary)
    }

    /// Waits until all work so far is done.
    pub fn synchronize(&self) -> Result<()> {
        self.finishing(|| Ok(()))
    }

    /// # Safety
    ///
    /// The address lies in this device's memory.
    pub(crate) unsafe fn encode_tensor_map(&self, encoding: &Encoding) -> Result<[u64; 16]> {
        // SAFETY: the caller's promise.
        unsafe { self.enter()?.0.encode_tensor_map(encoding) }.unwrap_or_else(|| {
            Err(Error::Unsupported { device: self.description(), operation: "encode a tensor map" })
        })
    }
}

/// Copies and fills. Each range may be empty.
///
/// Device ranges must lie in live memory that no other stream is using, and that nothing but queued
/// work borrows in a way that the operation would break.
impl Runtime {
    #[inline]
    fn queue(
        &self,
        bytes: usize,
        work: impl FnOnce(&dyn Driver, Handle) -> Result<()>,
    ) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        let (driver, stream) = self.enter()?;
        work(&*driver, stream)
    }

    /// Runs `work`, which queues on this stream, and waits for what it queued even if it fails or panics.
    pub fn finishing<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        // With the device entered beforehand, nothing can fail between the work and the wait.
        let _entered = self.enter()?;
        let outcome = catch_unwind(AssertUnwindSafe(work));
        // SAFETY: the device is entered, and the stream is open.
        let waited = unsafe { self.0.stream.synchronize() };
        outcome
            .unwrap_or_else(|panic| resume_unwind(panic))
            .and_then(|value| waited.map(|()| value))
    }

    /// Queues a fill.
    pub unsafe fn fill(&self, to: u64, value: u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.queue(bytes, |driver, stream| unsafe { driver.fill(to, value, bytes, stream) })
    }

    /// Queues a copy between ranges that do not overlap.
    pub unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.queue(bytes, |driver, stream| unsafe { driver.copy(to, from, bytes, stream) })
    }

    /// Prepares copies to another GPU, and names it if it is of the same vendor.
    pub fn reach(&self, other: &Self) -> Result<Option<Peer>> {
        let [own, peer] = [self, other].map(|it| it.0.context.driver.as_peer());
        let peer = peer.filter(|peer| own.as_ref().map(discriminant) == Some(discriminant(peer)));
        let mut peers = lock(&self.0.context.peers);
        if let Some(new) = peer.filter(|peer| !peers.contains(peer)) {
            // SAFETY: the device is entered, and the other is open.
            unsafe { self.enter()?.0.enable_peer(new) };
            peers.push(new);
        }
        Ok(peer)
    }

    /// Queues a copy to a GPU that [`reach`](Self::reach) has named.
    pub unsafe fn copy_to_peer(&self, peer: Peer, run: Run) -> Result<()> {
        // SAFETY: the caller's promise.
        self.queue(run.bytes, |driver, stream| unsafe { driver.copy_to_peer(peer, run, stream) })
    }

    /// Queues a copy from the host, whose bytes must stay as they are until it is done.
    pub unsafe fn upload(&self, to: u64, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.queue(bytes, |driver, stream| unsafe { driver.upload(to, from, bytes, stream) })
    }

    /// Queues a copy to the host, whose bytes must stay live and unused until it is done.
    pub unsafe fn download(&self, to: *mut u8, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.queue(bytes, |driver, stream| unsafe { driver.download(to, from, bytes, stream) })
    }

    /// Copies from the host, and waits.
    pub unsafe fn write(&self, to: u64, from: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise, and `from` is borrowed until the copy is done.
        self.finishing(|| unsafe { self.upload(to, from.as_ptr(), from.len()) })
    }

    /// Copies to the host, and waits.
    pub unsafe fn read(&self, to: &mut [u8], from: u64) -> Result<()> {
        // SAFETY: the caller's promise, and `to` is borrowed until the copy is done.
        self.finishing(|| unsafe { self.download(to.as_mut_ptr(), from, to.len()) })
    }
}
