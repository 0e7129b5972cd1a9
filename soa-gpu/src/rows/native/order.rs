//! The order in which `place += value` is evaluated.
//!
//! Rust takes the value first if both sides are numbers, and else the place. It decides by the types
//! as they are written, so a type parameter is no number. Method resolution sees types in that way too.

use std::marker::PhantomData;

use super::operators::Primitive;
use crate::rows::probe::Slot;
use crate::rows::tree::Expr;

pub struct PlaceFirst<const YES: bool>;

pub struct Sides<L, R>(PhantomData<(L, R)>);

#[inline(always)]
pub fn sides<L, R>(_: &L, _: &R) -> Sides<L, R> {
    Sides(PhantomData)
}

impl<L: Primitive, R: Primitive> Sides<L, R> {
    #[inline(always)]
    pub fn order_of_update(self) -> PlaceFirst<false> {
        PlaceFirst
    }
}

/// Applies where the inherent method does not.
pub trait OtherSides {
    #[inline(always)]
    fn order_of_update(&self) -> PlaceFirst<true> {
        PlaceFirst
    }
}

impl<L, R> OtherSides for Sides<L, R> {}

impl<const YES: bool> Slot<PlaceFirst<YES>> {
    #[inline(always)]
    pub fn place_first(self) -> bool {
        YES
    }

    /// `update`, unless its place comes first: one behind a call can be evaluated only after the value.
    pub fn if_value_first(self, update: Expr) -> Expr {
        let reason = "it updates the result of a call with an operator such as `+=`; bind that result with `let` first";
        if YES { Expr::Refused(reason.into()) } else { update }
    }
}
