//! A checked tensor map, and its bytes as a kernel's parameter.

use std::fmt;
use std::marker::PhantomData;

use super::rules::{Description, TILE_ALIGN};
use super::{Element, Encoding, Swizzle};
use crate::emulator::model_tensor_map;
use crate::tiles::CopyPath;
use crate::{Device, Result};

/// A tensor and a tile shape that have passed every rule. It borrows the memory that it describes.
///
/// Pass `&map` to a kernel's `const __grid_constant__ soa::Tensor<T, tile...>`, and `&mut map` to a
/// `soa::TensorMut`. A launch checks the element type and the tile shape.
pub struct TensorMap<'a, E, const MUT: bool> {
    pub(crate) device: &'a Device,
    description: Description,
    /// The mirror of `TensorFields` in map.cuh.
    pub(crate) fields: Vec<u8>,
    element: PhantomData<E>,
}

impl<'a, E: Element, const MUT: bool> TensorMap<'a, E, MUT> {
    /// # Safety
    ///
    /// The elements lie on `device`, and are borrowed for `'a`: exclusively if `MUT`.
    pub(super) unsafe fn new(device: &'a Device, it: Description) -> Result<Self> {
        it.check(device.facts().shared_bytes)?;
        let encode = |encoding: Option<Encoding>| match encoding {
            Some(it) if !device.backend().is_gpu() => {
                let Encoding { address, rank, sizes, strides, tile, steps, swizzle, .. } = it;
                let head = [size_of::<E>() as u32, rank, swizzle];
                Ok(Some(model_tensor_map(address, head, sizes, strides, tile, steps)))
            }
            Some(encoding) if CopyPath::Bulk.is_hardware_on(device) => {
                // SAFETY: the caller's promise.
                let map = unsafe { device.runtime().encode_tensor_map(&encoding) };
                map.map(|map| Some(it.correct(map, device.facts().compute_capability)))
            }
            _ => Ok(None),
        };
        let encoded = [encode(it.for_tiles())?, encode(it.for_rows())?];

        let five = |values: &[usize]| -> [u64; 5] {
            std::array::from_fn(|k| values.get(k).map_or(0, |&value| value as u64))
        };
        let [for_tiles, for_rows] = encoded.map(Option::unwrap_or_default);
        let wide = [&for_tiles[..], &for_rows, &[it.address], &five(&it.shape), &five(&it.strides)];
        let [has_tiles, has_rows] = encoded.map(|map| u32::from(map.is_some()));
        let steps = five(&it.steps).map(|step| step as u32);
        let narrow = [steps, [it.swizzle.bytes() as u32, has_tiles, has_rows, 0, 0]];
        let fields = [bytemuck::cast_slice(&wide.concat()), bytemuck::bytes_of(&narrow)].concat();
        Ok(Self { device, description: it, fields, element: PhantomData })
    }
}

impl<E, const MUT: bool> TensorMap<'_, E, MUT> {
    /// The size of each dimension of the tensor.
    pub fn shape(&self) -> &[usize] {
        &self.description.shape
    }

    /// The size of each dimension of a tile.
    pub fn tile(&self) -> &[usize] {
        &self.description.tile
    }

    /// The dynamic shared memory that `soa::TileMemory::at` needs for one tile, with its padding and
    /// room to align it. Give it to [`launch_shared`](crate::Kernel::launch_shared).
    pub fn shared_bytes(&self) -> usize {
        self.description.memory_bytes() + TILE_ALIGN
    }

    /// The swizzle of a tile in shared memory.
    pub fn swizzle(&self) -> Swizzle {
        self.description.swizzle
    }
}

impl<E, const MUT: bool> fmt::Debug for TensorMap<'_, E, MUT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("TensorMap");
        out.field("device", self.device).field("shape", &self.shape()).field("tile", &self.tile());
        out.field("swizzle", &self.swizzle()).finish()
    }
}
