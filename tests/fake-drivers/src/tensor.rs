//! `cuTensorMapEncodeTiled`, with the requirements that cuda.h lists for it. The library's own checks
//! play no part here.

use soa_gpu::emulator::model_tensor_map;

use crate::exports;
use crate::machine::{Refusal, Result, require};
use crate::memory::Owner;

/// The size of each `CUtensorMapDataType` that is not packed.
const ELEMENT_BYTES: [u32; 13] = [1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4];

/// The results that cuda.h lists for this call, and two for what the fake adds.
fn status(refusal: Refusal) -> i32 {
    match refusal {
        Refusal::WrongContext => 201,
        Refusal::NotSupported => 801,
        Refusal::Injected => 999,
        _ => 1,
    }
}

fn valid(condition: bool) -> Result {
    require(condition, Refusal::InvalidValue)
}

/// `count` values, and then ones.
unsafe fn read<T: Copy + From<u8>, const N: usize>(values: *const T, count: usize) -> [T; N] {
    // SAFETY: the caller gives that many.
    std::array::from_fn(|i| if i < count { unsafe { *values.add(i) } } else { 1.into() })
}

exports! { status, machine;
    fn cuTensorMapEncodeTiled(
        map: *mut [u64; 16], data_type: u32, rank: u32, address: usize, sizes: *const u64, strides: *const u64,
        boxes: *const u32, steps: *const u32, interleave: u32, swizzle: u32, promotion: u32, fill: u32
    ) {
        let owner = machine.context()?;
        // Only device 1 has compute capability 9.0.
        require(owner == Owner::Cuda(1), Refusal::NotSupported)?;
        let element = *ELEMENT_BYTES.get(data_type as usize).ok_or(Refusal::InvalidValue)?;
        valid(map.addr().is_multiple_of(64) && (1..=5).contains(&rank) && promotion <= 3)?;
        // The model has neither interleaved layouts, nor the later swizzles, nor a fill of NaNs.
        require(interleave == 0 && swizzle <= 3 && fill == 0, Refusal::NotSupported)?;
        valid(address.is_multiple_of(if swizzle == 0 { 16 } else { 128 }))?;

        let count = rank as usize;
        let (sizes, strides) = (read(sizes, count), read(strides, count - 1));
        let (boxes, steps): ([u32; 5], [u32; 5]) = (read(boxes, count), read(steps, count));
        valid(sizes.iter().all(|size| (1..=1u64 << 32).contains(size)))?;
        valid(boxes.iter().all(|size| (1..=256).contains(size)))?;
        valid(steps.iter().all(|step| (1..=8).contains(step)))?;
        let inner = boxes[0] * element;
        valid(inner.is_multiple_of(16) && (swizzle == 0 || inner <= 16 << swizzle))?;

        let mut spanned = u128::from(sizes[0]) * u128::from(element);
        let mut last_byte = spanned - 1;
        for (&stride, &size) in strides[..count - 1].iter().zip(&sizes[1..]) {
            valid(stride % 16 == 0 && stride < 1 << 40 && u128::from(stride) >= spanned)?;
            spanned = u128::from(stride) * u128::from(size);
            last_byte += spanned - u128::from(stride);
        }
        // The real driver leaves this to fault in a kernel.
        machine.memory.check(owner, address, usize::try_from(last_byte + 1).unwrap_or(usize::MAX))?;
        *map = model_tensor_map(address as u64, [element, rank, swizzle], sizes, strides, boxes, steps);
    }
}
