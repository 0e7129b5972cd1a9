//! What the native copy of a kernel calls: arithmetic that wraps, and checks that return their failure.

#![allow(missing_docs, clippy::missing_safety_doc)]
// Each twin takes `self` as its method does.
#![allow(clippy::wrong_self_convention)]

mod builtins;
#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "half")]
mod halves;
mod numbers;
mod operators;
mod order;
mod sequences;
mod twins;

use std::marker::PhantomData;

pub use operators::{Assign, Binary, Unary, assign};
pub use order::{PlaceFirst, sides};
pub use sequences::{At, Part, length, owned_sequence, sequence, step};

use super::Cause;
use super::tree::{Function, Marked};

/// The twins of the standard methods, for a glob import that brings no names.
pub mod methods {
    pub use super::builtins::{
        AppenderMethods as _, AssociationMethods as _, AtomicMethods as _, ChainMethods as _,
        OptionMethods as _, PointerMethods as _, RowMethods as _, RowMutMethods as _,
        SliceMethods as _, ViewMethods as _,
    };
    #[cfg(feature = "glam")]
    pub use super::glam::{casts::*, methods::*};
    #[cfg(feature = "half")]
    pub use super::halves::HalfMethods as _;
    pub use super::numbers::{
        Conversions as _, FloatMethods as _, IntegerMethods as _, SignedMethods as _,
        UnsignedMethods as _,
    };
    pub use super::order::OtherSides as _;
}

pub type Outcome<T> = Result<T, Cause>;

/// The outcome of a call. Its type says which function was called.
pub struct Called<R, D>(Outcome<R>, PhantomData<D>);

#[inline(always)]
pub fn finish<R, D>(called: Called<R, D>) -> Outcome<R> {
    called.0
}

pub trait Describe: Copy {
    fn marked() -> Option<Marked>;
}

/// The translator knows it by its name.
#[derive(Clone, Copy)]
pub struct Builtin;

impl Describe for Builtin {
    fn marked() -> Option<Marked> {
        None
    }
}

#[inline(always)]
fn builtin<R>(outcome: Outcome<R>) -> Called<R, Builtin> {
    Called(outcome, PhantomData)
}

#[inline(always)]
fn require(condition: bool, cause: Cause) -> Outcome<()> {
    if condition { Ok(()) } else { Err(cause) }
}

/// `describe` must capture nothing, and must describe the function that gave `outcome`.
#[inline(always)]
pub unsafe fn called<R, F: Fn() -> Function + Copy>(
    outcome: Outcome<R>,
    _describe: F,
) -> Called<R, impl Describe + use<R, F>> {
    #[derive(Clone, Copy)]
    struct By<F>(F);

    impl<F: Fn() -> Function + Copy> Describe for By<F> {
        fn marked() -> Option<Marked> {
            const { assert!(size_of::<F>() == 0) };
            // SAFETY: a closure that captures nothing has one value, of no bytes.
            Some((std::any::type_name::<F>(), || unsafe { std::mem::zeroed::<F>() }()))
        }
    }

    Called::<R, By<F>>(outcome, PhantomData)
}
