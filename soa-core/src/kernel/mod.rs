//! What soa-gpu's row kernels need from this crate and from the derive. It is not public interface.

#![allow(missing_docs, clippy::missing_safety_doc)]

mod raw;
mod types;

pub use crate::loops::adapters::{Groups, Repeat};
pub use crate::loops::vectorised;
pub use raw::{RawView, fields, fields_mut};
pub use types::{Comparable, KernelType, Type, for_each_leaf};

/// The ways in which a kernel's parameter can be fed, as types.
pub mod kind {
    use core::marker::PhantomData;

    /// A number, an enum or a `pod` struct, the same for every row.
    pub struct Value<T>(PhantomData<T>);
    /// `N` of another kind.
    pub struct Array<K, const N: usize>(PhantomData<K>);
    /// `&T` or `&mut T`: one element of a slice for each row.
    pub struct Element<T, const MUT: bool>(PhantomData<T>);
    /// A proxy of each row.
    pub struct Row<T, const MUT: bool>(PhantomData<T>);
    /// A proxy of a collection's scalars.
    pub struct Scalars<T, const MUT: bool>(PhantomData<T>);
    /// A whole `&[T]`.
    pub struct Slice<T>(PhantomData<T>);
    /// A whole `View`.
    pub struct View<T>(PhantomData<T>);
    /// The end of a vector, which every row may append to.
    pub struct Appender<T>(PhantomData<T>);
    /// `C`, the columns of `T`, which only helpers take.
    pub struct Columns<T, C>(PhantomData<(T, C)>);
    /// Any other type that only helpers take.
    pub struct Other<T>(PhantomData<T>);
}

/// The operator traits, as types.
pub mod op {
    macro_rules! names {
        ($($name:ident)*) => { $(pub struct $name;)* };
    }
    names!(Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not);
}

/// A mutable proxy whose compound assignment with `Op` is that of its struct.
pub trait ForwardsAssign<Op>: crate::AsRowMut {}
