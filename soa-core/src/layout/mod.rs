//! The byte layout of a [`Collection`](crate::Collection), which is that of CMS's SoATemplate.

#[cfg(feature = "alloc")]
mod description;
#[cfg(feature = "alloc")]
mod picture;
mod plan;
pub(crate) mod values;

#[cfg(feature = "alloc")]
pub use description::{Layout, Member};
pub use plan::{MemberKind, Plan, Slot};
