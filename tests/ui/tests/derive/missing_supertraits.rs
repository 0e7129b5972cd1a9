use soa_core::Soa;

#[derive(Soa)]
#[soa(derive(Ord))]
struct Row {
    id: u32,
}

fn main() {}
