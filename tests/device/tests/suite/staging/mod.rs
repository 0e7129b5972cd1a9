//! Staged tiles and tensor maps.

pub fn trials(_: &soa_gpu::Device, _: bool) -> Vec<libtest_mimic::Trial> {
    Vec::new()
}
