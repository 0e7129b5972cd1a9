//! Algorithms on the rows of any `pod` struct, on the device where they lie.
//!
//! ```
//! use soa_core::{Soa, SoaVec};
//! use soa_gpu::algorithms::{Sum, filter, reduce, sort_by_column};
//! use soa_gpu::{Device, DeviceVec, kernel};
//!
//! #[derive(Soa, Clone, Copy)]
//! #[soa(pod)]
//! struct Hit { energy: f32, id: u32 }
//!
//! #[kernel(map)]
//! fn is_hot(hit: HitRef<'_>, cut: f32) -> bool { *hit.energy > cut }
//!
//! let device = Device::best()?;
//! let hits: SoaVec<Hit> = (0..5).map(|i| Hit { energy: i as f32, id: 9 - i }).collect();
//! let hits = device.upload(&hits)?;
//!
//! let mut hot = DeviceVec::with_capacity(&device, 5)?;
//! filter(&mut hot, &hits, &is_hot::map(&hits, 1.5)?)?;
//! sort_by_column(&mut hot, |c| c.id)?;
//! assert_eq!(reduce(hot.view().column(|c| c.energy)?, 0.0, Sum)?, 9.0);
//! assert_eq!(hot.download()?.columns().id, [5, 6, 7]);
//! # Ok::<(), soa_gpu::Error>(())
//! ```
//!
//! Each function but [`reduce`] queues its work and returns. The output comes first. A vector as the
//! output is given the length of the result, in place of the rows that it had.
//!
//! # Errors
//!
//! What the host can see is an error at once: arguments on different devices, or fixed lengths that
//! differ. What only the device can see surfaces at the next wait or download, and leaves the output
//! as it was: an index out of range, live lengths that differ, or a result that does not fit.

mod call;
mod combine;
mod device;
mod moves;
mod native;
mod rows;
mod scans;
mod sorts;

pub(crate) use call::Call;
#[doc(hidden)]
pub use combine::Recipe;
pub use combine::{Combine, Max, Min, Sum};
pub use device::{compile, compile_with};
pub use moves::{fill, filter, gather, scatter};
pub(crate) use native::{SortMemory, group};
pub(crate) use rows::{Form, Table};
pub use rows::{Key, Rows, RowsMut, Unsigned, Vector};
pub use scans::{exclusive_scan, inclusive_scan, reduce, reduce_by_key, reduce_into};
pub use sorts::{argsort, histogram, sort_by_column, sort_by_key};
pub(crate) use sorts::{argsort_in, histogram_in};
