//! Runs device source on the CPU, built by the system's C++ compiler.
//!
//! It is public only so that the test suite's fake drivers can run kernels. It can change in any release.

#![allow(missing_docs)]

mod block;
mod cache;
mod compiler;
mod module;
mod schedule;
mod shared;
mod tensor;
mod wait;

pub use block::ThreadOrder;
pub use compiler::{check_compiler, compile};
pub use module::Module;
pub use shared::MOST_SHARED_BYTES;
pub use tensor::model_tensor_map;
