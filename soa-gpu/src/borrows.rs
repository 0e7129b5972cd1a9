//! Borrows of device memory, which a row kernel's `run` takes.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::ops::RangeBounds;
use std::ptr::NonNull;

use soa_core::__private::kernel::RawView;
use soa_core::layout::{MemberKind, Plan};
use soa_core::shape::columns;
use soa_core::{DevicePtr, PodRow, ScalarsOf};

use crate::Device;

/// Some rows of a [`DeviceCollection`](crate::DeviceCollection), shared.
pub type DeviceView<'a, T> = OnDevice<'a, RawView<T>, false>;
/// Some rows of a [`DeviceCollection`](crate::DeviceCollection), mutable.
pub type DeviceViewMut<'a, T> = OnDevice<'a, RawView<T>, true>;
/// A column, or part of a [`DeviceArray`](crate::DeviceArray), shared.
pub type DeviceSlice<'a, T> = OnDevice<'a, RawSlice<T>, false>;
/// A column, or part of a [`DeviceArray`](crate::DeviceArray), mutable.
pub type DeviceSliceMut<'a, T> = OnDevice<'a, RawSlice<T>, true>;
/// The scalars of a [`DeviceCollection`](crate::DeviceCollection), shared.
pub type DeviceScalars<'a, S> = OnDevice<'a, RawScalars<S>, false>;
/// The scalars of a [`DeviceCollection`](crate::DeviceCollection), mutable.
pub type DeviceScalarsMut<'a, S> = OnDevice<'a, RawScalars<S>, true>;

/// A borrow of device memory. Name it as [`DeviceView`], [`DeviceSlice`], [`DeviceScalars`] or their
/// mutable forms.
pub struct OnDevice<'a, Form, const MUT: bool> {
    /// It lies on `device`, holds valid values, and is borrowed for `'a`: exclusively if `MUT`.
    pub(crate) form: Form,
    pub(crate) device: &'a Device,
}

impl<F: Copy> Clone for OnDevice<'_, F, false> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: Copy> Copy for OnDevice<'_, F, false> {}

impl<'a, F, const MUT: bool> OnDevice<'a, F, MUT> {
    /// The device that holds it.
    pub fn device(&self) -> &'a Device {
        self.device
    }
}

impl<F, const MUT: bool> fmt::Debug for OnDevice<'_, F, MUT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OnDevice").field("device", self.device).finish_non_exhaustive()
    }
}

/// Consecutive values, with no borrow. It is invariant, since they may be written.
pub struct RawSlice<T>(pub(crate) NonNull<[T]>, PhantomData<fn(T) -> T>);

// SAFETY: it is only an address; `run` asks for `T: Send + Sync` before anything follows it.
unsafe impl<T> Send for RawSlice<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for RawSlice<T> {}

impl<T> RawSlice<T> {
    #[inline]
    pub(crate) fn of(values: impl Into<NonNull<[T]>>) -> Self {
        Self(values.into(), PhantomData)
    }

    pub(crate) fn new(start: NonNull<u8>, len: usize) -> Self {
        Self::of(NonNull::slice_from_raw_parts(start.cast(), len))
    }

    pub(crate) fn address(&self) -> u64 {
        self.0.addr().get() as u64
    }
}

/// The addresses of a collection's scalars, with no borrow.
pub struct RawScalars<S: PodRow>(pub(crate) RawView<S>);

macro_rules! copy {
    ($($name:ident<$parameter:ident $(: $bound:path)?>),*) => {$(
        impl<$parameter $(: $bound)?> Clone for $name<$parameter> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$parameter $(: $bound)?> Copy for $name<$parameter> {}
    )*};
}

copy!(RawSlice<T>, RawScalars<S: PodRow>);

/// A device address as a pointer, which can be followed if the device's memory is the host's.
pub(crate) fn pointer(address: u64) -> NonNull<u8> {
    NonNull::with_exposed_provenance(
        NonZeroUsize::new(address as usize).expect("no allocation lies at zero"),
    )
}

/// The rows and the scalars of a buffer that starts at `start`, on a device or the host.
pub(crate) fn tables<T: PodRow, S: ScalarsOf<T>>(
    plan: Plan<T, S>,
    start: NonNull<u8>,
) -> (RawView<T>, RawScalars<S>) {
    let first_scalar = columns::<T>().len();
    let mut starts = vec![start; first_scalar + columns::<S>().len()];
    plan.for_each(|slot| {
        let first = if slot.kind == MemberKind::Column { 0 } else { first_scalar };
        starts[first + slot.index] = advanced(start, slot.offset);
    });
    let scalars = RawView::from_fn(1, |k| starts[first_scalar + k]);
    (RawView::from_fn(plan.rows(), |k| starts[k]), RawScalars(scalars))
}

/// The members of a `soa::View`. `scalars` has those that go with the rows.
pub(crate) fn view_words<T: PodRow>(rows: &RawView<T>, scalars: &[NonNull<u8>]) -> Vec<u64> {
    let starts = rows.starts().iter().chain(scalars).map(|it| it.addr().get() as u64);
    let mut words: Vec<_> = std::iter::once(rows.rows() as u64).chain(starts).collect();
    // C++ has no empty array.
    words.resize(words.len().max(2), 0);
    words
}

/// A form that has rows. It cannot be named outside this crate.
pub trait Span: Copy {
    fn rows(&self) -> usize;
    /// `len` rows from `start` on, which are in bounds.
    fn part(self, start: usize, len: usize) -> Self;
}

fn advanced(pointer: NonNull<u8>, bytes: usize) -> NonNull<u8> {
    pointer.map_addr(|address| address.saturating_add(bytes))
}

impl<T: PodRow> Span for RawView<T> {
    fn rows(&self) -> usize {
        RawView::rows(self)
    }

    fn part(self, start: usize, len: usize) -> Self {
        Self::from_fn(len, |k| advanced(self.starts()[k], start * columns::<T>()[k].size))
    }
}

impl<T> Span for RawSlice<T> {
    fn rows(&self) -> usize {
        self.0.len()
    }

    fn part(self, start: usize, len: usize) -> Self {
        Self::new(advanced(self.0.cast(), start * size_of::<T>()), len)
    }
}

impl<'a, F: Span, const MUT: bool> OnDevice<'a, F, MUT> {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.form.rows()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The rows in `range`.
    ///
    /// # Panics
    ///
    /// If the range is backwards or out of bounds.
    #[must_use]
    #[track_caller]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        let (start, end) = (range.start_bound().cloned(), range.end_bound().cloned());
        let rows = &[(); usize::MAX][..self.len()];
        let (len, rest) =
            (rows[(start, end)].len(), rows[(start, std::ops::Bound::Unbounded)].len());
        Self { form: self.form.part(rows.len() - rest, len), device: self.device }
    }

    /// The rows before `mid`, and the rest.
    ///
    /// # Panics
    ///
    /// If `mid > len`.
    #[track_caller]
    pub fn split_at(self, mid: usize) -> (Self, Self) {
        (Self { ..self }.slice(..mid), self.slice(mid..))
    }
}

impl<F: Copy> OnDevice<'_, F, true> {
    /// The same borrow for a shorter time, so that this one can be used again.
    pub fn reborrow(&mut self) -> OnDevice<'_, F, true> {
        OnDevice { form: self.form, device: self.device }
    }

    /// The same memory, shared.
    pub fn share(&self) -> OnDevice<'_, F, false> {
        OnDevice { form: self.form, device: self.device }
    }
}

impl<T, const MUT: bool> OnDevice<'_, RawSlice<T>, MUT> {
    /// The address of the first value.
    pub fn base(&self) -> DevicePtr<T> {
        DevicePtr::new(self.form.address())
    }
}
