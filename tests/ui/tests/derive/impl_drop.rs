use soa_core::Soa;

#[derive(Soa)]
struct Row {
    name: String,
}

impl Drop for Row {
    fn drop(&mut self) {}
}

fn main() {}
