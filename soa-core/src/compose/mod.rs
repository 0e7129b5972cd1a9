//! Layouts made from other layouts. Each hands out the usual views and proxies.
//!
//! - [`Projector`] views the columns of one or more containers as another struct.
//! - [`Blocks`] keeps several collections in one buffer.
//! - [`Association`] gives each key its own run of rows.
//! - [`Segments`] splits a view at given offsets.
//! - [`Chain`] puts several views under one index.

#[cfg(feature = "alloc")]
mod association;
#[cfg(feature = "alloc")]
mod block_list;
#[cfg(feature = "alloc")]
mod blocks;
#[cfg(feature = "alloc")]
mod chain;
#[cfg(feature = "alloc")]
mod filler;
#[cfg(feature = "alloc")]
mod matching;
#[cfg(feature = "alloc")]
mod projection;
mod segments;

pub use segments::{Offset, Segments};
#[cfg(feature = "alloc")]
pub use {
    association::Association,
    block_list::{BlockList, BlockMut, BlockRef},
    blocks::Blocks,
    chain::Chain,
    filler::Filler,
    matching::Projectable,
    projection::Projector,
};
