//! Serialisation, with the feature `serde`.
//!
//! A [`SoaVec`] has the same stored form as a `Vec`. [`by_column`] gives one list for each field.
//!
//! ```
//! use serde::{Deserialize, Serialize};
//! use soa_core::serde::ByColumn;
//! use soa_core::{Soa, SoaVec, soa_vec};
//!
//! #[derive(Soa, Serialize, Deserialize)]
//! #[soa(derive(Serialize, Deserialize))]
//! struct Hit { #[serde(rename = "e")] energy: f32, id: u32 }
//!
//! let hits = soa_vec![Hit { energy: 0.5, id: 1 }, Hit { energy: 2.0, id: 2 }];
//! assert_eq!(serde_json::to_string(&hits)?, r#"[{"e":0.5,"id":1},{"e":2.0,"id":2}]"#);
//! assert_eq!(serde_json::to_string(&ByColumn(&hits))?, r#"{"e":[0.5,2.0],"id":[1,2]}"#);
//! # Ok::<(), serde_json::Error>(())
//! ```

mod builtin;
mod rows;
#[doc(hidden)]
pub mod support;

use alloc::vec::Vec;

use ::serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Columns, Ref, RowSource, Soa, SoaArray, SoaVec};

/// `Serialize` for stored rows. Implement it with `#[soa(derive(Serialize))]`.
#[diagnostic::on_unimplemented(
    message = "stored rows of `{Self}` cannot be serialised",
    note = "add `#[soa(derive(Serialize))]` to the struct"
)]
pub trait SerializeRow: Soa {
    /// Writes one row as `#[derive(Serialize)]` would.
    fn serialize_row<S: Serializer>(row: Ref<'_, Self>, serializer: S) -> Result<S::Ok, S::Error>;

    /// Writes the columns as a struct of lists.
    fn serialize_columns<S: Serializer>(
        columns: Columns<'_, Self>,
        serializer: S,
    ) -> Result<S::Ok, S::Error>;
}

/// Reading rows from their columns. Implement it with `#[soa(derive(Deserialize))]`.
///
/// A list of rows is read with the struct's own `Deserialize`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read by column",
    note = "add `#[soa(derive(Deserialize))]` to the struct"
)]
pub trait DeserializeColumns<'de>: Soa {
    /// Reads what [`SerializeRow::serialize_columns`] writes.
    fn deserialize_columns<D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Self>, D::Error>;
}

/// The column-wise form, for a field: `#[serde(with = "soa_core::serde::by_column")]`.
pub mod by_column {
    use super::{ByColumn, Deserialize, Deserializer, RowSource, SerializeRow, Serializer};

    /// Writes any container or view of this crate as one list for each field.
    ///
    /// # Errors
    ///
    /// If the serializer fails, `rows` is an array of structs, or serde converts the struct as a whole.
    pub fn serialize<R, S>(rows: &R, serializer: S) -> Result<S::Ok, S::Error>
    where
        R: RowSource<Row: SerializeRow> + ?Sized,
        S: Serializer,
    {
        let message = "only rows that are stored as columns can be written by column";
        let rows = rows.as_view().ok_or_else(|| ::serde::ser::Error::custom(message))?;
        R::Row::serialize_columns(rows.columns(), serializer)
    }

    /// Reads what [`serialize`] writes, into a `SoaVec` or a `SoaArray`.
    ///
    /// # Errors
    ///
    /// Also if the columns differ in length, or one with no default is missing.
    pub fn deserialize<'de, R, D>(deserializer: D) -> Result<R, D::Error>
    where
        ByColumn<R>: Deserialize<'de>,
        D: Deserializer<'de>,
    {
        ByColumn::deserialize(deserializer).map(|ByColumn(rows)| rows)
    }
}

/// The column-wise form, for a value: write `ByColumn(&rows)`, and read a `ByColumn<SoaVec<T>>`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ByColumn<R>(pub R);

impl<R: RowSource<Row: SerializeRow>> Serialize for ByColumn<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        by_column::serialize(&self.0, serializer)
    }
}

impl<'de, T: DeserializeColumns<'de>> Deserialize<'de> for ByColumn<SoaVec<T>> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize_columns(deserializer).map(SoaVec::from).map(Self)
    }
}

impl<'de, T: DeserializeColumns<'de>, const N: usize> Deserialize<'de>
    for ByColumn<SoaArray<T, N>>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        rows::into_array(by_column::deserialize(deserializer)?).map(Self)
    }
}

/// Passes on the code of `#[soa(derive(Serialize, Deserialize))]`.
#[doc(hidden)]
#[macro_export]
macro_rules! __with_serde {
    ($($items:tt)*) => { $($items)* };
}
