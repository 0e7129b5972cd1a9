//! What the threads of a warp or a block do together.

pub fn trials(_: &soa_gpu::Device, _: bool) -> Vec<libtest_mimic::Trial> {
    Vec::new()
}
