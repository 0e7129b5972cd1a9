//! The types that a `pod` struct can store in a column.

use core::marker::PhantomData;

use super::{LeafType, Number};

/// A type whose values are plain bytes, with a C++ twin.
///
/// It is implemented for numbers, `bool`, [`DevicePtr`](crate::DevicePtr), `PhantomData` and arrays of
/// leaves, and can be derived for fieldless enums. A `pod` struct also takes any `bytemuck::Pod` type.
///
/// # Safety
///
/// - The type has no padding, no interior mutability and no pointer that safe code follows.
/// - `TYPE` has the type's size, and every byte pattern that it allows is a valid value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Leaf`",
    note = "leaves are numbers, `bool`, `DevicePtr`, arrays of leaves, and enums that derive `Leaf`"
)]
pub unsafe trait Leaf: Copy {
    /// The description of the type.
    const TYPE: &'static LeafType;
}

macro_rules! numbers {
    ($($kind:ident: $($ty:ty)*;)*) => {$($(
        // SAFETY: any bytes of its size are a valid number.
        unsafe impl Leaf for $ty {
            const TYPE: &'static LeafType = &LeafType::Number(Number::$kind(size_of::<$ty>()));
        }
        crate::__leaf_row!([] $ty);
    )*)*};
}

numbers! {
    Unsigned: u8 u16 u32 u64 u128 usize;
    Signed: i8 i16 i32 i64 i128 isize;
    Float: f32 f64;
}

// SAFETY: `LeafType::Bool` allows one byte that is 0 or 1.
unsafe impl Leaf for bool {
    const TYPE: &'static LeafType = &LeafType::Bool;
}
crate::__leaf_row!([] bool);

// SAFETY: an array is its elements with nothing between them.
unsafe impl<T: Leaf, const N: usize> Leaf for [T; N] {
    const TYPE: &'static LeafType = &LeafType::Array { element: T::TYPE, len: N };
}

// SAFETY: it has no bytes, and anyone can make one.
unsafe impl<T: ?Sized> Leaf for PhantomData<T> {
    const TYPE: &'static LeafType = &LeafType::Opaque { size: 0, align: 1 };
}
