//! Why a row failed.

/// Why a row kernel stopped at a row. It is the same on every device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message says what its fields are.
pub enum Cause {
    /// An index into an array, a slice or a view.
    #[error("index {index} is out of range for length {len}")]
    Index { index: usize, len: usize },
    /// A range that ends past its slice.
    #[error("range end {end} is out of range for length {len}")]
    RangeEnd { end: usize, len: usize },
    /// A range that runs backwards.
    #[error("the range starts at {start} but ends at {end}")]
    RangeOrder { start: usize, end: usize },
    /// An integer division or remainder.
    #[error("division by zero")]
    DivisionByZero,
    /// A failed assert, a `panic!`, or a method that would panic. Arguments in the message are not filled in.
    #[error("{0}")]
    Panic(&'static str),
}

impl Cause {
    pub(crate) const UNWRAP: Self = Self::Panic("`unwrap` of `None`");
    pub(crate) const CLAMP: Self = Self::Panic("the bounds of `clamp` are backwards or NaN");
    pub(crate) const LOGARITHM: Self =
        Self::Panic("the logarithm of an integer that is not positive");
    pub(crate) const ROOT: Self = Self::Panic("the square root of a negative integer");
    pub(crate) const STEP: Self = Self::Panic("`step_by` of zero");

    /// The same cause, with the two numbers that a device reported.
    pub(crate) fn with(self, a: usize, b: usize) -> Self {
        match self {
            Self::Index { .. } => Self::Index { index: a, len: b },
            Self::RangeEnd { .. } => Self::RangeEnd { end: a, len: b },
            Self::RangeOrder { .. } => Self::RangeOrder { start: a, end: b },
            other => other,
        }
    }
}
