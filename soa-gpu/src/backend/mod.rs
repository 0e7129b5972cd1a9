//! What a device must be able to do, and the back ends that do it.

#[cfg(feature = "cuda")]
pub mod cuda;
#[cfg(any(feature = "cuda", feature = "hip"))]
mod gpu;
#[cfg(feature = "hip")]
pub mod hip;
pub mod host;
#[cfg(any(feature = "cuda", feature = "hip"))]
mod rtc;

use std::ffi::c_void;

use crate::source::Unit;
use crate::{Binary, Grid, Result};

pub trait Runtime: Send + Sync {
    /// What the device is, for people.
    fn description(&self) -> String;

    /// Memory at a multiple of `align`. If `zeroed` is false, the caller writes all of it next.
    fn allocate(&self, bytes: usize, align: usize, zeroed: bool) -> Result<Box<dyn Memory>>;

    /// Whether [`compile`](Self::compile) can work at all.
    fn check_compiler(&self) -> Result<()>;

    fn compile(&self, unit: &Unit) -> Result<Binary>;

    /// Makes a binary ready to launch.
    ///
    /// # Safety
    ///
    /// The binary's static constructors, which may run now, are sound.
    unsafe fn load(&self, binary: &Binary, has_fault_record: bool) -> Result<Box<dyn Function>>;

    /// # Safety
    ///
    /// Both ranges lie in this device's allocations, do not overlap, and are not empty.
    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()>;

    /// Waits until every launch has ended.
    fn synchronize(&self) -> Result<()>;
}

/// One allocation. Its methods panic on a range that it does not hold.
pub trait Memory: Send + Sync {
    fn address(&self) -> u64;

    fn write(&mut self, offset: usize, from: &[u8]) -> Result<()>;

    /// Fills `to` from the start of the allocation.
    fn read(&self, to: &mut [u8]) -> Result<()>;

    /// The bytes, if the host can reach them.
    fn host_bytes(&mut self) -> Option<&mut [u8]> {
        None
    }
}

/// The mirror of `soa::Fault`: whether a range check failed, the index, and the length.
pub type Fault = [u64; 3];

/// A loaded kernel.
pub trait Function: Send {
    /// Starts the kernel. Later launches and transfers are ordered after it.
    ///
    /// # Safety
    ///
    /// `grid` has passed its check, `parameters` points at a value for each of the kernel's own, and
    /// the kernel is sound to run with them.
    unsafe fn launch(&mut self, grid: Grid, parameters: &[*const c_void]) -> Result<()>;

    /// Waits for the last launch, and returns what it put in the kernel's fault record.
    fn finish(&mut self) -> Result<Fault>;
}

/// Stands in for a back end whose feature is off.
macro_rules! absent {
    ($module:ident, $feature:literal) => {
        #[cfg(not(feature = $feature))]
        pub mod $module {
            use super::{Binary, Result, Runtime, Unit};

            const REASON: &str = concat!("soa-gpu was built without its feature `", $feature, "`");

            pub fn count() -> Result<usize, String> {
                Err(REASON.into())
            }

            pub fn open(_: usize) -> Result<Box<dyn Runtime>> {
                unreachable!("there is no such device")
            }

            pub fn compile(_: &Unit, _: &str) -> Result<Binary> {
                Err(crate::Error::no_compiler(REASON))
            }
        }
    };
}

absent!(cuda, "cuda");
absent!(hip, "hip");
