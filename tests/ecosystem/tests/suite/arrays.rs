//! Members as ndarray views and DLPack tensors.

use std::sync::Arc;

use soa_core::dlpack::Tensor;
use soa_core::ndarray::{view, view_mut};
use soa_core::{Collection, DevicePtr, OneBuffer, Soa, SoaVec};

#[derive(Soa)]
#[soa(pod)]
struct Mixed {
    a: f32,
    b: u32,
}

#[derive(Soa)]
#[soa(pod)]
struct Window {
    samples: [[i16; 2]; 3],
}

#[derive(Soa)]
#[soa(pod)]
struct Hit {
    next: DevicePtr<u8>,
    #[soa(flatten)]
    cov: [[f32; 2]; 3],
    #[soa(flatten)]
    mixed: Mixed,
    #[soa(flatten)]
    windows: [Window; 2],
}

fn check(mut hits: impl OneBuffer<Row = Hit>) {
    let len = hits.len();
    let mut cov = view_mut::<f32>(&mut hits, "cov").unwrap();
    assert_eq!(cov.shape(), [len, 3, 2]);
    cov.iter_mut().zip(0..).for_each(|(value, n)| *value = n as f32);
    let mut windows = view_mut::<i16>(&mut hits, "windows").unwrap();
    assert_eq!(windows.shape(), [len, 2, 1, 3, 2]);
    windows.iter_mut().zip(0..).for_each(|(value, n)| *value = n);

    for (i, hit) in hits.iter().enumerate() {
        assert_eq!(*hit.cov[2][0], (6 * i + 4) as f32);
        assert_eq!(hit.windows[1].samples[1][1], (12 * i + 9) as i16);
    }
    let column = view::<f32>(&hits, "cov[1][1]").unwrap();
    assert_eq!(column.as_slice().unwrap(), hits.columns().cov[1][1]);
}

#[test]
fn an_index_into_the_array_is_that_component_of_that_row() {
    for len in [0, 1, 32, 33, 100] {
        let hits = Collection::<Hit>::zeroed(len);
        let mut roomy = SoaVec::with_capacity(len + 70);
        roomy.extend_from_slice(&hits.view());
        check(roomy);
        check(hits);
    }
}

#[test]
fn a_member_that_is_not_that_array_is_refused() {
    let hits = Arc::new(Collection::<Hit>::zeroed(2));
    let refusal = |path| view::<f32>(&*hits, path).unwrap_err().to_string();
    assert!(refusal("cov[3]").ends_with("has no member `cov[3]`"));
    assert!(refusal("mixed").contains("its parts differ in type"));
    assert_eq!(refusal("mixed.b"), "member `mixed.b` holds `u32`, not f32");
    assert!(Tensor::shared(&hits, "next").unwrap_err().to_string().contains("not a number"));
    assert_eq!(Tensor::owned(Collection::<Hit>::zeroed(2), "none").unwrap_err().0.len(), 2);
}

#[test]
fn a_tensor_keeps_its_container_until_it_is_dropped() {
    let hits = Arc::new(Collection::<Hit>::zeroed(33));
    let tensor = Tensor::shared(&hits, "cov").unwrap();
    assert_eq!((tensor.strides(), Arc::strong_count(&hits)), (&[1, 128, 64][..], 2));
    drop(tensor);
    assert_eq!(Arc::strong_count(&hits), 1);
}
