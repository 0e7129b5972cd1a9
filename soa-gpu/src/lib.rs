//! Fills and reads the columns of [`soa_core`] on CUDA and HIP devices, or on the CPU.
//!
//! ```no_run
//! use soa_core::Soa;
//! use soa_gpu::{Device, DeviceCollection, Grid, Source};
//!
//! #[derive(Soa)]
//! #[soa(pod)]
//! struct Hit { energy: f32, id: u32 }
//!
//! let source = Source::new("fill.cu", "
//!     __global__ void fill(soa::ViewMut<Hit> hits, float gain) {
//!         auto i = soa::thread_index();
//!         if (i < hits.size()) hits[i].energy = gain * i;
//!     }").declare::<Hit>();
//!
//! let device = Device::best()?;
//! let fill = device.compile(&source, "fill")?;
//! let mut hits = DeviceCollection::<Hit>::zeroed(&device, 100)?;
//! // SAFETY: each thread writes only its own row.
//! unsafe { fill.launch(Grid::for_rows(100), (&mut hits, 11.0f32)) }?;
//! assert_eq!(*hits.download()?.at(2).energy, 22.0);
//! # Ok::<(), soa_gpu::Error>(())
//! ```
//!
//! - [`Device`] is one interface over four [back ends](Backend).
//! - [`DeviceCollection`] holds rows on a device.
//! - [`Source`] is CUDA or HIP C++ with a [`Header`] for your structs; a [`Kernel`] is that, compiled.

mod backend;
mod binary;
mod collection;
mod device;
#[doc(hidden)]
pub mod emulator;
mod error;
mod header;
mod launch;
mod source;

pub use binary::Binary;
pub use collection::{DeviceCollection, Upload};
pub use device::{Backend, Choice, Device};
pub use error::{Error, Result};
pub use header::Header;
pub use launch::{Argument, Arguments, ByRow, ByValue, Grid, Kernel};
pub use soa_core::DevicePtr;
pub use source::Source;
