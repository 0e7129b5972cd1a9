//! Where each column and scalar lies in a buffer, and whether given bytes fit.

use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;

use super::values::find_invalid;
use crate::shape::{Column, ColumnName, columns};
use crate::{Error, PodRow, ScalarsOf};

/// Whether a member has a value for each row, or one in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    /// One value for each row.
    Column,
    /// One value for the collection.
    Scalar,
}

/// The place of one column or scalar in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slot {
    /// Whether it is a column or a scalar.
    pub kind: MemberKind,
    /// Its position among the [`columns`] of the row, or of the struct of scalars.
    pub index: usize,
    /// Its distance from the start of the buffer, in bytes.
    pub offset: usize,
    /// The bytes that its values take.
    pub size: usize,
    /// The zero bytes that follow them.
    pub padding: usize,
}

impl Slot {
    /// The bytes of the values.
    pub fn values(&self) -> Range<usize> {
        self.offset..self.offset + self.size
    }
}

/// The offsets of `len` rows of `T` with scalars `S`, computed with no allocation.
///
/// [`Layout`](crate::Layout) is the same with names, for people.
#[derive(Debug)]
pub struct Plan<T, S = ()> {
    len: usize,
    bytes: usize,
    types: PhantomData<fn() -> (T, S)>,
}

impl<T, S> Clone for Plan<T, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, S> Copy for Plan<T, S> {}

impl<T: PodRow, S: ScalarsOf<T>> Plan<T, S> {
    /// The plan for `len` rows.
    ///
    /// # Errors
    ///
    /// If the buffer would be larger than `isize::MAX` bytes.
    #[inline]
    pub fn new(len: usize) -> Result<Self, Error> {
        const {
            assert!(
                S::SHAPE.column_align() <= T::ALIGN,
                "the row's `align` is below the alignment of a scalar"
            );
        }
        let total = |columns: &[Column], len: usize| {
            columns.iter().try_fold(0usize, |sum, column| {
                sum.checked_add(column.size.checked_mul(len)?.checked_next_multiple_of(T::ALIGN)?)
            })
        };
        let bytes = total(columns::<T>(), len)
            .and_then(|rows| rows.checked_add(total(columns::<S>(), 1)?))
            .filter(|&bytes| bytes <= isize::MAX as usize - T::ALIGN);
        bytes
            .map(|bytes| Self { len, bytes, types: PhantomData })
            .ok_or(Error::CapacityOverflow { len })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.len
    }

    /// The size of the buffer.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Zeroes the padding of a buffer.
    ///
    /// # Safety
    ///
    /// It has this plan's bytes, which nothing else is using.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn clear_padding(&self, start: NonNull<u8>) {
        // SAFETY: the caller's promise.
        self.for_each(|slot| unsafe { start.add(slot.values().end).write_bytes(0, slot.padding) });
    }

    /// Visits each column and scalar once, in the order of the buffer, which they tile.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(Slot)) {
        let mut offset = 0;
        let mut place = |kind, indices: Range<usize>| {
            for index in indices {
                let size = match kind {
                    MemberKind::Column => columns::<T>()[index].size * self.len,
                    MemberKind::Scalar => columns::<S>()[index].size,
                };
                let padded = size.next_multiple_of(T::ALIGN);
                visit(Slot { kind, index, offset, size, padding: padded - size });
                offset += padded;
            }
        };
        let mut next_column = 0;
        if S::SHAPE.fields().iter().any(|scalar| scalar.before.is_some()) {
            for field in T::SHAPE.fields() {
                Self::scalars(Some(field.name)).for_each(|run| place(MemberKind::Scalar, run));
                let end = next_column + field.shape.column_count();
                place(MemberKind::Column, next_column..end);
                next_column = end;
            }
            place(MemberKind::Column, next_column..columns::<T>().len());
            Self::scalars(None).for_each(|run| place(MemberKind::Scalar, run));
        } else {
            place(MemberKind::Column, 0..columns::<T>().len());
            place(MemberKind::Scalar, 0..columns::<S>().len());
        }
    }

    /// The leaves of the scalars that stand in front of the row's field `anchor`, or at the end.
    fn scalars(anchor: Option<&str>) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        S::SHAPE.fields().iter().filter_map(move |scalar| {
            let start = end;
            end += scalar.shape.column_count();
            // `ScalarsOf` is a safe trait, so the row may lack the field that a scalar names.
            let exists = |name: &&str| T::SHAPE.fields().iter().any(|field| field.name == *name);
            let here = match anchor {
                Some(_) => scalar.before == anchor,
                None => scalar.before.filter(exists).is_none(),
            };
            here.then_some(start..end)
        })
    }

    pub(crate) fn check_size(&self, bytes: &[u8]) -> Result<(), Error> {
        let (len, needed, found) = (self.len, self.bytes, bytes.len());
        match found.cmp(&needed) {
            core::cmp::Ordering::Less => Err(Error::TooShort { len, needed, found }),
            core::cmp::Ordering::Equal => Ok(()),
            core::cmp::Ordering::Greater => Err(Error::TooLong { len, needed, found }),
        }
    }

    /// Checks that `bytes` can be used in place: their size, their alignment and their values.
    pub(crate) fn check(&self, bytes: &[u8]) -> Result<(), Error> {
        self.check_size(bytes)?;
        let excess = bytes.as_ptr().addr() % T::ALIGN;
        if excess != 0 && !bytes.is_empty() {
            return Err(Error::Misaligned { align: T::ALIGN, excess });
        }
        let mut first = None;
        self.for_each(|slot| {
            if let Err(error) = Self::check_values(slot, &bytes[slot.values()]) {
                first.get_or_insert(error);
            }
        });
        first.map_or(Ok(()), Err)
    }

    /// Checks each `bool` or enum among some values of the member in `slot`.
    #[doc(hidden)]
    #[inline]
    pub fn check_values(slot: Slot, values: &[u8]) -> Result<(), Error> {
        let (name, column) = Self::describe(slot);
        let Some((row, value)) = find_invalid(&column, values, column.size) else { return Ok(()) };
        let type_name = column.shape.type_name();
        Err(match slot.kind {
            MemberKind::Column => Error::InvalidValue { column: name, row, value, type_name },
            MemberKind::Scalar => Error::InvalidScalar { scalar: name, value, type_name },
        })
    }

    #[inline]
    pub(super) fn describe(slot: Slot) -> (ColumnName, Column) {
        let (shape, table) = match slot.kind {
            MemberKind::Column => (T::SHAPE, columns::<T>()),
            MemberKind::Scalar => (S::SHAPE, columns::<S>()),
        };
        (ColumnName::new(shape, slot.index), table[slot.index])
    }
}
