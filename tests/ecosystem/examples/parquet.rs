//! Writes hits to a Parquet file, for Polars, DuckDB or Spark, and reads them back.
//!
//! `cargo run --manifest-path tests/ecosystem/Cargo.toml --example parquet -- hits.parquet`

use std::error::Error;
use std::fs::File;

use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use soa_core::arrow::{from_record_batch, into_record_batch};
use soa_core::{Leaf, Soa, SoaVec};

#[derive(Soa)]
#[soa(pod, derive(PartialEq))]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Leaf, Clone, Copy, PartialEq)]
#[repr(u8)]
enum Region {
    Barrel,
    Endcap,
}

#[derive(Soa)]
#[soa(derive(PartialEq))]
struct Hit {
    #[soa(flatten)]
    pos: Position,
    region: Region,
    energy: f32,
    samples: [i16; 2],
    track: Option<u32>,
}

fn hits() -> SoaVec<Hit> {
    let hit = |i: u32| Hit {
        pos: Position { x: i as f32, y: 0.0 },
        region: if i.is_multiple_of(4) { Region::Endcap } else { Region::Barrel },
        energy: (i % 8) as f32 / 2.0,
        samples: [1, (i % 100) as i16],
        track: (!i.is_multiple_of(5)).then_some(i / 10),
    };
    (0..10_000).map(hit).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a new file to write")?;

    let batch = into_record_batch(hits())?;
    let mut writer = ArrowWriter::try_new(File::create_new(&path)?, batch.schema(), None)?;
    writer.write(&batch)?;
    writer.close()?;

    let mut again = SoaVec::<Hit>::new();
    for batch in ParquetRecordBatchReaderBuilder::try_new(File::open(&path)?)?.build()? {
        again.append(&mut from_record_batch(&batch?)?);
    }
    assert!(again == hits());
    println!("wrote {} hits to {path}, and read them back", again.len());
    Ok(())
}
