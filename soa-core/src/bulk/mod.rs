//! Operations on many rows at once.
//!
//! Most are methods of [`SoaSlice`](crate::SoaSlice), and so of every container and view. This module
//! has the reductions of one column, and the types that those methods take.

#[cfg(feature = "alloc")]
mod arrange;
#[cfg(feature = "alloc")]
mod filter;
pub(crate) mod gather;
pub(crate) mod index;
mod number;
#[cfg(feature = "alloc")]
mod scratch;

pub use index::Index;
pub use number::*;
#[cfg(feature = "alloc")]
pub use scratch::Scratch;
