//! Whole rows through their proxies.

use std::ops::{AddAssign, Mul, MulAssign};

use soa_core::{AsRow, AsRowMut, Soa, SoaVec, View, ViewMut, soa_vec};

use crate::ledger::{BLOWN, attempt, live_rows, row, tick};

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod, derive(AddAssign, MulAssign))]
struct Vec2 {
    x: f32,
    y: f32,
}

impl AddAssign for Vec2 {
    fn add_assign(&mut self, other: Self) {
        *self = Self { x: self.x + other.x, y: self.y + other.y };
    }
}

impl Mul<f32> for Vec2 {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

impl MulAssign<f32> for Vec2 {
    fn mul_assign(&mut self, factor: f32) {
        *self = *self * factor;
    }
}

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod)]
struct Body {
    tag: u8,
    #[soa(flatten)]
    pos: Vec2,
    #[soa(flatten)]
    vel: Vec2,
    #[soa(flatten)]
    cov: [[f64; 2]; 2],
}

const BODY: Body = Body {
    tag: 1,
    pos: Vec2 { x: 1.0, y: 2.0 },
    vel: Vec2 { x: 4.0, y: 8.0 },
    cov: [[1.0, 2.0], [3.0, 4.0]],
};

#[test]
fn a_flattened_member_is_read_and_written_whole() {
    let mut bodies = soa_vec![BODY; 70];
    bodies.for_each_mut(|mut body| {
        body.pos += body.vel.to_row() * 0.5;
        body.vel *= 2.0;
        let [first, second] = body.cov.to_row();
        body.cov.set_row([second, first]);
    });
    let moved = Body {
        pos: Vec2 { x: 3.0, y: 6.0 },
        vel: BODY.vel * 2.0,
        cov: [[3.0, 4.0], [1.0, 2.0]],
        ..BODY
    };
    assert_eq!(bodies.to_vec(), [moved; 70]);
}

#[test]
fn one_method_serves_the_struct_and_both_proxies() {
    trait Motion: AsRow<Row = Body> {
        fn speed(&self) -> f32 {
            let vel = self.as_row().vel;
            vel.x + vel.y
        }

        fn halt(&mut self)
        where
            Self: AsRowMut,
        {
            self.as_row_mut().vel.set_row(Vec2 { x: 0.0, y: 0.0 });
        }
    }
    impl<R: AsRow<Row = Body>> Motion for R {}

    let (mut body, mut bodies) = (BODY, soa_vec![BODY]);
    assert_eq!([body.speed(), bodies.at(0).speed(), bodies.at_mut(0).speed()], [12.0; 3]);
    body.halt();
    bodies.at_mut(0).halt();
    assert_eq!((body.speed(), bodies.at(0).to_row()), (0.0, body));
}

#[test]
fn rows_are_set_replaced_and_swapped_with_one_drop_each() {
    let (mut rows, mut loose) = ((0..3).map(row).collect::<SoaVec<_>>(), row(7));
    rows.at_mut(0).set_row(row(5));
    assert_eq!(rows.at_mut(1).replace_row(row(6)), row(1));
    rows.at_mut(2).swap_row(&mut loose);
    assert_eq!(rows.replace(0, row(4)), row(5));
    assert_eq!(rows, [row(4), row(6), row(7)]);
    assert_eq!((loose.as_row().value(), live_rows()), (2, 4));
}

#[test]
fn a_lent_row_returns_even_on_a_panic() {
    let mut rows = soa_vec![row(1)];
    let outcome = attempt(Some(0), || {
        rows.at_mut(0).with_row(|row| {
            row.marks = 3;
            tick();
        })
    });
    assert_eq!(outcome.unwrap_err(), BLOWN);
    assert_eq!((rows.at(0).value(), *rows.at(0).marks, live_rows()), (1, 3, 1));
}

#[test]
fn a_proxy_is_reborrowed_and_a_struct_is_viewed() {
    let bump = |body: BodyMut<'_>| *body.tag += 1;
    let mut body = BODY;
    let mut view = ViewMut::from_mut(&mut body);
    let mut proxy = view.at_mut(0);
    bump(proxy.as_row_mut());
    bump(proxy);
    assert_eq!(View::from_ref(&body).columns().tag, [3]);
}

#[test]
fn as_row_gives_two_invariant_proxies_one_lifetime() {
    fn larger_id(a: crate::PlainRef<'_>, b: crate::PlainRef<'_>) -> u32 {
        let larger = if a.id > b.id { a.as_row() } else { b.as_row() };
        *larger.id
    }
    let (_, rows) = crate::twins(3);
    assert_eq!(larger_id(rows.at(2), rows.at(1)), 2);
}
