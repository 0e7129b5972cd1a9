//! Columns described as tensors, for the bulk-copy engine.

/// Why a tensor map was refused.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TensorError {}
