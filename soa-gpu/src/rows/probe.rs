//! Learns types from rustc, through a copy of the body that is type-checked and never run.

#![allow(missing_docs)]

use std::any::type_name;
use std::cmp::Ordering;
use std::marker::PhantomData;

use soa_core::__private::kernel::{Comparable, KernelType, Type};
use soa_core::Leaf;
use soa_core::shape::LeafType;

use super::native::{Builtin, Called, Describe, Outcome};
use super::tree::{Callee, Expr};

pub fn never() -> ! {
    unreachable!("a probe is never run")
}

pub fn any<T>() -> T {
    never()
}

pub fn type_of<T: KernelType>() -> &'static Type {
    T::TYPE
}

/// Says that a function and its twin have the same result.
pub fn same<R, D>(_: R, twin: Called<R, D>) -> Called<R, D> {
    twin
}

/// Holds a type. The probe ties it to a value, and the tree reads it.
pub struct Slot<T>(PhantomData<fn() -> T>);

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<T> {}

impl<T> Slot<T> {
    #[allow(clippy::new_without_default)]
    #[inline(always)]
    pub const fn new() -> Self {
        Self(PhantomData)
    }

    #[inline(always)]
    pub fn tie(self, value: T) -> T {
        value
    }

    pub fn get(self) -> T {
        never()
    }

    pub fn ty(self) -> &'static Type
    where
        T: KernelType,
    {
        T::TYPE
    }

    pub fn constant(self, value: T) -> Expr
    where
        T: KernelType,
    {
        let mut bytes = Vec::new();
        value.leaves(&mut |leaf| bytes.extend(leaf));
        Expr::Constant(T::TYPE, bytes)
    }

    /// `call`, if `T` is the function that the struct named `marked` was made for. A plain function
    /// can hide a marked one that came through a glob import, and leave its struct in scope.
    pub fn if_marked(self, marked: &str, call: Expr) -> Expr {
        let called = type_name::<T>();
        match called.strip_prefix(marked) {
            Some(rest) if rest.is_empty() || rest.starts_with('<') => call,
            _ => Expr::Refused(format!(
                "it calls `{called}`, which hides `{marked}`; mark it with `#[kernel]`, or rename it"
            )),
        }
    }
}

impl<R, D> Slot<Called<R, D>> {
    pub fn callee(self) -> Callee
    where
        R: KernelType,
        D: Describe,
    {
        Callee { output: R::TYPE, marked: D::marked() }
    }
}

impl<T> Slot<Outcome<T>> {
    pub fn success(self) -> &'static Type
    where
        T: KernelType,
    {
        T::TYPE
    }
}

impl<L, R> Slot<(&L, &R)> {
    pub fn equality(self, symbol: &'static str, left: Box<Expr>, right: Box<Expr>) -> Expr
    where
        L: Comparable<Base: PartialEq>,
        R: Comparable<Base = L::Base>,
    {
        let agrees = |a: &L::Base, b: &L::Base, order: Ordering| {
            (a.eq(b), a.ne(b)) == (order.is_eq(), order.is_ne())
        };
        comparison(agrees, Expr::Compare(symbol, left, right))
    }

    pub fn order(self, symbol: &'static str, left: Box<Expr>, right: Box<Expr>) -> Expr
    where
        L: Comparable<Base: PartialOrd>,
        R: Comparable<Base = L::Base>,
    {
        let agrees = |a: &L::Base, b: &L::Base, order: Ordering| {
            [a < b, a <= b, a > b, a >= b]
                == [order.is_lt(), order.is_le(), order.is_gt(), order.is_ge()]
        };
        comparison(agrees, Expr::Compare(symbol, left, right))
    }
}

/// A device compares enums by their discriminants, so this tries the type's own operator on each pair.
fn comparison<T: Leaf>(agrees: impl Fn(&T, &T, Ordering) -> bool, compare: Expr) -> Expr {
    let LeafType::Enum { name, variants, .. } = T::TYPE else { return compare };
    // SAFETY: the low bytes of a discriminant, which come first, are a value of the enum.
    let value = |discriminant: i128| unsafe { std::mem::transmute_copy::<i128, T>(&discriminant) };
    let values = || variants.iter().map(|it| (it.value, value(it.value)));
    if values().all(|(i, a)| values().all(|(j, b)| agrees(&a, &b, i.cmp(&j)))) {
        return compare;
    }
    Expr::Refused(format!(
        "`{name}` has a comparison of its own, which a device cannot run; derive it, or use `match`"
    ))
}

impl<'a, T: ?Sized> Slot<&&'a T> {
    pub fn peeled(self) -> &'a T {
        never()
    }
}

impl<'a, T: ?Sized> Slot<&&'a mut T> {
    pub fn peeled(self) -> &'a T {
        never()
    }
}

/// Gives `peeled` to the slots of receivers that are not references.
pub trait Peeled<T> {
    fn peeled(&self) -> T {
        never()
    }
}

impl<T> Peeled<T> for Slot<T> {}

pub trait FloatReference: Sized {}

impl FloatReference for &f32 {}
impl FloatReference for &f64 {}
impl FloatReference for &mut f32 {}
impl FloatReference for &mut f64 {}

/// Stands in for the struct of a function that has none.
pub struct Unmarked {}

#[diagnostic::on_unimplemented(
    message = "a kernel calls a function that is not marked",
    label = "not marked with `#[kernel]`",
    note = "mark it if it is yours; if not, write out what it does, as in `a.max(b)` or `(a, b) = (b, a)`"
)]
pub trait IsMarked {}

macro_rules! stand_ins {
    ($($arity:literal($($argument:ident)*))*) => {
        pastey::paste! {
            #[allow(clippy::too_many_arguments)]
            impl Unmarked {
                $(pub fn [<twin_ $arity>]<R: IsMarked>($($argument: impl Sized),*) -> Called<R, Builtin> {
                    never()
                })*
            }
        }
    };
}

stand_ins! {
    0() 1(_a) 2(_a _b) 3(_a _b _c) 4(_a _b _c _d) 5(_a _b _c _d _e) 6(_a _b _c _d _e _f)
    7(_a _b _c _d _e _f _g) 8(_a _b _c _d _e _f _g _h)
}
