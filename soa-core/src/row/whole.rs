//! Any value as a row of one column.

use core::ops::{Deref, DerefMut};

use crate::shape::Shape;

/// Keeps a value whole in one column, so that an array of any type can be flattened.
///
/// ```
/// use soa_core::{Soa, SoaVec, Whole};
///
/// #[derive(Soa)]
/// struct Route {
///     #[soa(flatten)]
///     ends: [Whole<String>; 2], // two columns of strings
/// }
///
/// let routes = SoaVec::from([Route { ends: ["Bern", "Lyon"].map(|end| Whole(end.into())) }]);
/// assert_eq!(routes.columns().ends[1][0].as_str(), "Lyon");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
#[repr(transparent)]
pub struct Whole<T>(pub T);

crate::__leaf_row!(@any [T] Whole<T>, Shape::of_any::<Self>());

impl<T> From<T> for Whole<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T> Deref for Whole<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Whole<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
