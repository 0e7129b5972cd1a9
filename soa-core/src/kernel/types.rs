//! The types that a row kernel can hold.

use super::kind;
use crate::shape::{Kind, Shape};
use crate::{DevicePtr, Leaf, PodRow, View};

#[derive(Clone, Copy, Debug)]
pub enum Type {
    /// A leaf or a `pod` struct.
    Value(&'static Shape),
    Array(&'static Type, usize),
    Tuple(&'static [&'static Type]),
    Option(&'static Type),
    Reference {
        target: &'static Type,
        mutable: bool,
    },
    /// A reference to a slice.
    Slice(&'static Type),
    Row {
        shape: &'static Shape,
        mutable: bool,
        scalars: bool,
    },
    Columns(&'static Shape),
    View(&'static Shape),
    /// A number that every row may change.
    Atomic(&'static Type),
    /// The end of a vector of this shape.
    Appender(&'static Shape),
}

/// # Safety
///
/// `TYPE` and `Kind` describe `Self`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use the type `{Self}`",
    note = "it can use numbers, `bool`, `DevicePtr`, arrays, tuples, `Option`, references, slices and views",
    note = "for a struct, add `#[derive(Soa)]` and `#[soa(pod)]`; for an enum, `#[derive(Leaf)]`"
)]
pub unsafe trait KernelType: Sized {
    const TYPE: &'static Type;
    type Kind;

    /// Gives the bytes of each leaf in order. An `Option` starts with a `bool`, and a slice with its length.
    fn leaves(&self, out: &mut dyn FnMut(&[u8])) {
        if let Type::Value(shape) = Self::TYPE {
            let value = core::ptr::from_ref(self).cast::<u8>();
            // SAFETY: each leaf lies within the value, and has no padding.
            let bytes = |at, size| unsafe { core::slice::from_raw_parts(value.add(at), size) };
            for_each_leaf(shape, 0, &mut |at, size| out(bytes(at, size)));
        }
    }
}

/// Visits the offset and size of each leaf of a value that starts at `offset`.
pub fn for_each_leaf(shape: &Shape, offset: usize, visit: &mut impl FnMut(usize, usize)) {
    match shape.kind() {
        Kind::Leaf(_) => visit(offset, shape.size()),
        Kind::Array { element, len } => {
            (0..len).for_each(|i| for_each_leaf(element, offset + i * element.size(), visit))
        }
        Kind::Struct { fields, .. } => {
            fields.iter().for_each(|field| for_each_leaf(field.shape, offset + field.offset, visit))
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot compare values of type `{Self}`",
    note = "it compares numbers, `bool`, `DevicePtr` and enums; compare other values part by part, or use `match`"
)]
pub trait Comparable {
    /// What it is compared as: itself, what it refers to, or each of its components.
    type Base: Leaf;
}

impl<T: Comparable> Comparable for &T {
    type Base = T::Base;
}

impl<T: Comparable> Comparable for &mut T {
    type Base = T::Base;
}

#[cfg(feature = "glam")]
const _: () = {
    macro_rules! by_components {
        ($($base:ty: $($name:ident)*;)*) => {$($(
            #[diagnostic::do_not_recommend]
            impl Comparable for glam::$name {
                type Base = $base;
            }
        )*)*};
    }
    by_components! {
        f32: Vec2 Vec3 Vec4 Quat Mat2 Mat3 Mat4; f64: DVec2 DVec3 DVec4 DQuat DMat2 DMat3 DMat4;
        i32: IVec2 IVec3 IVec4; u32: UVec2 UVec3 UVec4;
    }
};

#[doc(hidden)]
#[macro_export]
macro_rules! __kernel_leaf {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        // SAFETY: it is a leaf.
        unsafe impl<$($generics)*> $crate::__private::kernel::KernelType for $ty {
            const TYPE: &'static $crate::__private::kernel::Type =
                &$crate::__private::kernel::Type::Value(<Self as $crate::Soa>::SHAPE);
            type Kind = $crate::__private::kernel::kind::Value<Self>;
        }

        impl<$($generics)*> $crate::__private::kernel::Comparable for $ty {
            type Base = Self;
        }
    )*};
}

__kernel_leaf! {
    [] u8, [] u16, [] u32, [] u64, [] u128, [] usize, [] i8, [] i16, [] i32, [] i64, [] i128, [] isize,
    [] f32, [] f64, [] bool, [T: Leaf] DevicePtr<T>
}

macro_rules! kernel_types {
    ($([$($generics:tt)*] $ty:ty: $kind:ty = $described:expr, |$this:pat_param, $out:pat_param| $leaves:expr;)*) => {$(
        // SAFETY: each line below describes its own type.
        unsafe impl<$($generics)*> KernelType for $ty {
            const TYPE: &'static Type = &$described;
            type Kind = $kind;

            fn leaves(&self, $out: &mut dyn FnMut(&[u8])) {
                let $this = self;
                $leaves
            }
        }
    )*};
}

fn list<T: KernelType>(length: &[u8], values: &[T], out: &mut dyn FnMut(&[u8])) {
    out(length);
    values.iter().for_each(|value| value.leaves(out));
}

kernel_types! {
    [T: KernelType, const N: usize] [T; N]: kind::Array<T::Kind, N> = Type::Array(T::TYPE, N),
        |values, out| list(&[], values, out);
    [T: KernelType] Option<T>: kind::Other<Self> = Type::Option(T::TYPE),
        |value, out| list(&[value.is_some().into()], value.as_slice(), out);
    [T: KernelType] &T: kind::Element<T, false> = Type::Reference { target: T::TYPE, mutable: false },
        |value, out| T::leaves(value, out);
    [T: KernelType] &mut T: kind::Element<T, true> = Type::Reference { target: T::TYPE, mutable: true }, |_, _| ();
    [T: KernelType] &[T]: kind::Slice<T> = Type::Slice(T::TYPE),
        |values, out| list(&(values.len() as u64).to_le_bytes(), values, out);
    [T: KernelType] &mut [T]: kind::Other<Self> = Type::Slice(T::TYPE), |_, _| ();
    [T: PodRow] View<'_, T>: kind::View<T> = Type::View(T::SHAPE), |_, _| ();
    [] (): kind::Other<Self> = Type::Tuple(&[]), |_, _| ();
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        #[allow(non_snake_case)]
        const _: () = {
            kernel_types! {
                [$first: KernelType, $($rest: KernelType),*] ($first, $($rest),*): kind::Other<Self> =
                    Type::Tuple(&[$first::TYPE, $($rest::TYPE),*]),
                    |($first, $($rest),*), out| { $first.leaves(out); $($rest.leaves(out);)* };
            }
        };
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);
