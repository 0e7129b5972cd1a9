use soa_core::Soa;

#[derive(Soa)]
struct Row {
    #[soa(flatten)]
    names: [String; 2],
}

fn main() {}
