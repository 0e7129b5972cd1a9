//! What generated code and soa-gpu call. It can change in any release.

#![allow(missing_docs, clippy::missing_safety_doc)]

#[cfg(feature = "alloc")]
pub use crate::containers::advise_huge_pages;
pub use crate::layout::values::check_structs;
pub use crate::members::raw as members;
pub use crate::proxy::copy_pod;
pub use crate::row::capabilities::{Show, is_eq, is_eq_row, show_struct};
pub use crate::row::cursor::{Cursor, Pointer, Unpacker};
pub use crate::row::{Same, assert_zeroable, can_flatten, checked_align, pod_shape};
#[cfg(feature = "serde")]
pub use crate::serde::support as serde;
pub use crate::shape::probe::{
    Checked, Probe, UncheckedInstead, ViaBytemuckInstead, any_field, pod_field,
};

pub mod kernel {
    pub use crate::kernel::*;
}

// The derive writes each of these once for each field, and rustc resolves a function faster than
// a method.
macro_rules! steps {
    ($($step:ident<$($a:lifetime)?>($($value:ident: $ty:ty)?) -> $output:ty;)*) => {$(
        #[inline(always)]
        pub unsafe fn $step<$($a,)? F>(at: &mut Cursor $(, $value: $ty)?) -> $output {
            // SAFETY: the caller's promise, which is that of the method.
            unsafe { at.$step($($value)?) }
        }
    )*};
}

steps! {
    read<>() -> F;
    write<>(value: &F) -> ();
    row<'a>() -> &'a F;
    row_mut<'a>() -> &'a mut F;
    column<'a>() -> &'a [F];
    column_mut<'a>() -> &'a mut [F];
}

#[inline(always)]
pub fn unpack<F>(to: &mut Unpacker<'_>, column: &[F]) {
    to.unpack(column);
}

#[inline(always)]
pub fn unpack_mut<F>(to: &mut Unpacker<'_>, column: &mut [F]) {
    to.unpack_mut(column);
}
