use soa_core::Soa;

#[derive(Clone, Debug, PartialEq)]
struct Point {
    x: f32,
}

#[derive(Soa)]
#[soa(align = 64, derive(Clone, Debug, PartialEq))]
struct Row {
    id: u32,
    #[soa(flatten)]
    pos: Point,
}

fn main() {}
