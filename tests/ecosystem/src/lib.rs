//! What the checks in `python/` call, and the code samples of the manual and of the features' modules.

pub mod counting;
pub mod rows;
mod tensors;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/composition.md")]
struct Composition;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/ecosystem.md")]
struct Ecosystem;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/kernel-numbers.md")]
struct KernelNumbers;

#[cfg(doctest)]
#[doc = include_str!("../../../soa-core/src/arrow/mod.md")]
struct Arrow;

#[cfg(doctest)]
#[doc = include_str!("../../../soa-core/src/numeric/dlpack.md")]
struct Dlpack;

#[cfg(doctest)]
#[doc = include_str!("../../../soa-core/src/numeric/glam.md")]
struct Glam;

#[cfg(doctest)]
#[doc = include_str!("../../../soa-core/src/numeric/nalgebra.md")]
struct Nalgebra;

#[cfg(doctest)]
#[doc = include_str!("../../../soa-core/src/numeric/ndarray.md")]
struct Ndarray;
