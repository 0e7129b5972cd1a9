//! Kernels that take projections, associations and chains.

use soa_core::{AsRow, AsRowMut, Soa};
use soa_gpu::{AssociationView, ChainView, Source, kernel};

use crate::jobs::Compile;
use crate::rows::{Event, Hit, HitMut, Vec3};

#[path = "../../../examples/detector/reconstruction/mod.rs"]
pub mod detector;

pub const ALL: [Compile; 6] = [
    shift::compile,
    look_up::compile,
    flatten::compile,
    detector::calibrate::compile,
    detector::is_signal::compile,
    detector::tally::compile,
];

pub fn source() -> Source {
    Source::new("composed.cu", include_str!("../kernels/composed.cu"))
        .declare::<Hit>()
        .declare::<Event>()
}

#[derive(Soa)]
#[soa(pod)]
pub struct Step {
    pub step: f32,
}

/// Columns of a `Hit` and a `Step`.
#[derive(Soa)]
#[soa(pod)]
pub struct Push {
    pub step: f32,
    pub id: u32,
}

#[derive(Soa)]
#[soa(pod)]
pub struct Position {
    #[soa(flatten)]
    pub pos: Vec3,
}

#[derive(Soa)]
#[soa(pod)]
pub struct Flag {
    pub good: bool,
}

#[kernel]
pub fn shift(_: usize, push: PushRef<'_>, place: PositionMut<'_>, flag: FlagMut<'_>) {
    *place.pos.z += *push.step * *push.id as f32;
    *flag.good = true;
}

/// Folds the ids of a key's hits in order, and then gives each other method's answer.
#[kernel]
pub fn look_up(key: usize, out: &mut [u32; 4], hits: AssociationView<'_, Hit>) {
    let mut folded = 0;
    for hit in hits.at(key) {
        folded = (folded * 31 + *hit.id + hit.cov[1][2].abs() as u32) % 1_000_003;
    }
    let next = if let Some(next) = hits.get(key + 1) { next.len() } else { hits.key_count() };
    *out = [folded, next as u32, hits.offsets()[key], hits.content().len() as u32];
}

/// Copies each row of a chain, with its place in its first two samples.
#[kernel]
pub fn flatten(i: usize, mut out: HitMut<'_>, all: ChainView<'_, Hit>) {
    let mut hit = all.at(i).to_row();
    let (view, row) = all.locate(i).unwrap();
    assert!(!all.is_empty() && all.get(all.len()).is_none() && *all.get(i).unwrap().id == hit.id);
    hit.samples[0] = view as i16;
    hit.samples[1] = row as i16;
    out.set_row(hit);
}
