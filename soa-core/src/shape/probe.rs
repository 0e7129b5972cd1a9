//! Lets a field of a `pod` struct be a [`Leaf`] or, failing that, a `bytemuck::Pod`.
//!
//! Coherence forbids one trait with both blanket impls. So the derive names `Probe::<F>::VIA`, which
//! is the inherent constant where `F: Leaf` holds and the trait's constant elsewhere.

#![allow(missing_docs)]

use core::marker::PhantomData;

use super::{Field, Leaf, LeafType, Shape};
use crate::Soa;

pub struct Probe<F>(PhantomData<F>);
#[derive(Clone, Copy)]
pub struct ViaLeaf;
#[derive(Clone, Copy)]
pub struct ViaBytemuck;

impl<F: Leaf> Probe<F> {
    pub const VIA: ViaLeaf = ViaLeaf;
}

pub trait ViaBytemuckInstead {
    const VIA: ViaBytemuck = ViaBytemuck;
}

impl<F> ViaBytemuckInstead for Probe<F> {}

/// # Safety
///
/// As for [`Leaf`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a column of a `pod` struct",
    label = "not plain bytes",
    note = "a column holds numbers, `bool`, `DevicePtr`, arrays of those, an enum that derives `Leaf`, or a `bytemuck::Pod` type",
    note = "for a struct that derives `Soa`, add `#[soa(flatten)]`; for any other type, remove `pod`"
)]
pub unsafe trait PodColumn<Via> {
    const TYPE: &'static LeafType;
}

// SAFETY: the contracts are the same.
#[diagnostic::do_not_recommend]
unsafe impl<F: Leaf> PodColumn<ViaLeaf> for F {
    const TYPE: &'static LeafType = F::TYPE;
}

// SAFETY: `Pod` promises no padding, interior mutability or pointers, and that any bytes are valid.
#[diagnostic::do_not_recommend]
unsafe impl<F: bytemuck::Pod> PodColumn<ViaBytemuck> for F {
    const TYPE: &'static LeafType =
        &LeafType::Opaque { size: size_of::<F>(), align: align_of::<F>() };
}

/// A field of a `pod` struct that is one column.
pub const fn pod_field<F: PodColumn<Via>, Via: Copy>(
    name: &'static str,
    offset: usize,
    _: Via,
) -> Field {
    Field::new(name, offset, const { &Shape::of_leaf::<F>(F::TYPE) })
}

/// A field of any other struct that is one column.
pub const fn any_field<F>(name: &'static str, offset: usize) -> Field {
    Field::new(name, offset, const { &Shape::of_any::<F>() })
}

/// `Checked::<T>::CONSTANTS` evaluates those of `T` if it is `Soa`, and is no error if it is not.
pub struct Checked<T>(PhantomData<T>);

impl<T: Soa> Checked<T> {
    pub const CONSTANTS: () = {
        let _ = T::ALIGN;
    };
}

pub trait UncheckedInstead {
    const CONSTANTS: () = ();
}

impl<T> UncheckedInstead for Checked<T> {}
