//! What the checks in `python/` call, and the code samples of the manual.

pub mod rows;
mod tensors;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/composition.md")]
struct Composition;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/ecosystem.md")]
struct Ecosystem;
