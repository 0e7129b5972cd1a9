//! The byte layout of a [`Collection`](crate::Collection), which is that of CMS's SoATemplate.

#[cfg(feature = "alloc")]
mod description;
#[cfg(feature = "alloc")]
mod picture;
mod plan;

#[cfg(feature = "alloc")]
pub use description::{Layout, Member};
#[doc(hidden)]
pub use plan::check_structs;
pub use plan::{MemberKind, Plan, Slot};
