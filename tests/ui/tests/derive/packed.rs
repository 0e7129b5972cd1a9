use soa_core::Soa;

#[derive(Soa)]
#[repr(C, packed)]
struct Row {
    id: u32,
}

fn main() {}
