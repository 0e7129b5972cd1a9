use soa_core::{Soa, SoaVec};

mod guarded {
    #[derive(soa_core::Soa)]
    pub struct Even {
        value: u32,
    }
}

#[derive(Soa)]
struct Open {
    value: u32,
}

#[derive(Soa)]
struct Outer {
    #[soa(flatten)]
    inner: guarded::Even,
}

fn main() {
    let _ = SoaVec::<Open>::new().project::<guarded::Even>();
    let _ = SoaVec::<Outer>::new().project_mut::<Open>();
}
