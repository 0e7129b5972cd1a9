//! Values of one Rust type, on their way from an Arrow array.

use core::mem::MaybeUninit;
use core::ptr::{self, NonNull};
use std::boxed::Box;
use std::vec::Vec;

use arrow_array::Array;
use arrow_buffer::BooleanBuffer;

use super::ArrowValue;
use super::error::Fault;
use super::picks::{Picks, plain};
use crate::row::cursor::Pointer;

pub type Read<'a, F> = Result<Taken<'a, F>, Fault>;

/// Values that have passed every check, one for each pick.
pub struct Taken<'a, F>(Holder<'a, F>);

/// Writes to each of the places, or panics.
type Fill<'a, F> = Box<dyn FnOnce(&mut [MaybeUninit<F>]) + 'a>;

enum Holder<'a, F> {
    /// A copy of the bits of such a value is a value of its own.
    Borrowed(&'a [F]),
    Owned(Vec<F>),
    /// So many values, which are made only where they will stay.
    Later(usize, Fill<'a, F>),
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

impl<'a, F: 'static> Taken<'a, F> {
    pub fn borrowed(values: &'a [F]) -> Self
    where
        F: Copy,
    {
        Self(Holder::Borrowed(values))
    }

    /// What `make` will make of each of the places `0..len`, in order.
    pub fn from_fn(len: usize, mut make: impl FnMut(usize) -> F + 'a) -> Self {
        let fill = move |places: &mut [MaybeUninit<F>]| {
            for (i, place) in places.iter_mut().enumerate() {
                place.write(make(i));
            }
        };
        Self(Holder::Later(len, Box::new(fill)))
    }

    /// What `make` will make of each bit and its place, in order.
    pub fn from_bits(bits: BooleanBuffer, mut make: impl FnMut(bool, usize) -> F + 'a) -> Self {
        let len = bits.len();
        let fill = move |places: &mut [MaybeUninit<F>]| {
            let chunks = bits.bit_chunks();
            let mut words = chunks.iter_padded();
            for (k, places) in places.chunks_mut(64).enumerate() {
                let word = words.next().expect("there is a bit for each place");
                for (i, place) in places.iter_mut().enumerate() {
                    place.write(make(word >> i & 1 == 1, 64 * k + i));
                }
            }
        };
        Self(Holder::Later(len, Box::new(fill)))
    }

    /// The first `len` items, which are not yet taken.
    pub fn from_items(len: usize, mut items: impl Iterator<Item = F> + 'a) -> Self {
        Self::from_fn(len, move |_| items.next().expect("each pick gives one value"))
    }

    pub fn map<U: 'static>(self, convert: impl Fn(F) -> U + 'a) -> Taken<'a, U> {
        if let Holder::Borrowed(values) = self.0 {
            // SAFETY: borrowed values can be copied as bits.
            let make = move |i| convert(unsafe { ptr::read(&values[i]) });
            return Taken::from_fn(values.len(), make);
        }
        let values = self.into_vec();
        Taken::from_items(values.len(), values.into_iter().map(convert))
    }

    pub fn into_vec(self) -> Vec<F> {
        match self.0 {
            // SAFETY: borrowed values can be copied as bits.
            Holder::Borrowed(values) => unsafe { copy_bits(values) },
            Holder::Owned(values) => values,
            Holder::Later(len, fill) => {
                let mut values = Vec::with_capacity(len);
                fill(&mut values.spare_capacity_mut()[..len]);
                // SAFETY: `fill` wrote that many.
                unsafe { values.set_len(len) };
                values
            }
        }
    }

    /// The values as one list for each pair of neighbouring offsets, which rise from 0.
    pub fn into_lists(self, offsets: Vec<usize>) -> Taken<'a, Vec<F>> {
        let (count, span) = (offsets.len() - 1, move |i: usize| offsets[i]..offsets[i + 1]);
        if let Holder::Borrowed(values) = self.0 {
            // SAFETY: borrowed values can be copied as bits.
            return Taken::from_fn(count, move |i| unsafe { copy_bits(&values[span(i)]) });
        }
        let mut values = self.into_vec().into_iter();
        Taken::from_fn(count, move |i| values.by_ref().take(span(i).len()).collect())
    }

    /// The values as `count` arrays.
    pub fn into_arrays<const N: usize>(self, count: usize) -> Taken<'a, [F; N]> {
        match self.0 {
            Holder::Borrowed(values) if N > 0 => Taken(Holder::Borrowed(values.as_chunks().0)),
            _ => {
                let mut values = self.into_vec().into_iter();
                let mut next = move |_| values.next().expect("each list has `N` values");
                Taken::from_fn(count, move |_| core::array::from_fn(&mut next))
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
    values.iter().map(|value| unsafe { ptr::read(value) }).collect()
}

/// [`Taken`] values whose type is hidden.
pub trait Erased {
    /// Where the values lie in the Arrow array, if there are `len` and they were not converted.
    fn in_place(&self, len: usize) -> Option<Pointer>;

    /// Deals the values out to `columns` in turn, `len` to each.
    ///
    /// # Safety
    ///
    /// Each column has room for `len` values of the hidden type, which nothing else uses.
    unsafe fn move_to(self: Box<Self>, columns: &[Pointer], len: usize);
}

impl<F: 'static> Erased for Taken<'_, F> {
    fn in_place(&self, len: usize) -> Option<Pointer> {
        match self.0 {
            Holder::Borrowed(values) if values.len() == len => Some(NonNull::from(values).cast()),
            _ => None,
        }
    }

    unsafe fn move_to(self: Box<Self>, columns: &[Pointer], len: usize) {
        // SAFETY: the caller promises room. Borrowed values are bits, and owned ones are forgotten
        // once they are copied.
        unsafe {
            match (self.0, columns) {
                (Holder::Borrowed(values), _) => deal(values, columns, len),
                (Holder::Later(count, fill), [column]) if count == len => {
                    fill(NonNull::slice_from_raw_parts(column.cast(), len).as_mut());
                }
                (other, _) => {
                    let mut values = Taken(other).into_vec();
                    deal(&values, columns, len);
                    values.set_len(0);
                }
            }
        }
    }
}

/// Copies the bits of each value once, to `columns` in turn.
///
/// # Safety
///
/// Each column has room for `len` values.
unsafe fn deal<F>(values: &[F], columns: &[Pointer], len: usize) {
    /// So many rows stay in the cache while each column takes its part of them.
    const BLOCK: usize = 256;
    assert_eq!(values.len(), columns.len() * len, "each pick gives one value");
    // SAFETY: the caller promises room, and there are `len` rows.
    unsafe {
        if let [column] = columns {
            return column.cast::<F>().as_ptr().copy_from_nonoverlapping(values.as_ptr(), len);
        }
        for (block, rows) in values.chunks(BLOCK * columns.len()).enumerate() {
            for (k, column) in columns.iter().enumerate() {
                let start = column.cast::<F>().add(block * BLOCK);
                for (i, row) in rows.chunks_exact(columns.len()).enumerate() {
                    start.add(i).write(ptr::read(&row[k]));
                }
            }
        }
    }
}
