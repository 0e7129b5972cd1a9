use soa_core::{Soa, SoaVec};

#[derive(Soa, Clone, PartialEq)]
struct Row {
    id: u32,
}

fn main() {
    let rows = SoaVec::<Row>::new();
    let _ = rows.to_vec();
    let _ = rows.clone();
    let _ = rows == rows;
}
