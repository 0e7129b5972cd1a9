//! Columns described as tensors, for the bulk-copy engine.
//!
//! ```
//! use soa_core::Soa;
//! use soa_gpu::{Device, DeviceCollection};
//!
//! #[derive(Soa)]
//! #[soa(pod)]
//! struct Track { #[soa(flatten)] cov: [[f32; 4]; 4], chi2: f32 }
//!
//! let mut tracks = DeviceCollection::<Track>::zeroed(&Device::best()?, 1000)?;
//! let map = tracks.view_mut().split().tensor_mut(|c| c.cov)?.tile([4, 4, 64])?;
//! assert_eq!(map.shape(), [4, 4, 1000]);
//! assert_eq!(map.swizzle().bytes(), 128);
//! # Ok::<(), soa_gpu::Error>(())
//! ```
//!
//! A kernel takes that map as a `soa::TensorMut<float, 4, 4, 64>`. Shapes, tiles and indices all go
//! outermost first. The manual's page on tiles has the C++ side.

mod builder;
mod columns;
mod error;
mod map;
mod rules;
mod swizzle;

pub use builder::Tensor;
pub use columns::{Element, Elements, TensorColumns};
pub use error::TensorError;
pub use map::TensorMap;
pub(crate) use rules::Encoding;
pub use swizzle::Swizzle;

pub(crate) const DEVICE_SOURCE: &str = crate::header::device_files!("layout.cuh", "map.cuh");
