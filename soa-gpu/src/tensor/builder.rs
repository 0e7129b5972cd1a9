//! Describes a tensor, step by step.

use std::fmt;
use std::marker::PhantomData;

use super::rules::{Description, SWIZZLED_ALIGN};
use super::swizzle::product;
use super::{Element, Elements, Swizzle, TensorError, TensorMap};
use crate::borrows::{OnDevice, RawSlice};
use crate::{Device, Result};

/// Borrowed device memory with a shape, on its way to a [`TensorMap`]. `MUT` says whether kernels may
/// write it.
///
/// Get one from [`DeviceColumns::tensor`](crate::DeviceColumns::tensor), or from a
/// [`DeviceSlice`](crate::DeviceSlice). [`tile`](Self::tile) checks it.
#[must_use]
pub struct Tensor<'a, E, const MUT: bool> {
    /// Every element that these three describe is borrowed for `'a`, exclusively if `MUT`.
    address: u64,
    shape: Vec<usize>,
    strides: Vec<usize>,
    steps: Option<Vec<usize>>,
    swizzle: Option<Swizzle>,
    device: &'a Device,
    element: PhantomData<E>,
}

/// The strides of elements that lie side by side.
fn dense<E>(shape: &[usize]) -> impl Iterator<Item = usize> {
    (1..=shape.len()).map(|next| product(&shape[next..]).saturating_mul(size_of::<E>()))
}

impl<'a, E: Element, const MUT: bool> Tensor<'a, E, MUT> {
    pub(super) fn of_column<F: Elements<Element = E>>(
        column: &OnDevice<'a, RawSlice<F>, MUT>,
    ) -> Self {
        let mut shape = vec![column.len()];
        F::dimensions(&mut shape);
        Self {
            address: column.form.address(),
            strides: dense::<E>(&shape).collect(),
            shape,
            steps: None,
            swizzle: None,
            device: column.device,
            element: PhantomData,
        }
    }

    /// `columns` have one length, and fill an array of the shape `outer`.
    pub(super) fn of_columns<F: Elements<Element = E>>(
        outer: Vec<usize>,
        columns: Vec<OnDevice<'a, RawSlice<F>, MUT>>,
    ) -> Result<Self> {
        let Some(mut tensor) = columns.first().map(Self::of_column) else {
            let dimension = outer.iter().position(|&size| size == 0).unwrap_or(0);
            return Err(TensorError::Size { dimension, size: 0 }.into());
        };
        let offset = |position: usize| {
            let offset = columns[position].form.address().checked_sub(tensor.address);
            offset.map(|offset| offset as usize).ok_or(TensorError::Uneven { position })
        };
        // The first `placed` columns fill the dimensions that have been added so far.
        let mut placed = 1;
        for &size in outer.iter().rev() {
            let spanned = (tensor.shape[0] * tensor.strides[0]).next_multiple_of(16);
            let stride = if size > 1 { offset(placed)? } else { spanned };
            for position in placed..placed * size {
                if offset(position)? != offset(position - placed)? + stride {
                    return Err(TensorError::Uneven { position }.into());
                }
            }
            tensor.shape.insert(0, size);
            tensor.strides.insert(0, stride);
            placed *= size;
        }
        Ok(tensor)
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Divides the last dimension into several, as when a column holds an image: `[height, width]`.
    ///
    /// # Errors
    ///
    /// If they have another number of elements.
    pub fn reshape(mut self, shape: impl AsRef<[usize]>) -> Result<Self> {
        let (shape, last) = (shape.as_ref(), self.shape.len() - 1);
        if shape.is_empty() || product(shape) != self.shape[last] {
            return Err(TensorError::Reshape { size: self.shape[last], shape: shape.into() }.into());
        }
        self.shape.splice(last.., shape.iter().copied());
        self.strides.splice(last.., dense::<E>(shape));
        Ok(self)
    }

    /// Keeps only the first elements along each dimension, as for an image with padded lines.
    ///
    /// # Errors
    ///
    /// If `shape` has another rank, or is larger along a dimension.
    pub fn crop(self, shape: impl AsRef<[usize]>) -> Result<Self> {
        let crop = shape.as_ref().to_vec();
        if crop.len() != self.shape.len()
            || crop.iter().zip(&self.shape).any(|(new, old)| new > old)
        {
            return Err(TensorError::Crop { shape: self.shape, crop }.into());
        }
        Ok(Self { shape: crop, ..self })
    }

    /// Makes tiles take only every so many elements along each dimension. Gathers and scatters do not.
    pub fn steps(self, steps: impl AsRef<[usize]>) -> Self {
        Self { steps: Some(steps.as_ref().into()), ..self }
    }

    /// Asks for a swizzle in place of [the usual choice](Swizzle::choose), which is none if the address
    /// is no multiple of 128.
    pub fn swizzle(self, swizzle: Swizzle) -> Self {
        Self { swizzle: Some(swizzle), ..self }
    }

    /// The map for tiles of this shape. A gather or scatter moves as many rows as the tile has.
    ///
    /// # Errors
    ///
    /// [`Error::Tensor`](crate::Error::Tensor) with the rule of `cuTensorMapEncodeTiled` that is broken.
    /// The rules are the same on every device, but for the size of a block's shared memory.
    pub fn tile(self, tile: impl AsRef<[usize]>) -> Result<TensorMap<'a, E, MUT>> {
        let tile = tile.as_ref();
        let misaligned = !self.address.is_multiple_of(SWIZZLED_ALIGN);
        let asked = self.swizzle.or(misaligned.then_some(Swizzle::None));
        let description = Description {
            address: self.address,
            data_type: E::DATA_TYPE,
            element_bytes: size_of::<E>(),
            steps: self.steps.unwrap_or_else(|| vec![1; self.shape.len()]),
            shape: self.shape,
            strides: self.strides,
            tile: tile.into(),
            swizzle: Swizzle::choose(asked, size_of::<E>(), tile),
        };
        // SAFETY: the description's elements are borrowed from this device, as the fields' are.
        unsafe { TensorMap::new(self.device, description) }
    }
}

impl<E, const MUT: bool> fmt::Debug for Tensor<'_, E, MUT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("Tensor");
        out.field("shape", &self.shape).field("strides", &self.strides).finish_non_exhaustive()
    }
}
