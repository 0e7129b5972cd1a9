//! The features of soa-core that need large dependencies, through the public interface.

#![forbid(unsafe_code)]

mod arrays;
mod arrow_export;
mod arrow_import;
mod arrow_leaks;
mod arrow_lengths;
mod numbers;
mod vectors;

use arrow_array::{ArrayRef, RecordBatch};
use soa_core::Soa;
use soa_core::arrow::{ArrowValue, from_record_batch};

#[derive(Soa)]
struct One<F> {
    value: F,
}

fn batch(array: ArrayRef) -> RecordBatch {
    RecordBatch::try_from_iter([("value", array)]).unwrap()
}

/// The values of one column as `F`, or the message that refuses them.
fn read<F: ArrowValue>(array: impl arrow_array::Array + 'static) -> Result<Vec<F>, String> {
    let rows = from_record_batch::<One<F>>(&batch(std::sync::Arc::new(array)));
    Ok(rows.map_err(|error| error.to_string())?.into_iter().map(|row| row.value).collect())
}
