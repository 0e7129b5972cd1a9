use soa_core::Soa;

#[derive(Soa)]
enum Choice {
    One,
}

#[derive(Soa)]
union Overlay {
    bits: u32,
}

fn main() {}
