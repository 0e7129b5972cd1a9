//! Row kernels: what `#[kernel]` expands to calls.
//!
//! `native` is the arithmetic of the copy that runs on the CPU. `probe` learns types from rustc for
//! the `tree`, which `translate` turns into device source. `arguments`, `feed` and `list` hand rows
//! to either, `survey` checks them, and `program` starts them.

mod arguments;
mod cause;
mod feed;
mod list;
mod map;
mod native;
mod probe;
mod program;
mod survey;
pub(crate) mod translate;
mod tree;
mod words;

pub use arguments::KernelArgument;
pub(crate) use arguments::{Exclusive, Shared};
pub use cause::Cause;
pub(crate) use feed::{Feed, Parameter, Role, Row};
pub(crate) use words::{Words, leaf_bytes, push_bytes};

/// What generated code calls. It can change in any release.
#[doc(hidden)]
pub mod private {
    pub use std::any::type_name;
    pub use std::boxed::Box;
    pub use std::convert::identity;
    pub use std::option::Option::{self, None, Some};
    pub use std::result::Result::{Err, Ok};
    pub use std::string::String;
    pub use std::vec;

    pub use soa_core::__private::kernel::{Comparable, KernelType, Type, op};
    pub use soa_core::{AsRow, AsRowMut, Leaf, Soa};

    pub use super::Cause;
    pub use super::list::bind;
    pub use super::map::map;
    pub use super::native::*;
    pub use super::probe::*;
    pub use super::program::{Mode, Program, start};
    pub use super::tree::*;
    pub use crate::algorithms::Recipe;
}
