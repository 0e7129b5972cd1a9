// Between an array of structs and columns.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

constexpr u32 threads = 256;

#ifdef SOA_COLUMNS
// For one struct. SOA_COLUMNS lists each column's number, offset, size, and the integer that it is
// copied as. A block moves a tile of rows through shared memory, so both sides are coalesced.

constexpr u32 row_bytes = SOA_ROW_BYTES, tile_rows = SOA_TILE_ROWS, tile_bytes = row_bytes * tile_rows;

struct alignas(16) Pack {
  u32 words[4];
};

struct Job {
  u8* structs;
  u64 rows, to_columns;
  u8* columns[SOA_COLUMN_COUNT];
};

// A word is left out after each 128 bytes, so that the rows of a warp fall in different banks.
struct Tile {
  u32 words[tile_bytes / 4 + tile_bytes / 128 + 1];

  template <class Unit>
  __device__ __forceinline__ Unit& at(u32 offset) {
    return *reinterpret_cast<Unit*>(reinterpret_cast<u8*>(words) + offset + offset / 128 * 4);
  }
  template <class Unit>
  __device__ __forceinline__ Unit get(u32 offset) {
    if constexpr (sizeof(Unit) == 8) return at<u32>(offset) | u64(at<u32>(offset + 4)) << 32;
    else return at<Unit>(offset);
  }
  template <class Unit>
  __device__ __forceinline__ void set(u32 offset, Unit value) {
    if constexpr (sizeof(Unit) == 8) at<u32>(offset) = u32(value), at<u32>(offset + 4) = u32(value >> 32);
    else at<Unit>(offset) = value;
  }
};

// Shares `count` items among the block. In a full tile there are `most`, and the loop is unrolled.
template <bool full, u32 most, class Body>
__device__ __forceinline__ void share(u32 count, Body body) {
  if constexpr (full) {
#pragma unroll
    for (u32 first = 0; first < most; first += threads)
      if (first + threads <= most || first + threadIdx.x < most) body(first + threadIdx.x);
  } else {
#pragma unroll 1
    for (u32 i = threadIdx.x; i < count; i += threads) body(i);
  }
}

template <bool to_columns, bool full, class Unit, u32 offset, u32 size>
__device__ __forceinline__ void move_column(Tile& tile, u8* column, u64 first, u32 rows) {
  constexpr u32 per_row = size / sizeof(Unit);
  Unit* const units = reinterpret_cast<Unit*>(column + first * size);
  share<full, tile_rows * per_row>(rows * per_row, [&](u32 i) {
    const u32 place = i / per_row * row_bytes + offset + i % per_row * u32(sizeof(Unit));
    if constexpr (to_columns) units[i] = tile.get<Unit>(place);
    else tile.set<Unit>(place, __ldg(units + i));
  });
}

// A full tile has all of its rows, and its structs start at a multiple of 16 bytes.
template <bool to_columns, bool full>
__device__ __forceinline__ void move_structs(Tile& tile, u8* structs, u32 rows) {
  if constexpr (full) {
    Pack* const packs = reinterpret_cast<Pack*>(structs);
    share<true, tile_bytes / 16>(0, [&](u32 i) {
      Pack pack;
      if constexpr (to_columns) pack = packs[i];
#pragma unroll
      for (u32 k = 0; k < 4; ++k) {
        u32& word = (&tile.at<u32>(16 * i))[k];
        if constexpr (to_columns) word = pack.words[k];
        else pack.words[k] = word;
      }
      if constexpr (!to_columns) packs[i] = pack;
    });
  } else {
    typedef SOA_ROW_UNIT Unit;
    Unit* const units = reinterpret_cast<Unit*>(structs);
    share<false, 0>(rows * (row_bytes / sizeof(Unit)), [&](u32 i) {
      if constexpr (to_columns) tile.set<Unit>(i * sizeof(Unit), units[i]);
      else units[i] = tile.get<Unit>(i * sizeof(Unit));
    });
  }
}

template <bool to_columns, bool full>
__device__ __forceinline__ void move_tile(Tile& tile, const Job& job, u64 first, u32 rows) {
  if constexpr (to_columns) {
    move_structs<true, full>(tile, job.structs + first * row_bytes, rows);
    __syncthreads();
  } else if constexpr (SOA_PADDED) {
    share<true, sizeof(tile.words) / 4>(0, [&](u32 i) { tile.words[i] = 0; });
    __syncthreads();
  }
#define SOA_MOVE(k, offset, size, Unit) \
  move_column<to_columns, full, Unit, offset, size>(tile, job.columns[k], first, rows);
  SOA_COLUMNS(SOA_MOVE)
  if constexpr (!to_columns) {
    __syncthreads();
    move_structs<false, full>(tile, job.structs + first * row_bytes, rows);
  }
}

// One block for each tile.
__global__ void __launch_bounds__(threads) transpose(const Job job) {
  __shared__ Tile tile;
  const u64 first = u64(blockIdx.x) * tile_rows, left = job.rows - first;
  const u32 rows = left < tile_rows ? u32(left) : tile_rows;
  if (rows == tile_rows && u64(job.structs) % 16 == 0) {
    job.to_columns ? move_tile<true, true>(tile, job, first, rows) : move_tile<false, true>(tile, job, first, rows);
  } else {
    job.to_columns ? move_tile<true, false>(tile, job, first, rows) : move_tile<false, false>(tile, job, first, rows);
  }
}

#else
// For any struct, by a table in device memory. It serves those that are too large for a tile, and
// leaves their padding as it is.

struct Column {
  u8* values;
  u64 offset, size, unit;
};

struct Job {
  u8* structs;
  u64 rows, to_columns, row_bytes;
  const Column* columns;
};

template <class Unit>
__device__ void move_column(const Job& job, const Column& column) {
  const u64 per_row = column.size / sizeof(Unit);
  for (u64 i = soa::thread_index(); i < job.rows * per_row; i += u64(gridDim.x) * threads) {
    Unit& value = reinterpret_cast<Unit*>(column.values)[i];
    Unit& field = reinterpret_cast<Unit*>(job.structs + i / per_row * job.row_bytes + column.offset)[i % per_row];
    job.to_columns ? value = field : field = value;
  }
}

// One row of blocks for each column.
__global__ void transpose(const Job job) {
  const Column column = job.columns[blockIdx.y];
  switch (column.unit) {
    case 1: return move_column<u8>(job, column);
    case 2: return move_column<u16>(job, column);
    case 4: return move_column<u32>(job, column);
    default: return move_column<u64>(job, column);
  }
}

#endif
