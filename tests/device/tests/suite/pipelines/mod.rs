//! Growth, atomics and algorithms.

pub fn trials(_: &soa_gpu::Device, _: bool) -> Vec<libtest_mimic::Trial> {
    Vec::new()
}
