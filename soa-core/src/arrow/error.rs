//! Why a batch was refused.

use std::string::{String, ToString};
use std::{fmt, format};

use arrow_array::Array;
use arrow_schema::{ArrowError, DataType};

/// Why a conversion to or from Arrow failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A column does not fit its field.
    #[error("column `{column}`{} {problem}", InRow(*row))]
    Column {
        /// Its path, such as `energy`, `pos.x` or `samples[2]`.
        column: String,
        /// The row of the batch, if one value is at fault.
        row: Option<usize>,
        /// What is wrong.
        problem: Problem,
    },
    /// There is no room for the rows.
    #[error(transparent)]
    Memory(#[from] crate::Error),
    /// Arrow refused to build an array.
    #[error(transparent)]
    Arrow(#[from] ArrowError),
}

/// What is wrong with a column. It prints as the end of a sentence about that column.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message says what its fields are.
pub enum Problem {
    #[error("is missing, and its field has no `#[soa(default)]`")]
    Missing,
    #[error("is there more than once")]
    Repeated,
    #[error("is null, but its field is not an `Option`")]
    Null,
    #[error("has the type {found}, but its field needs {expected}")]
    Type { found: DataType, expected: &'static str },
    #[error("holds {value}, which `{type_name}` cannot hold exactly")]
    Inexact { value: String, type_name: &'static str },
    #[error("holds {value}, which is no variant of `{type_name}`")]
    NoVariant { value: String, type_name: &'static str },
    #[error("holds a list of {found} values, but its field has {expected}")]
    Length { found: usize, expected: usize },
    #[error("does not have the memory layout of its field; copy it with `from_record_batch`")]
    NeedsCopy,
}

struct InRow(Option<usize>);

impl fmt::Display for InRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |row| write!(f, " in row {row}"))
    }
}

impl From<Error> for ArrowError {
    fn from(error: Error) -> Self {
        match error {
            Error::Arrow(error) => error,
            _ => Self::ExternalError(error.into()),
        }
    }
}

/// An error on its way out of nested arrays, each of which adds to its path and renumbers its place.
pub enum Fault {
    Column { path: String, place: Option<usize>, problem: Problem },
    Memory(crate::Error),
}

impl Fault {
    /// `place` counts among the values that were picked.
    pub fn new(place: Option<usize>, problem: Problem) -> Self {
        Self::Column { path: String::new(), place, problem }
    }

    pub fn wrong_type(array: &dyn Array, expected: &'static str) -> Self {
        Self::new(None, Problem::Type { found: array.data_type().clone(), expected })
    }

    pub fn in_field(mut self, name: &str) -> Self {
        if let Self::Column { path, .. } = &mut self {
            *path = format!(".{name}{path}");
        }
        self
    }

    /// `outer` gives the place of the value's holder, and its index if that is a list.
    pub fn moved(mut self, outer: impl FnOnce(usize) -> (usize, Option<usize>)) -> Self {
        if let Self::Column { path, place: Some(place), .. } = &mut self {
            let index;
            (*place, index) = outer(*place);
            if let Some(index) = index {
                *path = format!("[{index}]{path}");
            }
        }
        self
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Column { path, place, problem } => {
                let column = path.strip_prefix('.').unwrap_or(&path).to_string();
                Self::Column { column, row: place, problem }
            }
            Fault::Memory(error) => Self::Memory(error),
        }
    }
}
