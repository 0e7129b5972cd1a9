//! Room for rows and their length, in one allocation.

use soa_core::__private::kernel::RawView;
use soa_core::PodRow;
use soa_core::shape::columns;

use super::Length;
use crate::backend::Memory;
use crate::borrows::pointer;
use crate::{Device, Result};

/// Columns that lie an odd number of these apart do not share the sets of a CPU's cache.
const STAGGER: usize = 128;

/// The length comes first, and then the columns. Neither starts with a value.
pub struct Storage<T: PodRow> {
    _memory: Memory,
    length: Length,
    rows: RawView<T>,
    device: Device,
}

impl<T: PodRow> Storage<T> {
    pub fn new(device: &Device, capacity: usize, zeroed: bool) -> Result<Self> {
        let unit = T::ALIGN.max(STAGGER);
        let pitch =
            |size: usize| (capacity.checked_mul(size)?.div_ceil(unit) | 1).checked_mul(unit);
        let bytes =
            columns::<T>().iter().try_fold(unit, |end, it| end.checked_add(pitch(it.size)?));
        let bytes = bytes.filter(|&bytes| bytes.max(capacity) <= isize::MAX as usize - unit);
        let bytes = bytes.ok_or(soa_core::Error::CapacityOverflow { len: capacity })?;
        let memory = device.runtime().allocate(bytes, unit, zeroed)?;
        let mut next = memory.address() + unit as u64;
        let rows = RawView::from_fn(capacity, |k| {
            let start = pointer(next);
            next += pitch(columns::<T>()[k].size).expect("the sum was checked") as u64;
            start
        });
        Ok(Self {
            length: Length::own(memory.address()),
            _memory: memory,
            rows,
            device: device.clone(),
        })
    }

    /// All the rows that there is room for.
    pub fn rows(&self) -> RawView<T> {
        self.rows
    }

    /// Queues a reset of the length, for new storage.
    pub fn empty_length(&self) -> Result<Length> {
        // SAFETY: it lies in the allocation, and no rows are always valid.
        unsafe { self.length.upload(&self.device, 0) }.map(|()| self.length)
    }

    pub fn device(&self) -> &Device {
        &self.device
    }
}
