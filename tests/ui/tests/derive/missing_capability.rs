use soa_core::{Soa, SoaVec};

#[derive(Soa, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    id: u32,
}

fn main() {
    SoaVec::<Row>::new().sort();
}
