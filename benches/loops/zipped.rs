//! A loop over the row index, two containers and a plain slice.

use soa_core::{Collection, RowIndex, SoaSlice, zip};

use crate::contenders::contenders;
use crate::report::{Case, Side};

contenders! { #[soa(pod)] x: f32, y: f32, z: f32, id: u32, weight: f64 }

macro_rules! step {
    ($i:ident, $out:ident, $from:ident, $gain:ident $(, $deref:tt)?) => {{
        $($deref)? $out.x = $($deref)? $from.x * $gain;
        $($deref)? $out.y = $($deref)? $from.y * $gain;
        $($deref)? $out.id = $i as u32;
    }};
}

fn scale(out: &mut [f32], from: &[f32], gains: &[f32]) {
    out.iter_mut().zip(from).zip(gains).for_each(|((out, from), gain)| *out = from * gain);
}

pub fn run(case: &mut Case) {
    let len = case.len();
    let gains = vec![1.5f32; len];

    let (mut out, from) = (ours::rows(len), ours::rows(len));
    let tuned = |out: &mut SoaSlice<ours::Row>| {
        zip((RowIndex, out, &from, &gains))
            .for_each(|(i, out, from, gain)| step!(i, out, from, gain, *));
    };
    case.time_ours(&mut out, |out| tuned(out));
    case.time(Side::Collection, "Collection", &mut Collection::from(&out), |out| tuned(out));

    macro_rules! by_rows {
        ($side:expr, $name:expr, $out:expr, $from:ident $(, $deref:tt)?) => {
            case.time($side, $name, $out, |out| {
                let rows = out.iter_mut().zip($from.iter()).zip(&gains).enumerate();
                rows.for_each(|(i, ((out, from), gain))| step!(i, out, from, gain $(, $deref)?));
            });
        };
    }
    let structs = from.to_vec();
    by_rows!(Side::Structs, "Vec", &mut out.to_vec(), structs);

    macro_rules! peer {
        ($name:literal, $rows:path, |$all:ident| $columns_mut:expr, $columns:expr) => {
            let (mut out, from) = ($rows(len), $rows(len));
            by_rows!(Side::PeerRows, concat!($name, " iter_mut"), &mut out, from, *);
            case.time(Side::PeerColumns, concat!($name, " columns"), &mut out, |$all| {
                let (out, $all) = ($columns_mut, &from);
                let from = $columns;
                scale(&mut out.x[..], &from.x[..], &gains);
                scale(&mut out.y[..], &from.y[..], &gains);
                out.id.iter_mut().zip(0..).for_each(|(id, i)| *id = i);
            });
        };
    }
    peer!("soa_derive", derive::rows, |rows| rows, rows);
    peer!("soa-rs", rs::rows, |rows| rows.slices_mut(), rows.slices());
    peer!("layout", lay::rows, |rows| rows, rows);
}
