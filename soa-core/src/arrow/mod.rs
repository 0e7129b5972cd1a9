#![doc = include_str!("mod.md")]

mod codec;
mod enums;
mod error;
mod export;
mod hollow;
mod import;
mod nested;
mod numbers;
mod picks;
mod taken;
mod text;
mod values;

use std::sync::Arc;

pub use arrow_array::RecordBatch;
use arrow_array::{RecordBatchOptions, StructArray};
use arrow_schema::{Schema, SchemaRef};
pub use codec::{ArrowRow, ArrowValue};
pub use error::{Error, Problem};

use crate::{SoaSlice, SoaVec, View};

/// The result of a conversion.
pub type Result<T> = core::result::Result<T, Error>;

/// The schema of the batches that rows of `T` become.
///
/// # Errors
///
/// As for [`into_record_batch`].
pub fn schema<T: ArrowRow>() -> Result<SchemaRef> {
    Ok(to_record_batch(&View::<T>::default())?.schema())
}

/// A batch with one column for each field. Columns of numbers are handed over with no copy.
///
/// They share the list's one allocation, which is freed with the last of them.
///
/// # Errors
///
/// If a field is an array of more than `i32::MAX` elements, which Arrow cannot describe.
pub fn into_record_batch<T: ArrowRow>(rows: SoaVec<T>) -> Result<RecordBatch> {
    let len = rows.len();
    batch(export::give(rows)?, len)
}

/// As [`into_record_batch`], but it copies the rows, which can be in any container or view.
///
/// # Errors
///
/// As for [`into_record_batch`].
pub fn to_record_batch<T: ArrowRow>(rows: &SoaSlice<T>) -> Result<RecordBatch> {
    batch(export::copy(rows)?, rows.len())
}

fn batch(rows: StructArray, len: usize) -> Result<RecordBatch> {
    let (fields, columns, _) = rows.into_parts();
    let options = RecordBatchOptions::new().with_row_count(Some(len));
    Ok(RecordBatch::try_new_with_options(Arc::new(Schema::new(fields)), columns, &options)?)
}

/// A copy of the rows of a batch. Columns are matched by name, and extra ones are ignored.
///
/// A field that has no column under its name or its `#[soa(formerly = "..")]` names takes its
/// `#[soa(default)]`.
///
/// # Errors
///
/// If a column is missing, is there twice or has the wrong type; if a null meets a field that is
/// not an `Option`; or if a value would be lost. The error names the column. Also if there is no
/// memory for that many rows.
pub fn from_record_batch<T: ArrowRow>(batch: &RecordBatch) -> Result<SoaVec<T>> {
    import::rows(batch)
}

/// The rows of a batch, borrowed with no copy.
///
/// Each field is a number, a whole array of numbers or a flattened struct of those, and its column
/// has exactly that type.
///
/// # Errors
///
/// As for [`from_record_batch`], and if a column would have to be converted.
pub fn view_record_batch<T: ArrowRow>(batch: &RecordBatch) -> Result<View<'_, T>> {
    import::view(batch)
}
