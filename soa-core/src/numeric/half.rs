//! 16-bit floats as leaves.

use half::{bf16, f16};

use crate::Leaf;
use crate::shape::{LeafType, Number};

macro_rules! halves {
    ($($ty:ty: $kind:ident),*) => {$(
        // SAFETY: it is that kind of number, and any two bytes are a valid value.
        unsafe impl Leaf for $ty {
            const TYPE: &'static LeafType = &LeafType::Number(Number::$kind(size_of::<Self>()));
        }
        crate::__leaf_row!([] $ty);
        crate::__leaf_members!([] $ty);
        crate::__kernel_leaf!([] $ty);
    )*};
}

halves!(f16: Float, bf16: BrainFloat);
