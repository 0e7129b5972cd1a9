#![doc = include_str!("ndarray.md")]

use ndarray::{ArrayViewD, ArrayViewMutD, IxDyn, ShapeBuilder, StrideShape};

pub use super::strided::MemberError;
use super::strided::{OneBuffer, Strided};
use crate::Leaf;
use crate::kernel::RawView;

/// The member at `path`, such as `energy`, `cov` or `pos.x`, whose elements are `E`.
///
/// # Errors
///
/// If there is no such member, or its elements are not all `E`.
pub fn view<'a, E: Leaf>(
    rows: &'a impl OneBuffer,
    path: &str,
) -> Result<ArrayViewD<'a, E>, MemberError> {
    let (shape, start) = locate(rows, path)?;
    // SAFETY: the elements are valid, lie in one allocation, and are shared for `'a`.
    Ok(unsafe { ArrayViewD::from_shape_ptr(shape, start) })
}

/// The mutable form of [`view`].
pub fn view_mut<'a, E: Leaf>(
    rows: &'a mut impl OneBuffer,
    path: &str,
) -> Result<ArrayViewMutD<'a, E>, MemberError> {
    let (shape, start) = locate(rows, path)?;
    // SAFETY: the elements are valid and distinct, lie in one allocation, and are borrowed
    // exclusively for `'a`. Any valid leaves make a `pod` row.
    Ok(unsafe { ArrayViewMutD::from_shape_ptr(shape, start) })
}

fn locate<E: Leaf>(
    rows: &impl OneBuffer,
    path: &str,
) -> Result<(StrideShape<IxDyn>, *mut E), MemberError> {
    let member = Strided::of(RawView::of(rows), path)?;
    if !member.element.is::<E>() {
        return Err(member.wrong_type(path, core::any::type_name::<E>()));
    }
    let sizes = IxDyn(&member.sizes);
    // ndarray may step along the other axes of an empty array, so it chooses those strides itself.
    let empty = member.sizes.contains(&0);
    let shape = if empty { sizes.into() } else { sizes.strides(IxDyn(&member.strides)) };
    Ok((shape, member.start.as_ptr().cast()))
}
