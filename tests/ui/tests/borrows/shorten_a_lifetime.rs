use soa_core::{Soa, ViewMut};

#[derive(Soa)]
struct Row<'a> {
    text: &'a str,
}

fn store<'a>(mut rows: ViewMut<'a, Row<'static>>, text: &'a str) {
    rows.set(0, Row { text });
}

fn main() {}
