//! Several device views under one index.

use std::fmt;

use soa_core::__private::kernel::RawView;
use soa_core::{Chain, PodRow, View};

use super::{blank_rows, same_device};
use crate::backend::Memory;
use crate::borrows::OnDevice;
use crate::{Backend, Device, Result};

/// Any number of shared views, or of mutable views, under one index.
///
/// A row kernel reads it as a [`ChainView`](crate::ChainView), and C++ takes it as a `soa::Chain` or
/// a `soa::ChainMut`. Both find an index by binary search, in a table on the device.
///
/// ```
/// use soa_gpu::{Device, DeviceChain, DeviceCollection};
///
/// let device = Device::best()?;
/// let barrel = DeviceCollection::<f32>::zeroed(&device, 2)?;
/// let endcap = DeviceCollection::<f32>::zeroed(&device, 1)?;
/// let all = DeviceChain::new(&device, [barrel.view(), endcap.view()])?;
/// assert_eq!((all.len(), all.locate(2)), (3, Some((1, 0))));
/// # Ok::<(), soa_gpu::Error>(())
/// ```
pub struct DeviceChain<'a, T: PodRow, const MUT: bool = false> {
    views: Vec<OnDevice<'a, RawView<T>, MUT>>,
    index: Chain<View<'a, ()>>,
    /// What row kernels read on `cpu`.
    pub(super) native: Option<Chain<View<'a, T>>>,
    /// The index of each view's first row and then the length, and after those the address of each
    /// column of each view.
    table: Memory,
    device: Device,
}

impl<'a, T: PodRow, const MUT: bool> DeviceChain<'a, T, MUT> {
    /// The rows of `views`, in order. Any of them may be empty. It uploads the table, which waits.
    ///
    /// # Errors
    ///
    /// If a view is not on `device`, or the transfer fails.
    ///
    /// # Panics
    ///
    /// If they have more than `usize::MAX` rows in all.
    pub fn new(
        device: &Device,
        views: impl IntoIterator<Item = OnDevice<'a, RawView<T>, MUT>>,
    ) -> Result<Self> {
        let views = Vec::from_iter(views);
        views.iter().try_for_each(|it| same_device("a chain and its views", device, it.device))?;
        let index = Chain::new(views.iter().map(|view| blank_rows(view.len())));
        let mut words = vec![0];
        views.iter().enumerate().for_each(|(i, view)| words.push(words[i] + view.len()));
        words.extend(views.iter().flat_map(|it| it.form.starts()).map(|it| it.addr().get()));
        // SAFETY: on `cpu` the rows are in host memory. They are read only while `self` is shared.
        let native = (device.backend() == Backend::Cpu)
            .then(|| views.iter().map(|it| unsafe { it.form.view() }).collect());
        let table = device.copy_of(bytemuck::cast_slice(&words), align_of::<usize>())?;
        Ok(Self { views, index, native, table, device: device.clone() })
    }

    /// The number of rows in all.
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// The views.
    pub fn views(&self) -> &[OnDevice<'a, RawView<T>, MUT>] {
        &self.views
    }

    /// Which view holds row `index`, and its index there; or `None` if it is out of bounds.
    pub fn locate(&self, index: usize) -> Option<(usize, usize)> {
        self.index.locate(index)
    }

    /// The device that holds the rows.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The members of a `soa::Chain`: the address of the table, and the number of views.
    pub(crate) fn words(&self) -> [u64; 2] {
        [self.table.address(), self.views.len() as u64]
    }
}

impl<T: PodRow, const MUT: bool> fmt::Debug for DeviceChain<'_, T, MUT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lens: Vec<_> = self.views.iter().map(OnDevice::len).collect();
        f.debug_struct("DeviceChain").field("device", &self.device).field("lens", &lens).finish()
    }
}
