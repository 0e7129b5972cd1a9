use soa_core::{Soa, SoaVec};

#[derive(Soa)]
#[soa(align = 48)]
#[soa(packed)]
#[soa(derive(Default))]
struct Row {
    #[soa(flaten)]
    id: u32,
}

fn main() {
    SoaVec::new().push(Row { id: 1 });
}
