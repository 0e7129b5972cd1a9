use soa_core::Soa;

#[derive(Soa)]
struct Row {
    #[soa(formerly = "energy", formerly = "e")]
    raw: f32,
    #[soa(formerly = "e", default =)]
    energy: f32,
}

fn main() {}
