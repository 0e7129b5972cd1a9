//! What `run` accepts for each kind of parameter.

use soa_core::__private::kernel::{KernelType, RawView, kind};
use soa_core::allocator_api2::alloc::Allocator;
use soa_core::tiled::RawTiles;
use soa_core::{
    AsRow, Collection, PodRow, ScalarsOf, SoaArray, SoaSlice, SoaVec, Tiled, View, ViewMut,
};

use super::feed::{Feed, Given, Parameter, Plain, Row};
use crate::atomic::{Atomic, AtomicNumber};
use crate::borrows::{OnDevice, RawScalars, RawSlice};
use crate::vec::Length;
use crate::{Device, DeviceArray, DeviceCollection, DeviceTiled};

/// What a row kernel's `run` takes for a parameter of the kind `K`.
///
/// | parameter | each row gets | argument |
/// |---|---|---|
/// | `HitRef`, `HitMut` | its own row | `&` or `&mut` of a container on the host or a device, a view, or a slice of `Hit` |
/// | `[HitMut; K]` | its own `K` rows | the same, with `K` times the rows, but not tiles |
/// | `&T`, `&mut T` | its own element | a slice, array, `Vec`, [`DeviceArray`] or device column |
/// | `&[T]` | all of it | the same; one on the host is copied to the device for the launch |
/// | `View<Hit>` | all of it | a container or a view |
/// | [`AssociationView<Hit>`](crate::AssociationView) | all of it | `&` of an association on the host or a device, or rows [with offsets](OnDevice::with_offsets) |
/// | [`ChainView<Hit>`](crate::ChainView) | all of it | `&` of a chain on the host or a device |
/// | [`Appender<Hit>`](crate::Appender) | the end of a vector | `&mut` of a [`DeviceVec`](crate::DeviceVec), or a [`DeviceVecMut`](crate::DeviceVecMut) |
/// | `&[Atomic<T>]` | all of it, to change | what `&mut T` takes |
/// | `&Atomic<T>` | the one value, to change | `&mut T`, a scalar from `scalars_mut().split()`, or a mutable slice of one value |
/// | `EventRef` | the scalars | `collection.scalars()` |
/// | `EventMut` | the scalars, and it runs once | `collection.scalars_mut()` |
/// | a number, an enum, a `pod` struct, an array | a copy | the value |
///
/// A [`DeviceVec`](crate::DeviceVec) or a [`Live`](crate::Live) borrow goes wherever a container does.
///
/// # Safety
///
/// Only this crate implements it. The form is borrowed for `'a` as `K` needs, on the device that comes
/// with it, or else on the host.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for this parameter of the kernel",
    note = "a row writes only its own element, so a kernel takes `&mut T`, not `&mut [T]`",
    note = "a mutable parameter needs `&mut` or a mutable view; the reference of `KernelArgument` lists what each parameter takes"
)]
pub unsafe trait KernelArgument<'a, K: Parameter<'a>> {
    #[doc(hidden)]
    type Form: Feed<'a, K>;

    #[doc(hidden)]
    fn locate(self) -> (Self::Form, Option<&'a Device>);

    /// Where the number of rows lies, if the form only gives the most that there can be.
    #[doc(hidden)]
    #[inline]
    fn length(&self) -> Option<Length> {
        None
    }
}

/// Rows that are borrowed for `'a`, at least shared. It cannot be named outside this crate.
pub trait Shared<'a> {
    type Form;
    /// Whether its live length is borrowed mutably too.
    const IS_VECTOR: bool = false;

    fn locate(self) -> (Self::Form, Option<&'a Device>);

    /// As for [`KernelArgument`].
    #[inline]
    fn length(&self) -> Option<Length> {
        None
    }
}

/// Rows that are borrowed exclusively.
pub trait Exclusive<'a>: Shared<'a> {}

macro_rules! borrows {
    ($([$($generics:tt)*] $ty:ty $(: $exclusive:ident)? => $form:ty, |$it:ident| $located:expr;)*) => {$(
        impl<'a, $($generics)*> Shared<'a> for $ty {
            type Form = $form;

            #[inline]
            fn locate(self) -> ($form, Option<&'a Device>) {
                let $it = self;
                $located
            }
        }
        borrows!(@exclusive [$($generics)*] $ty $(: $exclusive)?);
    )*};
    (@exclusive [$($generics:tt)*] $ty:ty) => {};
    (@exclusive [$($generics:tt)*] $ty:ty: $exclusive:ident) => { impl<'a, $($generics)*> $exclusive<'a> for $ty {} };
}

/// A shared and a mutable reference to each type.
macro_rules! references {
    ($([$($generics:tt)*] $ty:ty => $form:ty, |$it:ident| $shared:expr, $mutable:expr;)*) => {
        borrows!($(
            [$($generics)*] &'a $ty => $form, |$it| $shared;
            [$($generics)*] &'a mut $ty: Exclusive => $form, |$it| $mutable;
        )*);
    };
}

#[inline]
fn columns<'a, T: PodRow>(rows: &SoaSlice<T>) -> (RawView<T>, Option<&'a Device>) {
    (RawView::of(rows), None)
}

references! {
    [T: PodRow] SoaSlice<T> => RawView<T>, |rows| columns(rows), columns(rows);
    [T: PodRow, A: Allocator] SoaVec<T, A> => RawView<T>, |rows| columns(rows), columns(rows);
    [T: PodRow, S: ScalarsOf<T>] Collection<T, S> => RawView<T>, |rows| columns(rows), columns(rows);
    [T: PodRow, const N: usize] SoaArray<T, N> => RawView<T>, |rows| columns(&rows.view()), columns(&rows.view_mut());
    [T: PodRow] ViewMut<'_, T> => RawView<T>, |rows| columns(rows), columns(rows);
    [T] [T] => RawSlice<T>, |rows| (RawSlice::of(rows), None), (RawSlice::of(rows), None);
    [T, const N: usize] [T; N] => RawSlice<T>, |rows| rows[..].locate(), (&mut rows[..]).locate();
    [T] Vec<T> => RawSlice<T>, |rows| rows[..].locate(), (&mut rows[..]).locate();
    [T: PodRow, S: ScalarsOf<T>] DeviceCollection<T, S> => RawView<T>, |rows| rows.view().locate(), rows.view_mut().locate();
    [T: PodRow] DeviceArray<T> => RawSlice<T>, |rows| rows.as_slice().locate(), rows.as_mut_slice().locate();
    [T: PodRow, const N: usize] Tiled<T, N> => RawTiles<T, N>, |rows| (RawTiles::of(rows), None), (RawTiles::of(rows), None);
    [T: PodRow, const N: usize] DeviceTiled<T, N> => RawTiles<T, N>, |rows| rows.raw(), rows.raw();
    [F: Copy] OnDevice<'_, F, true> => F, |rows| (rows.form, Some(rows.device)), (rows.form, Some(rows.device));
}

borrows! {
    [T: PodRow] View<'a, T> => RawView<T>, |rows| columns(&rows);
    [T: PodRow] &'a View<'_, T> => RawView<T>, |rows| columns(rows);
    [T: PodRow] ViewMut<'a, T>: Exclusive => RawView<T>, |rows| columns(&rows);
    [F] OnDevice<'a, F, false> => F, |rows| (rows.form, Some(rows.device));
    [F: Copy] &'a OnDevice<'_, F, false> => F, |rows| (rows.form, Some(rows.device));
    [F] OnDevice<'a, F, true>: Exclusive => F, |rows| (rows.form, Some(rows.device));
}

macro_rules! arguments {
    ($([$($generics:tt)*] $ty:ty => $kind:ty, $form:ty, |$it:ident| $located:expr;)*) => {$(
        // SAFETY: each line pairs a kind with a borrow that is strong enough for it.
        #[diagnostic::do_not_recommend]
        unsafe impl<'a, $($generics)*> KernelArgument<'a, $kind> for $ty {
            type Form = $form;

            #[inline]
            fn locate(self) -> ($form, Option<&'a Device>) {
                let $it = self;
                $located
            }
        }
    )*};
}

macro_rules! by_borrow {
    ($($borrow:ident [$($generics:tt)*] $kind:ty;)*) => {$(
        // SAFETY: each line pairs a kind with a borrow that is strong enough for it.
        #[diagnostic::do_not_recommend]
        unsafe impl<'a, A: $borrow<'a, Form: Feed<'a, $kind>>, $($generics)*> KernelArgument<'a, $kind> for A {
            type Form = A::Form;

            #[inline]
            fn locate(self) -> (A::Form, Option<&'a Device>) {
                Shared::locate(self)
            }

            #[inline]
            fn length(&self) -> Option<Length> {
                Shared::length(self)
            }
        }
    )*};
}

by_borrow! {
    Shared [T: Row + 'a] kind::Row<T, false>;
    Shared [T: Row + 'a] kind::View<T>;
    Shared [T: Plain + 'a] kind::Element<T, false>;
    Shared [T: Plain + 'a] kind::Slice<T>;
    Exclusive [T: Row + 'a] kind::Row<T, true>;
    Exclusive [T: Row + 'a, const K: usize] kind::Array<kind::Row<T, true>, K>;
    Exclusive [T: 'a] kind::Element<T, true>;
    Exclusive [T: AtomicNumber] kind::Slice<Atomic<T>>;
    Exclusive [T: AtomicNumber] kind::Element<Atomic<T>, false>;
}

macro_rules! lone_atomics {
    ($($ty:ty)*) => {
        arguments!($([] &'a mut $ty => kind::Element<Atomic<$ty>, false>, RawSlice<$ty>, |it| Shared::locate(std::slice::from_mut(it));)*);
    };
}

lone_atomics!(u32 i32 u64 i64 usize isize f32 f64);

arguments! {
    [T: Plain + Copy] T => kind::Value<T>, Given<T>, |value| (Given(value), None);
    [T: Plain<Kind = K> + Copy, K: Parameter<'a, Type = T> + super::feed::PlainKind, const N: usize] [T; N] => kind::Array<K, N>, Given<[T; N]>,
        |values| (Given(values), None);
    [S: Row + 'a, P: AsRow<Row = S> + KernelType<Kind = kind::Scalars<S, MUT>> + 'a, const MUT: bool] P => kind::Scalars<S, false>, RawView<S>,
        |proxy| (RawView::of_proxy(proxy), None);
    [S: Row + 'a, P: AsRow<Row = S> + KernelType<Kind = kind::Scalars<S, true>> + 'a] P => kind::Scalars<S, true>, RawView<S>,
        |proxy| (RawView::of_proxy(proxy), None);
    [S: Row + 'a, const MUT: bool] OnDevice<'a, RawScalars<S>, MUT> => kind::Scalars<S, false>, RawView<S>,
        |scalars| (scalars.form.0, Some(scalars.device));
    [S: Row + 'a] OnDevice<'a, RawScalars<S>, true> => kind::Scalars<S, true>, RawView<S>,
        |scalars| (scalars.form.0, Some(scalars.device));
}
