use soa_core::{Soa, SoaVec};

#[derive(Soa)]
struct Row {
    id: u8,
    #[soa(flatten)]
    cells: [[u8; 32]; 32],
}

fn main() {
    SoaVec::<Row>::new().reserve(1);
}
