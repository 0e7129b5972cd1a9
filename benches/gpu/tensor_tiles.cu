__global__ void tensor_tiles(const __grid_constant__ soa::TensorMut<soa::u32, 64, 64> map) {
  __shared__ soa::TileMemory<soa::u32, 64, 64> memory;
  const auto tile = map.tile(memory);
  map.load(tile, 64ll * blockIdx.x, 0);
  for (int k : soa::share_of(tile.size())) tile[k] += 1;
  map.store(tile, 64ll * blockIdx.x, 0);
}
