//! Views, vectors, blocks, associations and chains as the arguments of a kernel.

use soa_core::__private::kernel::RawView;
use soa_core::{PodRow, Soa};

use super::arguments::{Argument, Erased, Type};
use crate::algorithms::Key;
use crate::borrows::{OnDevice, RawSlice, Span, view_words};
use crate::compose::RawAssociation;
use crate::{
    Device, DeviceAssociation, DeviceBlock, DeviceChain, DeviceVec, DeviceVecMut, Live, Mapped,
};

/// A borrow that a kernel can take, mutably if it is mutable and not behind a shared reference.
trait Borrow {
    /// The C++ template, less any `Mut`.
    const TEMPLATE: &'static str = "View";
    type Row: PodRow;
    type Scalars: PodRow;

    fn words(&self) -> (Vec<u64>, &Device);

    /// Where its scalars lie, if that can differ from where its rows do.
    fn scalars_device(&self) -> Option<&Device> {
        None
    }
}

fn erase<B: Borrow>(borrow: &B, mutable: bool) -> Erased<'_> {
    let (words, device) = borrow.words();
    let (rows, scalars) = (B::Row::SHAPE, B::Scalars::SHAPE);
    Erased {
        ty: Type::Collection { template: B::TEMPLATE, rows, scalars, mutable },
        bytes: bytemuck::cast_slice(&words).to_vec().into(),
        devices: [Some(device), borrow.scalars_device()],
    }
}

impl<T: PodRow, const MUT: bool> Borrow for OnDevice<'_, RawView<T>, MUT> {
    type Row = T;
    type Scalars = ();

    fn words(&self) -> (Vec<u64>, &Device) {
        (view_words(&self.form, &[]), self.device)
    }
}

impl<T: Key, const MUT: bool> Borrow for OnDevice<'_, RawSlice<T>, MUT> {
    type Row = T;
    type Scalars = ();

    fn words(&self) -> (Vec<u64>, &Device) {
        (vec![self.len() as u64, self.form.address()], self.device)
    }
}

impl<T: PodRow, S: PodRow, const MUT: bool> Borrow for DeviceBlock<'_, T, S, MUT> {
    type Row = T;
    type Scalars = S;

    fn words(&self) -> (Vec<u64>, &Device) {
        (view_words(&self.rows.form, self.scalars.form.0.starts()), self.rows.device)
    }

    fn scalars_device(&self) -> Option<&Device> {
        Some(self.scalars.device)
    }
}

impl<'a, F, const MUT: bool> Borrow for Live<'a, F, MUT>
where
    OnDevice<'a, F, MUT>: Borrow,
{
    const TEMPLATE: &'static str = "Live";
    type Row = <OnDevice<'a, F, MUT> as Borrow>::Row;
    type Scalars = ();

    fn words(&self) -> (Vec<u64>, &Device) {
        let (room, device) = self.room.words();
        let length = self.length.map_or([0; 2], |it| [it.address(), it.size() as u64]);
        ([&length[..], &room].concat(), device)
    }
}

macro_rules! vectors {
    ($($ty:ty, |$it:ident| $device:expr;)*) => {$(
        impl<T: PodRow> Borrow for $ty {
            const TEMPLATE: &'static str = "Live";
            type Row = T;
            type Scalars = ();

            fn words(&self) -> (Vec<u64>, &Device) {
                let $it = self;
                (self.view().words().0, $device)
            }
        }
    )*};
}

vectors! {
    DeviceVec<T>, |vec| vec.device();
    DeviceVecMut<'_, T>, |vec| vec.room.device;
    Mapped<T>, |results| results.storage.device();
}

impl<T: PodRow, const MUT: bool> Borrow for OnDevice<'_, RawAssociation<T>, MUT> {
    const TEMPLATE: &'static str = "Association";
    type Row = T;
    type Scalars = ();

    fn words(&self) -> (Vec<u64>, &Device) {
        let RawAssociation { offsets, rows } = &self.form;
        let offsets = vec![offsets.address(), offsets.rows() as u64];
        ([offsets, view_words(rows, &[])].concat(), self.device)
    }
}

impl<T: PodRow> Borrow for DeviceAssociation<T> {
    const TEMPLATE: &'static str = "Association";
    type Row = T;
    type Scalars = ();

    fn words(&self) -> (Vec<u64>, &Device) {
        (self.view().words().0, self.device())
    }
}

impl<T: PodRow, const MUT: bool> Borrow for DeviceChain<'_, T, MUT> {
    const TEMPLATE: &'static str = "Chain";
    type Row = T;
    type Scalars = ();

    fn words(&self) -> (Vec<u64>, &Device) {
        (DeviceChain::words(self).into(), self.device())
    }
}

macro_rules! arguments {
    ($([$($generics:tt)*] $ty:ty, $mutable:expr;)*) => {$(
        impl<$($generics)*> Argument for $ty {
            fn erase(&self) -> Erased<'_> {
                erase(self, $mutable)
            }
        }

        impl<$($generics)*> Argument for &$ty {
            fn erase(&self) -> Erased<'_> {
                erase(*self, false)
            }
        }

        impl<$($generics)*> Argument for &mut $ty {
            fn erase(&self) -> Erased<'_> {
                erase(&**self, $mutable)
            }
        }
    )*};
}

arguments! {
    [T: PodRow, const MUT: bool] OnDevice<'_, RawView<T>, MUT>, MUT;
    [T: Key, const MUT: bool] OnDevice<'_, RawSlice<T>, MUT>, MUT;
    [T: PodRow, const MUT: bool] OnDevice<'_, RawAssociation<T>, MUT>, MUT;
    [T: PodRow, S: PodRow, const MUT: bool] DeviceBlock<'_, T, S, MUT>, MUT;
    [T: PodRow, const MUT: bool] DeviceChain<'_, T, MUT>, MUT;
    [T: PodRow] DeviceAssociation<T>, true;
    [T: PodRow, const MUT: bool] Live<'_, RawView<T>, MUT>, MUT;
    [T: Key, const MUT: bool] Live<'_, RawSlice<T>, MUT>, MUT;
    [T: PodRow] DeviceVec<T>, true;
    [T: PodRow] DeviceVecMut<'_, T>, true;
    [T: PodRow] Mapped<T>, false;
}
