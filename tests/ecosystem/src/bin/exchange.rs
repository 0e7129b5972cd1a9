//! Writes records to standard output as an Arrow stream, for `python/test_arrow.py`.
//!
//! With a number, it makes that many. With no argument, it reads them from standard input.

use std::error::Error;
use std::io::{stdin, stdout};
use std::process::ExitCode;

use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use soa_core::SoaVec;
use soa_core::arrow::{from_record_batch, into_record_batch};
use soa_ecosystem::rows::records;

fn run() -> Result<(), Box<dyn Error>> {
    let mut rows = SoaVec::new();
    if let Some(len) = std::env::args().nth(1) {
        rows = records(len.parse()?);
    } else {
        for batch in StreamReader::try_new(stdin(), None)? {
            rows.append(&mut from_record_batch(&batch?)?);
        }
    }
    let batch = into_record_batch(rows)?;
    let mut writer = StreamWriter::try_new(stdout(), batch.schema_ref())?;
    writer.write(&batch)?;
    Ok(writer.finish()?)
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
