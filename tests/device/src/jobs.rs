//! Row kernels with every kind of parameter.

#![forbid(unsafe_code)]
#![allow(clippy::eq_op, clippy::while_immutable_condition)] // Some fail or hang on purpose.

pub mod pipeline;

use soa_core::{AsRow, AsRowMut, DevicePtr, Soa, View};
use soa_gpu::{Binary, Result, algorithms, kernel};

use crate::rows::{
    Charge, EventMut, EventRef, Hit, HitMut, HitRef, Many, ManyMut, Vec3, Vec3Mut, Vec3Ref, class,
    classMut,
};

#[kernel]
pub fn add(_: usize, out: Vec3Mut<'_>, a: Vec3Ref<'_>, b: Vec3Ref<'_>) {
    *out.z = a.x + b.y;
}

#[kernel]
pub fn axpy(_: usize, v: Vec3Mut<'_>, a: f32) {
    *v.y += a * *v.x;
}

#[kernel]
pub fn brighten(_: usize, pixel: &mut u8, by: &u8) {
    *pixel = pixel.saturating_add(*by);
}

#[kernel]
pub fn two_of_many(_: usize, many: ManyMut<'_>) {
    *many.values[19][19] += *many.values[0][3];
}

#[kernel]
pub fn step(i: usize, mut hit: HitMut<'_>, event: EventRef<'_>, shift: Vec3, ids: DevicePtr<u32>) {
    hit.pos += *event.gain * shift;
    if *hit.charge == Charge::Neutral {
        *hit.good = !*hit.good;
    }
    hit.samples[0] = hit.samples[3];
    *hit.cov[1][0] = f64::from(hit.pos.to_row().dot(shift));
    *hit.parent = ids.add(i);
}

#[kernel]
pub fn transpose_part(i: usize, hit: HitMut<'_>) {
    for r in 0..2 {
        (*hit.cov[0][r], *hit.cov[1][r]) = (*hit.cov[1][r], *hit.cov[0][r]);
    }
    *hit.cov[i % 2][2] = -1.0;
    hit.samples[i % 4] = 0;
}

/// A struct with padding, and arrays of it.
#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod)]
pub struct Entry {
    pub on: bool,
    pub gain: f64,
    pub offset: i16,
}

#[kernel]
pub fn look_up(_: usize, hit: HitMut<'_>, table: &[Entry], extra: [Entry; 2]) {
    let entry = table[*hit.id as usize];
    let entry = if entry.on { entry } else { extra[*hit.id as usize % 2] };
    *hit.cov[0][0] = entry.gain + f64::from(entry.offset);
}

#[kernel]
pub fn smooth(i: usize, out: &mut f32, points: View<'_, Vec3>) {
    *out = *points.at(i).x + points.columns().y[(i + 1) % points.len()];
    if let Some(before) = points.get(i.wrapping_sub(1)) {
        *out += before.to_row().z;
    }
}

#[kernel]
pub fn spread(i: usize, copies: [HitMut<'_>; 3], hit: HitRef<'_>) {
    let [mut whole, part, _] = copies;
    whole.set_row(Hit { id: i as u32 + 1000, ..hit.to_row() });
    *part.id = *hit.id;
}

#[kernel]
pub fn total(_: usize, event: EventMut<'_>, hits: View<'_, Hit>) {
    for hit in hits.iter() {
        *event.total += u64::from(*hit.id);
    }
}

#[kernel]
pub fn number(i: usize, out: &mut u64) {
    *out = i as u64;
}

#[kernel]
pub fn check_sorted(i: usize, values: &[u32]) {
    assert!(values[i - 1] <= values[i], "the values are not sorted");
}

/// Fails in the way that `how` picks, at each row whose value is `at` or more.
#[kernel]
pub fn fail(_: usize, value: &mut i32, how: u8, at: i32, table: &[i32]) {
    let old = *value;
    *value = -1;
    if old >= at {
        *value = match how {
            0 => table[old as usize + (1 << 50)],
            1 => 1 / (old - old),
            2 => table[1..old as usize].len() as i32,
            3 => {
                assert_ne!(old, old);
                0
            }
            _ => unreachable!(),
        };
    }
    *value = old + 1;
}

#[kernel]
pub fn overflow(_: usize, value: &mut i32) {
    *value = (*value + i32::MAX) * 2 / -1;
}

#[kernel]
pub fn odd_names(_: usize, int: classMut<'_>, r#return: u8) {
    let (größe, __device__, record, clean) = (r#return, 1, 2, 3);
    let mut row: class = int.to_row();
    row.größe = größe + __device__ + record + clean;
    row.huge += 1 << 100;
    { int }.set_row(row);
}

#[kernel]
pub fn never_ends(_: usize, value: &mut u32) {
    while *value == 7 {}
    *value = 1;
}

pub type Compile = fn(&str) -> Result<Binary>;

pub const ALL: [Compile; 26] = [
    crate::fill::fill::compile,
    add::compile,
    axpy::compile,
    brighten::compile,
    two_of_many::compile,
    step::compile,
    transpose_part::compile,
    look_up::compile,
    smooth::compile,
    spread::compile,
    total::compile,
    number::compile,
    check_sorted::compile,
    fail::compile,
    overflow::compile,
    odd_names::compile,
    never_ends::compile,
    pipeline::select::compile,
    pipeline::compile_live,
    pipeline::tally::compile,
    pipeline::is_good::compile,
    pipeline::weigh::compile,
    |arch| algorithms::compile(arch).map(|mut all| all.remove(0)),
    |arch| algorithms::compile_with::<pipeline::Totals, _>(algorithms::Sum, arch),
    |arch| algorithms::compile_with::<f32, _>(algorithms::Max, arch),
    |arch| algorithms::compile_with(pipeline::compose::OP, arch),
];

pub fn many(i: usize) -> Many {
    Many { values: [[i as u8 % 100; 20]; 20] }
}
