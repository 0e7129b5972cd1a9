//! Structs that the derive must accept, with no warning.

#![forbid(unsafe_code)]
#![deny(
    warnings,
    missing_docs,
    missing_debug_implementations,
    unused_qualifications,
    unused_lifetimes
)]
#![deny(unreachable_pub, unused_results, clippy::pedantic)]

mod field_types;
mod names;
mod shapes;

use soa_core::{Soa, SoaArray, SoaVec};

/// Takes `row` through both containers and back.
fn round_trip<T: Soa>(row: T) -> T {
    let mut rows = SoaVec::new();
    rows.push(row);
    let [row] = SoaArray::new([rows.remove(0)]).into_array();
    row
}

/// A public row, so that its proxies are public too.
#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod, derive(Debug, PartialEq, PartialOrd, AddAssign, Serialize, Deserialize))]
pub struct Exported {
    /// A public field.
    pub open: f32,
    closed: u8,
}

macro_rules! pair {
    ($element:ty) => {
        [$element; 2]
    };
}

#[derive(Clone, Debug)]
struct Private(u8);

/// A public row whose field types are macros.
#[derive(Soa)]
#[soa(derive(Clone, Debug))]
#[allow(missing_debug_implementations)]
pub struct WithMacros<T> {
    /// A public field.
    #[soa(flatten)]
    pub open: pair!(T),
    closed: pair!(Private),
}

impl std::ops::AddAssign<f32> for Exported {
    fn add_assign(&mut self, more: f32) {
        self.open += more;
    }
}

#[test]
fn a_public_row_raises_no_warning() {
    let row = Exported { open: 1.0, closed: 2 };
    assert_eq!(round_trip(row), row);
}
