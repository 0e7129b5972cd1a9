use soa_core::{AsRowMut, Soa, SoaVec};

#[derive(Soa)]
struct Row {
    id: u8,
}

fn main() {
    let rows = SoaVec::<Row>::new();
    AsRowMut::set_row(&mut rows.at(0), Row { id: 1 });
}
