use soa_core::{SoaVec, View};

fn advance(rows: SoaVec<u8>) -> usize {
    let mut rows = rows.into_iter();
    let rest = rows.as_slice();
    rows.next();
    rest.len()
}

fn grow(mut rows: SoaVec<u8>) -> usize {
    let part = rows.slice(1..);
    rows.push(0);
    part.len()
}

fn escape<'a>(rows: SoaVec<u8>) -> View<'a, u8> {
    rows.view()
}

fn main() {}
