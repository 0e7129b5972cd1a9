//! The twins of glam's operators and methods. `translate::glam` has the device side of each.

use glam::{
    DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, Quat,
    UVec2, UVec3, UVec4, Vec2, Vec3, Vec4,
};
use soa_core::__private::kernel::op;
use soa_core::glam as proxies;

use super::operators::Compute;
use super::sequences::Length;
use super::twins::twins;
use super::{Assign, Binary, Builtin, Called, Describe, Unary, builtin, finish};

/// The traits of this module, for a glob import that brings no names.
pub mod methods {
    pub use super::{
        AnyVector as _, FloatVector as _, FromColumns2 as _, FromColumns3 as _, FromColumns4 as _,
        Get as _, Plane as _, Quaternion as _, Set as _, Space as _, Vector2 as _, Vector3 as _,
        Vector4 as _,
    };
}

/// The operators that go component by component, as those of numbers do.
pub trait Componentwise {}

impl Componentwise for op::Add {}
impl Componentwise for op::Sub {}
impl Componentwise for op::Mul {}
impl Componentwise for op::Div {}

/// `left op right`, where `$components` gives the operands of each of `$vector`'s.
macro_rules! componentwise {
    ($vector:ident $number:ident [$($field:ident)*]) => {
        #[diagnostic::do_not_recommend]
        impl Length for $vector {
            #[inline(always)]
            fn element_count(&self) -> usize {
                self.to_array().len()
            }
        }

        componentwise!(@binary $vector $number $vector, $vector, |a, b| $(a.$field, b.$field);*);
        componentwise!(@binary $vector $number $vector, $number, |a, b| $(a.$field, b);*);
        componentwise!(@binary $vector $number $number, $vector, |a, b| $(a, b.$field);*);

        // SAFETY: the translator applies it to each component too.
        #[diagnostic::do_not_recommend]
        unsafe impl Unary<op::Neg> for $vector {
            type Output = Self;

            #[inline(always)]
            fn apply(self) -> Called<Self, impl Describe> {
                builtin((|| Ok(Self::new($(Compute::<op::Neg, ()>::compute(self.$field, ())?),*)))())
            }
        }

        componentwise!(@assign $vector $number $vector);
        componentwise!(@assign $vector $number $number);
    };
    (@binary $vector:ident $number:ident $left:ty, $right:ty, |$a:ident, $b:ident| $($x:expr, $y:expr);*) => {
        // SAFETY: as for `Neg`.
        #[diagnostic::do_not_recommend]
        unsafe impl<Op: Componentwise> Binary<Op, $right> for $left
        where
            $number: Compute<Op, $number>,
        {
            type Output = $vector;

            #[inline(always)]
            fn apply(self, $b: $right) -> Called<$vector, impl Describe> {
                let $a = self;
                builtin((|| Ok($vector::new($(Compute::<Op, $number>::compute($x, $y)?),*)))())
            }
        }
    };
    (@assign $vector:ident $number:ident $right:ty) => {
        // SAFETY: as for `Neg`.
        #[diagnostic::do_not_recommend]
        unsafe impl<Op: Componentwise> Assign<Op, $right> for $vector
        where
            $number: Compute<Op, $number>,
        {
            #[inline(always)]
            fn apply(&mut self, right: $right) -> Called<(), impl Describe> {
                builtin(finish(Binary::<Op, _>::apply(*self, right)).map(|value| *self = value))
            }
        }
    };
}

/// Products that glam computes as a whole.
macro_rules! products {
    ($($left:ident * $right:ident),*) => {$(
        // SAFETY: glam.cuh has this product.
        #[diagnostic::do_not_recommend]
        unsafe impl Binary<op::Mul, $right> for $left {
            type Output = $right;

            #[inline(always)]
            fn apply(self, right: $right) -> Called<$right, impl Describe> {
                builtin(Ok(self * right))
            }
        }
    )*};
}

products! {
    Mat2 * Vec2, Mat3 * Vec3, Mat4 * Vec4, DMat2 * DVec2, DMat3 * DVec3, DMat4 * DVec4,
    Mat2 * Mat2, Mat3 * Mat3, Mat4 * Mat4, DMat2 * DMat2, DMat3 * DMat3, DMat4 * DMat4,
    Quat * Vec3, DQuat * DVec3
}

/// What the vectors of each number have, by the prefix of their names.
macro_rules! vectors {
    ($($number:ident: $two:ident $three:ident $four:ident),*) => {
        $(
            componentwise!($two $number [x y]);
            componentwise!($three $number [x y z]);
            componentwise!($four $number [x y z w]);
        )*
        twins! {
            AnyVector [] [type Number; type Array;] : [Sized] for $(
                [] $two { type Number = $number; type Array = [$number; 2]; }
                [] $three { type Number = $number; type Array = [$number; 3]; }
                [] $four { type Number = $number; type Array = [$number; 4]; }
            )*;
            {
                splat(value: Self::Number) -> Self = Ok(Self::splat(value));
                from_array(array: Self::Array) -> Self = Ok(Self::from_array(array));
                to_array(&self) -> Self::Array = Ok(self.to_array());
            }
        }
        twins! {
            Vector2 [] [type Longer;] : [AnyVector] for $([] $two { type Longer = $three; })*;
            {
                new(x: Self::Number, y: Self::Number) -> Self = Ok(Self::new(x, y));
                extend(self, z: Self::Number) -> Self::Longer;
            }
        }
        twins! {
            Vector3 [] [type Shorter; type Longer;] : [AnyVector] for
                $([] $three { type Shorter = $two; type Longer = $four; })*;
            {
                new(x: Self::Number, y: Self::Number, z: Self::Number) -> Self = Ok(Self::new(x, y, z));
                truncate(self) -> Self::Shorter;
                extend(self, w: Self::Number) -> Self::Longer;
            }
        }
        twins! {
            Vector4 [] [type Shorter;] : [AnyVector] for $([] $four { type Shorter = $three; })*;
            {
                new(x: Self::Number, y: Self::Number, z: Self::Number, w: Self::Number) -> Self =
                    Ok(Self::new(x, y, z, w));
                truncate(self) -> Self::Shorter;
            }
        }
    };
}

vectors!(f32: Vec2 Vec3 Vec4, f64: DVec2 DVec3 DVec4, i32: IVec2 IVec3 IVec4, u32: UVec2 UVec3 UVec4);

twins! {
    FloatVector [] [] : [AnyVector] for [] Vec2 {} [] Vec3 {} [] Vec4 {} [] DVec2 {} [] DVec3 {} [] DVec4 {};
    {
        dot(self, b: Self) -> Self::Number;
        length(self) -> Self::Number;
        length_squared(self) -> Self::Number;
        length_recip(self) -> Self::Number;
        distance(self, b: Self) -> Self::Number;
        distance_squared(self, b: Self) -> Self::Number;
        normalize(self) -> Self;
        normalize_or(self, otherwise: Self) -> Self;
        normalize_or_zero(self) -> Self;
        try_normalize(self) -> Option<Self>;
        min(self, b: Self) -> Self;
        max(self, b: Self) -> Self;
        // glam's own can assert that the bounds are in order.
        clamp(self, low: Self, high: Self) -> Self = Ok(self.max(low).min(high));
        abs(self) -> Self;
        floor(self) -> Self;
        recip(self) -> Self;
        lerp(self, b: Self, s: Self::Number) -> Self;
        is_finite(self) -> bool;
    }
}

twins! {
    Plane [] [] : [AnyVector] for [] Vec2 {} [] DVec2 {};
    {
        perp(self) -> Self;
        perp_dot(self, b: Self) -> Self::Number;
    }
}

twins! {
    Space [] [] : [Sized] for [] Vec3 {} [] DVec3 {};
    { cross(self, b: Self) -> Self; }
}

/// The conversions between the vectors of one length, each of which casts every component.
macro_rules! casts {
    ($($name:ident $method:ident $to:ident: $($from:ident)*;)*) => {
        $(twins! { $name [] [] : [Sized] for $([] $from {})*; { $method(self) -> $to; } })*

        /// The traits of the conversions, for a glob import that brings no names.
        pub mod casts {
            pub use super::{$($name as _),*};
        }
    };
}

casts! {
    AsVec2 as_vec2 Vec2: DVec2 IVec2 UVec2; AsDVec2 as_dvec2 DVec2: Vec2 IVec2 UVec2;
    AsIVec2 as_ivec2 IVec2: Vec2 DVec2 UVec2; AsUVec2 as_uvec2 UVec2: Vec2 DVec2 IVec2;
    AsVec3 as_vec3 Vec3: DVec3 IVec3 UVec3; AsDVec3 as_dvec3 DVec3: Vec3 IVec3 UVec3;
    AsIVec3 as_ivec3 IVec3: Vec3 DVec3 UVec3; AsUVec3 as_uvec3 UVec3: Vec3 DVec3 IVec3;
    AsVec4 as_vec4 Vec4: DVec4 IVec4 UVec4; AsDVec4 as_dvec4 DVec4: Vec4 IVec4 UVec4;
    AsIVec4 as_ivec4 IVec4: Vec4 DVec4 UVec4; AsUVec4 as_uvec4 UVec4: Vec4 DVec4 IVec4;
}

twins! {
    FromColumns2 [] [type Column;] : [Sized] for
        [] Mat2 { type Column = Vec2; } [] DMat2 { type Column = DVec2; };
    {
        from_cols(x: Self::Column, y: Self::Column) -> Self = Ok(Self::from_cols(x, y));
        transpose(&self) -> Self = Ok(self.transpose());
        mul_vec2(&self, b: Self::Column) -> Self::Column = Ok(self.mul_vec2(b));
    }
}

twins! {
    FromColumns3 [] [type Column;] : [Sized] for
        [] Mat3 { type Column = Vec3; } [] DMat3 { type Column = DVec3; };
    {
        from_cols(x: Self::Column, y: Self::Column, z: Self::Column) -> Self = Ok(Self::from_cols(x, y, z));
        transpose(&self) -> Self = Ok(self.transpose());
        mul_vec3(&self, b: Self::Column) -> Self::Column = Ok(self.mul_vec3(b));
    }
}

twins! {
    FromColumns4 [] [type Column; type Point;] : [Sized] for
        [] Mat4 { type Column = Vec4; type Point = Vec3; } [] DMat4 { type Column = DVec4; type Point = DVec3; };
    {
        from_cols(x: Self::Column, y: Self::Column, z: Self::Column, w: Self::Column) -> Self =
            Ok(Self::from_cols(x, y, z, w));
        transpose(&self) -> Self = Ok(self.transpose());
        mul_vec4(&self, b: Self::Column) -> Self::Column = Ok(self.mul_vec4(b));
        transform_point3(&self, b: Self::Point) -> Self::Point = Ok(self.transform_point3(b));
        transform_vector3(&self, b: Self::Point) -> Self::Point = Ok(self.transform_vector3(b));
    }
}

twins! {
    Quaternion [] [type Number; type Point;] : [Sized] for
        [] Quat { type Number = f32; type Point = Vec3; } [] DQuat { type Number = f64; type Point = DVec3; };
    {
        from_xyzw(x: Self::Number, y: Self::Number, z: Self::Number, w: Self::Number) -> Self =
            Ok(Self::from_xyzw(x, y, z, w));
        mul_vec3(self, b: Self::Point) -> Self::Point;
    }
}

macro_rules! proxies {
    ($($name:ident)*) => {
        pastey::paste! {
            twins! {
                Get [] [type Value;] for $(
                    [] proxies::[<$name Ref>]<'_> { type Value = $name; }
                    [] proxies::[<$name Mut>]<'_> { type Value = $name; }
                )*;
                { get(&self) -> Self::Value = Ok(self.get()); }
            }
            twins! {
                Set [] [] : [Get] for $([] proxies::[<$name Mut>]<'_> {})*;
                { set(&mut self, value: Self::Value) -> () = { self.set(value); Ok(()) }; }
            }
        }
    };
}

proxies! {
    Vec2 Vec3 Vec4 DVec2 DVec3 DVec4 IVec2 IVec3 IVec4 UVec2 UVec3 UVec4
    Quat DQuat Mat2 Mat3 Mat4 DMat2 DMat3 DMat4
}
