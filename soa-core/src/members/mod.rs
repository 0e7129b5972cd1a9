//! Generic code that walks the columns of a struct, by name and type.
//!
//! A visitor implements [`Visitor<F>`] for each type `F` that it can handle, and then walks any
//! struct whose columns have only such types.
//!
//! ```
//! use soa_core::members::Visitor;
//! use soa_core::shape::ColumnName;
//! use soa_core::{Soa, SoaVec};
//!
//! #[derive(Soa)]
//! struct Hit { #[soa(flatten)] pos: [f32; 2], layer: u8 }
//!
//! struct Sums(Vec<String>);
//!
//! impl<F: Copy + Into<f64>> Visitor<F> for Sums {
//!     fn visit(&mut self, name: ColumnName, column: &[F]) {
//!         let sum: f64 = column.iter().map(|&value| value.into()).sum();
//!         self.0.push(format!("{name} = {sum}"));
//!     }
//! }
//!
//! let hits = SoaVec::from([Hit { pos: [1.0, 2.0], layer: 3 }]);
//! let mut sums = Sums(Vec::new());
//! hits.visit_columns(&mut sums);
//! assert_eq!(sums.0, ["pos[0] = 1", "pos[1] = 2", "layer = 3"]);
//! ```
//!
//! Names and sizes alone are in the [`Shape`](crate::shape::Shape) of every struct.

#[doc(hidden)]
pub mod raw;

use crate::shape::ColumnName;
use crate::{Soa, SoaSlice};
use raw::Walk;

/// Reads columns of `F`. See [`SoaSlice::visit_columns`].
pub trait Visitor<F> {
    /// Called once for each column of this type.
    fn visit(&mut self, name: ColumnName, column: &[F]);
}

/// Changes columns of `F`. See [`SoaSlice::visit_columns_mut`].
pub trait VisitorMut<F> {
    /// Called once for each column of this type.
    fn visit_mut(&mut self, name: ColumnName, column: &mut [F]);
}

/// In a bound on [`Members`]: the visitor is a [`Visitor`].
#[derive(Debug)]
pub enum Shared {}

/// In a bound on [`Members`]: the visitor is a [`VisitorMut`].
#[derive(Debug)]
pub enum Mutable {}

/// A row whose every column `V` can visit.
///
/// The derive implements it for a struct that is `pod`, or else is not `non_exhaustive` and has
/// each field as visible as itself. The same must hold of its flattened members. So no generic
/// code can forge a private field.
///
/// # Safety
///
/// `walk` visits each leaf of the row once, in order, as its own type.
#[diagnostic::on_unimplemented(
    message = "generic code cannot reach the fields of `{Self}`",
    note = "it needs `#[derive(Soa)]`, and either `#[soa(pod)]` or every field as visible as the struct"
)]
pub unsafe trait Members<V, Access = Shared> {
    /// The walk must be at columns of this type, which may be borrowed as `Access` says.
    #[doc(hidden)]
    unsafe fn walk(at: &mut Walk, visitor: &mut V);
}

impl<T: Soa> SoaSlice<T> {
    /// Shows each column to `visitor`, in declaration order. See [`members`](self).
    #[inline]
    pub fn visit_columns<V>(&self, visitor: &mut V)
    where
        T: Members<V>,
    {
        // SAFETY: the walk is at the columns of `T`, which `self` shares.
        unsafe { T::walk(&mut Walk::new(self), visitor) }
    }

    /// The mutable form of [`visit_columns`](Self::visit_columns).
    pub fn visit_columns_mut<V>(&mut self, visitor: &mut V)
    where
        T: Members<V, Mutable>,
    {
        // SAFETY: the walk is at the columns of `T`, which `self` holds exclusively.
        unsafe { T::walk(&mut Walk::new(self), visitor) }
    }
}
