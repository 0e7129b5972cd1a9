//! Disjoint borrows of the columns of device rows.

use std::num::NonZeroUsize;
use std::ptr::NonNull;

use soa_core::__private::kernel::{KernelType, RawView, kind};
use soa_core::shape::columns;
use soa_core::{Columns, Layout, PodRow, Proxies, View};

use crate::borrows::{OnDevice, RawSlice};
use crate::rows::translate::ty::Ty;
use crate::{DeviceSlice, DeviceSliceMut, DeviceView, DeviceViewMut, Error, Result};

impl<'a, T: PodRow + 'a, const MUT: bool> OnDevice<'a, RawView<T>, MUT> {
    /// Lends out the columns one by one, so that a kernel can write some while it reads others.
    pub fn split(self) -> DeviceColumns<'a, T, MUT> {
        DeviceColumns { rows: self, lent: vec![None; columns::<T>().len()] }
    }
}

/// The columns of device rows, to be borrowed separately. Each is lent once mutably, or often shared.
///
/// A closure names what to borrow, in columns that are empty and serve only as names.
///
/// ```
/// use soa_core::Soa;
/// use soa_gpu::{Device, DeviceCollection, kernel};
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Cell { heat: f32, next: f32 }
///
/// #[kernel]
/// fn spread(i: usize, next: &mut f32, heat: &[f32]) {
///     *next = (heat[i] + heat[(i + 1) % heat.len()]) / 2.0;
/// }
///
/// let mut cells = DeviceCollection::<Cell>::zeroed(&Device::open("cpu")?, 100)?;
/// let mut columns = cells.view_mut().split();
/// spread::run(columns.column_mut(|c| c.next)?, columns.column(|c| c.heat)?)?;
/// # Ok::<(), soa_gpu::Error>(())
/// ```
pub struct DeviceColumns<'a, T: PodRow, const MUT: bool = true> {
    rows: OnDevice<'a, RawView<T>, MUT>,
    /// For each column that is lent, whether it is lent mutably.
    lent: Vec<Option<bool>>,
}

impl<'a, T: PodRow + 'a, const MUT: bool> DeviceColumns<'a, T, MUT> {
    /// One column, shared, as in `column(|c| c.pos.x)`.
    ///
    /// # Errors
    ///
    /// If it is lent mutably, or is not one of these columns.
    pub fn column<F: KernelType + 'a>(
        &mut self,
        pick: impl FnOnce(Columns<'a, T>) -> &'a [F],
    ) -> Result<DeviceSlice<'a, F>> {
        self.lend_column(pick)
    }

    /// A flattened member, or any struct of columns, as shared rows: `rows(|c| c.pos)`.
    ///
    /// # Errors
    ///
    /// As for [`column`](Self::column).
    pub fn rows<U: PodRow + 'a, C: ColumnsOf<'a, U>>(
        &mut self,
        pick: impl FnOnce(Columns<'a, T>) -> C,
    ) -> Result<DeviceView<'a, U>> {
        self.lend_rows(pick)
    }

    fn lend_column<F: KernelType + 'a, const M: bool>(
        &mut self,
        pick: impl FnOnce(Columns<'a, T>) -> &'a [F],
    ) -> Result<OnDevice<'a, RawSlice<F>, M>> {
        let name = NonNull::from(pick(names::<T>())).cast();
        let start = self.lend(&[(name, Ty::new(F::TYPE))], M)?[0];
        Ok(OnDevice { form: RawSlice::new(start, self.rows.len()), device: self.rows.device })
    }

    fn lend_rows<U: PodRow + 'a, C: ColumnsOf<'a, U>, const M: bool>(
        &mut self,
        pick: impl FnOnce(Columns<'a, T>) -> C,
    ) -> Result<OnDevice<'a, RawView<U>, M>> {
        let picked = RawView::of(&View::<U>::from_columns(pick(names::<T>()).into_columns())?);
        let wanted: Vec<_> = picked
            .starts()
            .iter()
            .zip(columns::<U>())
            .map(|(&name, it)| (name, Ty::value(it.shape)))
            .collect();
        let starts = self.lend(&wanted, M)?;
        Ok(OnDevice {
            form: RawView::from_fn(self.rows.len(), |k| starts[k]),
            device: self.rows.device,
        })
    }

    /// Lends all of the named columns, which must have the given types, or none of them.
    fn lend(&mut self, wanted: &[(NonNull<u8>, Ty)], mutably: bool) -> Result<Vec<NonNull<u8>>> {
        let mut lent = self.lent.clone();
        let start = |(name, ty): &(NonNull<u8>, Ty)| {
            let k = position::<T>(*name)
                .filter(|&k| Ty::value(columns::<T>()[k].shape) == *ty)
                .ok_or(Error::NotAColumn)?;
            if lent[k].replace(mutably).is_some_and(|before| before || mutably) {
                return Err(Error::ColumnLent {
                    column: Layout::of::<T, ()>(0)?.members()[k].name.clone(),
                });
            }
            Ok(self.rows.form.starts()[k])
        };
        let starts = wanted.iter().map(start).collect::<Result<_>>()?;
        self.lent = lent;
        Ok(starts)
    }
}

impl<'a, T: PodRow + 'a> DeviceColumns<'a, T, true> {
    /// The mutable form of [`column`](Self::column). It fails if the column is lent in any way.
    pub fn column_mut<F: KernelType + 'a>(
        &mut self,
        pick: impl FnOnce(Columns<'a, T>) -> &'a [F],
    ) -> Result<DeviceSliceMut<'a, F>> {
        self.lend_column(pick)
    }

    /// The mutable form of [`rows`](Self::rows). It fails if a column is lent in any way.
    pub fn rows_mut<U: PodRow + 'a, C: ColumnsOf<'a, U>>(
        &mut self,
        pick: impl FnOnce(Columns<'a, T>) -> C,
    ) -> Result<DeviceViewMut<'a, U>> {
        self.lend_rows(pick)
    }
}

/// `Columns<'a, U>`, in a form from which `U` can be inferred. It cannot be named outside this crate.
pub trait ColumnsOf<'a, U: Proxies<'a> + 'a> {
    fn into_columns(self) -> Columns<'a, U>;
}

impl<'a, U, C> ColumnsOf<'a, U> for C
where
    U: Proxies<'a, Columns = C> + 'a,
    C: KernelType<Kind = kind::Columns<U, C>>,
{
    fn into_columns(self) -> C {
        self
    }
}

/// Empty columns, each with an aligned address of its own from the top of the address space down.
pub(crate) fn names<'a, T: PodRow + 'a>() -> Columns<'a, T> {
    let name = |k: usize| NonNull::without_provenance(address::<T>(k));
    // SAFETY: an empty slice needs only an aligned address.
    unsafe { RawView::<T>::from_fn(0, name).view() }.columns()
}

fn address<T: PodRow>(column: usize) -> NonZeroUsize {
    NonZeroUsize::new(((column + 1) * T::SHAPE.column_align()).wrapping_neg())
        .expect("it is below 2^40")
}

/// The column that has this address among the [`names`].
pub(crate) fn position<T: PodRow>(name: NonNull<u8>) -> Option<usize> {
    (0..columns::<T>().len()).find(|&k| address::<T>(k) == name.addr())
}
