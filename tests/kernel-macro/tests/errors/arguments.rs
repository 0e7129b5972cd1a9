use soa_core::{Soa, SoaVec};
use soa_gpu::{Device, DeviceCollection, kernel};

#[derive(Soa)]
#[soa(pod)]
struct Hit {
    energy: f32,
}

#[kernel]
fn copy(_: usize, to: HitMut<'_>, from: HitRef<'_>) {
    *to.energy = *from.energy;
}

fn shared_for_mutable(hits: &SoaVec<Hit>) {
    _ = copy::run(hits, hits);
}

fn twice(device: &Device) {
    let mut hits = DeviceCollection::<Hit>::zeroed(device, 1).unwrap();
    _ = copy::run(&mut hits, &hits);
}

fn outlives(device: &Device) {
    let view = DeviceCollection::<Hit>::zeroed(device, 1).unwrap().view();
    _ = view.len();
}

fn main() {}
