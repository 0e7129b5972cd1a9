//! Three columns of a 13-field struct, updated from three others.

use std::hint::black_box;

use soa_core::{Collection, SoaSlice};

use crate::contenders::contenders;
use crate::report::{Case, Side};

contenders! {
    #[soa(pod)]
    x: f32, y: f32, z: f32, vx: f32, vy: f32, vz: f32, mass: f32, charge: f32,
    time: f64, id: u64, cell: u32, kind: u16, flags: u8,
}

/// The step on a proxy, or with `by value` on a struct.
macro_rules! step {
    ($p:ident, $dt:ident $(, $deref:tt)?) => {{
        $($deref)? $p.x += $($deref)? $p.vx * $dt;
        $($deref)? $p.y += $($deref)? $p.vy * $dt;
        $($deref)? $p.z += $($deref)? $p.vz * $dt;
    }};
}

/// One pass for each pair of columns, which needs no check that they overlap.
fn by_pairs(positions: [&mut [f32]; 3], velocities: [&[f32]; 3], dt: f32) {
    for (position, velocity) in positions.into_iter().zip(velocities) {
        position.iter_mut().zip(velocity).for_each(|(p, v)| *p += v * dt);
    }
}

/// One pass over all six, as arguments that are known not to overlap.
#[inline(never)]
fn at_once(x: &mut [f32], y: &mut [f32], z: &mut [f32], [vx, vy, vz]: [&[f32]; 3], dt: f32) {
    let len = x.len();
    let (y, z, vx, vy, vz) = (&mut y[..len], &mut z[..len], &vx[..len], &vy[..len], &vz[..len]);
    for i in 0..len {
        x[i] += vx[i] * dt;
        y[i] += vy[i] * dt;
        z[i] += vz[i] * dt;
    }
}

pub fn run(case: &mut Case) {
    let (len, dt) = (case.len(), black_box(0.01f32));

    let tuned = |rows: &mut SoaSlice<ours::Row>| rows.for_each_mut(|p| step!(p, dt, *));
    let mut rows = ours::rows(len);
    case.time_ours(&mut rows, |rows| tuned(rows));
    case.time(Side::Collection, "Collection", &mut Collection::from(&rows), |rows| tuned(rows));
    case.time(Side::Structs, "Vec", &mut rows.to_vec(), |rows| {
        rows.iter_mut().for_each(|p| step!(p, dt))
    });

    macro_rules! peer {
        ($name:literal, $rows:expr, |$all:ident| $columns:expr) => {
            let mut rows = $rows;
            case.time(Side::PeerRows, concat!($name, " iter_mut"), &mut rows, |rows| {
                rows.iter_mut().for_each(|p| step!(p, dt, *));
            });
            case.time(Side::PeerColumns, concat!($name, " pairs"), &mut rows, |$all| {
                let c = $columns;
                by_pairs([&mut c.x[..], &mut c.y[..], &mut c.z[..]], [&c.vx[..], &c.vy[..], &c.vz[..]], dt);
            });
            case.time(Side::PeerColumns, concat!($name, " columns"), &mut rows, |$all| {
                let c = $columns;
                at_once(&mut c.x[..], &mut c.y[..], &mut c.z[..], [&c.vx[..], &c.vy[..], &c.vz[..]], dt);
            });
        };
    }
    peer!("soa_derive", derive::rows(len), |rows| rows);
    peer!("soa-rs", rs::rows(len), |rows| rows.slices_mut());
    peer!("layout", lay::rows(len), |rows| rows);
}
