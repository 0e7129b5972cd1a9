//! Checked indices, and what a `for` loop can run over.

use soa_core::{Soa, View};

use super::{Cause, Outcome, require};

#[diagnostic::on_unimplemented(
    message = "a kernel cannot index a `{Self}`",
    note = "it indexes arrays and slices; for a row of a view, write `view.at(i)`"
)]
pub trait Length {
    fn element_count(&self) -> usize;
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot loop over a `{Self}`",
    note = "it loops over ranges, arrays, slices and views"
)]
pub trait Sequence {}

macro_rules! sequences {
    ($([$($generics:tt)*] $ty:ty, |$this:ident| $length:expr;)*) => {$(
        impl<$($generics)*> Length for $ty {
            #[inline(always)]
            fn element_count(&self) -> usize {
                let $this = self;
                $length
            }
        }
    )*};
}

sequences! {
    [T] [T], |slice| slice.len();
    [T, const N: usize] [T; N], |array| array.len();
    [S: Length + ?Sized] &S, |reference| S::element_count(reference);
    [S: Length + ?Sized] &mut S, |reference| S::element_count(reference);
}

impl<T> Sequence for [T] {}
impl<T, const N: usize> Sequence for [T; N] {}
impl<T: Soa> Sequence for View<'_, T> {}
impl<S: Sequence + ?Sized> Sequence for &S {}
impl<S: Sequence + ?Sized> Sequence for &mut S {}

#[inline(always)]
pub fn length<S: Length + ?Sized>(of: &S) -> usize {
    of.element_count()
}

pub fn sequence<S: Sequence + ?Sized>(it: &S) -> &S {
    it
}

#[inline(always)]
pub fn owned_sequence<S: Sequence>(it: S) -> S {
    it
}

#[inline(always)]
pub fn step(step: usize) -> Outcome<usize> {
    require(step != 0, Cause::STEP).map(|()| step)
}

pub struct At(pub usize);

impl At {
    #[inline(always)]
    pub fn check(self, len: usize) -> Outcome<usize> {
        require(self.0 < len, Cause::Index { index: self.0, len }).map(|()| self.0)
    }
}

/// The start, the end, and whether the end is included.
pub struct Part(pub Option<usize>, pub Option<usize>, pub bool);

impl Part {
    #[inline(always)]
    pub fn check(self, len: usize) -> Outcome<(usize, usize)> {
        let (start, end) =
            (self.0.unwrap_or(0), self.1.map_or(len, |end| end.saturating_add(self.2.into())));
        require(start <= end, Cause::RangeOrder { start, end })?;
        require(end <= len, Cause::RangeEnd { end, len }).map(|()| (start, end))
    }
}
