#![doc = include_str!("glam.md")]
// With `crate = crate`, rustc takes the imports in the generated code for ours.
#![allow(unused_imports)]

use glam::{
    DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, Quat,
    UVec2, UVec3, UVec4, Vec2, Vec3, Vec4,
};

use crate::{AsRow, AsRowMut};

/// Describes types whose components lie in order, whether as fields or in a SIMD register.
macro_rules! flatten {
    ($constructor:ident $fields:tt $derives:tt: $($name:ident $shared:ident $mutable:ident of $part:ty),*) => {$(
        flatten!(@one $constructor $fields $derives $name $shared $mutable $part);
    )*};
    (@one $constructor:ident [$($field:ident)*] [$($derive:ident)*] $name:ident $shared:ident $mutable:ident $part:ty) => {
        const _: () = assert!(size_of::<$name>() == [$(stringify!($field)),*].len() * size_of::<$part>());

        soa_core_derive::foreign! {
            $constructor
            #[soa(crate = crate, pod, derive(Debug, PartialEq, AddAssign, SubAssign, MulAssign, DivAssign $(, $derive)*))]
            pub struct $name { $(#[soa(flatten)] pub $field: $part),* }
        }

        impl $shared<'_> {
            /// The value.
            #[inline(always)]
            pub fn get(&self) -> $name {
                self.to_row()
            }
        }

        impl $mutable<'_> {
            /// The value.
            #[inline(always)]
            pub fn get(&self) -> $name {
                self.to_row()
            }

            /// Stores a value.
            #[inline(always)]
            pub fn set(&mut self, value: $name) {
                self.set_row(value);
            }
        }
    };
}

flatten!(new [x y] []: Vec2 Vec2Ref Vec2Mut of f32, DVec2 DVec2Ref DVec2Mut of f64);
flatten!(new [x y z] []: Vec3 Vec3Ref Vec3Mut of f32, DVec3 DVec3Ref DVec3Mut of f64);
flatten!(new [x y z w] []: Vec4 Vec4Ref Vec4Mut of f32, DVec4 DVec4Ref DVec4Mut of f64);
flatten!(new [x y] [Eq Hash]: IVec2 IVec2Ref IVec2Mut of i32, UVec2 UVec2Ref UVec2Mut of u32);
flatten!(new [x y z] [Eq Hash]: IVec3 IVec3Ref IVec3Mut of i32, UVec3 UVec3Ref UVec3Mut of u32);
flatten!(new [x y z w] [Eq Hash]: IVec4 IVec4Ref IVec4Mut of i32, UVec4 UVec4Ref UVec4Mut of u32);
flatten!(from_xyzw [x y z w] []: Quat QuatRef QuatMut of f32, DQuat DQuatRef DQuatMut of f64);
flatten!(from_cols [x_axis y_axis] []: Mat2 Mat2Ref Mat2Mut of Vec2, DMat2 DMat2Ref DMat2Mut of DVec2);
flatten!(from_cols [x_axis y_axis z_axis] []: Mat3 Mat3Ref Mat3Mut of Vec3, DMat3 DMat3Ref DMat3Mut of DVec3);
flatten!(from_cols [x_axis y_axis z_axis w_axis] []: Mat4 Mat4Ref Mat4Mut of Vec4, DMat4 DMat4Ref DMat4Mut of DVec4);
