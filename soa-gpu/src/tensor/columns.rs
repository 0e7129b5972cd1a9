//! What a tensor can be made of.

use soa_core::__private::kernel::KernelType;
use soa_core::{Columns, Leaf, PodRow};

use super::Tensor;
use crate::borrows::{OnDevice, RawSlice};
use crate::{DeviceColumns, Result};

mod sealed {
    pub trait Sealed {}
}

/// The type of a tensor's elements: an integer or a float of up to 8 bytes.
pub trait Element: Leaf + sealed::Sealed {
    /// Its `CUtensorMapDataType`.
    #[doc(hidden)]
    const DATA_TYPE: u32;
}

/// A column's type that a tensor can hold: an [`Element`], or arrays of them, which add dimensions.
pub trait Elements: KernelType + sealed::Sealed {
    /// What the arrays hold.
    type Element: Element;

    /// Appends the length of each level of arrays.
    #[doc(hidden)]
    fn dimensions(shape: &mut Vec<usize>);
}

macro_rules! elements {
    ($($ty:ty = $data_type:literal),*) => {$(
        impl sealed::Sealed for $ty {}

        impl Element for $ty {
            const DATA_TYPE: u32 = $data_type;
        }

        impl Elements for $ty {
            type Element = Self;

            fn dimensions(_: &mut Vec<usize>) {}
        }
    )*};
}

// CUDA has no signed types of one or two bytes, and a copy does not mind.
elements!(u8 = 0, i8 = 0, u16 = 1, i16 = 1, u32 = 2, i32 = 3, u64 = 4, i64 = 5, f32 = 7, f64 = 8);

impl<T: sealed::Sealed, const N: usize> sealed::Sealed for [T; N] {}
impl<F> sealed::Sealed for &[F] {}

impl<F: Elements, const N: usize> Elements for [F; N]
where
    Self: KernelType,
{
    type Element = F::Element;

    fn dimensions(shape: &mut Vec<usize>) {
        shape.push(N);
        F::dimensions(shape);
    }
}

/// The columns of a tensor: one, or arrays of them, such as `[c.x, c.y, c.z]` or a flattened matrix.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a tensor",
    note = "name one column of numbers, an array of such columns of one type, or a flattened array"
)]
pub trait TensorColumns<'a>: sealed::Sealed {
    /// The type of each column.
    type Column: Elements + 'a;

    /// Appends the length of each level of arrays.
    #[doc(hidden)]
    fn dimensions(shape: &mut Vec<usize>);

    #[doc(hidden)]
    fn list(self, names: &mut Vec<&'a [Self::Column]>);
}

impl<'a, F: Elements> TensorColumns<'a> for &'a [F] {
    type Column = F;

    fn dimensions(_: &mut Vec<usize>) {}

    fn list(self, names: &mut Vec<&'a [F]>) {
        names.push(self);
    }
}

impl<'a, C: TensorColumns<'a>, const N: usize> TensorColumns<'a> for [C; N] {
    type Column = C::Column;

    fn dimensions(shape: &mut Vec<usize>) {
        shape.push(N);
        C::dimensions(shape);
    }

    fn list(self, names: &mut Vec<&'a [Self::Column]>) {
        self.into_iter().for_each(|part| part.list(names));
    }
}

type ElementOf<'a, C> = <<C as TensorColumns<'a>>::Column as Elements>::Element;

fn lend_each<'a, C: TensorColumns<'a>, const MUT: bool>(
    picked: C,
    lend: impl FnMut(&'a [C::Column]) -> Result<OnDevice<'a, RawSlice<C::Column>, MUT>>,
) -> Result<Tensor<'a, ElementOf<'a, C>, MUT>> {
    let (mut outer, mut names) = (Vec::new(), Vec::new());
    C::dimensions(&mut outer);
    picked.list(&mut names);
    Tensor::of_columns(outer, names.into_iter().map(lend).collect::<Result<_>>()?)
}

impl<'a, T: PodRow + 'a, const MUT: bool> DeviceColumns<'a, T, MUT> {
    /// Some columns as a [`Tensor`], shared. The arrays of columns come first in its shape, then the
    /// rows, then the arrays in each row.
    ///
    /// | `pick` | shape for `n` rows |
    /// |---|---|
    /// | `\|c\| c.energy` | `[n]` |
    /// | `\|c\| [c.pos.x, c.pos.y, c.pos.z]` | `[3, n]` |
    /// | `\|c\| c.cov`, a flattened `[[f32; 3]; 2]` | `[2, 3, n]` |
    /// | `\|c\| c.samples`, a column of `[i16; 8]` | `[n, 8]` |
    ///
    /// # Errors
    ///
    /// If a column is lent mutably, or they are not in order and evenly spaced.
    pub fn tensor<C: TensorColumns<'a>>(
        &mut self,
        pick: impl FnOnce(Columns<'a, T>) -> C,
    ) -> Result<Tensor<'a, ElementOf<'a, C>, false>> {
        lend_each(pick(crate::split::names::<T>()), |name| self.column(|_| name))
    }
}

impl<'a, T: PodRow + 'a> DeviceColumns<'a, T, true> {
    /// The mutable form of [`tensor`](Self::tensor). It fails if a column is lent in any way.
    pub fn tensor_mut<C: TensorColumns<'a>>(
        &mut self,
        pick: impl FnOnce(Columns<'a, T>) -> C,
    ) -> Result<Tensor<'a, ElementOf<'a, C>, true>> {
        lend_each(pick(crate::split::names::<T>()), |name| self.column_mut(|_| name))
    }
}

impl<'a, F: Elements, const MUT: bool> OnDevice<'a, RawSlice<F>, MUT> {
    /// These values as a [`Tensor`], whose first dimension is their number.
    pub fn tensor(self) -> Tensor<'a, F::Element, MUT> {
        Tensor::of_column(&self)
    }
}
