//! What can become a collection on a device.

use soa_core::allocator_api2::alloc::Allocator;
use soa_core::layout::Plan;
use soa_core::{Collection, PodRow, ScalarsOf, SoaArray, SoaSlice, SoaVec, View, ViewMut};

use crate::borrows::pointer;
use crate::{Device, DeviceCollection, PinnedCollection, Result};

/// Up to this size, packing columns on the host costs less than a copy call for each.
const PACK_BELOW: usize = 1 << 20;

/// What [`Device::upload`] takes.
///
/// | argument | how it goes |
/// |---|---|
/// | a [`Collection`] | in one transfer, with its scalars |
/// | a [`PinnedCollection`] | the same, at full speed and with no wait |
/// | a [`SoaVec`], a [`SoaArray`], a view or a [`SoaSlice`] | column by column |
/// | a slice, an array or a `Vec` of structs | as it is; the device splits it into columns |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be uploaded",
    note = "upload a `Collection`, a `SoaVec`, a view or a slice of a `#[soa(pod)]` struct"
)]
pub trait Upload {
    /// The [`DeviceCollection`] that it becomes.
    type Output;

    #[doc(hidden)]
    fn upload_to(&self, device: &Device) -> Result<Self::Output>;
}

impl<T: PodRow, S: ScalarsOf<T>> Upload for Collection<T, S> {
    type Output = DeviceCollection<T, S>;

    fn upload_to(&self, device: &Device) -> Result<Self::Output> {
        let mut there = DeviceCollection::allocate(device, self.len(), false)?;
        there.memory.write(0, self.as_bytes())?;
        Ok(there)
    }
}

impl<T: PodRow, S: ScalarsOf<T>> Upload for PinnedCollection<T, S> {
    type Output = DeviceCollection<T, S>;

    fn upload_to(&self, device: &Device) -> Result<Self::Output> {
        let mut there = DeviceCollection::allocate(device, self.len(), false)?;
        there.queue_upload(self).map(|()| there)
    }
}

/// A collection whose padding is zero, and whose rows the caller writes next.
fn padded<T: PodRow>(device: &Device, len: usize) -> Result<DeviceCollection<T>> {
    // A GPU clears all of it sooner than it takes a call for each column.
    let on_gpu = device.backend().is_gpu();
    let there = DeviceCollection::allocate(device, len, on_gpu)?;
    if !on_gpu {
        // SAFETY: the buffer is new, and lies on the host.
        unsafe { there.plan.clear_padding(pointer(there.memory.address())) };
    }
    Ok(there)
}

impl<T: PodRow> Upload for SoaSlice<T> {
    type Output = DeviceCollection<T>;

    fn upload_to(&self, device: &Device) -> Result<Self::Output> {
        if Plan::<T>::new(self.len())?.bytes() < PACK_BELOW && device.backend().is_gpu() {
            return Collection::from(self).upload_to(device);
        }
        let mut there = padded(device, self.len())?;
        there.view_mut().upload_from(self).map(|()| there)
    }
}

impl<T: PodRow> Upload for [T] {
    type Output = DeviceCollection<T>;

    fn upload_to(&self, device: &Device) -> Result<Self::Output> {
        let mut there = padded(device, self.len())?;
        there.view_mut().upload_structs(self).map(|()| there)
    }
}

macro_rules! upload_as {
    ($([$($generics:tt)*] $ty:ty => |$it:ident| $rows:expr;)*) => {$(
        impl<T: PodRow, $($generics)*> Upload for $ty {
            type Output = DeviceCollection<T>;

            fn upload_to(&self, device: &Device) -> Result<Self::Output> {
                let $it = self;
                $rows.upload_to(device)
            }
        }
    )*};
}

upload_as! {
    [A: Allocator] SoaVec<T, A> => |rows| **rows;
    [] View<'_, T> => |rows| **rows;
    [] ViewMut<'_, T> => |rows| **rows;
    [const N: usize] SoaArray<T, N> => |rows| rows.view();
    [] Vec<T> => |rows| rows[..];
    [const N: usize] [T; N] => |rows| rows[..];
    [] &[T] => |rows| **rows;
}
