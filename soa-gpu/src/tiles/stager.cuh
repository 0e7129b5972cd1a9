// Streams columns through shared memory, a tile of rows at a time. C++ kernels reach it through
// tile.cuh, and row kernels directly.
//
// A column's copy lies as far past a multiple of 16 as the column does. So whatever its alignment,
// all but a few bytes at each end move in aligned chunks of 16.

namespace soa {

struct alignas(16) Chunk {
  u32 words[4];
};

// A barrier that tells whether the whole block came. If not, a tile would be copied only in part.
SOA_INLINE bool block_is_whole() {
  if (!SOA_RANGE_CHECKS) return __syncthreads(), true;
  const u32 came = __syncthreads_count(1);
  if (came != block_size()) report(Failure::threads_missing, came, block_size());
  return came == block_size();
}

#if SOA_ENGINE
// The load that is under way while a kernel's own code runs. Shared memory starts as rubbish, so it
// counts only with its mark.
struct UnderWay {
  static constexpr u64 valid = 0x9d3c5f0b7a61e247;
  u64 mark;
  engine::Barrier* barrier;
  u32 parity;

  SOA_INLINE static UnderWay& get() {
    __shared__ UnderWay record;
    return record;
  }
};

// A block must not end while the engine still uses its shared memory.
SOA_INLINE void leave_engine() {
  if (thread_in_block() != 0) return;
  UnderWay& load = UnderWay::get();
  if (load.mark == UnderWay::valid) engine::wait(load.barrier, load.parity);
  load.mark = 0;
  engine::wait_until_written();
}
#endif

// A column with this many bytes in each row, and which way they are copied.
template <u32 Size, bool Loads, bool Stores>
struct Stream {
  static constexpr u32 size = Size;
  static constexpr bool loads = Loads, stores = Stores;
};

// The bytes from `start` to `end` of one column in one tile. Both pointers are multiples of 16, as are
// `first_chunk` and `last_chunk` where they differ.
struct Stretch {
  u8 *shared, *global;
  i32 start, first_chunk, last_chunk, end;

  SOA_INLINE u32 chunk_bytes() const { return last_chunk - first_chunk; }
  SOA_INLINE bool is_ragged() const { return start != first_chunk || last_chunk != end; }

  template <bool Load>
  SOA_INLINE void move_ends(u32 thread, u32 threads) const {
    const u32 head = first_chunk - start, count = head + (end - last_chunk);
#pragma unroll 1
    for (u32 k = thread; k < count; k += threads) {
      const i32 at = k < head ? start + i32(k) : last_chunk + i32(k - head);
      (Load ? shared : global)[at] = (Load ? global : shared)[at];
    }
  }
  // Every thread of the block takes a share.
  template <bool Load>
  SOA_INLINE void move_all() const {
    for (i32 at = first_chunk + 16 * i32(thread_in_block()); at < last_chunk; at += 16 * i32(block_size())) {
      *(Chunk*)((Load ? shared : global) + at) = *(const Chunk*)((Load ? global : shared) + at);
    }
    move_ends<Load>(thread_in_block(), block_size());
  }
};

// Tiles of `Rows` rows. Columns that are only loaded bring `Halo` more on each side.
template <u32 Rows, u32 Halo, class... Column>
struct Stager {
  template <class C>
  static constexpr u64 margin = C::stores ? 0 : (u64(Halo) * C::size + 127) / 128 * 128;
  template <class C>
  static constexpr u64 room = 2 * margin<C> + (u64(Rows) * C::size + 16 + 127) / 128 * 128;
  static constexpr u64 buffer_bytes = (room<Column> + ... + 0);

  static_assert(sizeof...(Column) > 0, "choose a column to stage, with read, write or update");
  static_assert(Rows > 0 && Rows % 16 == 0, "the rows of a tile are a multiple of 16");
  // The same limit on every path, which leaves room for two buffers and the barriers.
  static_assert(buffer_bytes <= 23 << 10, "the staged columns of a tile come to more than 23 KiB; take fewer rows");

  u64 rows;
  void* columns[sizeof...(Column)];

  // Calls `body(first, count, staged)` in every thread for each of this block's tiles, where `staged`
  // has the address of row `first` of each column in shared memory.
  template <class Body>
  SOA_INLINE void run(Body body) const {
    __shared__ __attribute__((aligned(128))) u8 buffers[SOA_ENGINE ? 2 : 1][buffer_bytes];
    const u64 stride = u64(gridDim.x) * gridDim.y * gridDim.z * Rows;
    u64 first = ((u64(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * Rows;
    if (first >= rows) return;
#if SOA_ENGINE
    // Thread 0 starts every copy. Tile `n` of the block lies in buffer `n % 2`, and phase `n / 2` of
    // that buffer's barrier ends when its last store has been read and its loads have landed.
    __shared__ engine::Barrier full[2];
    const bool leads = thread_in_block() == 0;
    if (leads) engine::open(&full[0]), engine::open(&full[1]);
    engine::fence_all();
    if (!block_is_whole()) return;
    if (leads) start_loads(buffers[0], first, &full[0]);
    for (u32 n = 0; first < rows; first += stride, ++n) {
      u8* const buffer = buffers[n % 2];
      if (leads && first + stride < rows) {
        engine::Barrier* const next = &full[(n + 1) % 2];
        engine::wait_until_read();
        start_loads(buffers[(n + 1) % 2], first + stride, next);
        if (SOA_RANGE_CHECKS) UnderWay::get() = {UnderWay::valid, next, (n + 1) / 2 % 2};
      }
      engine::wait(&full[n % 2], n / 2 % 2);
      bool ragged = false;
      each<true>(buffer, first, [&](const Stretch& it) {
        if (it.is_ragged()) ragged = true, it.move_ends<true>(thread_in_block(), block_size());
      });
      if (ragged) __syncthreads();

      call(body, buffer, first);

      engine::fence_shared();
      if (!block_is_whole()) return leave_engine();
      if (leads) {
        if (SOA_RANGE_CHECKS) UnderWay::get().mark = 0;
        each<false>(buffer, first, [](const Stretch& it) {
          if (it.chunk_bytes() > 0) engine::store(it.global + it.first_chunk, it.shared + it.first_chunk, it.chunk_bytes());
          it.move_ends<false>(0, 1);
        });
        engine::commit_stores();
      }
    }
    if (leads) engine::wait_until_written(), engine::close(&full[0]), engine::close(&full[1]);
    __syncthreads();
#else
    if (!block_is_whole()) return;
    for (; first < rows; first += stride) {
      each<true>(buffers[0], first, [](const Stretch& it) { it.move_all<true>(); });
      __syncthreads();
      call(body, buffers[0], first);
      if (!block_is_whole()) return;
      each<false>(buffers[0], first, [](const Stretch& it) { it.move_all<false>(); });
      __syncthreads();
    }
#endif
  }

#if SOA_ENGINE
  SOA_INLINE void start_loads(u8* buffer, u64 first, engine::Barrier* barrier) const {
    u32 bytes = 0;
    each<true>(buffer, first, [&](const Stretch& it) {
      if (it.chunk_bytes() > 0) engine::load(it.shared + it.first_chunk, it.global + it.first_chunk, it.chunk_bytes(), barrier);
      bytes += it.chunk_bytes();
    });
    engine::arrive(barrier, bytes);
  }
#endif

  template <class Body>
  SOA_INLINE void call(Body& body, u8* buffer, u64 first) const {
    void* staged[sizeof...(Column)];
    u32 k = 0;
    ((staged[k] = buffer + margin<Column> + u64(columns[k]) % 16, buffer += room<Column>, ++k), ...);
    body(first, u32(rows - first < Rows ? rows - first : Rows), staged);
  }

  // Visits what is to be loaded, or what is to be stored.
  template <bool Load, class Visit>
  SOA_INLINE void each(u8* buffer, u64 first, Visit visit) const {
    u32 k = 0;
    (((Load ? Column::loads : Column::stores) ? visit(stretch<Column>(buffer, (u8*)columns[k], first)) : void(),
      buffer += room<Column>, ++k),
     ...);
  }

  template <class C>
  SOA_INLINE Stretch stretch(u8* buffer, u8* column, u64 first) const {
    constexpr u32 halo = C::stores ? 0 : Halo;
    const i32 skew = u64(column) % 16;
    // The column's own ends, as far as they are near.
    constexpr u32 reach = halo + 16;
    const i32 least = skew - i32(first < reach ? first : reach) * i32(C::size);
    const i32 most = skew + i32(rows - first < Rows + reach ? rows - first : Rows + reach) * i32(C::size);
    i32 start = skew - i32(halo * C::size), end = skew + i32((Rows + halo) * C::size);
    // Nothing writes a column that is only loaded, so it may as well come in whole chunks.
    if (!C::stores) start &= -16, end = (end + 15) & -16;
    start = start < least ? least : start, end = end > most ? most : end;
    const i32 up = (start + 15) & -16, first_chunk = up < end ? up : end;
    const i32 down = end & -16, last_chunk = down > first_chunk ? down : first_chunk;
    return {buffer + margin<C>, column + first * C::size - skew, start, first_chunk, last_chunk, end};
  }
};

}  // namespace soa
