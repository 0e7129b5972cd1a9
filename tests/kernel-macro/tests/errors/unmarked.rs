use soa_core::Soa;
use soa_gpu::kernel;

#[derive(Soa, Clone, Copy)]
#[soa(pod)]
struct Metres(f32);

impl Metres {
    fn twice(self) -> f32 {
        2.0 * self.0
    }
}

impl std::ops::Add for Metres {
    type Output = f32;

    fn add(self, other: Self) -> f32 {
        self.0 + other.0
    }
}

fn gain(x: f32) -> f32 {
    x
}

#[kernel]
fn function(_: usize, x: &mut f32) {
    *x = gain(*x);
}

#[kernel]
fn method(_: usize, x: &mut f32, length: Metres) {
    *x = length.twice();
}

#[kernel]
fn operator(_: usize, x: &mut f32, length: Metres) {
    *x = length + length;
}

fn main() {}
