//! Rows on a device.

use std::fmt;
use std::ptr::NonNull;

use soa_core::__private::kernel::{KernelType, RawView};
use soa_core::layout::Plan;
use soa_core::shape::columns;
use soa_core::{
    AlignedBytes, Collection, Columns, DevicePtr, Layout, Mut, PodRow, ScalarsOf, ViewMut,
};

use crate::backend::Memory;
use crate::borrows::{OnDevice, RawScalars, pointer, tables, view_words};
use crate::{
    Device, DeviceScalars, DeviceScalarsMut, DeviceSlice, DeviceSliceMut, DeviceView,
    DeviceViewMut, Error, Result, split,
};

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
    pub(crate) plan: Plan<T, S>,
    /// The bytes of a `soa::View`: the length, then the address of each column and each scalar.
    view: Box<[u64]>,
    device: Device,
}

impl<T: PodRow, S: ScalarsOf<T>> DeviceCollection<T, S> {
    pub(crate) fn allocate(device: &Device, len: usize, zeroed: bool) -> Result<Self> {
        let plan = Plan::new(len)?;
        let memory = device.runtime().allocate(plan.bytes(), T::ALIGN, zeroed)?;
        let (rows, scalars) = tables(plan, pointer(memory.address()));
        let view = view_words(&rows, scalars.0.starts());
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
        // SAFETY: the buffer fits the plan, and is borrowed on that device.
        unsafe { download(&self.device, self.base(), self.plan) }
    }

    /// Hands it to another stream of its device, with no copy and no wait. The later work of that
    /// stream comes after all that is queued on this one. The failure of a kernel that is queued here
    /// is still reported here.
    ///
    /// # Errors
    ///
    /// If `stream` is of another device, or the driver refuses.
    pub fn move_to(&mut self, stream: &Device) -> Result<()> {
        if stream.hardware() != self.device.hardware() {
            let operation = "take over the memory of another device; copy the collection";
            return Err(Error::Unsupported { device: stream.name().into(), operation });
        }
        self.memory.move_to(stream.runtime())?;
        self.device = stream.clone();
        Ok(())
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

    /// One column, shared, as in `column(|c| c.pos.x)`. To borrow several, [split](OnDevice::split) a view.
    ///
    /// # Errors
    ///
    /// If `pick` returns anything but one of the columns that it is given.
    pub fn column<'a, F: KernelType + 'a>(
        &'a self,
        pick: impl FnOnce(Columns<'a, T>) -> &'a [F],
    ) -> Result<DeviceSlice<'a, F>> {
        self.view().split().column(pick)
    }

    /// The mutable form of [`column`](Self::column).
    pub fn column_mut<'a, F: KernelType + 'a>(
        &'a mut self,
        pick: impl FnOnce(Columns<'a, T>) -> &'a [F],
    ) -> Result<DeviceSliceMut<'a, F>> {
        self.view_mut().split().column_mut(pick)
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

/// Waits for queued kernels, and copies a whole buffer to the host.
///
/// # Safety
///
/// It fits the plan, and is borrowed on `device`.
pub(crate) unsafe fn download<T: PodRow, S: ScalarsOf<T>>(
    device: &Device,
    start: DevicePtr<u8>,
    plan: Plan<T, S>,
) -> Result<Collection<T, S>> {
    device.wait()?;
    // SAFETY: the caller's promise. The copy writes every byte, and is waited for.
    let bytes = unsafe {
        let (runtime, bytes) =
            (device.runtime(), AlignedBytes::uninitialised(plan.bytes(), T::ALIGN)?);
        let to = bytes.as_non_null().as_ptr();
        runtime.finishing(|| runtime.download(to, start.address(), plan.bytes())).map(|()| bytes)?
    };
    Ok(Collection::from_aligned_bytes(bytes, plan.rows())?)
}

impl<T: PodRow, S: ScalarsOf<T>> fmt::Debug for DeviceCollection<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceCollection")
            .field("device", &self.device)
            .field("len", &self.len())
            .finish()
    }
}
