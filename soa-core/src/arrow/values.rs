//! Values of one Rust type, on their way to an Arrow array.

use core::marker::PhantomData;
use core::ptr::NonNull;
use std::sync::Arc;
use std::vec::Vec;

use arrow_array::ArrayRef;
use arrow_buffer::Buffer;
use arrow_buffer::alloc::Allocation;
use arrow_schema::ArrowError;

pub type Written = Result<ArrayRef, ArrowError>;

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
    /// One field of each struct in an array.
    Spaced(Spaced<'a, F>),
    /// Values from anywhere. Under a null there is none, and the array gets a filler.
    Scattered(&'a [Option<&'a F>]),
}

/// `len` values that lie `step` bytes apart, shared for `'a`.
pub struct Spaced<'a, F> {
    start: NonNull<F>,
    step: usize,
    len: usize,
    borrows: PhantomData<&'a F>,
}

impl<F> Spaced<'_, F> {
    /// # Safety
    ///
    /// There are such values, in one allocation, which may be shared for that lifetime.
    pub unsafe fn new(start: NonNull<F>, step: usize, len: usize) -> Self {
        Self { start, step, len, borrows: PhantomData }
    }
}

impl<'a, F> Values<'a, F> {
    pub fn len(&self) -> usize {
        match self {
            Self::Column(column, _) => column.len(),
            Self::Planes(parts) | Self::Runs(parts) => parts.iter().map(|part| part.len()).sum(),
            Self::Spaced(values) => values.len,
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
            Self::Spaced(Spaced { start, step, len, .. }) => {
                // SAFETY: each of the `len` places holds a value that is shared for `'a`.
                let value = move |i: usize| Some(unsafe { start.byte_add(i * step).as_ref() });
                all.extend((0..len).map(value).map(convert));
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
