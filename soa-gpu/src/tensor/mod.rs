//! Columns described as tensors, for the bulk-copy engine.

/// Why a tensor map was refused.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TensorError {}

/// The arguments of `cuTensorMapEncodeTiled`, innermost dimension first, with CUDA's enum values.
#[derive(Clone, Copy, Debug)]
#[allow(dead_code)]
pub(crate) struct Encoding {
    pub data_type: u32,
    pub rank: u32,
    pub address: u64,
    pub sizes: [u64; 5],
    /// In bytes, from the second dimension on.
    pub strides: [u64; 4],
    pub tile: [u32; 5],
    pub steps: [u32; 5],
    pub swizzle: u32,
}
