use soa_core::{Soa, SoaVec};

#[derive(Soa)]
struct Point {
    x: f32,
}

#[derive(Soa)]
#[soa(derive(Debug))]
struct Row {
    #[soa(flatten)]
    pos: Point,
}

fn main() {
    println!("{:?}", SoaVec::<Row>::new());
}
