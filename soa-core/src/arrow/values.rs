//! Values of one Rust type, on their way to an Arrow array or from one.

use core::ptr::NonNull;
use std::sync::Arc;
use std::vec::Vec;

use arrow_array::{Array, ArrayRef};
use arrow_buffer::Buffer;
use arrow_buffer::alloc::Allocation;
use arrow_schema::ArrowError;

use super::ArrowValue;
use super::error::Fault;
use super::picks::{Picks, plain};
use crate::row::cursor::Pointer;

pub type Written = Result<ArrayRef, ArrowError>;
pub type Read<'a, F> = Result<Taken<'a, F>, Fault>;

/// Keeps some memory in place and unchanged.
pub type Owner = Arc<dyn Allocation>;

/// Values to write, in the order of the Arrow array.
pub enum Values<'a, F> {
    /// One column, and what keeps it alive if Arrow may go on using it.
    Column(&'a [F], Option<&'a Owner>),
    /// Several columns of one length, which take turns.
    Planes(&'a [&'a [F]]),
    /// Slices that follow each other.
    Runs(&'a [&'a [F]]),
    /// Values from anywhere. Under a null there is none, and the array gets a filler.
    Scattered(&'a [Option<&'a F>]),
}

impl<'a, F> Values<'a, F> {
    pub fn len(&self) -> usize {
        match self {
            Self::Column(column, _) => column.len(),
            Self::Planes(parts) | Self::Runs(parts) => parts.iter().map(|part| part.len()).sum(),
            Self::Scattered(values) => values.len(),
        }
    }

    #[inline]
    pub fn for_each(&self, visit: impl FnMut(Option<&'a F>)) {
        // A list of `()` takes no memory.
        self.map(visit);
    }

    /// Each arm extends by an iterator of known length, which lets the loops be vectorised.
    #[inline]
    pub fn map<U>(&self, mut convert: impl FnMut(Option<&'a F>) -> U) -> Vec<U> {
        let mut all = Vec::with_capacity(self.len());
        match *self {
            Self::Column(column, _) => all.extend(column.iter().map(Some).map(convert)),
            Self::Planes(planes) => {
                for row in 0..planes.first().map_or(0, |plane| plane.len()) {
                    all.extend(planes.iter().map(|plane| convert(Some(&plane[row]))));
                }
            }
            Self::Runs(runs) => {
                runs.iter().for_each(|run| all.extend(run.iter().map(Some).map(&mut convert)));
            }
            Self::Scattered(values) => all.extend(values.iter().copied().map(convert)),
        }
        all
    }

    /// The bytes of the values, where Arrow can have them with no copy.
    pub fn shared(&self) -> Option<Buffer>
    where
        F: bytemuck::Pod,
    {
        let Self::Column(column, Some(owner)) = *self else { return None };
        let start = NonNull::from(column).cast();
        // SAFETY: the owner keeps the column, which is plain bytes, in place and unchanged.
        Some(unsafe { Buffer::from_custom_allocation(start, size_of_val(column), owner.clone()) })
    }
}

/// Values that were read, one for each pick.
pub struct Taken<'a, F>(Holder<'a, F>);

enum Holder<'a, F> {
    /// A copy of the bits of such a value is a value of its own.
    Borrowed(&'a [F]),
    Owned(Vec<F>),
}

/// Reads the picked values of any array.
pub fn take<'a, F: ArrowValue>(array: &'a dyn Array, picks: &Picks) -> Read<'a, F> {
    if F::NULLABLE {
        return F::read(array, picks);
    }
    match plain(array, picks)? {
        Some(plain) => F::read(plain.array, &plain.picks),
        None => Ok(Vec::new().into()),
    }
}

impl<F> From<Vec<F>> for Taken<'_, F> {
    fn from(values: Vec<F>) -> Self {
        Self(Holder::Owned(values))
    }
}

impl<'a, F> Taken<'a, F> {
    pub fn borrowed(values: &'a [F]) -> Self
    where
        F: Copy,
    {
        Self(Holder::Borrowed(values))
    }

    pub fn into_vec(self) -> Vec<F> {
        match self.0 {
            // SAFETY: borrowed values can be copied as bits.
            Holder::Borrowed(values) => unsafe { copy_bits(values) },
            Holder::Owned(values) => values,
        }
    }

    /// The values as one list for each pair of neighbouring offsets, which rise from 0.
    pub fn into_lists(self, offsets: &[usize]) -> Vec<Vec<F>> {
        let spans = offsets.windows(2).map(|ends| ends[0]..ends[1]);
        match self.0 {
            // SAFETY: borrowed values can be copied as bits.
            Holder::Borrowed(all) => spans.map(|span| unsafe { copy_bits(&all[span]) }).collect(),
            Holder::Owned(values) => {
                let mut values = values.into_iter();
                spans.map(|span| values.by_ref().take(span.len()).collect()).collect()
            }
        }
    }

    /// The values as `count` arrays.
    pub fn into_arrays<const N: usize>(self, count: usize) -> Taken<'a, [F; N]> {
        match self.0 {
            Holder::Borrowed(values) if N > 0 => Taken(Holder::Borrowed(values.as_chunks().0)),
            _ => {
                let mut values = self.into_vec().into_iter();
                let mut next = |_| values.next().expect("each list has one value for each element");
                (0..count).map(|_| core::array::from_fn(&mut next)).collect::<Vec<_>>().into()
            }
        }
    }
}

/// # Safety
///
/// A copy of the bits of an `F` is a value of its own.
#[inline]
unsafe fn copy_bits<F>(values: &[F]) -> Vec<F> {
    // SAFETY: the caller's promise.
    values.iter().map(|value| unsafe { core::ptr::read(value) }).collect()
}

/// [`Taken`] values whose type is hidden.
pub trait Erased {
    /// Where the values lie in the Arrow array, if there are `len` and they were not converted.
    fn in_place(&self, len: usize) -> Option<Pointer>;

    /// Deals the values out to `columns` in turn, `len` to each.
    ///
    /// # Safety
    ///
    /// Each column has room for `len` values of the hidden type.
    unsafe fn move_to(&mut self, columns: &[Pointer], len: usize);
}

impl<F> Erased for Taken<'_, F> {
    fn in_place(&self, len: usize) -> Option<Pointer> {
        match self.0 {
            Holder::Borrowed(values) if values.len() == len => Some(NonNull::from(values).cast()),
            _ => None,
        }
    }

    unsafe fn move_to(&mut self, columns: &[Pointer], len: usize) {
        let values: &[F] = match &self.0 {
            Holder::Borrowed(values) => values,
            Holder::Owned(values) => values,
        };
        assert_eq!(values.len(), columns.len() * len, "each pick gives one value");
        // SAFETY: the caller promises room, and each value is copied once. Borrowed ones are bits,
        // and owned ones are then forgotten.
        unsafe {
            if let [column] = columns {
                column.cast::<F>().as_ptr().copy_from_nonoverlapping(values.as_ptr(), len);
            } else {
                for (row, values) in values.chunks_exact(columns.len()).enumerate() {
                    for (column, value) in columns.iter().zip(values) {
                        column.cast::<F>().add(row).write(core::ptr::read(value));
                    }
                }
            }
            if let Holder::Owned(values) = &mut self.0 {
                values.set_len(0);
            }
        }
    }
}
