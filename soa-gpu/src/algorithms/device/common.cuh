// What the kernels of the algorithms share. Each takes one struct of 64-bit words, which starts with
// a `Head`, and runs in phases: one launch for each. No block ever waits for another.

namespace algorithms {

using soa::u16, soa::u32, soa::u64, soa::u8;

constexpr u32 THREADS = 256, WARPS = THREADS / soa::warp_size;
// The most blocks among which rows are shared out in order.
constexpr u32 RANGES = 2048;
// The most columns that one launch moves.
constexpr u32 TABLE = 32;

struct alignas(16) Vector { u64 low, high; };

SOA_INLINE u64 least(u64 a, u64 b) { return a < b ? a : b; }

// ---- Lengths. call.rs has the host side.

// An argument's rows. Without a `length`, it has `capacity` of them.
struct Extent { u64 capacity, length, argument; };

struct Head {
  u64 phase;
  u64* record;
  // The arguments that have a row for each other's. Those with a live length come first.
  Extent matched[3];
  // What the indices point into.
  Extent indexed;
  // The vectors that get the results.
  Extent vectors[2];
};

struct Sizes : lengths::Checks {
  u64 rows, bound;

  SOA_INLINE explicit Sizes(const Head& head) : Checks{head.record} {
    const u64 len[3] = {of(head.matched[0]), of(head.matched[1]), of(head.matched[2])};
    rows = len[0], bound = of(head.indexed);
#pragma unroll
    for (int k = 1; k < 3; ++k) {
      if (head.matched[k].length) equal(head.matched[k].argument, len[k], head.matched[0].argument, rows);
      else enough(head.matched[k].argument, len[k], head.matched[0].argument, rows);
    }
  }

  SOA_INLINE u64 of(const Extent& it) { return it.length ? read(it.length, it.capacity) : it.capacity; }

  // Gives the vectors this length, if all checks have passed and they have room.
  SOA_INLINE bool resize(const Head& head, u64 len) {
    fits(len, head.vectors[0].capacity), fits(len, head.vectors[1].capacity);
    if (!failed && soa::thread_index() == 0) {
      if (head.vectors[0].length) lengths::set(head.vectors[0].length, len);
      if (head.vectors[1].length) lengths::set(head.vectors[1].length, len);
    }
    return !failed;
  }
};

// This block's share of the rows, in whole tiles. It depends on nothing but their number, so that
// floats are always combined in the same order.
struct Range {
  u64 begin, end;

  SOA_INLINE Range(u64 rows, u32 tile) {
    begin = least(blockIdx.x * each(rows, tile), rows), end = least(begin + each(rows, tile), rows);
  }
  SOA_INLINE static u64 each(u64 rows, u32 tile) { return ((rows + tile - 1) / tile + RANGES - 1) / RANGES * tile; }
  // How many blocks have any rows.
  SOA_INLINE static u32 used(u64 rows, u32 tile) { return rows == 0 ? 0 : u32((rows - 1) / each(rows, tile) + 1); }
};

// ---- Columns of keys and indices

template <class I, class Visit>
SOA_INLINE void each_of(const I* values, u64 begin, u64 end, Visit visit) {
  constexpr u32 BATCH = 8;
  for (u64 first = begin + threadIdx.x; first < end; first += BATCH * THREADS) {
    I batch[BATCH] = {};
#pragma unroll
    for (u32 k = 0; k < BATCH; ++k) {
      if (first + k * THREADS < end) batch[k] = values[first + k * THREADS];
    }
#pragma unroll
    for (u32 k = 0; k < BATCH; ++k) {
      if (first + k * THREADS < end) visit(first + k * THREADS, u64(batch[k]));
    }
  }
}

// Unsigned integers of 1, 2, 4 or 8 bytes.
struct Integers {
  void* start;
  u64 size;

  SOA_INLINE u64 get(u64 i) const {
    return size == 4 ? ((u32*)start)[i] : size == 8 ? ((u64*)start)[i] : size == 2 ? ((u16*)start)[i] : ((u8*)start)[i];
  }
  SOA_INLINE void set(u64 i, u64 value) const {
    if (size == 4) ((u32*)start)[i] = u32(value);
    else if (size == 8) ((u64*)start)[i] = value;
    else if (size == 2) ((u16*)start)[i] = u16(value);
    else ((u8*)start)[i] = u8(value);
  }
  // The block visits each position in a range, with its value.
  template <class Visit>
  SOA_INLINE void each(u64 begin, u64 end, Visit visit) const {
    if (size == 4) each_of((const u32*)start, begin, end, visit);
    else if (size == 8) each_of((const u64*)start, begin, end, visit);
    else if (size == 2) each_of((const u16*)start, begin, end, visit);
    else each_of((const u8*)start, begin, end, visit);
  }
};

// ---- Moving rows

// The block visits each of the `parts` of each of `rows` rows, neighbours together.
template <class Visit>
SOA_INLINE void each_part(u32 rows, u32 parts, Visit visit) {
  const u32 rows_on = THREADS / parts, parts_on = THREADS % parts;
  for (u32 row = threadIdx.x / parts, part = threadIdx.x % parts; row < rows;) {
    visit(row, part);
    row += rows_on, part += parts_on;
    if (part >= parts) part -= parts, ++row;
  }
}

// A value is `parts` words of `unit` bytes.
struct Column { void* to; const void* from; u64 unit, parts; };
struct Table { u64 count; Column columns[TABLE]; };

// A row that is not to be moved.
constexpr u64 NOWHERE = ~0ull;

template <class Word, class To, class From>
SOA_INLINE void move_column(const Column column, u32 rows, To to, From from) {
  Word* const out = (Word*)column.to;
  const Word* const in = (const Word*)column.from;
  if (column.parts > 1) {
    return each_part(rows, u32(column.parts), [=](u32 j, u32 part) {
      if (to(j) != NOWHERE) out[to(j) * column.parts + part] = in[from(j) * column.parts + part];
    });
  }
  // A batch is loaded before any of it is stored, which keeps enough loads in flight.
  constexpr u32 BATCH = sizeof(Word) <= 8 ? 8 : 4;
  for (u32 first = threadIdx.x; first < rows; first += BATCH * THREADS) {
    // Values left undefined would hold their registers throughout the kernel.
    Word batch[BATCH] = {};
#pragma unroll
    for (u32 k = 0, j = first; k < BATCH; ++k, j += THREADS) {
      if (j < rows) batch[k] = in[from(j)];
    }
#pragma unroll
    for (u32 k = 0, j = first; k < BATCH; ++k, j += THREADS) {
      if (j < rows && to(j) != NOWHERE) out[to(j)] = batch[k];
    }
  }
}

// The block copies row `from(j)` to row `to(j)` for each `j` below `rows`.
template <class To, class From>
SOA_INLINE void move_rows(const Table& table, u32 rows, To to, From from) {
#pragma unroll 1
  for (u32 k = 0; k < table.count; ++k) {
    const Column column = table.columns[k];
    if (column.unit == 4) move_column<u32>(column, rows, to, from);
    else if (column.unit == 8) move_column<u64>(column, rows, to, from);
    else if (column.unit == 16) move_column<Vector>(column, rows, to, from);
    else if (column.unit == 2) move_column<u16>(column, rows, to, from);
    else move_column<u8>(column, rows, to, from);
  }
}

// ---- Scans

template <class T>
struct Scanned { T before, total; };

// Combines the values of the threads before this one, and those of all, in order. `none` changes nothing.
template <class T, class Combine>
SOA_INLINE Scanned<T> block_scan(T value, T none, Combine combine) {
  __shared__ T of_warps[WARPS];
  const u32 lane = threadIdx.x % soa::warp_size, warp = threadIdx.x / soa::warp_size;
  const T through = soa::warp_scan(value, combine), previous = soa::shuffle_up(through, 1);
  if (lane == soa::warp_size - 1) of_warps[warp] = through;
  __syncthreads();
  Scanned<T> result{none, none};
  for (u32 k = 0; k < WARPS; ++k) {
    if (k == warp) result.before = result.total;
    result.total = combine(result.total, of_warps[k]);
  }
  if (lane > 0) result.before = combine(result.before, previous);
  __syncthreads();
  return result;
}

template <class T>
SOA_INLINE Scanned<T> block_sum(T value) {
  return block_scan(value, T(0), [](T a, T b) { return T(a + b); });
}

}  // namespace algorithms
