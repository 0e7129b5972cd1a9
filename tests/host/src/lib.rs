//! What the tests under `tests/` need from another crate, and the code samples of the manual.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/containers.md")]
struct Containers;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bulk.md")]
struct Bulk;

/// A row that tests flatten from outside its crate.
#[derive(soa_core::Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod)]
#[non_exhaustive]
pub struct Foreign {
    /// A public field.
    pub open: u16,
    closed: u64,
}

impl Foreign {
    /// A row with `value` in both fields.
    pub fn new(value: u16) -> Self {
        Self { open: value, closed: value.into() }
    }
}
