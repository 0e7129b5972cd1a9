//! Why bytes or columns were refused.

use core::fmt;

use crate::shape::ColumnName;

/// Why bytes, columns or a length were refused.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message below says what its fields are.
pub enum Error {
    /// The bytes are fewer than the layout needs.
    TooShort { len: usize, needed: usize, found: usize },

    /// The bytes are more than the layout needs, which suggests another row count or struct.
    TooLong { len: usize, needed: usize, found: usize },

    /// The bytes do not start at the row's alignment.
    Misaligned { align: usize, excess: usize },

    /// A column holds a `bool` or enum that is not valid.
    InvalidValue { column: ColumnName, row: usize, value: i128, type_name: &'static str },

    /// A scalar holds a `bool` or enum that is not valid.
    InvalidScalar { scalar: ColumnName, value: i128, type_name: &'static str },

    /// The slices given for a view differ in length.
    UnequalColumns { column: ColumnName, found: usize, first: ColumnName, expected: usize },

    /// The operands of a loop differ in length. They are counted from 0.
    UnequalOperands { operand: usize, found: usize, expected: usize },

    /// No source of a projection has a column that it needs.
    MissingColumn { column: ColumnName },

    /// Several sources of a projection have a column that it needs.
    AmbiguousColumn { column: ColumnName },

    /// A column has another type in the source of a projection.
    ColumnType { column: ColumnName, found: &'static str, expected: &'static str },

    /// A projection would share a column with a mutable one, or change a column that is shared.
    ColumnBorrowed { column: ColumnName },

    /// The sources of a projection differ in length.
    UnequalSources { name: &'static str, found: usize, expected: usize },

    /// An offset is below the one before it, or does not fit the rows.
    BadOffset { index: usize, offset: i128, least: usize, most: usize },

    /// The bytes do not have the size of several layouts together.
    BlocksSize { needed: usize, found: usize },

    /// A row was given to a key that an association does not have.
    KeyOutOfRange { key: usize, keys: usize },

    /// A key of an association was given more or fewer rows than were counted.
    Miscounted { key: usize, counted: usize, given: usize },

    /// An association would have more rows than its offsets can count.
    AssociationTooLarge,

    /// The buffer would be larger than `isize::MAX` bytes.
    CapacityOverflow { len: usize },

    /// The allocator refused.
    OutOfMemory { bytes: usize },
}

// Written out, since thiserror would add a tenth to a clean build of this crate and its dependencies.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooShort { len, needed, found } => write!(
                f,
                "the buffer is too short: {len} rows need {needed} bytes, but it has {found}"
            ),
            Self::TooLong { len, needed, found } => write!(
                f,
                "the buffer is too long: {len} rows need {needed} bytes, but it has {found}; \
                 check the row count and the scalars, or pass only the first {needed} bytes"
            ),
            Self::Misaligned { align, excess } => write!(
                f,
                "the buffer is misaligned: it starts {excess} bytes past a multiple of {align}; \
                 use `AlignedBytes`, or copy it with `Collection::from_bytes`"
            ),
            Self::InvalidValue { column, row, value, type_name } => write!(
                f,
                "column `{column}` holds {value} in row {row}, which is not a valid `{type_name}`"
            ),
            Self::InvalidScalar { scalar, value, type_name } => {
                write!(f, "scalar `{scalar}` holds {value}, which is not a valid `{type_name}`")
            }
            Self::UnequalColumns { column, found, first, expected } => {
                write!(f, "column `{column}` has {found} rows, but column `{first}` has {expected}")
            }
            Self::UnequalOperands { operand, found, expected } => write!(
                f,
                "operand {operand} of the loop has {found} rows, but those before it have {expected}"
            ),
            Self::MissingColumn { column } => {
                write!(f, "cannot project column `{column}`: no source has a column of that name")
            }
            Self::AmbiguousColumn { column } => write!(
                f,
                "cannot project column `{column}`: more than one source has a column of that name"
            ),
            Self::ColumnType { column, found, expected } => {
                write!(f, "cannot project column `{column}` as `{expected}`: it holds `{found}`")
            }
            Self::ColumnBorrowed { column } => {
                write!(f, "cannot project column `{column}`: it would be both shared and mutable")
            }
            Self::UnequalSources { name, found, expected } => write!(
                f,
                "the source `{name}` has {found} rows, but those before it have {expected}"
            ),
            Self::BadOffset { index, offset, least, most } => {
                write!(f, "offset {index} is {offset}, but must be from {least} to {most}")
            }
            Self::BlocksSize { needed, found } => write!(
                f,
                "the buffer has {found} bytes, but blocks of the given lengths need {needed}"
            ),
            Self::KeyOutOfRange { key, keys } => {
                write!(f, "key {key} is out of range for an association of {keys} keys")
            }
            Self::Miscounted { key, counted, given } => {
                write!(f, "key {key} was counted with {counted} rows, but given {given}")
            }
            Self::AssociationTooLarge => {
                write!(f, "an association holds at most {} rows", u32::MAX)
            }
            Self::CapacityOverflow { len } => {
                write!(f, "capacity overflow: {len} rows do not fit in the address space")
            }
            Self::OutOfMemory { bytes } => {
                write!(f, "out of memory: cannot allocate {bytes} bytes")
            }
        }
    }
}

impl core::error::Error for Error {}

impl Error {
    /// Fails as `Vec` does: through the allocation error handler, or else with a panic.
    #[cold]
    #[track_caller]
    pub(crate) fn raise(self) -> ! {
        #[cfg(feature = "alloc")]
        if let Self::OutOfMemory { bytes } = self
            && let Ok(layout) = core::alloc::Layout::array::<u8>(bytes)
        {
            alloc::alloc::handle_alloc_error(layout);
        }
        panic!("{self}")
    }
}

/// A failure to reserve is `OutOfMemory`, as that of a `Vec` is. Any other is `InvalidData`.
#[cfg(feature = "std")]
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        use std::io::ErrorKind;
        match error {
            // This form allocates nothing.
            Error::CapacityOverflow { .. } | Error::OutOfMemory { .. } => {
                ErrorKind::OutOfMemory.into()
            }
            _ => Self::new(ErrorKind::InvalidData, error),
        }
    }
}

/// The value, or else [`Error::raise`].
#[inline]
#[track_caller]
pub(crate) fn or_raise<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => error.raise(),
    }
}
