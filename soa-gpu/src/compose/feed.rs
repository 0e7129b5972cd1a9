//! How associations and chains reach the parameters of a row kernel.

use std::fmt;
use std::marker::PhantomData;

use soa_core::__private::kernel::{KernelType, RawView, Repeat, Type};
use soa_core::{Association, Chain, PodRow, View};

use super::{AssociationView, ChainView, DeviceAssociation, DeviceChain, RawAssociation};
use crate::borrows::RawSlice;
use crate::rows::{Feed, Parameter, Role, Row, Shared, Words};
use crate::{Device, KernelArgument, Result};

macro_rules! parameters {
    ($($view:ident $kind:ident $length:ident $described:expr;)*) => {$(
        pub struct $kind<T>(PhantomData<T>);

        impl<'a, T: PodRow + 'a> Parameter<'a> for $kind<T> {
            type Type = $view<'a, T>;
        }

        // SAFETY: the type is that of the words that its `Feed` writes, and it has no public field.
        unsafe impl<T: PodRow> KernelType for $view<'_, T> {
            const TYPE: &'static Type = &Type::Tuple($described);
            type Kind = $kind<T>;
        }

        // SAFETY: a shared borrow is enough.
        #[diagnostic::do_not_recommend]
        unsafe impl<'a, T: Row + 'a, A: Shared<'a, Form: Feed<'a, $kind<T>>>> KernelArgument<'a, $kind<T>> for A {
            type Form = A::Form;

            #[inline]
            fn locate(self) -> (A::Form, Option<&'a Device>) {
                Shared::locate(self)
            }
        }

        impl<T: PodRow> Clone for $view<'_, T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T: PodRow> Copy for $view<'_, T> {}

        impl<T: PodRow> fmt::Debug for $view<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($view)).field(stringify!($length), &self.$length()).finish()
            }
        }
    )*};
}

parameters! {
    AssociationView AssociationKind key_count &[&Type::Slice(<u32 as KernelType>::TYPE), &Type::View(T::SHAPE)];
    // The table, with the number of views as its length.
    ChainView ChainKind len &[&Type::Slice(<u64 as KernelType>::TYPE)];
}

impl<'a, T: PodRow> Shared<'a> for &'a Association<T> {
    type Form = RawAssociation<T>;

    fn locate(self) -> (Self::Form, Option<&'a Device>) {
        let (offsets, rows) = (RawSlice::of(self.offsets()), RawView::of(&self.content()));
        (RawAssociation { offsets, rows }, None)
    }
}

impl<'a, T: PodRow> Shared<'a> for &'a DeviceAssociation<T> {
    type Form = RawAssociation<T>;

    fn locate(self) -> (Self::Form, Option<&'a Device>) {
        Shared::locate(self.view())
    }
}

impl<'a, T: Row + 'a> Feed<'a, AssociationKind<T>> for RawAssociation<T> {
    type Operand = Repeat<AssociationView<'a, T>>;

    fn role(&self) -> Role {
        Role::Shared
    }

    unsafe fn encode(&self, to: &mut Words, _: Option<&Device>) -> Result<()> {
        to.words.extend([self.offsets.address(), self.offsets.0.len() as u64]);
        to.view(&self.rows);
        Ok(())
    }

    unsafe fn operand(self) -> Self::Operand {
        // SAFETY: the caller's promise.
        Repeat(unsafe {
            AssociationView { offsets: self.offsets.0.as_ref(), rows: self.rows.view() }
        })
    }

    #[inline(always)]
    fn parameter(view: AssociationView<'a, T>) -> AssociationView<'a, T> {
        view
    }
}

/// A chain in the form for the CPU, if its rows are there, and in that for any other device.
pub struct RawChain<'a, T: PodRow>(Option<ChainView<'a, T>>, [u64; 2]);

impl<'a, T: PodRow> Shared<'a> for &'a Chain<View<'_, T>> {
    type Form = RawChain<'a, T>;

    fn locate(self) -> (Self::Form, Option<&'a Device>) {
        (RawChain(Some(self.into()), [0; 2]), None)
    }
}

impl<'a, T: PodRow, const MUT: bool> Shared<'a> for &'a DeviceChain<'_, T, MUT> {
    type Form = RawChain<'a, T>;

    fn locate(self) -> (Self::Form, Option<&'a Device>) {
        (RawChain(self.native.as_ref().map(ChainView::from), self.words()), Some(self.device()))
    }
}

impl<'a, T: Row + 'a> Feed<'a, ChainKind<T>> for RawChain<'a, T> {
    type Operand = Repeat<ChainView<'a, T>>;

    fn role(&self) -> Role {
        Role::Shared
    }

    unsafe fn encode(&self, to: &mut Words, _: Option<&Device>) -> Result<()> {
        to.words.extend(self.1);
        Ok(())
    }

    unsafe fn operand(self) -> Self::Operand {
        Repeat(self.0.expect("its rows are in host memory"))
    }

    #[inline(always)]
    fn parameter(view: ChainView<'a, T>) -> ChainView<'a, T> {
        view
    }
}
