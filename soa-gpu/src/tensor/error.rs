//! The rules that a tensor map can break.

/// Why a tensor map was refused. Dimensions are counted from 0, outermost first.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message says what its fields are.
pub enum TensorError {
    /// `tensorRank`.
    #[error("a tensor has 1 to 5 dimensions, not {rank}")]
    Rank { rank: usize },

    /// `globalAddress`.
    #[error(
        "a tensor's address must be a multiple of 16, or of 128 with a swizzle; {address:#x} is no multiple of {align}"
    )]
    Address { address: u64, align: u64 },

    /// `globalDim`.
    #[error("a tensor's sizes must be 1 to 2^32; that of dimension {dimension} is {size}")]
    Size { dimension: usize, size: usize },

    /// `globalStrides`.
    #[error(
        "a tensor's strides must be multiples of 16 bytes below 2^40; that of dimension {dimension} is {stride}"
    )]
    Stride { dimension: usize, stride: usize },

    /// `globalStrides`.
    #[error(
        "a stride must span the next dimension; that of dimension {dimension} is {stride} bytes, and {needed} are needed"
    )]
    Overlap { dimension: usize, stride: usize, needed: usize },

    /// `boxDim`.
    #[error(
        "a tile must span 1 to 256 elements, steps included; along dimension {dimension} it spans {size}"
    )]
    TileSize { dimension: usize, size: usize },

    /// `boxDim`.
    #[error("a tile's last dimension must come to a multiple of 16 bytes, not {bytes}")]
    TileRow { bytes: usize },

    /// `elementStrides`.
    #[error(
        "steps must be 1 to 8, and 1 along the last dimension; that of dimension {dimension} is {step}"
    )]
    Step { dimension: usize, step: usize },

    /// `swizzle`.
    #[error(
        "a tile's last dimension must fit in its swizzle of {swizzle} bytes, or be a multiple of that with 8 rows or more; it is {bytes} bytes, with {rows} rows"
    )]
    SwizzleSpan { swizzle: usize, bytes: usize, rows: usize },

    /// The tile is larger than shared memory.
    #[error("a tile must fit in a block's {most} bytes of shared memory; it takes {bytes}")]
    TileBytes { bytes: usize, most: usize },

    /// A list has another length than the tensor's rank.
    #[error("the tensor has {rank} dimensions, but its {what} has {given}")]
    WrongRank { what: &'static str, rank: usize, given: usize },

    /// The columns cannot be described by strides.
    #[error(
        "a tensor's columns must be in order and evenly spaced; the one at position {position} of those named is not"
    )]
    Uneven { position: usize },

    /// A new shape has another number of elements.
    #[error("a dimension of {size} elements cannot become {shape:?}")]
    Reshape { size: usize, shape: Vec<usize> },

    /// A crop is larger than the tensor.
    #[error("a tensor of {shape:?} cannot be cropped to {crop:?}")]
    Crop { shape: Vec<usize>, crop: Vec<usize> },
}
