//! A loop that touches all 24 columns of a struct.

use std::hint::black_box;

use soa_core::{Collection, SoaSlice};

use crate::contenders::contenders;
use crate::report::{Case, Side};

contenders! {
    #[soa(pod)]
    a0: f32, a1: f32, a2: f32, a3: f32, a4: f32, a5: f32, a6: f32, a7: f32, a8: f32, a9: f32, a10: f32, a11: f32,
    b0: f32, b1: f32, b2: f32, b3: f32, b4: f32, b5: f32, b6: f32, b7: f32, b8: f32, b9: f32, b10: f32, b11: f32,
}

/// Expands `$each!($($context)* a b)` for each pair of columns.
macro_rules! pairs {
    ($each:ident $context:tt) => {
        pairs!($each $context a0 b0 a1 b1 a2 b2 a3 b3 a4 b4 a5 b5 a6 b6 a7 b7 a8 b8 a9 b9 a10 b10 a11 b11)
    };
    ($each:ident $context:tt $($a:ident $b:ident)*) => {{ $($each!($context $a $b);)* }};
}

macro_rules! on_row {
    (($p:ident, $dt:ident $(, $deref:tt)?) $a:ident $b:ident) => {
        $($deref)? $p.$a += $($deref)? $p.$b * $dt
    };
}

macro_rules! on_columns {
    (($c:ident, $dt:ident) $a:ident $b:ident) => {
        $c.$a.iter_mut().zip($c.$b.iter()).for_each(|(a, b)| *a += b * $dt)
    };
}

pub fn run(case: &mut Case) {
    let (len, dt) = (case.len(), black_box(0.01f32));

    let tuned = |rows: &mut SoaSlice<ours::Row>| rows.for_each_mut(|p| pairs!(on_row(p, dt, *)));
    let mut rows = ours::rows(len);
    case.time_ours(&mut rows, |rows| tuned(rows));
    case.time(Side::Collection, "Collection", &mut Collection::from(&rows), |rows| tuned(rows));
    case.time(Side::Structs, "Vec", &mut rows.to_vec(), |rows| {
        rows.iter_mut().for_each(|p| pairs!(on_row(p, dt)));
    });

    macro_rules! peer {
        ($name:literal, $rows:expr, |$all:ident| $columns:expr) => {
            let mut rows = $rows;
            case.time(Side::PeerRows, concat!($name, " iter_mut"), &mut rows, |rows| {
                rows.iter_mut().for_each(|p| pairs!(on_row(p, dt, *)));
            });
            case.time(Side::PeerColumns, concat!($name, " pairs"), &mut rows, |$all| {
                let (c, dt) = ($columns, dt);
                pairs!(on_columns(c, dt));
            });
        };
    }
    peer!("soa_derive", derive::rows(len), |rows| rows);
    peer!("soa-rs", rs::rows(len), |rows| rows.slices_mut());
    peer!("layout", lay::rows(len), |rows| rows);
}
