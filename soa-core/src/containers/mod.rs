//! Owners of rows. Each is one allocation with aligned columns.

mod aligned_bytes;
mod block;
mod collection;
mod convert;
mod vec;

pub use aligned_bytes::AlignedBytes;
pub use collection::Collection;
pub use vec::{IntoIter, SoaVec};
