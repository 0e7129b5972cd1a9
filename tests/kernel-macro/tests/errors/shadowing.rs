use soa_gpu::kernel;

trait Mine {
    fn abs(self) -> f32;
}

impl Mine for &mut f32 {
    fn abs(self) -> f32 {
        7.0
    }
}

#[kernel]
fn method(_: usize, out: &mut f32, x: &mut f32) {
    *out = x.abs();
}

#[allow(non_upper_case_globals)]
const limit: u32 = 3;

#[kernel]
fn pattern(_: usize, x: &mut u32) {
    *x = match *x {
        limit => 0,
        _ => 1,
    };
}

fn main() {}
