use std::fmt::Debug;

use soa_core::{Soa, SoaVec};

trait Own {
    type Boxed;
}

impl<T: ?Sized> Own for T {
    type Boxed = Box<T>;
}

#[derive(Soa)]
struct Row {
    boxed: <dyn Debug as Own>::Boxed,
    pointer: *const dyn Debug,
}

fn store_in_a_box(rows: &mut SoaVec<Row>, short: &u8) {
    *rows.at_mut(0).boxed = Box::new(short);
}

fn store_in_a_pointer(rows: &mut SoaVec<Row>, short: &u8) {
    rows.columns_mut().pointer[0] = &short;
}

fn main() {}
