//! What `run` accepts for each kind of parameter.

use std::marker::PhantomData;

use soa_core::__private::kernel::{KernelType, RawView, kind};
use soa_core::allocator_api2::alloc::Allocator;
use soa_core::{
    AsRow, Collection, Operand, PodRow, ScalarsOf, SoaArray, SoaSlice, SoaVec, View, ViewMut,
};

use super::feed::{Feed, Given, Parameter, Plain, Role, Row, Words};
use crate::borrows::{OnDevice, RawScalars, RawSlice};
use crate::{Device, DeviceArray, DeviceCollection, Result};

/// What a row kernel's `run` takes for a parameter of the kind `K`.
///
/// | parameter | each row gets | argument |
/// |---|---|---|
/// | `HitRef`, `HitMut` | its own row | `&` or `&mut` of a container on the host or a device, a view, or a slice of `Hit` |
/// | `[HitMut; K]` | its own `K` rows | the same, with `K` times the rows |
/// | `&T`, `&mut T` | its own element | a slice, array, `Vec`, [`DeviceArray`] or device column |
/// | `&[T]` | all of it | the same; one on the host is copied to the device for the launch |
/// | `View<Hit>` | all of it | a container or a view |
/// | `EventRef` | the scalars | `collection.scalars()` |
/// | `EventMut` | the scalars, and it runs once | `collection.scalars_mut()` |
/// | a number, an enum, a `pod` struct, an array | a copy | the value |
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
}

/// Rows that are borrowed for `'a`, at least shared. It cannot be named outside this crate.
pub trait Shared<'a> {
    type Form;
    fn locate(self) -> (Self::Form, Option<&'a Device>);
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
    ($($borrow:ident [$($generics:tt)*] $kind:ty;)*) => {
        arguments!($([A: $borrow<'a, Form: Feed<'a, $kind>>, $($generics)*] A => $kind, A::Form, |it| Shared::locate(it);)*);
    };
}

by_borrow! {
    Shared [T: Row + 'a] kind::Row<T, false>;
    Shared [T: Row + 'a] kind::View<T>;
    Shared [T: 'a] kind::Element<T, false>;
    Shared [T: 'a] kind::Slice<T>;
    Exclusive [T: Row + 'a] kind::Row<T, true>;
    Exclusive [T: Row + 'a, const K: usize] kind::Array<kind::Row<T, true>, K>;
    Exclusive [T: 'a] kind::Element<T, true>;
}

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

/// An argument, with the kind of its parameter.
pub struct Bound<'a, K, F> {
    form: F,
    device: Option<&'a Device>,
    kind: PhantomData<K>,
}

#[doc(hidden)]
#[inline]
pub fn bind<'a, K: Parameter<'a>, A: KernelArgument<'a, K>>(argument: A) -> Bound<'a, K, A::Form> {
    let (form, device) = argument.locate();
    Bound { form, device, kind: PhantomData }
}

/// The arguments of a launch, as nested pairs that end in `()`.
pub trait List<'a> {
    type Operand: Operand<Rows: Send>;
    type Parameters;

    fn survey(&self, visit: &mut impl FnMut(Role, Option<&'a Device>));
    fn encode(&self, to: &mut Words, device: &Device) -> Result<()>;
    /// # Safety
    ///
    /// Every argument is in host memory.
    unsafe fn operand(self) -> Self::Operand;
    fn parameters(items: <Self::Operand as Operand>::Item) -> Self::Parameters;
}

impl<'a> List<'a> for () {
    type Operand = soa_core::__private::kernel::Repeat<()>;
    type Parameters = ();

    fn survey(&self, _: &mut impl FnMut(Role, Option<&'a Device>)) {}

    fn encode(&self, _: &mut Words, _: &Device) -> Result<()> {
        Ok(())
    }

    #[inline]
    unsafe fn operand(self) -> Self::Operand {
        soa_core::__private::kernel::Repeat(())
    }

    #[inline(always)]
    fn parameters((): ()) {}
}

impl<'a, K: Parameter<'a>, F: Feed<'a, K>, Rest: List<'a>> List<'a> for (Bound<'a, K, F>, Rest) {
    type Operand = (F::Operand, Rest::Operand);
    type Parameters = (K::Type, Rest::Parameters);

    #[inline]
    fn survey(&self, visit: &mut impl FnMut(Role, Option<&'a Device>)) {
        visit(self.0.form.role(), self.0.device);
        self.1.survey(visit);
    }

    fn encode(&self, to: &mut Words, device: &Device) -> Result<()> {
        // SAFETY: it is asked to upload only if it is on the host, where `bind` borrowed it.
        unsafe { self.0.form.encode(to, self.0.device.is_none().then_some(device)) }?;
        to.argument += 1;
        self.1.encode(to, device)
    }

    #[inline]
    unsafe fn operand(self) -> Self::Operand {
        // SAFETY: the caller's promise, and `bind` borrowed it as its kind needs.
        unsafe { (self.0.form.operand(), self.1.operand()) }
    }

    #[inline(always)]
    fn parameters((item, rest): <Self::Operand as Operand>::Item) -> Self::Parameters {
        (F::parameter(item), Rest::parameters(rest))
    }
}
