//! 16-bit floats as leaves. Their description is two opaque bytes.

use half::{bf16, f16};

use crate::Leaf;
use crate::shape::LeafType;

macro_rules! halves {
    ($($ty:ty)*) => {$(
        // SAFETY: any two bytes are a valid value.
        unsafe impl Leaf for $ty {
            const TYPE: &'static LeafType =
                &LeafType::Opaque { size: size_of::<Self>(), align: align_of::<Self>() };
        }
        crate::__leaf_row!([] $ty);
        crate::__leaf_members!([] $ty);
    )*};
}

halves!(f16 bf16);
