//! One derive turns a struct into aligned columns, with views, row proxies and vectorised loops.
//!
//! ```
//! use soa_core::{Soa, SoaVec};
//!
//! #[derive(Soa)]
//! struct Particle { x: f32, vx: f32, name: String }
//!
//! let mut particles = SoaVec::new();
//! particles.push(Particle { x: 0.0, vx: 2.0, name: "muon".into() });
//! particles.for_each_mut(|p| *p.x += *p.vx * 0.5);
//! assert_eq!(particles.columns().x, [1.0]);
//! ```
//!
//! - [`Soa`](macro@Soa) is the derive, and lists its attributes.
//! - [`SoaVec`] grows; [`Collection`] has a fixed length, scalars, and the bytes of CMS's [`Layout`].
//! - [`SoaArray`] needs no heap.
//! - [`AsRow`] and [`AsRowMut`] treat a struct and its proxies alike.
//! - [`SoaSlice`] has the methods that they share; [`View`] and [`ViewMut`] borrow.
//! - [`SoaSlice::for_each_mut`] and [`zip`] are the tuned loops.
//! - [`compose`] projects, splits and joins layouts; [`members`] walks their columns.
//!
//! The crate is `no_std`. The feature `alloc` adds the containers that allocate. The default feature
//! `std` also adds parallel loops and the run-time choice of vector instructions. The features
//! `rayon`, `serde`, `arrow`, `dlpack`, `glam`, `nalgebra` and `ndarray` add the modules of those
//! names, and `half` makes leaves of `f16` and `bf16`.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[macro_use]
mod macros;

mod array;
#[cfg(feature = "arrow")]
pub mod arrow;
pub mod bulk;
pub mod compose;
#[cfg(feature = "alloc")]
mod containers;
mod device_ptr;
mod error;
mod kernel;
pub mod layout;
mod loops;
pub mod members;
mod numeric;
mod proxy;
#[cfg(feature = "rayon")]
pub mod rayon;
mod row;
#[cfg(feature = "serde")]
pub mod serde;
pub mod shape;
pub mod slice;
#[cfg(feature = "alloc")]
pub mod tiled;

#[cfg(feature = "alloc")]
pub use allocator_api2;
pub use array::SoaArray;
#[cfg(feature = "alloc")]
pub use compose::{Association, Blocks, Chain, Projector};
#[cfg(feature = "alloc")]
pub use containers::{AlignedBytes, Collection, Drain, ExtractIf, IntoIter, SoaVec, Splice};
pub use device_ptr::DevicePtr;
pub use error::Error;
#[cfg(feature = "alloc")]
pub use layout::Layout;
pub use loops::{Operand, RowIndex, SimdLevel, Zip, try_zip, zip};
#[cfg(feature = "dlpack")]
pub use numeric::dlpack;
#[cfg(feature = "glam")]
pub use numeric::glam;
#[cfg(feature = "nalgebra")]
pub use numeric::nalgebra;
#[cfg(feature = "ndarray")]
pub use numeric::ndarray;
#[cfg(any(feature = "dlpack", feature = "ndarray"))]
pub use numeric::strided::OneBuffer;
pub use proxy::{AsRow, AsRowMut};
pub use row::capabilities::{
    CloneRow, DebugRow, EqRow, HashRow, OrdRow, PartialEqRow, PartialOrdRow,
};
pub use row::{Columns, ColumnsMut, Mut, PodRow, Proxies, Ref, ScalarsOf, Soa, Whole};
pub use shape::Leaf;
pub use slice::{CloneSource, Iter, IterMut, RowSource, SoaIndex, SoaSlice, View, ViewMut};
#[cfg(feature = "alloc")]
pub use tiled::Tiled;

/// ```
/// use soa_core::{Collection, Leaf, Soa};
///
/// #[derive(Leaf, Clone, Copy)]
/// #[repr(u8)]
/// enum Charge { Neutral, Positive, Negative }
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Track { charge: Charge }
///
/// assert!(Collection::<Track>::from_bytes(&[3; 128], 1).is_err());
/// ```
pub use soa_core_derive::Leaf;

/// For a struct `Hit` it declares `HitRef` and `HitMut`, which borrow one row, and `HitColumns` and
/// `HitColumnsMut`, which borrow every column as a slice. Their fields have the names and the
/// visibility of the struct's.
///
/// | on the struct | meaning |
/// |---|---|
/// | `pod` | Any valid field values make a valid row, and each is a [`Leaf`](trait@Leaf) or a `bytemuck::Pod`. It unlocks [`Collection`], bytes and devices, and includes `derive(Clone)`. |
/// | `align = N` | Each column starts at a multiple of `N` bytes. The default is 128. |
/// | `derive(..)` | `Clone`, `Debug`, `PartialEq`, `Eq`, `PartialOrd`, `Ord`, `Hash`, `Serialize` or `Deserialize` for stored rows, field by field. `AddAssign`, `SubAssign`, `MulAssign` or `DivAssign` puts the struct's own operator on `HitMut`. |
/// | `scalars_of = Row` | The struct holds the values that a `Collection<Row, _>` has once. It needs `pod`. |
/// | `crate = path` | Where soa-core is, if it is renamed or re-exported. |
///
/// | on a field | meaning |
/// |---|---|
/// | `flatten` | Splits a nested `Soa` struct, or an array of those, of leaves or of [`Whole`] values, into its own columns. In a matrix, the outer index is the matrix column. |
/// | `before = field` | Stores a scalar in front of that field of the row, not after the last. |
/// | `default`, `default = value` | What each row gets if an Arrow batch lacks the column. |
/// | `formerly = "name"` | A name that the column had in earlier Arrow data. It can be repeated. |
///
/// The struct must not implement `Drop` or be `repr(packed)`, and has at most
/// [1,024 columns](shape::MAX_COLUMNS).
///
/// ```
/// use soa_core::{Soa, SoaVec};
///
/// #[derive(Soa, Clone, Copy)]
/// #[soa(pod)]
/// struct Vec3 { x: f32, y: f32, z: f32 }
///
/// #[derive(Soa, Clone, Copy)]
/// #[soa(pod, align = 64)]
/// struct Hit {
///     #[soa(flatten)] pos: Vec3,          // three columns
///     #[soa(flatten)] cov: [[f32; 2]; 2], // four columns
///     samples: [i16; 4],                  // one column of arrays
/// }
///
/// let hit = Hit { pos: Vec3 { x: 1.0, y: 2.0, z: 3.0 }, cov: [[0.0; 2]; 2], samples: [7; 4] };
/// let mut hits = SoaVec::from([hit; 10]);
/// let row: HitMut<'_> = hits.at_mut(0);
/// *row.cov[1][0] = *row.pos.y;
/// assert_eq!(hits.columns().cov[1][0][..2], [2.0, 0.0]);
/// ```
pub use soa_core_derive::Soa;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
