//! Several collections in one buffer.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;

use super::BlockList;
use super::block_list::Rules;
use crate::error::or_raise;
use crate::{AlignedBytes, Error};

/// Several layouts of different lengths in one buffer, which one copy moves.
///
/// `L` is a tuple of [`Collection`](crate::Collection) types. The buffer is the bytes of those
/// collections, each after the last with no gap. So a block's `align` must be no more than that of
/// the block before it, or the program does not compile.
///
/// ```
/// use soa_core::{Blocks, Collection, Soa};
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Hit { energy: f32 }
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Track { hit: u32 }
///
/// type Event = Blocks<(Collection<Hit>, Collection<Track>)>;
///
/// let mut event = Event::zeroed([100, 3]);
/// let (mut hits, mut tracks) = event.blocks_mut();
/// *hits.rows.at_mut(7).energy = 1.5;
/// *tracks.rows.at_mut(0).hit = 7;
/// assert_eq!(event.offsets(), [0, 512]);
///
/// let again = Event::from_bytes(event.as_bytes(), [100, 3])?;
/// assert_eq!(*again.blocks().1.rows.at(0).hit, 7);
/// # Ok::<(), soa_core::Error>(())
/// ```
pub struct Blocks<L: BlockList> {
    /// Holds valid blocks of `lens` rows, with zero padding.
    bytes: AlignedBytes,
    lens: L::Lens,
    owns: PhantomData<L>,
}

impl<L: BlockList> Blocks<L> {
    /// The alignment of the buffer, which is that of the first block.
    pub const ALIGN: usize = {
        let mut rest = L::RULES;
        while let [first, tail @ ..] = rest {
            assert!(
                tail.is_empty() || tail[0].align <= first.align,
                "blocks have no gap between them, so put those with a larger `align` first"
            );
            rest = tail;
        }
        L::RULES[0].align
    };

    /// The offset of each block, and the size of the buffer, for blocks of `lens` rows.
    ///
    /// # Errors
    ///
    /// If the buffer would be larger than `isize::MAX` bytes.
    pub fn plan(lens: L::Lens) -> Result<(L::Lens, usize), Error> {
        let (mut offsets, mut end) = (lens, 0_usize);
        for (place, rules) in offsets.as_mut().iter_mut().zip(L::RULES) {
            let len = core::mem::replace(place, end);
            end += (rules.bytes)(len)?;
            if end > isize::MAX as usize - Self::ALIGN {
                return Err(Error::CapacityOverflow { len });
            }
        }
        Ok((offsets, end))
    }

    /// The rules, the length and the bytes of each block, if those take `found` bytes in all.
    fn each(
        lens: L::Lens,
        found: usize,
    ) -> Result<impl Iterator<Item = (Rules, usize, Range<usize>)>, Error> {
        let (offsets, needed) = Self::plan(lens)?;
        if found != needed {
            return Err(Error::BlocksSize { needed, found });
        }
        Ok(L::RULES.iter().enumerate().map(move |(i, &rules)| {
            let end = offsets.as_ref().get(i + 1).copied().unwrap_or(needed);
            (rules, lens.as_ref()[i], offsets.as_ref()[i]..end)
        }))
    }

    fn check(bytes: &[u8], lens: L::Lens) -> Result<(), Error> {
        Self::each(lens, bytes.len())?.try_for_each(|(it, len, at)| (it.check)(&bytes[at], len))
    }

    /// Blocks of `lens` rows of zeros. It does not compile if an enum has no variant with the value 0.
    ///
    /// # Panics
    ///
    /// If the buffer would be larger than `isize::MAX` bytes.
    #[track_caller]
    pub fn zeroed(lens: L::Lens) -> Self {
        const {
            let mut rest = L::RULES;
            while let [first, tail @ ..] = rest {
                assert!(
                    first.zeroable,
                    "`zeroed` needs a variant with the value 0 in each enum; use `from_collections`"
                );
                rest = tail;
            }
        }
        Self { bytes: Self::allocate(lens), lens, owns: PhantomData }
    }

    #[track_caller]
    fn allocate(lens: L::Lens) -> AlignedBytes {
        or_raise(AlignedBytes::zeroed(or_raise(Self::plan(lens)).1, Self::ALIGN))
    }

    /// A copy of a tuple of references to collections.
    pub fn from_collections(collections: L::Sources<'_>) -> Self {
        let (lens, parts) = L::parts(collections);
        let (mut bytes, mut end) = (Self::allocate(lens), 0);
        for part in parts {
            bytes[end..][..part.len()].copy_from_slice(part);
            end += part.len();
        }
        Self { bytes, lens, owns: PhantomData }
    }

    /// A copy of stored bytes that hold blocks of `lens` rows. They can have any alignment.
    ///
    /// # Errors
    ///
    /// If `bytes` has another size, or holds an invalid `bool` or enum.
    pub fn from_bytes(bytes: &[u8], lens: L::Lens) -> Result<Self, Error> {
        let _fits = Self::each(lens, bytes.len())?;
        Self::from_aligned_bytes(AlignedBytes::copy_of(bytes, Self::ALIGN)?, lens)
    }

    /// As [`from_bytes`](Self::from_bytes), but it takes over the buffer and makes no copy.
    ///
    /// # Errors
    ///
    /// Also if the buffer is misaligned.
    pub fn from_aligned_bytes(mut bytes: AlignedBytes, lens: L::Lens) -> Result<Self, Error> {
        Self::check(&bytes, lens)?;
        Self::each(lens, bytes.len())?.for_each(|(it, len, at)| (it.clean)(&mut bytes[at], len));
        Ok(Self { bytes, lens, owns: PhantomData })
    }

    /// The blocks in borrowed bytes, such as a mapped file.
    ///
    /// # Errors
    ///
    /// As for [`from_aligned_bytes`](Self::from_aligned_bytes).
    pub fn view_bytes(bytes: &[u8], lens: L::Lens) -> Result<L::Refs<'_>, Error> {
        Self::check(bytes, lens)?;
        // SAFETY: the blocks are valid, and shared for that lifetime.
        Ok(unsafe { L::refs(NonNull::from(bytes).cast(), lens) })
    }

    /// The mutable form of [`view_bytes`](Self::view_bytes).
    pub fn view_bytes_mut(bytes: &mut [u8], lens: L::Lens) -> Result<L::Muts<'_>, Error> {
        Self::check(bytes, lens)?;
        // SAFETY: the blocks are valid, and borrowed exclusively. Leaves have no padding, so the
        // bytes stay initialised.
        Ok(unsafe { L::muts(NonNull::from(bytes).cast(), lens) })
    }

    /// The rows and scalars of each block, as a tuple.
    pub fn blocks(&self) -> L::Refs<'_> {
        // SAFETY: the blocks are valid, and `self` shares them.
        unsafe { L::refs(self.bytes.as_non_null(), self.lens) }
    }

    /// The mutable form of [`blocks`](Self::blocks).
    pub fn blocks_mut(&mut self) -> L::Muts<'_> {
        // SAFETY: the blocks are valid, and `self` holds them exclusively.
        unsafe { L::muts(self.bytes.as_non_null(), self.lens) }
    }

    /// The number of rows in each block.
    pub fn lens(&self) -> L::Lens {
        self.lens
    }

    /// Where each block starts in [`as_bytes`](Self::as_bytes).
    pub fn offsets(&self) -> L::Lens {
        or_raise(Self::plan(self.lens)).0
    }

    /// The whole buffer.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl<L: BlockList> Clone for Blocks<L> {
    fn clone(&self) -> Self {
        Self { bytes: or_raise(AlignedBytes::copy_of(&self.bytes, Self::ALIGN)), ..*self }
    }
}

impl<L: BlockList> fmt::Debug for Blocks<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blocks").field("lens", &self.lens).finish_non_exhaustive()
    }
}
