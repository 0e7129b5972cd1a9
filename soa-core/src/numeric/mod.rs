//! The types of numeric libraries, each behind the feature of its name.

#[cfg(feature = "dlpack")]
pub mod dlpack;
#[cfg(feature = "glam")]
pub mod glam;
#[cfg(feature = "half")]
mod half;
#[cfg(feature = "nalgebra")]
pub mod nalgebra;
#[cfg(feature = "ndarray")]
pub mod ndarray;
#[cfg(any(feature = "dlpack", feature = "ndarray"))]
pub mod strided;
