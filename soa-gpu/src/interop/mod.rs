//! Sharing streams and memory with a program that drives the GPU itself.

mod borrowed;
#[cfg(feature = "cuda")]
mod cuda;
#[cfg(feature = "dlpack")]
mod dlpack;
#[cfg(feature = "hip")]
mod hip;
mod parameter;

pub use borrowed::{BorrowedCollection, DeviceCollectionMut, DeviceCollectionRef};
pub use parameter::ViewParameter;
