//! glam and half in kernels, against the same functions called as plain Rust.

mod halves;
mod vectors;

use soa_gpu::algorithms::{Sum, compile_with};
use soa_gpu::{Backend, Binary, Device};

/// `cpu`, the emulator, and a GPU if there is one.
fn devices() -> Vec<Device> {
    let mut all = Vec::from(["cpu", "emulator"].map(|name| Device::open(name).unwrap()));
    let best = Device::best().unwrap();
    all.extend(matches!(best.backend(), Backend::Cuda | Backend::Hip).then_some(best));
    all
}

/// The same well-mixed bits on every run.
fn noise(i: usize) -> u64 {
    let x = (i as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (x ^ x >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(32)
}

/// Compares the results of each row. `Debug` tells any two floats apart, unless both are NaNs.
#[track_caller]
fn assert_same<T: std::fmt::Debug>(device: &Device, found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len());
    for (row, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert_eq!(format!("{found:?}"), format!("{expected:?}"), "row {row} on {}", device.name());
    }
}

#[test]
#[ignore = "needs NVRTC and hipRTC"]
fn the_real_compilers_take_them() {
    for architecture in ["sm_90", "gfx942"] {
        vectors::operate::compile(architecture).unwrap();
        halves::operate::compile(architecture).unwrap();
        Binary::compile(&halves::source(), "scale", architecture).unwrap();
        compile_with::<halves::Weight, _>(Sum, architecture).unwrap();
    }
    // Vectors pass through no memory, and nothing that glam rounds twice is fused.
    let step = vectors::step::compile("sm_90").unwrap();
    let ptx = step.ptx().unwrap();
    assert!(
        ptx.contains("ld.global.v4") && !ptx.contains(".local") && !ptx.contains("fma"),
        "{ptx}"
    );
}
