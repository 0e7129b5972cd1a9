//! Several collections in one buffer on a device.

use std::fmt;

use soa_core::__private::assert_zeroable;
use soa_core::__private::kernel::RawView;
use soa_core::compose::BlockList;
use soa_core::layout::Plan;
use soa_core::{AlignedBytes, Blocks, Collection, DevicePtr, PodRow, ScalarsOf};

use crate::backend::Memory;
use crate::borrows::{OnDevice, RawScalars, pointer, tables};
use crate::{Device, Error, Result, Upload};

/// [`Blocks`] in a device's memory: one allocation with the same bytes, which one copy moves.
///
/// ```
/// use soa_core::{Blocks, Collection};
/// use soa_gpu::Device;
/// use soa_gpu::algorithms::fill;
///
/// let event = Blocks::<(Collection<f32>, Collection<u8>)>::zeroed([100, 3]);
/// let mut there = Device::best()?.upload(&event)?;
/// fill(there.blocks_mut().1.rows, 7)?;
/// assert_eq!(there.download()?.blocks().1.rows.columns(), [7; 3]);
/// # Ok::<(), soa_gpu::Error>(())
/// ```
pub struct DeviceBlocks<L: DeviceBlockList> {
    /// Holds valid blocks of `lens` rows, at `offsets`.
    memory: Memory,
    lens: L::Lens,
    offsets: L::Lens,
    bytes: usize,
    device: Device,
}

/// One block of [`DeviceBlocks`]. A C++ kernel takes it as it takes a collection.
pub struct DeviceBlock<'a, T: PodRow, S: PodRow, const MUT: bool> {
    /// Its rows.
    pub rows: OnDevice<'a, RawView<T>, MUT>,
    /// Its scalars.
    pub scalars: OnDevice<'a, RawScalars<S>, MUT>,
}

/// One block of [`DeviceBlocks`], shared.
pub type DeviceBlockRef<'a, T, S = ()> = DeviceBlock<'a, T, S, false>;
/// One block of [`DeviceBlocks`], mutable.
pub type DeviceBlockMut<'a, T, S = ()> = DeviceBlock<'a, T, S, true>;

impl<T: PodRow, S: PodRow> Clone for DeviceBlockRef<'_, T, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: PodRow, S: PodRow> Copy for DeviceBlockRef<'_, T, S> {}

impl<T: PodRow, S: PodRow, const MUT: bool> fmt::Debug for DeviceBlock<'_, T, S, MUT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceBlock")
            .field("device", self.rows.device)
            .field("len", &self.rows.len())
            .finish()
    }
}

impl<L: DeviceBlockList> DeviceBlocks<L> {
    fn allocate(device: &Device, lens: L::Lens, zeroed: bool) -> Result<Self> {
        let (offsets, bytes) = Blocks::<L>::plan(lens)?;
        let memory = device.runtime().allocate(bytes, Blocks::<L>::ALIGN, zeroed)?;
        Ok(Self { memory, lens, offsets, bytes, device: device.clone() })
    }

    /// Blocks of `lens` rows of zeros. It does not compile if an enum has no variant with the value 0.
    ///
    /// # Errors
    ///
    /// If the device has too little memory.
    pub fn zeroed(device: &Device, lens: L::Lens) -> Result<Self> {
        const { L::ZEROABLE };
        Self::allocate(device, lens, true)
    }

    /// Overwrites every block in one transfer, and waits.
    ///
    /// # Errors
    ///
    /// If a length differs, or the transfer fails.
    pub fn upload_from(&mut self, blocks: &Blocks<L>) -> Result<()> {
        if blocks.lens() != self.lens {
            return Err(Error::CannotCopy {
                from: format!("blocks of {:?} rows on the host", blocks.lens()),
                to: format!("blocks of {:?} rows on `{}`", self.lens, self.device.name()),
            });
        }
        self.memory.write(0, blocks.as_bytes())
    }

    /// Waits for queued kernels, and copies every block to the host in one transfer.
    ///
    /// # Errors
    ///
    /// As for [`DeviceCollection::download`](crate::DeviceCollection::download).
    pub fn download(&self) -> Result<Blocks<L>> {
        self.device.wait()?;
        let mut bytes = AlignedBytes::zeroed(self.bytes, Blocks::<L>::ALIGN)?;
        self.memory.read(&mut bytes)?;
        Ok(Blocks::from_aligned_bytes(bytes, self.lens)?)
    }

    /// The rows and scalars of each block, as a tuple.
    pub fn blocks(&self) -> L::Borrows<'_, false> {
        // SAFETY: `self` shares them.
        unsafe { L::borrow(self) }
    }

    /// The mutable form of [`blocks`](Self::blocks).
    pub fn blocks_mut(&mut self) -> L::Borrows<'_, true> {
        // SAFETY: `self` holds them exclusively.
        unsafe { L::borrow(self) }
    }

    /// The number of rows in each block.
    pub fn lens(&self) -> L::Lens {
        self.lens
    }

    /// Where each block starts, from [`base`](Self::base).
    pub fn offsets(&self) -> L::Lens {
        self.offsets
    }

    /// The address of the buffer.
    pub fn base(&self) -> DevicePtr<u8> {
        DevicePtr::new(self.memory.address())
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// # Safety
    ///
    /// Block `i` has these types, and may be borrowed as `MUT` says.
    unsafe fn block<T: PodRow, S: ScalarsOf<T>, const MUT: bool>(
        &self,
        i: usize,
    ) -> DeviceBlock<'_, T, S, MUT> {
        let plan = Plan::new(self.lens.as_ref()[i]).expect("it was planned before");
        let start = pointer(self.memory.address() + self.offsets.as_ref()[i] as u64);
        let ((rows, scalars), device) = (tables(plan, start), &self.device);
        DeviceBlock {
            rows: OnDevice { form: rows, device },
            scalars: OnDevice { form: scalars, device },
        }
    }
}

impl<L: DeviceBlockList> Upload for Blocks<L> {
    type Output = DeviceBlocks<L>;

    fn upload_to(&self, device: &Device) -> Result<Self::Output> {
        let mut there = DeviceBlocks::allocate(device, self.lens(), false)?;
        there.upload_from(self).map(|()| there)
    }
}

impl<L: DeviceBlockList> fmt::Debug for DeviceBlocks<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceBlocks")
            .field("device", &self.device)
            .field("lens", &self.lens)
            .finish()
    }
}

/// Any [`BlockList`], as the layouts of [`DeviceBlocks`].
pub trait DeviceBlockList: BlockList + Sized {
    /// A [`DeviceBlock`] for each block.
    type Borrows<'a, const MUT: bool>
    where
        Self: 'a;

    #[doc(hidden)]
    const ZEROABLE: ();

    // The caller may borrow the blocks as `MUT` says.
    #[doc(hidden)]
    unsafe fn borrow<const MUT: bool>(blocks: &DeviceBlocks<Self>) -> Self::Borrows<'_, MUT>;
}

macro_rules! block_lists {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $i:tt $T:ident $S:ident $($rest:tt)*) => {
        block_lists!(@impl $($done)* $i $T $S);
        block_lists!([$($done)* $i $T $S] $($rest)*);
    };
    (@impl $($i:tt $T:ident $S:ident)*) => {
        impl<$($T: PodRow, $S: ScalarsOf<$T>),*> DeviceBlockList for ($(Collection<$T, $S>,)*) {
            type Borrows<'a, const MUT: bool> = ($(DeviceBlock<'a, $T, $S, MUT>,)*) where Self: 'a;

            const ZEROABLE: () = { $(assert_zeroable::<$T, $S>();)* };

            unsafe fn borrow<const MUT: bool>(all: &DeviceBlocks<Self>) -> Self::Borrows<'_, MUT> {
                // SAFETY: the caller's promise, and each block is taken once, with its own types.
                unsafe { ($(all.block($i),)*) }
            }
        }
    };
}

block_lists!([] 0 T0 S0 1 T1 S1 2 T2 S2 3 T3 S3 4 T4 S4 5 T5 S5 6 T6 S6 7 T7 S7 8 T8 S8 9 T9 S9 10 T10 S10 11 T11 S11);
