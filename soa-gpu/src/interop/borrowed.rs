//! Another library's device buffer, seen as a collection.

use std::fmt;

use soa_core::__private::kernel::RawView;
use soa_core::layout::Plan;
use soa_core::{Collection, DevicePtr, PodRow, ScalarsOf};

use crate::borrows::{OnDevice, RawScalars, pointer, tables};
use crate::{
    Device, DeviceScalars, DeviceScalarsMut, DeviceView, DeviceViewMut, Error, Result,
    ViewParameter,
};

/// Another library's device buffer as a collection, shared.
pub type DeviceCollectionRef<'a, T, S = ()> = BorrowedCollection<'a, T, S, false>;
/// Another library's device buffer as a collection, mutable.
pub type DeviceCollectionMut<'a, T, S = ()> = BorrowedCollection<'a, T, S, true>;

/// Device memory that has the [`Layout`](soa_core::Layout) of a collection, and another owner. Name
/// it as [`DeviceCollectionRef`] or [`DeviceCollectionMut`].
///
/// Its views go to row kernels, algorithms and copies like any others. Dropping it does not wait.
pub struct BorrowedCollection<'a, T: PodRow, S: ScalarsOf<T>, const MUT: bool> {
    start: DevicePtr<u8>,
    plan: Plan<T, S>,
    rows: RawView<T>,
    scalars: RawScalars<S>,
    device: &'a Device,
    /// It tells cudarc where in the stream the buffer was last used.
    #[cfg(feature = "cuda")]
    pub(super) tracking: Option<super::cuda::Tracking<'a>>,
}

impl<'a, T: PodRow, S: ScalarsOf<T>, const MUT: bool> BorrowedCollection<'a, T, S, MUT> {
    /// `len` rows and their scalars in the `bytes` from `start`. Nothing is copied.
    ///
    /// # Errors
    ///
    /// Unless `bytes` is exactly what the layout needs, and `start` is a multiple of the row's `align`.
    ///
    /// # Safety
    ///
    /// - The bytes are memory of `device`, and their `bool`s and enums are valid. On `cpu` and
    ///   `emulator` they are initialised, and the address is that of an exposed pointer.
    /// - They stay allocated until this is dropped and the work that was queued on them is done.
    /// - Until then, nothing else writes them, or reads them if this is mutable, except for work
    ///   that the stream of `device` puts before or after ours.
    pub unsafe fn from_raw_parts(
        device: &'a Device,
        start: DevicePtr<u8>,
        bytes: usize,
        len: usize,
    ) -> Result<Self> {
        let plan = Plan::new(len)?;
        let (needed, found) = (plan.bytes(), bytes);
        if found < needed {
            return Err(soa_core::Error::TooShort { len, needed, found }.into());
        }
        if found > needed {
            return Err(soa_core::Error::TooLong { len, needed, found }.into());
        }
        // Libraries give an empty buffer any address, and often zero.
        let (align, given) = (T::ALIGN as u64, start.address());
        let address = if bytes == 0 { align } else { given };
        if address == 0 || !address.is_multiple_of(align) {
            let reason = format!("its address is {given:#x}, not a non-zero multiple of {align}");
            return Err(Error::Foreign { what: "buffer", reason });
        }
        let (rows, scalars) = tables(plan, pointer(address));
        Ok(Self {
            start,
            plan,
            rows,
            scalars,
            device,
            #[cfg(feature = "cuda")]
            tracking: None,
        })
    }

    /// The rows, shared.
    pub fn view(&self) -> DeviceView<'_, T> {
        OnDevice { form: self.rows, device: self.device }
    }

    /// The scalars, shared.
    pub fn scalars(&self) -> DeviceScalars<'_, S> {
        OnDevice { form: self.scalars, device: self.device }
    }

    /// The `soa::View<T, S>` for a launch of your own.
    pub fn parameter(&self) -> ViewParameter<'_, T, S> {
        ViewParameter::new(self.rows, self.scalars.0)
    }

    /// Waits for queued kernels, and copies everything to the host in one transfer.
    ///
    /// # Errors
    ///
    /// As for [`DeviceCollection::download`](crate::DeviceCollection::download).
    pub fn download(&self) -> Result<Collection<T, S>> {
        // SAFETY: the buffer fits the plan, and is borrowed on that device.
        unsafe { crate::collection::download(self.device, self.start, self.plan) }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.plan.rows()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<T: PodRow, S: ScalarsOf<T>> DeviceCollectionMut<'_, T, S> {
    /// The rows, mutable.
    pub fn view_mut(&mut self) -> DeviceViewMut<'_, T> {
        self.parts_mut().0
    }

    /// The scalars, mutable.
    pub fn scalars_mut(&mut self) -> DeviceScalarsMut<'_, S> {
        self.parts_mut().1
    }

    /// The rows and the scalars, both mutable at once.
    pub fn parts_mut(&mut self) -> (DeviceViewMut<'_, T>, DeviceScalarsMut<'_, S>) {
        let device = self.device;
        (OnDevice { form: self.rows, device }, OnDevice { form: self.scalars, device })
    }

    /// The `soa::ViewMut<T, S>` for a launch of your own.
    pub fn parameter_mut(&mut self) -> ViewParameter<'_, T, S> {
        self.parameter()
    }
}

impl<T: PodRow, S: ScalarsOf<T>, const MUT: bool> fmt::Debug for BorrowedCollection<'_, T, S, MUT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BorrowedCollection")
            .field("device", self.device)
            .field("len", &self.len())
            .finish()
    }
}
