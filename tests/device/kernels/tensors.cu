// Loads a tile of each tensor and lists what it holds. Then it numbers the tile's elements, and stores
// it elsewhere.

using Origin = soa::Array<soa::i64, 5>;

struct Job {
  const Origin *from, *to;
  // The rows that tensors of two dimensions gather and, backwards, scatter. Or null.
  const soa::i64* rows;
  soa::u64* seen;

  template <class T, soa::u32... Size, class... Dimension>
  __device__ void run(const soa::TensorMut<T, Size...>& map, Dimension... d) {
    using Memory = soa::TileMemory<T, Size...>;
    __shared__ Memory memory;
    const auto tile = map.tile(sizeof(T) == 8 ? Memory::at(soa::shared_memory()) : memory);
    const bool picks = sizeof...(Size) == 2 && rows != nullptr;

    if constexpr (sizeof...(Size) == 2) {
      if (picks) map.gather(tile, [&](soa::u32 k) { return rows[k]; }, (*from)[1]);
    }
    if (!picks) map.load(tile, (*from)[d]...);
    for (int k : soa::share_of(tile.size())) {
      T* element = &tile[k];
      if constexpr (sizeof...(Size) == 2) element = &tile(k / Memory::width, k % Memory::width);
      const soa::u64 number = k + 1;
      soa::copy_bytes(&seen[k], element, sizeof(T));
      soa::copy_bytes(element, &number, sizeof(T));
    }
    if constexpr (sizeof...(Size) == 2) {
      if (picks) map.scatter(tile, [&](soa::u32 k) { return rows[31 - k]; }, (*to)[1]);
    }
    if (!picks) map.store(tile, (*to)[d]...);
    ++from, ++to, seen += tile.size();
  }
};

__global__ void tensors(const __grid_constant__ soa::TensorMut<soa::u8, 64> line,
                        const __grid_constant__ soa::TensorMut<float, 2, 4, 64> matrix,
                        const __grid_constant__ soa::TensorMut<short, 12, 16> padded,
                        const __grid_constant__ soa::TensorMut<double, 12, 16> wide,
                        const __grid_constant__ soa::TensorMut<unsigned, 2, 3, 1, 2, 4> deep,
                        const __grid_constant__ soa::TensorMut<soa::i8, 32, 32> narrow,
                        soa::Array<Origin, 12> origins, bool picks, soa::Array<soa::i64, 32> rows, soa::u64* seen) {
  Job job{&origins[0], &origins[6], picks ? rows.values : nullptr, seen};
  job.run(line, 0);
  job.run(matrix, 0, 1, 2);
  job.run(padded, 0, 1);
  job.run(wide, 0, 1);
  job.run(deep, 0, 1, 2, 3, 4);
  job.run(narrow, 0, 1);
}
