//! Fills and reads the columns of [`soa_core`] on CUDA and HIP devices, or on the CPU.
//!
//! ```
//! use soa_core::Soa;
//! use soa_gpu::{Device, DeviceCollection, kernel};
//!
//! #[derive(Soa)]
//! #[soa(pod)]
//! struct Hit { energy: f32, id: u32 }
//!
//! #[kernel]
//! fn fill(i: usize, hit: HitMut<'_>, gain: f32) {
//!     *hit.energy = gain * i as f32;
//! }
//!
//! let mut hits = DeviceCollection::<Hit>::zeroed(&Device::best()?, 100)?;
//! fill::run(&mut hits, 11.0)?;
//! assert_eq!(*hits.download()?.at(2).energy, 22.0);
//! # Ok::<(), soa_gpu::Error>(())
//! ```
//!
//! - [`Device`] is one interface over four [back ends](Backend).
//! - [`DeviceCollection`] holds rows on a device.
//! - [`PinnedCollection`], [streams](Device::new_stream) and [`Chunks`] overlap copies with kernels.
//! - [`DeviceVec`] has its length there too, and [`algorithms`] sort, filter and reduce either.
//! - [`DeviceProjector`], [`DeviceBlocks`], [`DeviceAssociation`] and [`DeviceChain`] compose layouts.
//! - [`kernel`] makes a Rust function run on any of them.
//! - [`Source`] is CUDA or HIP C++ with a [`Header`] for your structs; a [`Kernel`] is that, compiled.
//! - [`BorrowedCollection`] and [`ViewParameter`] share memory with a program that drives the GPU itself.

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("soa-gpu needs a 64-bit little-endian target, as the GPUs are");

pub mod algorithms;
mod array;
pub mod atomic;
mod backend;
mod binary;
mod borrows;
mod collection;
mod compose;
mod device;
#[doc(hidden)]
pub mod emulator;
mod error;
mod header;
mod interop;
mod launch;
mod rows;
mod source;
mod split;
pub mod tensor;
mod tiled;
pub mod tiles;
mod transfer;
mod vec;

pub use array::DeviceArray;
pub use backend::{Facts, MemoryPool, PoolUsage};
pub use binary::Binary;
pub use borrows::{
    DeviceScalars, DeviceScalarsMut, DeviceSlice, DeviceSliceMut, DeviceView, DeviceViewMut,
    OnDevice,
};
pub use collection::DeviceCollection;
pub use compose::{
    AssociationView, ChainView, DeviceAssociation, DeviceAssociationView, DeviceAssociationViewMut,
    DeviceBlock, DeviceBlockList, DeviceBlockMut, DeviceBlockRef, DeviceBlocks, DeviceChain,
    DeviceProjector,
};
pub use device::{Backend, Choice, Device, DeviceEvent};
pub use error::{Error, Result};
pub use header::Header;
pub use interop::{BorrowedCollection, DeviceCollectionMut, DeviceCollectionRef, ViewParameter};
pub use launch::{Argument, Arguments, ByRow, ByValue, Grid, Kernel};
#[doc(hidden)]
pub use rows::private as __private;
pub use rows::{Cause, KernelArgument};
pub use soa_core::DevicePtr;
pub use source::Source;
pub use split::DeviceColumns;
pub use tiled::DeviceTiled;
pub use transfer::{Chunks, PinnedCollection, Progress, Upload};
pub use vec::*;

/// The item stays as it is. Marked functions, methods and operators can be called from a kernel.
///
/// A function whose first parameter is the row index, a `usize`, and that returns nothing, also gains:
///
/// | function | what it does |
/// |---|---|
/// | `fill::run(arguments..)` | runs it for each row, where the [arguments](KernelArgument) are, and waits |
/// | `fill::queue(arguments..)` | the same with no wait; a failure surfaces at [`Device::wait`] or a download |
/// | `fill::run_over(&device, a..b, arguments..)` | runs it for each of these indices |
/// | `fill::run_staged(path, arguments..)` | `run` with the columns [staged](tiles) in shared memory; likewise `queue_staged` and `compile_staged` |
/// | `fill::source()` | the generated C++ |
/// | `fill::compile("sm_90")` | the [`Binary`] for an architecture, with no GPU |
///
/// With `#[kernel(map)]`, a function with a result gains `f::map(arguments..)`, which queues it for each
/// row and gives the [`Mapped`] results. With `#[kernel(combine)]`, a function `fn(T, T) -> T` gains
/// `f::OP`, an [operator](algorithms::Combine) for scans and reductions.
///
/// `#[kernel(crate = path)]` says where soa-gpu is, if it is renamed. The manual's page on row
/// kernels lists what a kernel can hold.
pub use soa_core_derive::kernel;
