use soa_core::Soa;

struct Point {
    x: f32,
}

#[derive(Soa)]
#[soa(pod)]
struct Row {
    #[soa(flatten)]
    pos: Point,
}

fn main() {}
