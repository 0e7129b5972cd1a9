//! `f16` and `bf16`, in row kernels, algorithms and C++.

use half::{bf16, f16};
use soa_core::{Soa, SoaVec};
use soa_gpu::algorithms::{Max, Sum, reduce, sort_by_column};
use soa_gpu::{DeviceArray, Grid, Source, kernel};

use crate::{assert_same, devices, noise};

macro_rules! cases {
    ($($name:ident $half:ident),*) => {$(
        /// The bits of each result, with one pattern for all NaNs, and then those of some tests.
        #[kernel]
        fn $name(a: $half, b: $half, x: f32) -> [u16; 16] {
            const TABLE: [$half; 9] = [$half::PI; 9];
            let mut c = a;
            c *= b;
            c += TABLE[a.to_bits() as usize % 9];
            let results = [
                a + b, a - b, a * b, a / b, a % b, -a, c, a.min(b), a.max(b), a.clamp($half::NEG_ONE, $half::E),
                a.signum(), a.copysign(b), $half::from_f32(x), $half::from(b.to_bits() as i8),
                $half::from_f32(a.to_f32() * f32::from(b) + a.to_f64() as f32),
            ];
            let mut out = [0; 16];
            for (k, result) in results.iter().enumerate() {
                out[k] = if result.is_nan() { 0xffff } else { result.to_bits() };
            }
            let tests = [
                a < b, a >= b, a == b, a != -a, a.is_finite(), a.is_infinite(), a.is_normal(),
                a.is_sign_negative(), a.is_sign_positive(),
            ];
            for test in tests {
                out[15] = out[15] << 1 | test as u16;
            }
            out
        }
    )*};
}

cases!(of_f16 f16, of_bf16 bf16);

#[kernel]
pub fn operate(i: usize, out: &mut [[u16; 16]; 2], b: &u16, x: &f32) {
    out[0] = of_f16(f16::from_bits(i as u16), f16::from_bits(*b), *x);
    out[1] = of_bf16(bf16::from_bits(i as u16), bf16::from_bits(*b), *x);
}

#[test]
fn every_value_gives_the_bits_that_the_crate_does() {
    const VALUES: usize = 1 << 16;
    // Each float is a tie between two halves of one kind, lies next to one, or is any at all.
    let float = |i: usize| {
        let [low, high] = [0, 1].map(|k| f16::from_bits((i as u16).wrapping_add(k)).to_f32());
        let tie = [low.midpoint(high).to_bits(), (i as u32) << 16 | 0x8000][i / VALUES % 2];
        let near = tie.wrapping_add(noise(i) as u32 % 3).wrapping_sub(1);
        f32::from_bits(if i < 2 * VALUES { near } else { noise(i) as u32 })
    };
    let x: Vec<_> = (0..2 * VALUES + 9999).map(float).collect();
    let b: Vec<_> = (0..x.len()).map(|i| (noise(i) >> 32) as u16).collect();
    let mut expected = vec![[[0; 16]; 2]; x.len()];
    (0..x.len()).for_each(|i| operate(i, &mut expected[i], &b[i], &x[i]));

    for device in devices() {
        let mut out = DeviceArray::zeroed(&device, x.len()).unwrap();
        let b = DeviceArray::upload(&device, &b).unwrap();
        operate::run(&mut out, &b, &DeviceArray::upload(&device, &x).unwrap()).unwrap();
        for (i, (found, expected)) in out.download().unwrap().iter().zip(&expected).enumerate() {
            assert_eq!(found, expected, "row {i} on {}", device.name());
        }
    }
}

#[derive(Soa, Clone, Copy, Debug)]
#[soa(pod)]
pub struct Weight {
    value: f16,
    gain: bf16,
}

fn weights() -> SoaVec<Weight> {
    let number = |i| (noise(i) % 9) as f32 - 4.0;
    let weight =
        |i| Weight { value: f16::from_f32(number(i)), gain: bf16::from_f32(number(i + 99)) };
    (0..61).map(weight).collect()
}

#[kernel]
fn scale(_: usize, weight: WeightMut<'_>, by: f16) {
    *weight.value *= by;
    *weight.gain = bf16::from_f32(weight.gain.to_f32() / weight.value.to_f32());
}

/// The same in C++.
pub fn source() -> Source {
    let text = "
        __global__ void scale(soa::ViewMut<Weight> weights, soa::f16 by) {
            const auto i = soa::thread_index();
            if (i >= weights.size()) return;
            weights[i].value *= by;
            weights[i].gain = weights[i].gain / weights[i].value;
        }";
    Source::new("scale.cu", text).declare::<Weight>()
}

#[test]
fn columns_serve_both_kinds_of_kernel() {
    let (mut expected, by) = (weights(), f16::PI);
    (0..expected.len()).for_each(|i| scale(i, expected.at_mut(i), by));
    for device in devices() {
        let mut there = device.upload(&weights()).unwrap();
        scale::run(&mut there, by).unwrap();
        assert_same(&device, &there.download().unwrap().to_vec(), &expected.to_vec());

        let mut there = device.upload(&weights()).unwrap();
        let (kernel, grid) =
            (device.compile(&source(), "scale").unwrap(), Grid::for_rows(there.len()));
        // SAFETY: each thread writes only its own row.
        let mut launch = |other| unsafe {
            if other {
                kernel.launch(grid, (&mut there, bf16::PI))
            } else {
                kernel.launch(grid, (&mut there, by))
            }
        };
        let error = launch(true).unwrap_err().to_string();
        assert!(error.contains("parameter 2 is f16, but the argument is bf16"), "{error}");
        launch(false).unwrap();
        assert_same(&device, &there.download().unwrap().to_vec(), &expected.to_vec());
    }
}

#[test]
fn algorithms_take_them_as_floats() {
    let mut sorted = weights().to_vec();
    sorted.sort_by(|a, b| a.gain.total_cmp(&b.gain));
    // The sums are of small integers, so their order does not matter.
    let total = Weight {
        value: sorted.iter().map(|it| it.value).sum(),
        gain: sorted.iter().map(|it| it.gain).sum(),
    };
    for device in devices() {
        let mut there = device.upload(&weights()).unwrap();
        sort_by_column(&mut there, |c| c.gain).unwrap();
        assert_same(&device, &there.download().unwrap().to_vec(), &sorted);
        let zero = Weight { value: f16::ZERO, gain: bf16::ZERO };
        assert_same(&device, &[reduce(&there, zero, Sum).unwrap()], &[total]);
    }
    assert_eq!(reduce(weights().columns().value, f16::NAN, Max).unwrap().to_f32(), 4.0);
}
