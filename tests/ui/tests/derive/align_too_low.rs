use soa_core::Soa;

#[derive(Soa)]
#[soa(align = 4)]
struct Row {
    id: u64,
}

fn main() {}
