//! What can be passed to a kernel.

use std::borrow::Cow;

use soa_core::shape::{Kind, LeafType, Shape};
use soa_core::{Leaf, PodRow, ScalarsOf};

use crate::tensor::{Element, TensorMap};
use crate::{Device, DeviceCollection};

/// The most arguments that a launch takes.
pub const MOST_ARGUMENTS: usize = 16;

/// One argument, with its type erased. It cannot be named or made outside this crate.
pub struct Erased<'a> {
    pub(super) ty: Type,
    pub(super) bytes: Cow<'a, [u8]>,
    /// Where its rows lie, and its scalars if they are borrowed separately.
    pub(super) devices: [Option<&'a Device>; 2],
}

#[derive(Clone, Copy)]
pub(super) enum Type {
    Value(&'static LeafType),
    Row(&'static Shape),
    Collection {
        /// `View`, `Live`, `Association` or `Chain`.
        template: &'static str,
        rows: &'static Shape,
        scalars: &'static Shape,
        mutable: bool,
    },
    /// The sizes of the tile are followed by zeros.
    Tensor {
        element: &'static LeafType,
        tile: [u32; 5],
        mutable: bool,
    },
}

impl Type {
    /// A quick test that can miss: equal constants may have different addresses.
    pub fn is(self, other: Self) -> bool {
        use std::ptr::eq;
        match (self, other) {
            (Self::Value(a), Self::Value(b)) => eq(a, b),
            (Self::Row(a), Self::Row(b)) => eq(a, b),
            (
                Self::Collection { template: k, rows: a, scalars: s, mutable: m },
                Self::Collection { template: l, rows: b, scalars: t, mutable: n },
            ) => k == l && eq(a, b) && eq(s, t) && m == n,
            (
                Self::Tensor { element: a, tile: s, mutable: m },
                Self::Tensor { element: b, tile: t, mutable: n },
            ) => eq(a, b) && s == t && m == n,
            _ => false,
        }
    }
}

/// One argument of a kernel.
///
/// | Rust | C++ parameter |
/// |---|---|
/// | `&mut DeviceCollection<T, S>` | `soa::ViewMut<T, S>` or `soa::View<T, S>`; `S` can be left out |
/// | `&DeviceCollection<T, S>` | `soa::View<T, S>`; `S` can be left out |
/// | a device view, a column of numbers or a [`DeviceBlock`](crate::DeviceBlock) | likewise, with `ViewMut` only if it is mutable and not passed by `&` |
/// | a [`DeviceVec<T>`](crate::DeviceVec), or other rows with a [live length](crate::Live) | likewise `soa::LiveMut<T>` or `soa::Live<T>` |
/// | a [`DeviceAssociation<T>`](crate::DeviceAssociation), or rows with offsets | likewise `soa::AssociationMut<T>` or `soa::Association<T>` |
/// | a [`DeviceChain<T>`](crate::DeviceChain) | likewise `soa::ChainMut<T>` or `soa::Chain<T>` |
/// | `&mut` [`TensorMap`] of mutable memory | `soa::TensorMut<T, tile...>` or `soa::Tensor<T, tile...>` |
/// | `&` [`TensorMap`] | `soa::Tensor<T, tile...>` |
/// | a number, `bool` or `Leaf` enum | the type of the same kind and size |
/// | `[T; N]` | `soa::Array<T, N>` |
/// | `DevicePtr<T>` | `T*`, `const T*`, `void*`, or a pointer to a struct of your own; `cast::<u8>()` it first if `T` is no `Leaf` |
/// | [`ByRow`] | a declared struct, by value |
/// | [`ByValue`] | a struct of your own with the same size |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel",
    note = "pass a reference to a `DeviceCollection`, a device view, a `Leaf` value, a `pod` struct in `ByRow`, or a `bytemuck::Pod` struct in `ByValue`"
)]
pub trait Argument {
    #[doc(hidden)]
    fn erase(&self) -> Erased<'_>;
}

/// Passes a `bytemuck::Pod` struct to a parameter whose type is a C++ struct of the same size.
#[derive(Clone, Copy, Debug)]
pub struct ByValue<T>(pub T);

impl<T: Leaf> Argument for T {
    fn erase(&self) -> Erased<'_> {
        // SAFETY: a `Leaf` has no padding and no interior mutability.
        let bytes =
            unsafe { std::slice::from_raw_parts(std::ptr::from_ref(self).cast(), size_of::<T>()) };
        Erased { ty: Type::Value(T::TYPE), bytes: Cow::Borrowed(bytes), devices: [None; 2] }
    }
}

impl<T: bytemuck::Pod> Argument for ByValue<T> {
    fn erase(&self) -> Erased<'_> {
        let ty = const { &LeafType::Opaque { size: size_of::<T>(), align: align_of::<T>() } };
        Erased {
            ty: Type::Value(ty),
            bytes: bytemuck::bytes_of(&self.0).into(),
            devices: [None; 2],
        }
    }
}

/// Passes a `pod` struct to a parameter of its declared C++ type.
#[derive(Clone, Copy, Debug)]
pub struct ByRow<T>(pub T);

impl<T: PodRow> Argument for ByRow<T> {
    fn erase(&self) -> Erased<'_> {
        let mut bytes = Vec::new();
        // SAFETY: the shape is that of the value.
        unsafe { append_as_c(T::SHAPE, std::ptr::from_ref(&self.0).cast(), &mut bytes) };
        bytes.resize(bytes.len().max(1), 0);
        Erased { ty: Type::Row(T::SHAPE), bytes: bytes.into(), devices: [None; 2] }
    }
}

/// Appends a value with its fields where C++ puts them: in order, each at its own alignment.
///
/// # Safety
///
/// `value` points to a `pod` value of this shape.
unsafe fn append_as_c(shape: &Shape, value: *const u8, out: &mut Vec<u8>) {
    // The header leaves out members of no size, and with them their alignment.
    fn align(shape: &Shape) -> usize {
        match shape.kind() {
            _ if shape.size() == 0 => 1,
            Kind::Leaf(_) => shape.column_align(),
            Kind::Array { element, .. } => align(element),
            Kind::Struct { fields, .. } => {
                fields.iter().map(|field| align(field.shape)).max().unwrap_or(1)
            }
        }
    }
    let pad = |out: &mut Vec<u8>| out.resize(out.len().next_multiple_of(align(shape)), 0);
    pad(out);
    // SAFETY: each part lies within the value, and a leaf has no padding.
    unsafe {
        match shape.kind() {
            Kind::Leaf(_) => out.extend(std::slice::from_raw_parts(value, shape.size())),
            Kind::Array { element, len } => {
                (0..len).for_each(|i| append_as_c(element, value.add(i * element.size()), out))
            }
            Kind::Struct { fields, .. } => fields
                .iter()
                .for_each(|field| append_as_c(field.shape, value.add(field.offset), out)),
        }
    }
    pad(out);
}

fn collection<T: PodRow, S: ScalarsOf<T>>(
    it: &DeviceCollection<T, S>,
    mutable: bool,
) -> Erased<'_> {
    let ty = Type::Collection { template: "View", rows: T::SHAPE, scalars: S::SHAPE, mutable };
    Erased {
        ty,
        bytes: Cow::Borrowed(bytemuck::cast_slice(it.view_words())),
        devices: [Some(it.device()), None],
    }
}

impl<T: PodRow, S: ScalarsOf<T>> Argument for &DeviceCollection<T, S> {
    fn erase(&self) -> Erased<'_> {
        collection(self, false)
    }
}

impl<T: PodRow, S: ScalarsOf<T>> Argument for &mut DeviceCollection<T, S> {
    fn erase(&self) -> Erased<'_> {
        collection(self, true)
    }
}

fn tensor<'a, E: Element, const MUT: bool>(
    it: &'a TensorMap<'_, E, MUT>,
    mutable: bool,
) -> Erased<'a> {
    let tile = std::array::from_fn(|k| it.tile().get(k).map_or(0, |&size| size as u32));
    let ty = Type::Tensor { element: E::TYPE, tile, mutable };
    Erased { ty, bytes: Cow::Borrowed(&it.fields), devices: [Some(it.device), None] }
}

impl<E: Element, const MUT: bool> Argument for &TensorMap<'_, E, MUT> {
    fn erase(&self) -> Erased<'_> {
        tensor(self, false)
    }
}

impl<E: Element> Argument for &mut TensorMap<'_, E, true> {
    fn erase(&self) -> Erased<'_> {
        tensor(self, true)
    }
}

/// The arguments of a launch: a tuple of up to 16 [`Argument`]s, such as `(&mut hits,)`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of kernel arguments",
    note = "a single argument is written `(argument,)`"
)]
pub trait Arguments {
    #[doc(hidden)]
    fn erase(&self) -> impl AsRef<[Erased<'_>]>;
}

macro_rules! tuples {
    () => {
        impl Arguments for () {
            fn erase(&self) -> impl AsRef<[Erased<'_>]> {
                []
            }
        }
    };
    ($first:ident $($rest:ident)*) => {
        #[allow(non_snake_case)]
        impl<$first: Argument, $($rest: Argument),*> Arguments for ($first, $($rest),*) {
            fn erase(&self) -> impl AsRef<[Erased<'_>]> {
                let ($first, $($rest),*) = self;
                [$first.erase(), $($rest.erase()),*]
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P);
