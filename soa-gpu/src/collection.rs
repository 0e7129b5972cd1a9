//! Rows on a device, and their transfer.

use std::fmt;
use std::ptr::NonNull;

use soa_core::__private::kernel::RawView;
use soa_core::layout::{MemberKind, Plan};
use soa_core::shape::columns;
use soa_core::{
    AlignedBytes, Collection, Columns, DevicePtr, Layout, Mut, PodRow, ScalarsOf, SoaSlice, SoaVec,
    View, ViewMut,
};

use crate::backend::Memory;
use crate::borrows::{OnDevice, RawScalars, pointer};
use crate::{
    Device, DeviceScalars, DeviceScalarsMut, DeviceView, DeviceViewMut, Error, Result, split,
};

/// Up to this size, packing columns on the host costs less than a copy call for each.
const PACK_BELOW: usize = 1 << 20;

/// A [`Collection`] in a device's memory: one allocation, with the same [`Layout`].
///
/// ```
/// use soa_core::{Soa, SoaVec};
/// use soa_gpu::Device;
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Hit { energy: f32 }
///
/// let hits = SoaVec::from([Hit { energy: 1.0 }, Hit { energy: 2.0 }]);
/// let there = Device::best()?.upload(&hits)?;
/// assert_eq!(there.download()?.columns().energy, [1.0, 2.0]);
/// # Ok::<(), soa_gpu::Error>(())
/// ```
pub struct DeviceCollection<T: PodRow, S: ScalarsOf<T> = ()> {
    pub(crate) memory: Memory,
    plan: Plan<T, S>,
    /// The bytes of a `soa::View`: the length, then the address of each column and each scalar.
    view: Box<[u64]>,
    device: Device,
}

impl<T: PodRow, S: ScalarsOf<T>> DeviceCollection<T, S> {
    pub(crate) fn allocate(device: &Device, len: usize, zeroed: bool) -> Result<Self> {
        let plan = Plan::new(len)?;
        let memory = device.runtime().allocate(plan.bytes(), T::ALIGN, zeroed)?;
        let first_scalar = 1 + columns::<T>().len();
        // C++ has no empty array, so a view has room for at least one address.
        let mut view = vec![0; (first_scalar + columns::<S>().len()).max(2)];
        view[0] = len as u64;
        plan.for_each(|slot| {
            let first = if slot.kind == MemberKind::Column { 1 } else { first_scalar };
            view[first + slot.index] = memory.address() + slot.offset as u64;
        });
        Ok(Self { memory, plan, view: view.into(), device: device.clone() })
    }

    /// `len` rows of zeros, and zero scalars. It does not compile if an enum in either has no variant
    /// with the value 0.
    ///
    /// # Errors
    ///
    /// If the device has too little memory.
    pub fn zeroed(device: &Device, len: usize) -> Result<Self> {
        const { soa_core::__private::assert_zeroable::<T, S>() };
        Self::allocate(device, len, true)
    }

    /// Waits for queued kernels, and copies everything to the host in one transfer.
    ///
    /// # Errors
    ///
    /// If a queued kernel failed, the transfer fails, or C++ left an invalid `bool` or enum.
    pub fn download(&self) -> Result<Collection<T, S>> {
        self.device.wait()?;
        let mut bytes = AlignedBytes::zeroed(self.plan.bytes(), T::ALIGN)?;
        self.memory.read(&mut bytes)?;
        Ok(Collection::from_aligned_bytes(bytes, self.len())?)
    }

    /// Copies the rows and scalars of `source`, in one transfer on the device, and waits for that.
    ///
    /// # Errors
    ///
    /// If the two differ in length or in device, or the transfer fails.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        if (source.len(), &source.device) != (self.len(), &self.device) {
            let describe = |it: &Self| format!("{} rows on `{}`", it.len(), it.device.name());
            return Err(Error::CannotCopy { from: describe(source), to: describe(self) });
        }
        let (runtime, bytes) = (self.device.runtime(), self.plan.bytes());
        if bytes > 0 {
            // SAFETY: both allocations are on this device and have that size, and one is borrowed mutably.
            unsafe { runtime.copy(self.memory.address(), source.memory.address(), bytes) }?;
        }
        runtime.synchronize()
    }

    /// The rows and scalars in place, on `cpu` and `emulator`, whose memory is the host's.
    ///
    /// # Errors
    ///
    /// On a GPU, and otherwise as for [`download`](Self::download).
    pub fn host_parts_mut(&mut self) -> Result<(ViewMut<'_, T>, Mut<'_, S>)> {
        self.device.wait()?;
        let bytes = self.memory.host_bytes().ok_or_else(|| Error::Unsupported {
            device: self.device.name().into(),
            operation: "lend its memory to the host; download the collection",
        })?;
        Ok(ViewMut::from_bytes_with_scalars::<S>(bytes, self.plan.rows())?)
    }

    /// The rows, shared.
    pub fn view(&self) -> DeviceView<'_, T> {
        self.borrow().0
    }

    /// The rows, mutable. A view can be sliced, and split into columns.
    pub fn view_mut(&mut self) -> DeviceViewMut<'_, T> {
        self.borrow().0
    }

    /// The scalars, shared.
    pub fn scalars(&self) -> DeviceScalars<'_, S> {
        self.borrow().1
    }

    /// The scalars, mutable.
    pub fn scalars_mut(&mut self) -> DeviceScalarsMut<'_, S> {
        self.borrow().1
    }

    /// The rows and the scalars, both mutable at once.
    pub fn parts_mut(&mut self) -> (DeviceViewMut<'_, T>, DeviceScalarsMut<'_, S>) {
        self.borrow()
    }

    fn borrow<const MUT: bool>(
        &self,
    ) -> (OnDevice<'_, RawView<T>, MUT>, OnDevice<'_, RawScalars<S>, MUT>) {
        let (rows, scalars) = self.view[1..].split_at(columns::<T>().len());
        let rows = RawView::from_fn(self.len(), |k| pointer(rows[k]));
        let scalars = RawScalars(RawView::from_fn(1, |k| pointer(scalars[k])));
        (
            OnDevice { form: rows, device: &self.device },
            OnDevice { form: scalars, device: &self.device },
        )
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.plan.rows()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Where each column and scalar lies, from [`base`](Self::base).
    pub fn layout(&self) -> Layout {
        self.plan.into()
    }

    /// The address of the buffer.
    pub fn base(&self) -> DevicePtr<u8> {
        DevicePtr::new(self.memory.address())
    }

    /// The address of the column that `pick` names, as in `hits.column_base(|c| c.pos.x)`.
    ///
    /// # Panics
    ///
    /// If `pick` returns anything but one of the columns that it is given, all of which are empty.
    #[track_caller]
    pub fn column_base<'a, F: 'a>(
        &'a self,
        pick: impl FnOnce(Columns<'a, T>) -> &'a [F],
    ) -> DevicePtr<F> {
        let index = split::position::<T>(NonNull::from(pick(split::names::<T>())).cast());
        let index = index.expect("`pick` must return one of its columns");
        DevicePtr::new(self.view[1 + index])
    }

    pub(crate) fn view_words(&self) -> &[u64] {
        &self.view
    }
}

impl<T: PodRow, S: ScalarsOf<T>> fmt::Debug for DeviceCollection<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceCollection")
            .field("device", &self.device)
            .field("len", &self.len())
            .finish()
    }
}

/// What [`Device::upload`] takes: a [`Collection`], a [`SoaVec`], a view or a [`SoaSlice`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be uploaded",
    note = "upload a `Collection`, a `SoaVec` or a view of a `#[soa(pod)]` struct"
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

impl<T: PodRow> Upload for SoaSlice<T> {
    type Output = DeviceCollection<T>;

    fn upload_to(&self, device: &Device) -> Result<Self::Output> {
        let plan = Plan::<T>::new(self.len())?;
        if plan.bytes() < PACK_BELOW && device.backend().is_gpu() {
            return Collection::from(self).upload_to(device);
        }
        let mut there = DeviceCollection::allocate(device, self.len(), true)?;
        let mut written = Ok(());
        plan.for_each(|slot| {
            if written.is_ok() {
                written = there.memory.write(slot.offset, self.column_bytes(slot.index));
            }
        });
        written.map(|()| there)
    }
}

macro_rules! upload_as_slice {
    ($($ty:ty),*) => {$(
        impl<T: PodRow> Upload for $ty {
            type Output = DeviceCollection<T>;

            fn upload_to(&self, device: &Device) -> Result<Self::Output> {
                SoaSlice::upload_to(self, device)
            }
        }
    )*};
}

upload_as_slice!(SoaVec<T>, View<'_, T>, ViewMut<'_, T>);
