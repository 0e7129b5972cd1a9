//! The layouts that share a buffer, as a tuple of types.

use core::fmt::Debug;
use core::ptr::NonNull;

use crate::layout::Plan;
use crate::slice::bytes::tables;
use crate::{Collection, Error, Mut, PodRow, Ref, ScalarsOf, Soa, View, ViewMut};

/// One block of [`Blocks`](super::Blocks), shared.
pub struct BlockRef<'a, T: Soa, S: Soa + 'a = ()> {
    /// Its rows.
    pub rows: View<'a, T>,
    /// Its scalars.
    pub scalars: Ref<'a, S>,
}

/// One block of [`Blocks`](super::Blocks), mutable.
pub struct BlockMut<'a, T: Soa, S: Soa + 'a = ()> {
    /// Its rows.
    pub rows: ViewMut<'a, T>,
    /// Its scalars.
    pub scalars: Mut<'a, S>,
}

/// What is known of one block's layout, apart from its types.
#[derive(Clone, Copy)]
pub struct Rules {
    pub align: usize,
    pub zeroable: bool,
    pub bytes: fn(usize) -> Result<usize, Error>,
    /// Checks the size, the alignment and the values of bytes that hold so many rows.
    pub check: fn(&[u8], usize) -> Result<(), Error>,
    /// Zeroes the padding of bytes that have the right size.
    pub clean: fn(&mut [u8], usize),
}

impl Rules {
    pub const fn of<T: PodRow, S: ScalarsOf<T>>() -> Self {
        Self {
            align: T::ALIGN,
            zeroable: T::SHAPE.is_zeroable() && S::SHAPE.is_zeroable(),
            bytes: |len| Ok(Plan::<T, S>::new(len)?.bytes()),
            check: |bytes, len| Plan::<T, S>::new(len)?.check(bytes),
            clean: |bytes, len| {
                plan::<T, S>(len).for_each(|it| bytes[it.values().end..][..it.padding].fill(0));
            },
        }
    }
}

/// The plan of a length that was accepted before.
#[inline]
pub(super) fn plan<T: PodRow, S: ScalarsOf<T>>(len: usize) -> Plan<T, S> {
    crate::error::or_raise(Plan::new(len))
}

mod sealed {
    pub trait Sealed {}
}

/// A tuple of 1 to 12 [`Collection`] types, which name the layouts of [`Blocks`](super::Blocks).
pub trait BlockList: sealed::Sealed {
    /// One `usize` for each block, as an array.
    type Lens: Copy + Debug + Eq + AsRef<[usize]> + AsMut<[usize]>;
    /// A reference to each collection.
    type Sources<'a>
    where
        Self: 'a;
    /// A [`BlockRef`] for each block.
    type Refs<'a>
    where
        Self: 'a;
    /// A [`BlockMut`] for each block.
    type Muts<'a>
    where
        Self: 'a;

    #[doc(hidden)]
    const RULES: &'static [Rules];

    #[doc(hidden)]
    fn parts<'a>(sources: Self::Sources<'a>) -> (Self::Lens, impl IntoIterator<Item = &'a [u8]>)
    where
        Self: 'a;

    // The callers of these two pass valid blocks, which they may borrow in that way for `'a`.
    #[doc(hidden)]
    unsafe fn refs<'a>(start: NonNull<u8>, lens: Self::Lens) -> Self::Refs<'a>;
    #[doc(hidden)]
    unsafe fn muts<'a>(start: NonNull<u8>, lens: Self::Lens) -> Self::Muts<'a>;
}

macro_rules! borrow_each {
    ($function:ident $output:ident $block:ident $view:ident $row:ident $($i:tt $T:ident $S:ident)*) => {
        #[allow(unused_assignments)]
        unsafe fn $function<'a>(mut start: NonNull<u8>, lens: Self::Lens) -> Self::$output<'a> {
            // SAFETY: the caller's promise. The blocks follow each other, and do not overlap.
            ($(unsafe {
                let plan = plan::<$T, $S>(lens[$i]);
                let (rows, scalars) = tables(plan, start);
                start = start.add(plan.bytes());
                $block { rows: $view::from_table(rows, lens[$i]), scalars: scalars.$row(0) }
            },)*)
        }
    };
}

macro_rules! block_lists {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $i:tt $T:ident $S:ident $($rest:tt)*) => {
        block_lists!(@impl $i + 1; $($done)* $i $T $S);
        block_lists!([$($done)* $i $T $S] $($rest)*);
    };
    (@impl $count:expr; $($i:tt $T:ident $S:ident)*) => {
        impl<$($T: PodRow, $S: ScalarsOf<$T>),*> sealed::Sealed for ($(Collection<$T, $S>,)*) {}

        impl<$($T: PodRow, $S: ScalarsOf<$T>),*> BlockList for ($(Collection<$T, $S>,)*) {
            type Lens = [usize; $count];
            type Sources<'a> = ($(&'a Collection<$T, $S>,)*) where Self: 'a;
            type Refs<'a> = ($(BlockRef<'a, $T, $S>,)*) where Self: 'a;
            type Muts<'a> = ($(BlockMut<'a, $T, $S>,)*) where Self: 'a;

            const RULES: &'static [Rules] = &[$(Rules::of::<$T, $S>()),*];

            fn parts<'a>(all: Self::Sources<'a>) -> (Self::Lens, impl IntoIterator<Item = &'a [u8]>)
            where
                Self: 'a,
            {
                ([$(all.$i.len()),*], [$(all.$i.as_bytes()),*])
            }

            borrow_each!(refs Refs BlockRef View row $($i $T $S)*);
            borrow_each!(muts Muts BlockMut ViewMut row_mut $($i $T $S)*);
        }
    };
}

block_lists!([] 0 T0 S0 1 T1 S1 2 T2 S2 3 T3 S3 4 T4 S4 5 T5 S5 6 T6 S6 7 T7 S7 8 T8 S8 9 T9 S9 10 T10 S10 11 T11 S11);
