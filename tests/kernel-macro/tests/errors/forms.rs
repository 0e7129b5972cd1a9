use soa_gpu::{DeviceVec, algorithms, kernel};

#[kernel(map)]
fn no_result(_x: &f32) {}

#[kernel(map)]
fn generic<T: Copy>(x: &T) -> T {
    *x
}

#[kernel(combine)]
fn one_value(a: f32) -> f32 {
    a
}

fn an_output_is_no_input(rows: &mut DeviceVec<u32>, keep: &DeviceVec<bool>) {
    _ = algorithms::filter(&mut *rows, &*rows, keep);
}

fn main() {}
