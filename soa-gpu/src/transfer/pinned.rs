//! Rows in pinned host memory.

use std::fmt;
use std::sync::Mutex;

use soa_core::__private::kernel::RawView;
use soa_core::layout::Plan;
use soa_core::{Collection, Mut, PodRow, Ref, ScalarsOf, SoaSlice, View, ViewMut};

use super::pieces::{self, runs};
use super::views::leaves;
use crate::backend::host::copy_all;
use crate::backend::{Mark, PinnedBytes, lock};
use crate::borrows::{RawScalars, tables};
use crate::{Device, Result};

/// A [`Collection`] in pinned host memory, which a device copies at full speed while the host goes on.
///
/// It keeps track of the copies that use it. Each method that lends its rows first waits for those
/// in its way, and so does dropping it. No guard is involved, so there is none to forget.
///
/// ```
/// use soa_core::Soa;
/// use soa_gpu::{Device, PinnedCollection};
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Hit { energy: f32 }
///
/// let device = Device::best()?;
/// let mut input = PinnedCollection::<Hit>::zeroed(&device, 100)?;
/// let mut output = PinnedCollection::zeroed(&device, 100)?;
/// input.view_mut()?.columns_mut().energy.fill(2.0);
///
/// let there = device.upload(&input)?; // does not wait
/// there.queue_download(&mut output)?; // nor does this
/// assert_eq!(*output.view()?.at(99).energy, 2.0);
/// # Ok::<(), soa_gpu::Error>(())
/// ```
pub struct PinnedCollection<T: PodRow, S: ScalarsOf<T> = ()> {
    /// Its drop waits for the copies, so it comes before the bytes.
    pub(super) traffic: Mutex<Traffic>,
    /// They fit the plan, and their padding is zero once they are checked.
    pub(super) bytes: PinnedBytes,
    pub(super) plan: Plan<T, S>,
}

/// The copies that may still use a buffer.
#[derive(Default)]
pub(super) struct Traffic {
    /// The end of the last upload on each stream.
    pub reads: Vec<(Device, Mark)>,
    /// Downloads, in the order in which they run.
    pub writes: Vec<Download>,
    /// Whether a device has written values that have not been checked.
    pub unchecked: bool,
}

pub(super) struct Download {
    pub device: Device,
    pub end: Mark,
    /// Whether a kernel before it is known to have failed.
    pub failed: bool,
    /// A copy of the failure records of the kernels before it.
    pub records: Option<PinnedBytes>,
    /// How many records its queue had had by then.
    pub count: u64,
}

impl Traffic {
    fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.reads.iter().map(|(_, end)| end).chain(self.writes.iter().map(|it| &it.end))
    }

    /// Waits for the downloads, and reports the failure of a kernel that came before one.
    fn finish_writes(&mut self) -> Result<()> {
        self.writes.iter().try_for_each(|download| download.end.wait())?;
        std::mem::take(&mut self.writes).into_iter().try_for_each(|it| {
            let recorded = it.records.is_some_and(|records| records.iter().any(|&byte| byte != 0));
            if it.failed || recorded {
                return it.device.wait();
            }
            it.device.queue().records.acquit(it.count);
            Ok(())
        })
    }
}

impl Drop for Traffic {
    fn drop(&mut self) {
        self.marks().for_each(Mark::settle);
    }
}

impl<T: PodRow, S: ScalarsOf<T>> PinnedCollection<T, S> {
    /// Its values are not valid until they are written.
    fn allocate(device: &Device, len: usize) -> Result<Self> {
        let plan = Plan::new(len)?;
        let bytes = device.runtime().allocate_pinned(plan.bytes(), T::ALIGN)?;
        Ok(Self { traffic: Mutex::default(), bytes, plan })
    }

    /// `len` rows of zeros, and zero scalars, from the [pinned pool](Device::pinned_pool) of `device`.
    /// It does not compile if an enum in either has no variant with the value 0.
    ///
    /// # Errors
    ///
    /// If that much memory cannot be pinned.
    pub fn zeroed(device: &Device, len: usize) -> Result<Self> {
        const { soa_core::__private::assert_zeroable::<T, S>() };
        Self::allocate(device, len).map(|mut new| {
            new.bytes.fill(0);
            new
        })
    }

    /// A copy of the rows of any container or view, and the given scalars.
    ///
    /// # Errors
    ///
    /// If that much memory cannot be pinned.
    pub fn from_slice(device: &Device, rows: &SoaSlice<T>, scalars: S) -> Result<Self> {
        let new = Self::allocate(device, rows.len())?;
        let (own_rows, own_scalars) = new.tables();
        // SAFETY: the buffer is new, and the sources are borrowed.
        unsafe {
            let runs = [
                runs(&own_rows, &RawView::of(rows)),
                runs(&own_scalars, &leaves((&scalars).into())),
            ];
            copy_all(runs.iter().flatten());
            new.plan.clear_padding(new.bytes.start());
        }
        Ok(new)
    }

    pub(super) fn tables(&self) -> (RawView<T>, RawScalars<S>) {
        tables(self.plan, self.bytes.start())
    }

    /// Waits for the downloads into it, and checks what they wrote.
    fn make_readable(&self) -> Result<()> {
        let mut traffic = lock(&self.traffic);
        traffic.finish_writes()?;
        if traffic.unchecked {
            let (rows, scalars) = self.tables();
            // SAFETY: no download is left, and nothing was lent since the last, which borrowed it all.
            unsafe {
                pieces::check(&rows).and_then(|()| pieces::check(&scalars))?;
                self.plan.clear_padding(self.bytes.start());
            }
            traffic.unchecked = false;
        }
        Ok(())
    }

    /// Waits for every copy from it or into it.
    ///
    /// # Errors
    ///
    /// As for [`view`](Self::view).
    pub fn wait(&self) -> Result<()> {
        self.make_readable()?;
        let mut traffic = lock(&self.traffic);
        traffic.marks().try_for_each(Mark::wait)?;
        traffic.reads.clear();
        Ok(())
    }

    /// Whether every copy from it or into it is done, so that no method would wait.
    ///
    /// # Errors
    ///
    /// If the driver reports a failure.
    pub fn is_idle(&self) -> Result<bool> {
        lock(&self.traffic).marks().try_fold(true, |idle, mark| Ok(idle && mark.is_done()?))
    }

    /// The rows, after the downloads into it. It does not wait for later work on their streams.
    ///
    /// # Errors
    ///
    /// If a kernel that was queued before a download failed, the transfer failed, or C++ left an
    /// invalid `bool` or enum. In the last case the rows are not lent until they are downloaded again.
    pub fn view(&self) -> Result<View<'_, T>> {
        // SAFETY: the values are valid, and a download needs `&mut self`.
        self.make_readable().map(|()| unsafe { self.tables().0.view() })
    }

    /// The scalars. It waits and fails as [`view`](Self::view) does.
    pub fn scalars(&self) -> Result<Ref<'_, S>> {
        // SAFETY: as in `view`.
        self.make_readable().map(|()| unsafe { self.tables().1.0.view() }.at(0))
    }

    /// The whole buffer, with the bytes of a [`Collection`]. It waits and fails as [`view`](Self::view) does.
    pub fn as_bytes(&self) -> Result<&[u8]> {
        self.make_readable().map(|()| &*self.bytes)
    }

    /// A copy in ordinary memory. It waits and fails as [`view`](Self::view) does.
    pub fn to_collection(&self) -> Result<Collection<T, S>> {
        Ok(Collection::from_bytes(self.as_bytes()?, self.len())?)
    }

    /// The rows, mutable, after every copy from it or into it. It fails as [`view`](Self::view) does.
    pub fn view_mut(&mut self) -> Result<ViewMut<'_, T>> {
        self.parts_mut().map(|(rows, _)| rows)
    }

    /// The rows and the scalars, both mutable. It waits and fails as [`view_mut`](Self::view_mut) does.
    pub fn parts_mut(&mut self) -> Result<(ViewMut<'_, T>, Mut<'_, S>)> {
        self.wait()?;
        let (rows, scalars) = self.tables();
        // SAFETY: the values are valid, no copy is left, and a new one would need to borrow `self`.
        Ok(unsafe { (rows.view_mut(), scalars.0.view_mut().into_at(0)) })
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

impl<T: PodRow, S: ScalarsOf<T>> fmt::Debug for PinnedCollection<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PinnedCollection").field("len", &self.len()).finish()
    }
}
