use soa_core::Leaf;

#[derive(Leaf, Clone, Copy)]
enum NoRepr {
    One,
}

#[derive(Leaf, Clone, Copy)]
#[repr(u8)]
enum HasFields {
    One(u8),
}

fn main() {}
