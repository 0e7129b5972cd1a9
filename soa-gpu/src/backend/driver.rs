//! What a back end must be able to do.

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::ops::Deref;

use crate::source::Unit;
use crate::tensor::Encoding;
use crate::{Binary, Grid, Result};

/// What a [`Device`](crate::Device) is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Facts {
    /// Such as `sm_90` or `gfx90a`, and `host` on `cpu` and `emulator`.
    pub architecture: String,
    /// On an NVIDIA GPU, ten times the major version plus the minor, such as 90.
    pub compute_capability: Option<u32>,
    /// The threads in a warp: 32 or 64.
    pub warp_size: usize,
    /// The multiprocessors or compute units, or the host's threads.
    pub multiprocessors: usize,
    /// The most shared memory that a block can have.
    pub shared_bytes: usize,
    /// All the memory of a GPU. It is `None` where the device's memory is the host's.
    pub memory_bytes: Option<usize>,
}

/// A stream, an event, a module or a function, as the driver knows it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Handle(pub *mut c_void);

// SAFETY: each driver lets any thread use a handle.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Handle {
    pub const DEFAULT_STREAM: Self = Self(std::ptr::null_mut());
}

/// One run of bytes to copy.
#[derive(Clone, Copy)]
pub struct Run {
    pub to: u64,
    pub from: u64,
    pub bytes: usize,
}

/// A GPU as another one of its vendor names it: by its context, or by its ordinal.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(all(feature = "cuda", feature = "hip")), allow(dead_code))]
pub enum Peer {
    Cuda(Handle),
    Hip(i32),
}

/// Where an allocation lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Device,
    /// Host memory that the device can copy from and to while the host goes on.
    Pinned,
}

/// One device, through its vendor's driver. Every call works from any thread.
///
/// The unsafe methods need the device to be [entered](Self::enter), and addresses and handles that
/// this driver gave out and that are still live. Those that take a stream only queue their work, so
/// its memory must stay live, and unused by anything else, until the stream has got past it. No
/// count of bytes is zero.
pub(crate) trait Driver: Send + Sync + 'static {
    /// What the device is, for people.
    fn description(&self) -> String;
    fn facts(&self) -> &Facts;
    /// Its number among the devices of its vendor.
    #[cfg_attr(not(feature = "dlpack"), allow(dead_code))]
    fn ordinal(&self) -> i32 {
        0
    }
    /// Whether [`compile`](Self::compile) can work at all.
    fn check_compiler(&self) -> Result<()>;
    fn compile(&self, unit: &Unit) -> Result<Binary>;

    /// Makes this the thread's device, and returns what `restore` needs.
    fn make_current(&self) -> Result<i32>;
    unsafe fn restore(&self, before: i32);

    /// The alignment of every allocation.
    fn alignment(&self) -> usize {
        256
    }
    /// Whether an overrun should meet the end of its allocation, where a sanitizer sees it.
    fn exact_sizes(&self) -> bool {
        false
    }
    /// `None` if there is too little memory. Where the device's memory is the host's, it is zero.
    unsafe fn allocate(&self, space: Space, bytes: usize) -> Result<Option<u64>>;
    unsafe fn free(&self, space: Space, address: u64) -> Result<()>;
    /// `None` where the device's memory is the host's.
    unsafe fn free_bytes(&self) -> Result<Option<usize>>;

    unsafe fn fill(&self, to: u64, value: u8, bytes: usize, stream: Handle) -> Result<()>;
    unsafe fn upload(&self, to: u64, from: *const u8, bytes: usize, stream: Handle) -> Result<()>;
    unsafe fn download(&self, to: *mut u8, from: u64, bytes: usize, stream: Handle) -> Result<()>;
    /// The two ranges do not overlap.
    unsafe fn copy(&self, to: u64, from: u64, bytes: usize, stream: Handle) -> Result<()>;

    /// `None` if it is no GPU.
    fn as_peer(&self) -> Option<Peer> {
        None
    }
    /// Lets this GPU write to another of its vendor directly, if the machine allows that.
    unsafe fn enable_peer(&self, _peer: Peer) {}
    /// The target lies on another GPU of this vendor. Without direct access, the driver relays it.
    unsafe fn copy_to_peer(&self, _peer: Peer, _run: Run, _stream: Handle) -> Result<()> {
        unreachable!("only a GPU has peers")
    }

    /// A stream that is not ordered with any other, the default one included.
    unsafe fn create_stream(&self) -> Result<Handle>;
    unsafe fn destroy_stream(&self, stream: Handle) -> Result<()>;
    /// Even if it fails, none of the stream's work goes on afterwards.
    unsafe fn synchronize(&self, stream: Handle) -> Result<()>;
    /// The same for every stream of the device.
    #[cfg_attr(not(feature = "dlpack"), allow(dead_code))]
    unsafe fn synchronize_all(&self) -> Result<()> {
        Ok(())
    }

    unsafe fn create_event(&self, timed: bool) -> Result<Handle>;
    unsafe fn destroy_event(&self, event: Handle) -> Result<()>;
    unsafe fn record(&self, event: Handle, stream: Handle) -> Result<()>;
    /// Holds back the later work of `stream` until what `event` has recorded so far is done.
    unsafe fn hold_until(&self, stream: Handle, event: Handle) -> Result<()>;
    /// Even if it fails, none of the recorded work goes on afterwards.
    unsafe fn wait_for(&self, event: Handle) -> Result<()>;
    unsafe fn is_done(&self, event: Handle) -> Result<bool>;
    /// Both events are timed and done.
    unsafe fn seconds_between(&self, start: Handle, end: Handle) -> Result<f64>;

    /// `image` comes from `compile`, or is text that ends in NUL. Its constructors are sound to run.
    unsafe fn load(&self, image: &[u8]) -> Result<Handle>;
    unsafe fn unload(&self, module: Handle) -> Result<()>;
    unsafe fn function(&self, module: Handle, symbol: &CStr) -> Result<Handle>;
    unsafe fn fault_record(&self, module: Handle) -> Result<u64>;
    /// Lets launches of `function` ask for this much dynamic shared memory.
    unsafe fn allow_shared(&self, _function: Handle, _bytes: usize) -> Result<()> {
        Ok(())
    }
    /// The contract is that of [`Function::launch`](super::Function::launch).
    unsafe fn launch(
        &self,
        function: Handle,
        grid: Grid,
        shared_bytes: usize,
        parameters: &[*const c_void],
        stream: Handle,
    ) -> Result<()>;

    /// `None` if the device has no such thing.
    unsafe fn encode_tensor_map(&self, _encoding: &Encoding) -> Option<Result<[u64; 16]>> {
        None
    }
}

impl dyn Driver {
    /// Makes this the thread's device until the guard is dropped.
    #[inline]
    pub fn enter(&self) -> Result<Entered<'_>> {
        Ok(Entered { before: self.make_current()?, driver: self, thread: PhantomData })
    }

    /// The same for a release, which has nobody to report to, and so tries twice. `None` means that
    /// the context is lost, and its work and memory with it.
    pub fn enter_to_release(&self) -> Option<Entered<'_>> {
        self.enter().or_else(|_| self.enter()).ok()
    }
}

/// A driver whose device is current on this thread.
pub(crate) struct Entered<'a> {
    driver: &'a dyn Driver,
    before: i32,
    thread: PhantomData<*mut ()>,
}

impl Deref for Entered<'_> {
    type Target = dyn Driver;

    fn deref(&self) -> &dyn Driver {
        self.driver
    }
}

impl Drop for Entered<'_> {
    fn drop(&mut self) {
        // SAFETY: `enter` made it current on this thread.
        unsafe { self.driver.restore(self.before) }
    }
}

/// Implements unsafe methods of [`Driver`] whose bodies only call the vendor's functions.
#[cfg(any(feature = "cuda", feature = "hip"))]
macro_rules! vendor_calls {
    ($(fn $name:ident($($argument:ident: $ty:ty),*) $(-> $output:ty)? $body:block)*) => {$(
        unsafe fn $name(&self, $($argument: $ty),*) $(-> $output)? {
            // SAFETY: the device is current, out-pointers are to locals, and the contract of
            // `Driver` covers addresses and handles.
            unsafe { $body }
        }
    )*};
}
#[cfg(any(feature = "cuda", feature = "hip"))]
pub(super) use vendor_calls;
