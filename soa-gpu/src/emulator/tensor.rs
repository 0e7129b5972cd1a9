//! Tensor maps for the emulator's model of the bulk-copy engine.

/// The mirror of `Map` in model.cuh, from arguments in the form that `cuTensorMapEncodeTiled` takes.
pub fn model_tensor_map(
    address: u64,
    [element_bytes, rank, swizzle]: [u32; 3],
    sizes: [u64; 5],
    strides: [u64; 4],
    tile: [u32; 5],
    steps: [u32; 5],
) -> [u64; 16] {
    let swizzle_bytes = if swizzle == 0 { 0 } else { 16 << swizzle };
    let head = [element_bytes, rank, swizzle_bytes];
    let lists = [tile, steps].map(|list| list.map(|n| n as u16));
    let bytes = [
        bytemuck::bytes_of(&address),
        bytemuck::bytes_of(&sizes),
        bytemuck::bytes_of(&strides),
        bytemuck::bytes_of(&head),
        bytemuck::bytes_of(&lists),
        &[0; 16],
    ];
    bytemuck::pod_read_unaligned(&bytes.concat())
}
