// Tensor maps as kernel parameters. The whole block makes each call, with the same arguments, and a
// call is complete when it returns. What the engine would refuse or get wrong, threads copy instead.

#if defined(__AMDGCN__) && !defined(__grid_constant__)
#define __grid_constant__
#endif

namespace soa {

// The mirror of `Fields` in map.rs. Dimensions go outermost first, and strides are in bytes.
struct alignas(SOA_ENGINE ? 128 : 8) TensorFields {
  // The engine's own descriptions: of a tile's panel, and of one row of that.
  u64 for_tiles[16], for_rows[16];
  u8* address;
  u64 sizes[5], strides[5];
  u32 steps[5], swizzle, has_for_tiles, has_for_rows, spare[2];
};

static_assert(sizeof(TensorFields) == 384, "the host writes this many bytes");

template <class T, u32... Size>
struct Tensor {
  using Tile = TensorTile<T, Size...>;
  using Memory = TileMemory<T, Size...>;
  static constexpr u32 rank = sizeof...(Size), per_chunk = 16 / sizeof(T);
  TensorFields fields;

  SOA_INLINE u64 size(u32 dimension) const { return check_index(dimension, rank), fields.sizes[dimension]; }

  // A tile with this map's swizzle.
  SOA_INLINE Tile tile(Memory& memory) const { return {memory.bytes, fields.swizzle}; }

  // Fills the tile from the element at `origin` on. What lies outside the tensor reads as zero.
  template <class... Index>
  SOA_INLINE void load(const Tile& tile, Index... origin) const { move_tile<true>(tile, origin...); }

  // Fills row `k` of the tile from row `row_of(k)` of the tensor, from position `x` on.
  template <class RowOf>
  SOA_INLINE void gather(const Tile& tile, RowOf row_of, i64 x = 0) const { move_rows<true>(tile, row_of, x); }

 protected:
  template <bool Load, class... Index>
  SOA_INLINE void move_tile(const Tile& tile, Index... given) const {
    static_assert(sizeof...(Index) == rank, "a tile's origin has one index for each dimension");
    const i64 origin[] = {i64(given)...};
    if (!begin()) return;
#if SOA_ENGINE
    bool suits = fields.has_for_tiles && suits_engine<Load>(tile, origin[rank - 1]);
#pragma unroll
    for (u32 d = 0; d < rank; ++d) suits &= is_coordinate<Load>(origin[d]);
    if (suits) {
      return by_engine<Load>(tile, [&](u8* panel, i32 x, engine::Barrier* barrier) {
        i32 at[5] = {i32(origin[rank - 1]) + x};
#pragma unroll
        for (u32 d = 1; d < rank; ++d) at[d] = origin[rank - 1 - d];
        if constexpr (Load) engine::load_box<rank>(panel, fields.for_tiles, at, barrier);
        else engine::store_box<rank>(panel, fields.for_tiles, at);
      });
    }
#endif
    by_threads<Load>(tile, origin[rank - 1], [&](u32 row, u64& offset) {
      const u32 sizes[] = {Size...};
      bool inside = true;
#pragma unroll
      for (i32 d = i32(rank) - 2; d >= 0; --d) {
        const u64 at = u64(origin[d]) + row % sizes[d] * fields.steps[d];
        inside &= at < fields.sizes[d], offset += at * fields.strides[d], row /= sizes[d];
      }
      return inside;
    });
  }

  template <bool Load, class RowOf>
  SOA_INLINE void move_rows(const Tile& tile, RowOf row_of, i64 x) const {
    static_assert(rank == 2, "rows are gathered and scattered in a tensor of two dimensions");
    // The row after the last stands for every row that does not exist.
    __shared__ u64 picked[Memory::rows];
    // `row_of` may read what other threads have just written.
    __syncthreads();
    for (u32 k : share_of(Memory::rows)) {
      const u64 row = i64(row_of(k));
      picked[k] = row < fields.sizes[0] ? row : fields.sizes[0];
    }
    if (!begin()) return;
#ifdef SOA_ENGINE_PICKS_ROWS
    if (Memory::rows % 4 == 0 && tile.panel_bytes() % 32 == 0 && fields.has_for_rows && suits_engine<Load>(tile, x) &&
        is_coordinate<Load>(x) && is_coordinate<Load>(fields.sizes[0])) {
      const u64* const rows = picked;
      return by_engine<Load>(tile, [&](u8* panel, i32 further, engine::Barrier* barrier) {
        for (u32 k = 0; k + 4 <= Memory::rows; k += 4, panel += 4 * tile.panel_bytes()) {
          const i32 at[5] = {i32(x) + further, i32(rows[k]), i32(rows[k + 1]), i32(rows[k + 2]), i32(rows[k + 3])};
          if constexpr (Load) engine::gather_four(panel, fields.for_rows, at, barrier);
          else engine::scatter_four(panel, fields.for_rows, at);
        }
      });
    }
#endif
    by_threads<Load>(tile, x, [&](u32 row, u64& offset) {
      return offset = picked[row] * fields.strides[0], picked[row] < fields.sizes[0];
    });
  }

 private:
  // Waits until every thread is done with the tile and the tensor.
  SOA_INLINE static bool begin() {
#if SOA_ENGINE
    engine::fence_all();
#endif
    return block_is_whole();
  }

  // `locate(row, offset)` says whether a row of the tile is in the tensor, and adds where.
  template <bool Load, class Locate>
  SOA_INLINE void by_threads(const Tile& tile, i64 x, Locate locate) const {
    constexpr u32 chunks = Memory::row_bytes / 16;
    const u64 width = fields.sizes[rank - 1];
    for (u32 chunk : share_of(Memory::rows * chunks)) {
      T* const shared = (T*)tile.place(chunk / chunks, chunk % chunks * 16);
      const u64 at = u64(x) + chunk % chunks * per_chunk;
      u64 offset = 0;
      const bool inside = locate(chunk / chunks, offset);
      T* const row = (T*)(fields.address + (inside ? offset : 0));
      if (inside && at % per_chunk == 0 && at < width && width - at >= per_chunk) {
        *(Chunk*)(Load ? shared : row + at) = *(const Chunk*)(Load ? row + at : shared);
        continue;
      }
#pragma unroll
      for (u32 k = 0; k < per_chunk; ++k) {
        const bool exists = inside && at + k < width;
        if (Load) shared[k] = exists ? row[at + k] : T(0);
        else if (exists) row[at + k] = shared[k];
      }
    }
    __syncthreads();
  }

#if SOA_ENGINE
  // The engine's coordinates are 32 bits wide, and those of a store are not negative.
  template <bool Load>
  SOA_INLINE static bool is_coordinate(i64 at) {
    constexpr i64 most = (1ll << 31) - (1 << 20);
    return at < most && at >= (Load ? -most : 0);
  }

  // A box starts at a multiple of 16 bytes. A store is cut off only at such a multiple, so it would
  // write past the end of a row of another length.
  template <bool Load>
  SOA_INLINE bool suits_engine(const Tile& tile, i64 x) const {
    const u64 width = fields.sizes[rank - 1];
    return engine::can_read(&fields) && tile.swizzle == fields.swizzle && x % i64(per_chunk) == 0 &&
           (Load || width % per_chunk == 0 || u64(x) + Memory::width <= width);
  }

  // Thread 0 calls `start(panel, x, barrier)` for each panel, and waits.
  template <bool Load, class Start>
  SOA_INLINE static void by_engine(const Tile& tile, Start start) {
    __shared__ engine::Barrier landed;
    if (thread_in_block() == 0) {
      if (Load) engine::open(&landed), engine::fence_shared();
      for (u32 byte = 0; byte < Memory::row_bytes; byte += tile.panel_bytes()) {
        start(tile.bytes + byte * Memory::panel_rows, i32(byte / sizeof(T)), &landed);
      }
      if (Load) {
        // The zeros that stand for what is out of range count too.
        engine::arrive(&landed, Memory::rows * Memory::row_bytes);
        engine::wait(&landed, 0);
        engine::close(&landed);
      } else {
        engine::commit_stores();
        engine::wait_until_written();
      }
    }
    __syncthreads();
  }
#endif
};

template <class T, u32... Size>
struct TensorMut : Tensor<T, Size...> {
  // Writes the tile from the element at `origin` on. What lies outside the tensor is left out.
  template <class... Index>
  SOA_INLINE void store(const TensorTile<T, Size...>& tile, Index... origin) const {
    this->template move_tile<false>(tile, origin...);
  }

  // Writes row `k` of the tile to row `row_of(k)` of the tensor, from position `x` on.
  template <class RowOf>
  SOA_INLINE void scatter(const TensorTile<T, Size...>& tile, RowOf row_of, i64 x = 0) const {
    this->template move_rows<false>(tile, row_of, x);
  }
};

}  // namespace soa
