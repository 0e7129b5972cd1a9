use soa_gpu::kernel;

struct Plain {
    x: f32,
}

#[kernel]
fn builds(_: usize, out: &mut f32) {
    *out = Plain { x: 1.0 }.x;
}

#[kernel]
fn compares(_: usize, out: &mut bool, a: [u8; 2]) {
    *out = a == [1, 2];
}

fn main() {}
