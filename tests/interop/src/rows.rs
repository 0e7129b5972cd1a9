//! The structs, in a file of their own so that the build script sees them too.

use soa_core::Soa;

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod)]
pub struct Hit {
    pub energy: f32,
    #[soa(flatten)]
    pub pos: [f32; 2],
    pub good: bool,
}

#[derive(Soa, Clone, Copy)]
#[soa(pod, scalars_of = Hit)]
pub struct Event {
    pub gain: f32,
}
