use soa_core::{Soa, SoaVec};

#[derive(Soa)]
struct Row {
    name: String,
}

fn retain(rows: &mut SoaVec<Row>) {
    let mut seen = Vec::new();
    rows.retain(|row| seen.push(row.name) == ());
}

fn sort(rows: &mut SoaVec<Row>) {
    rows.sort_by_key(|row| row.name);
}

fn dedup(rows: &mut SoaVec<Row>) {
    let mut seen = Vec::new();
    rows.dedup_by(|row, _| seen.push(row.name) == ());
}

fn extract(rows: &mut SoaVec<Row>) {
    let mut seen = Vec::new();
    rows.extract_if(.., |row| seen.push(row.name) == ()).count();
}

fn main() {}
