//! Owners of rows. Each is one allocation with aligned columns.

mod aligned_bytes;
pub(crate) mod aside;
pub(crate) mod block;
mod collection;
pub(crate) mod convert;
pub(crate) mod fill;
pub(crate) mod vec;

pub use aligned_bytes::AlignedBytes;
pub use block::advise_huge_pages;
pub use collection::Collection;
pub use vec::{Drain, ExtractIf, IntoIter, SoaVec, Splice};
