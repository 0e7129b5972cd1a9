//! The columns of some device rows, viewed as another struct.

use std::fmt;

use soa_core::__private::kernel::RawView;
use soa_core::compose::Projectable;
use soa_core::{PodRow, Projector, ScalarsOf, SoaSlice};

use super::same_device;
use crate::borrows::OnDevice;
use crate::{Device, DeviceCollection, DeviceView, DeviceViewMut, Error, Live, Result};

/// Lends the columns of some rows on one device to views of other structs, with no copy.
///
/// It follows the rules of a [`Projector`].
///
/// ```
/// use soa_core::Soa;
/// use soa_gpu::{Device, DeviceCollection, DeviceProjector};
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Hit { adc: u16, energy: f32 }
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Input { adc: u16 }
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Output { energy: f32 }
///
/// let mut hits = DeviceCollection::<Hit>::zeroed(&Device::best()?, 10)?;
/// let mut columns = DeviceProjector::new().with_mut(&mut hits);
/// let (input, output) = (columns.view::<Input>()?, columns.view_mut::<Output>()?);
/// assert!(columns.view::<Hit>().is_err());
/// # Ok::<(), soa_gpu::Error>(())
/// ```
#[derive(Default)]
pub struct DeviceProjector<'a> {
    /// Its sources have no rows, and the addresses of the real ones.
    columns: Projector<'a>,
    sources: Vec<Source<'a>>,
}

struct Source<'a> {
    name: &'static str,
    len: usize,
    device: &'a Device,
}

impl<'a> DeviceProjector<'a> {
    /// A projector with no columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the columns of a view, or of `&` of a collection, for shared views.
    #[must_use]
    pub fn with<T: PodRow + Projectable>(self, rows: impl Into<DeviceView<'a, T>>) -> Self {
        self.add(rows.into(), |columns, rows| columns.with(rows))
    }

    /// Adds the columns of a mutable view, or of `&mut` of a collection, for views of either kind.
    #[must_use]
    pub fn with_mut<T: PodRow + Projectable>(self, rows: impl Into<DeviceViewMut<'a, T>>) -> Self {
        self.add(rows.into(), Projector::with_mut)
    }

    fn add<T: PodRow + Projectable, const MUT: bool>(
        mut self,
        rows: OnDevice<'a, RawView<T>, MUT>,
        add: impl FnOnce(Projector<'a>, &'a mut SoaSlice<T>) -> Projector<'a>,
    ) -> Self {
        // SAFETY: empty columns need only aligned addresses.
        let mut empty = unsafe { with_len(rows.form, 0).view_mut::<'a>() };
        // SAFETY: a projector copies the addresses out of the slice, and keeps no reference to it.
        self.columns = add(self.columns, unsafe { &mut *std::ptr::from_mut(&mut *empty) });
        let name = T::SHAPE.type_name();
        self.sources.push(Source { name, len: rows.len(), device: rows.device });
        self
    }

    /// The columns that `P` names, shared.
    ///
    /// # Errors
    ///
    /// As for [`Projector::view`], and if there is no source or they are on different devices.
    pub fn view<P: PodRow + Projectable>(&mut self) -> Result<DeviceView<'a, P>> {
        self.lend(|columns| columns.view().map(|empty| RawView::of(&empty)))
    }

    /// The columns that `P` names, mutably.
    ///
    /// # Errors
    ///
    /// As for [`view`](Self::view), and if a column is shared.
    pub fn view_mut<P: PodRow + Projectable>(&mut self) -> Result<DeviceViewMut<'a, P>> {
        self.lend(|columns| columns.view_mut().map(|empty| RawView::of(&empty)))
    }

    fn lend<P: PodRow, const MUT: bool>(
        &mut self,
        find: impl FnOnce(&mut Projector<'a>) -> Result<RawView<P>, soa_core::Error>,
    ) -> Result<OnDevice<'a, RawView<P>, MUT>> {
        let first = self.sources.first().ok_or(Error::NoSource)?;
        for &Source { name, len, device } in &self.sources {
            same_device("the sources of a projection", first.device, device)?;
            if len != first.len {
                Err(soa_core::Error::UnequalSources { name, found: len, expected: first.len })?;
            }
        }
        Ok(OnDevice { form: with_len(find(&mut self.columns)?, first.len), device: first.device })
    }
}

fn with_len<T: PodRow>(rows: RawView<T>, len: usize) -> RawView<T> {
    RawView::from_fn(len, |k| rows.starts()[k])
}

impl fmt::Debug for DeviceProjector<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sources: Vec<_> = self.sources.iter().map(|it| it.name).collect();
        f.debug_struct("DeviceProjector").field("sources", &sources).finish()
    }
}

impl<'a, T: PodRow + Projectable, const MUT: bool> OnDevice<'a, RawView<T>, MUT> {
    /// Some of the columns, as the struct `P` that names them. They are mutable if these rows are.
    ///
    /// # Errors
    ///
    /// If `T` lacks a column of `P`, or gives it another type.
    pub fn project<P: PodRow + Projectable>(self) -> Result<OnDevice<'a, RawView<P>, MUT>> {
        let shared: DeviceView<'a, T> = OnDevice { form: self.form, device: self.device };
        // The columns of `P` have different paths, so none is lent twice.
        let OnDevice { form, device } = DeviceProjector::new().with(shared).view()?;
        Ok(OnDevice { form, device })
    }
}

impl<'a, T: PodRow + Projectable, const MUT: bool> Live<'a, RawView<T>, MUT> {
    /// As [`OnDevice::project`], with the same live length.
    pub fn project<P: PodRow + Projectable>(self) -> Result<Live<'a, RawView<P>, MUT>> {
        Ok(Live { room: self.room.project()?, length: self.length })
    }
}

impl<T: PodRow + Projectable, S: ScalarsOf<T>> DeviceCollection<T, S> {
    /// Some of the columns, as the struct `P` that names them. See [`DeviceProjector`].
    ///
    /// # Errors
    ///
    /// If `T` lacks a column of `P`, or gives it another type.
    pub fn project<P: PodRow + Projectable>(&self) -> Result<DeviceView<'_, P>> {
        self.view().project()
    }

    /// The mutable form of [`project`](Self::project).
    pub fn project_mut<P: PodRow + Projectable>(&mut self) -> Result<DeviceViewMut<'_, P>> {
        self.view_mut().project()
    }
}

impl<'a, T: PodRow, S: ScalarsOf<T>> From<&'a DeviceCollection<T, S>> for DeviceView<'a, T> {
    fn from(rows: &'a DeviceCollection<T, S>) -> Self {
        rows.view()
    }
}

impl<'a, T: PodRow, S: ScalarsOf<T>> From<&'a mut DeviceCollection<T, S>> for DeviceViewMut<'a, T> {
    fn from(rows: &'a mut DeviceCollection<T, S>) -> Self {
        rows.view_mut()
    }
}

/// Queues a copy of the rows into a collection of their own, on their device.
impl<T: PodRow> TryFrom<DeviceView<'_, T>> for DeviceCollection<T> {
    type Error = Error;

    fn try_from(rows: DeviceView<'_, T>) -> Result<Self> {
        let mut copy = Self::allocate(rows.device, rows.len(), true)?;
        copy.view_mut().queue_copy_from(rows).map(|()| copy)
    }
}
