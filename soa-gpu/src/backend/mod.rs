//! Memory, streams and kernels, written once over the calls that each back end's driver has.

#[cfg(feature = "cuda")]
pub mod cuda;
mod driver;
mod event;
mod function;
#[cfg(feature = "hip")]
pub mod hip;
pub mod host;
mod memory;
mod pool;
#[cfg(any(feature = "cuda", feature = "hip"))]
mod rtc;
mod runtime;
mod stream;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use driver::{Facts, Run};
pub use event::Mark;
pub use function::{Fault, Function};
pub use memory::{Memory, PinnedBytes};
pub use pool::{MemoryPool, PoolUsage};
pub use runtime::Runtime;
#[cfg(feature = "cuda")]
pub use stream::Keeper;

/// Locks state that is consistent wherever a panic can start.
pub fn lock<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Stands in for a back end whose feature is off.
macro_rules! absent {
    ($module:ident, $feature:literal) => {
        #[cfg(not(feature = $feature))]
        pub mod $module {
            use crate::source::Unit;
            use crate::{Binary, Result};

            const REASON: &str = concat!("soa-gpu was built without its feature `", $feature, "`");

            pub fn count() -> Result<usize, String> {
                Err(REASON.into())
            }

            pub fn open(_: usize) -> Result<super::Runtime> {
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
