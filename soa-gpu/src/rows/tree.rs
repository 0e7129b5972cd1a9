//! A function's body, with the types that rustc gave it.

#![allow(missing_docs)]

use soa_core::__private::kernel::{KernelType, Type};

/// The number by which `return` names its target.
pub const FUNCTION: usize = 0;

#[derive(Clone)]
pub struct Function {
    pub types: Vec<&'static Type>,
    pub patterns: Vec<Pattern>,
    pub output: &'static Type,
    pub body: Expr,
}

/// A marked function: a name that differs for each instance, and its description.
pub type Marked = (&'static str, fn() -> Function);

#[derive(Clone, Copy)]
pub struct Callee {
    pub(super) output: &'static Type,
    /// `None` for a built-in operator or method.
    pub(super) marked: Option<Marked>,
}

/// A number that is unique in its function, and the user's name.
#[derive(Clone, Copy)]
pub struct Variable(pub usize, pub &'static str);

#[derive(Clone)]
pub enum Expr {
    /// The bytes are those of [`KernelType::leaves`].
    Constant(&'static Type, Vec<u8>),
    Local(Variable),
    Tuple(Vec<Expr>),
    /// An array, a tuple struct or a `Some`.
    Build(&'static Type, Vec<Expr>),
    Repeat(&'static Type, Box<Expr>),
    Struct(&'static Type, Vec<(&'static str, Expr)>, Option<Box<Expr>>),
    Cast(Box<Expr>, &'static Type),
    Field(Box<Expr>, &'static str),
    Index(Box<Expr>, Box<Expr>),
    /// `base[start..end]`, and whether the end is included.
    Part(Box<Expr>, Option<Box<Expr>>, Option<Box<Expr>>, bool),
    Deref(Box<Expr>),
    /// The place, and whether it is borrowed mutably.
    Borrow(Box<Expr>, bool),
    Assign(Box<Target>, Box<Expr>),
    /// `place += value`, with the name of the plain operator, and whether the place is evaluated first.
    Update(Callee, &'static str, bool, Box<Expr>, Box<Expr>),
    Compare(&'static str, Box<Expr>, Box<Expr>),
    /// `||` if the flag is true, and else `&&`.
    ShortCircuit(bool, Box<Expr>, Box<Expr>),
    /// A function, or an operator by the name of its trait.
    Call(Callee, &'static str, Vec<Expr>),
    Method(Callee, &'static str, Box<Expr>, Vec<Expr>),
    CallClosure(Variable, Vec<Expr>),
    Block(Vec<Statement>, Box<Expr>),
    Labelled(usize, Box<Expr>),
    If(Box<Branch>, Box<Expr>),
    Match(Box<Expr>, Vec<(Pattern, Branch)>),
    While(usize, Box<Branch>),
    For(usize, Pattern, Box<Items>, Box<Expr>),
    Break(usize, Box<Expr>),
    Continue(usize),
    Fail(&'static str),
    /// Code that compiles, but would not do on a device what it does in Rust.
    Refused(String),
}

impl Expr {
    pub const UNIT: Self = Self::Tuple(Vec::new());
}

#[derive(Clone)]
pub enum Statement {
    /// The pattern, the declared type, the value, and the `else`.
    Let(Pattern, Option<&'static Type>, Expr, Option<Expr>),
    Declare(Variable, &'static Type),
    Closure(usize, Function),
    Expr(Expr),
}

#[derive(Clone)]
pub enum Target {
    Nothing,
    Place(Expr),
    Parts(Vec<Target>),
}

#[derive(Clone)]
pub enum Test {
    True(Expr),
    Let(Pattern, Expr),
}

/// Tests, and what runs if all of them pass.
#[derive(Clone)]
pub struct Branch(pub Vec<Test>, pub Expr);

#[derive(Clone)]
pub enum Pattern {
    Any,
    Rest,
    None,
    Bind {
        variable: Variable,
        borrows: bool,
        copies: bool,
        inner: Box<Pattern>,
    },
    Equal(Limit),
    /// The start, the end, and whether the end is included.
    Range(Option<Limit>, Option<Limit>, bool),
    Deref(Box<Pattern>),
    /// A tuple, an array, a slice, a tuple struct or a `Some`.
    Parts(Vec<Pattern>),
    Fields(Vec<(&'static str, Pattern)>),
    Or(Vec<Pattern>),
}

/// The bits of a value in a pattern, to be cut to the size of what it is compared with.
#[derive(Clone, Copy)]
pub struct Limit(pub u128);

/// What a constant in a pattern can be.
#[diagnostic::on_unimplemented(
    message = "a kernel's patterns cannot compare a `{Self}`",
    note = "they compare integers, `bool`s and enums; test other values with `if`"
)]
pub trait Discrete {}

impl<T: soa_core::__private::kernel::Comparable<Base = T>> Discrete for T {}

impl Limit {
    pub fn constant<T: KernelType + Discrete>(value: T) -> Self {
        let mut bits = [0; 16];
        value.leaves(&mut |bytes| bits[..bytes.len()].copy_from_slice(bytes));
        Self(u128::from_le_bytes(bits))
    }
}

/// What a `for` loop runs over.
#[derive(Clone)]
pub enum Items {
    /// The start, the end, and whether the end is included.
    Range(Expr, Expr, bool),
    Of(Expr),
    /// `iter()` of a place, or `iter_mut()` if the flag is true.
    Borrowed(Expr, bool),
    Rev(Box<Items>),
    Enumerate(Box<Items>),
    Copied(Box<Items>),
    Zip(Box<Items>, Box<Items>),
    StepBy(Box<Items>, Expr),
    Skip(Box<Items>, Expr),
    Take(Box<Items>, Expr),
}

/// Constructors with the names of `Iterator`'s methods.
macro_rules! adapters {
    ($($method:ident $variant:ident($($argument:ident: $ty:ty)?))*) => {
        impl Items {
            $(pub fn $method(self $(, $argument: $ty)?) -> Self {
                Self::$variant(self.into() $(, $argument.into())?)
            })*
        }
    };
}

adapters! {
    rev Rev() enumerate Enumerate() copied Copied() zip Zip(other: Self)
    step_by StepBy(step: Expr) skip Skip(count: Expr) take Take(count: Expr)
}
