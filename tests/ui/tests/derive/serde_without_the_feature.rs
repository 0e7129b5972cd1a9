use soa_core::Soa;

#[derive(Soa)]
#[soa(derive(Serialize, Deserialize))]
struct Row {
    id: u32,
}

fn main() {}
