use soa_core::Soa;

#[derive(Soa)]
#[soa(pod)]
struct Row {
    id: u32,
    lock: std::sync::Mutex<u8>,
}

fn main() {}
