//! DLPack tensors for `python/test_dlpack.py`.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;
use std::sync::{Arc, LazyLock};

use half::f16;
use soa_core::dlpack::Tensor;
use soa_core::{Soa, SoaVec};
use soa_gpu::{Device, DeviceCollection, DeviceVec};

use crate::rows::{Charge, Point};

#[derive(Soa)]
#[soa(pod)]
struct Hit {
    id: u64,
    good: bool,
    charge: Charge,
    weight: f16,
    samples: [i8; 2],
    #[soa(flatten)]
    pos: Point,
    #[soa(flatten)]
    cov: [[f64; 2]; 3],
}

fn hits(len: u8) -> SoaVec<Hit> {
    let hit = |i: u8| Hit {
        id: i.into(),
        good: i == 1,
        charge: Charge::Negative,
        weight: f16::from_f32(f32::from(i) / 2.0),
        samples: [i as i8, -1],
        pos: Point { x: i.into(), y: 0.5 },
        cov: [0.0, 2.0, 4.0].map(|c| [0.0, 1.0].map(|r| 6.0 * f64::from(i) + c + r)),
    };
    (0..len).map(hit).collect()
}

static SHARED: LazyLock<Arc<SoaVec<Hit>>> = LazyLock::new(|| Arc::new(hits(5)));

/// A member of five shared rows, or null.
///
/// # Safety
///
/// `path` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn shared_member(path: *const c_char) -> Option<NonNull<c_void>> {
    // SAFETY: the caller's promise.
    let path = unsafe { CStr::from_ptr(path) }.to_str().ok()?;
    Tensor::shared(&SHARED, path).ok().map(Tensor::into_raw)
}

/// The member `cov` of `len` new rows.
#[unsafe(no_mangle)]
extern "C" fn owned_cov(len: u8) -> Option<NonNull<c_void>> {
    Tensor::owned(hits(len), "cov").ok().map(Tensor::into_raw)
}

#[unsafe(no_mangle)]
extern "C" fn shared_id_address() -> usize {
    SHARED.columns().id.as_ptr().addr()
}

#[unsafe(no_mangle)]
extern "C" fn live_tensors() -> usize {
    Arc::strong_count(&SHARED) - 1
}

fn cpu() -> Device {
    Device::open("cpu").expect("it needs nothing")
}

static ON_DEVICE: LazyLock<Arc<DeviceCollection<Hit>>> =
    LazyLock::new(|| Arc::new(cpu().upload(&hits(5)).expect("five rows fit")));

/// A member of the same five rows on the device `cpu`, or null.
///
/// # Safety
///
/// `path` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn device_shared_member(path: *const c_char) -> Option<NonNull<c_void>> {
    // SAFETY: the caller's promise.
    let path = unsafe { CStr::from_ptr(path) }.to_str().ok()?;
    ON_DEVICE.to_dlpack(path).ok().map(Tensor::into_raw)
}

/// The member `cov` of `len` new rows, in a vector with room for more.
#[unsafe(no_mangle)]
extern "C" fn device_owned_cov(len: u8) -> Option<NonNull<c_void>> {
    let mut rows = DeviceVec::with_capacity(&cpu(), 100).ok()?;
    rows.extend(&hits(len)).ok()?;
    rows.into_dlpack("cov").ok().map(Tensor::into_raw)
}

#[unsafe(no_mangle)]
extern "C" fn device_shared_id_address() -> u64 {
    ON_DEVICE.column_base(|c| c.id).address()
}

#[unsafe(no_mangle)]
extern "C" fn device_live_tensors() -> usize {
    Arc::strong_count(&ON_DEVICE) - 1
}
