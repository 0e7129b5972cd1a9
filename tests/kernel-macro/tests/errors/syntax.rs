use soa_gpu::kernel;

#[kernel]
fn conditional(_: usize, x: &mut f32) {
    {
        #![cfg(any())]
        *x = 1.0;
    }
}

#[kernel]
fn prints(i: usize) {
    println!("{i}");
}

#[kernel]
fn recurses(n: u32) -> u32 {
    if n == 0 { 1 } else { n * recurses(n - 1) }
}

#[kernel]
fn sums(_: usize, x: &mut f32, table: &[f32]) {
    *x = table.iter().sum();
}

#[kernel]
fn filters(_: usize, x: &mut u32) {
    for k in (0..9).filter(|k| k % 2 == 0) {
        *x += k;
    }
}

#[kernel]
fn moves(_: usize, x: &mut f32, gain: f32) {
    let scale = move |value: f32| value * gain;
    *x = scale(*x);
}

#[kernel]
fn checks_in_debug(i: usize) {
    debug_assert!(i < 5);
}

#[kernel]
fn is_unsafe(_: usize, x: &mut f32, table: &[f32]) {
    *x = unsafe { *table.as_ptr() };
}

#[kernel]
struct Hit;

fn main() {}
