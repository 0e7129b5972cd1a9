//! Why bytes or columns were refused.

use crate::shape::ColumnName;

/// Why bytes, columns or a length were refused.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message says what its fields are.
pub enum Error {
    /// The bytes are fewer than the layout needs.
    #[error("the buffer is too short: {len} rows need {needed} bytes, but it has {found}")]
    TooShort { len: usize, needed: usize, found: usize },

    /// The bytes are more than the layout needs, which suggests another row count or struct.
    #[error(
        "the buffer is too long: {len} rows need {needed} bytes, but it has {found}; \
         check the row count and the scalars, or pass only the first {needed} bytes"
    )]
    TooLong { len: usize, needed: usize, found: usize },

    /// The bytes do not start at the row's alignment.
    #[error(
        "the buffer is misaligned: it starts {excess} bytes past a multiple of {align}; \
         use `AlignedBytes`, or copy it with `Collection::from_bytes`"
    )]
    Misaligned { align: usize, excess: usize },

    /// A column holds a `bool` or enum that is not valid.
    #[error("column `{column}` holds {value} in row {row}, which is not a valid `{type_name}`")]
    InvalidValue { column: ColumnName, row: usize, value: i128, type_name: &'static str },

    /// A scalar holds a `bool` or enum that is not valid.
    #[error("scalar `{scalar}` holds {value}, which is not a valid `{type_name}`")]
    InvalidScalar { scalar: ColumnName, value: i128, type_name: &'static str },

    /// The slices given for a view differ in length.
    #[error("column `{column}` has {found} rows, but column `{first}` has {expected}")]
    UnequalColumns { column: ColumnName, found: usize, first: ColumnName, expected: usize },

    /// The operands of a loop differ in length. They are counted from 0.
    #[error("operand {operand} of the loop has {found} rows, but those before it have {expected}")]
    UnequalOperands { operand: usize, found: usize, expected: usize },

    /// No source of a projection has a column that it needs.
    #[error("cannot project column `{column}`: no source has a column of that name")]
    MissingColumn { column: ColumnName },

    /// Several sources of a projection have a column that it needs.
    #[error("cannot project column `{column}`: more than one source has a column of that name")]
    AmbiguousColumn { column: ColumnName },

    /// A column has another type in the source of a projection.
    #[error("cannot project column `{column}` as `{expected}`: it holds `{found}`")]
    ColumnType { column: ColumnName, found: &'static str, expected: &'static str },

    /// A projection would share a column with a mutable one, or change a column that is shared.
    #[error("cannot project column `{column}`: it would be both shared and mutable")]
    ColumnBorrowed { column: ColumnName },

    /// The sources of a projection differ in length.
    #[error("the source `{name}` has {found} rows, but those before it have {expected}")]
    UnequalSources { name: &'static str, found: usize, expected: usize },

    /// An offset is below the one before it, or does not fit the rows.
    #[error("offset {index} is {offset}, but must be from {least} to {most}")]
    BadOffset { index: usize, offset: i128, least: usize, most: usize },

    /// The bytes do not have the size of several layouts together.
    #[error("the buffer has {found} bytes, but blocks of the given lengths need {needed}")]
    BlocksSize { needed: usize, found: usize },

    /// A row was given to a key that an association does not have.
    #[error("key {key} is out of range for an association of {keys} keys")]
    KeyOutOfRange { key: usize, keys: usize },

    /// A key of an association was given more or fewer rows than were counted.
    #[error("key {key} was counted with {counted} rows, but given {given}")]
    Miscounted { key: usize, counted: usize, given: usize },

    /// An association would have more rows than its offsets can count.
    #[error("an association holds at most {} rows", u32::MAX)]
    AssociationTooLarge,

    /// The buffer would be larger than `isize::MAX` bytes.
    #[error("capacity overflow: {len} rows do not fit in the address space")]
    CapacityOverflow { len: usize },

    /// The allocator refused.
    #[error("out of memory: cannot allocate {bytes} bytes")]
    OutOfMemory { bytes: usize },
}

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
