use soa_core::Soa;
use soa_ui_retype::replace_with;

#[derive(Soa)]
#[replace_with(struct Wider { value: [u64; 64] })]
struct Wider {
    value: u8,
}

#[derive(Soa)]
#[replace_with(struct Unsized { value: Box<[u8]> })]
struct Unsized {
    value: Box<[u8; 1]>,
}

fn main() {}
