// Scans and reductions. Each block reduces its range, one block scans those results, and each block
// goes through its range again. Values are only ever combined with their neighbours, in a fixed order.
//
// It follows generated source that has `rust::Row`, the operator `rust::row`, and `SOA_COLUMNS`.

namespace algorithms {

using rust::COLUMNS, rust::Row;

constexpr u32 EACH = sizeof(Row) <= 8 ? 8 : sizeof(Row) <= 32 ? 4 : sizeof(Row) <= 64 ? 2 : 1, TILE = THREADS * EACH;
constexpr u32 WORDS = (sizeof(Row) + 7) / 8;
enum Phase { PARTS, SPINE, WRITE };
enum Mode { REDUCE, INCLUSIVE, EXCLUSIVE, BY_KEY };

// Some neighbouring rows, combined from the last start of a run of keys on.
struct Carry {
  Row value;
  // Zero for no rows, and else one more than the runs that start in them.
  u32 rank;
};

// With a `stride` they lie in an array of structs.
struct Rows { u64 stride; u8* columns[COLUMNS > 0 ? COLUMNS : 1]; };

struct Scan {
  Head head;
  u64 mode;
  // Where the operator records a failure.
  u64* failures;
  Carry* parts;
  Integers keys, unique;
  Rows from, to;
  rust::Array<u64, WORDS> initial;
};

struct Join {
  u64* failures;
  u64 position;

  SOA_INLINE Carry operator()(const Carry& a, const Carry& b) const {
    if (a.rank == 0 || b.rank == 0) return a.rank == 0 ? b : a;
    Carry joined{b.value, a.rank + b.rank - 1};
    if (b.rank == 1) rust::row(failures, position, a.value, b.value, {&joined.value, nullptr});
    return joined;
  }
};

// Moves `count` values of one column, from row `first` on. A full set goes in vectors if it can.
template <class T>
struct Values {
  static constexpr u64 BYTES = EACH * sizeof(T), WIDEST = (BYTES | 16) & (0 - (BYTES | 16));
  static constexpr u64 ALIGN = WIDEST < alignof(T) ? alignof(T) : WIDEST;
  using Pack = rust::Pack<T, EACH, ALIGN>;
  u8* start;
  u64 stride;
  u32 count;

  SOA_INLINE Values(u8* column, u64 own_stride, u64 first, u32 count)
      : stride(own_stride ? own_stride : sizeof(T)), count(count) {
    start = column + first * stride;
  }
  SOA_INLINE bool whole() const { return count == EACH && stride == sizeof(T) && u64(start) % ALIGN == 0; }
  SOA_INLINE Pack load() const {
    if (whole()) return rust::load(*(const Pack*)start);
    Pack pack{};
#pragma unroll
    for (u32 k = 0; k < EACH; ++k) {
      if (k < count) pack.v[k] = *(const T*)(start + k * stride);
    }
    return pack;
  }
  SOA_INLINE void store(const Pack& pack) const {
    if (whole()) return rust::store(*(Pack*)start, pack);
#pragma unroll
    for (u32 k = 0; k < EACH; ++k) {
      if (k < count) *(T*)(start + k * stride) = pack.v[k];
    }
  }
};

#define SOA_EACH(statement) _Pragma("unroll") for (u32 k = 0; k < EACH; ++k) statement;

SOA_INLINE void load(const Rows& from, u64 first, u32 count, Carry (&rows)[EACH]) {
#define SOA_LOAD(column, T, path)                                                                  \
  {                                                                                                \
    const auto pack = Values<T>(from.columns[column], from.stride, first, count).load();           \
    SOA_EACH(rows[k].value path = pack.v[k])                                                       \
  }
  SOA_COLUMNS(SOA_LOAD)
}

SOA_INLINE void store(const Rows& to, u64 first, u32 count, const Carry (&rows)[EACH]) {
#define SOA_STORE(column, T, path)                                                                 \
  {                                                                                                \
    Values<T>::Pack pack;                                                                          \
    SOA_EACH(pack.v[k] = rows[k].value path)                                                       \
    Values<T>(to.columns[column], to.stride, first, count).store(pack);                            \
  }
  SOA_COLUMNS(SOA_STORE)
}

SOA_INLINE void store_one(const Rows& to, u64 row, const Row& value) {
#define SOA_STORE_ONE(column, T, path) *(T*)(to.columns[column] + row * (to.stride ? to.stride : sizeof(T))) = value path;
  SOA_COLUMNS(SOA_STORE_ONE)
}

// Turns each block's result into what comes before that block.
SOA_INLINE void spine(const Scan& job, Sizes& sizes, u32 blocks) {
  constexpr u32 PER_THREAD = RANGES / THREADS;
  const u32 first = threadIdx.x * PER_THREAD, end = u32(least(first + PER_THREAD, blocks));
  const Join join{job.failures, 0};
  const bool has_initial = job.mode == REDUCE || job.mode == EXCLUSIVE;
  const Carry initial = has_initial ? Carry{rust::from_bytes<Row>(job.initial), 1} : Carry{};
  Carry own{};
  for (u32 k = first; k < end; ++k) own = join(own, job.parts[k]);
  const Scanned<Carry> scanned = block_scan(own, Carry{}, join);
  const u32 runs = scanned.total.rank - (scanned.total.rank > 0);
  if (!sizes.resize(job.head, job.mode == REDUCE ? 1 : job.mode == BY_KEY ? runs : sizes.rows)) return;
  if (job.mode == REDUCE) {
    if (threadIdx.x == 0) store_one(job.to, 0, join(initial, scanned.total).value);
    return;
  }
  own = join(initial, scanned.before);
  for (u32 k = first; k < end; ++k) {
    const Carry part = job.parts[k];
    job.parts[k] = own, own = join(own, part);
  }
}

__global__ void __launch_bounds__(THREADS) kernel(const Scan job) {
  const u64 phase = job.head.phase, mode = job.mode;
  Sizes sizes(job.head);
  if (sizes.failed) return;
  if (phase == SPINE) return spine(job, sizes, Range::used(sizes.rows, TILE));
  const Range range(sizes.rows, TILE);
  if (range.begin == range.end || (phase == WRITE && sizes.record[0] != 0)) return;

  Carry carry = phase == WRITE ? job.parts[blockIdx.x] : Carry{};
  for (u64 tile = range.begin; tile < range.end; tile += TILE) {
    const u64 first = least(tile + threadIdx.x * EACH, range.end);
    const u32 count = u32(least(range.end - first, EACH));
    const Join join{job.failures, least(first, range.end - 1)};
    Carry rows[EACH] = {};
    load(job.from, first, count, rows);
    // Bit k is set if a run starts at row k, or the rows end there.
    u32 starts = 0;
    if (mode == BY_KEY && count > 0) {
      u64 last = first > 0 ? job.keys.get(first - 1) : ~job.keys.get(0);
      for (u32 k = 0; k <= count; ++k) {
        const u64 key = first + k < sizes.rows ? job.keys.get(first + k) : ~last;
        starts |= u32(key != last) << k, last = key;
      }
    }
    Carry own{};
    SOA_EACH((rows[k].rank = k < count ? 1 + (starts >> k & 1) : 0, own = join(own, rows[k])))
    const Scanned<Carry> scanned = block_scan(own, Carry{}, join);
    if (phase == WRITE) {
      own = join(carry, scanned.before);
#pragma unroll
      for (u32 k = 0; k < EACH; ++k) {
        const Carry through = join(own, rows[k]);
        rows[k] = mode == EXCLUSIVE ? own : through, own = through;
        if (starts >> k & 2) {
          store_one(job.to, own.rank - 2, own.value);
          job.unique.set(own.rank - 2, job.keys.get(first + k));
        }
      }
      if (mode != BY_KEY) store(job.to, first, count, rows);
    }
    carry = join(carry, scanned.total);
  }
  if (phase == PARTS && threadIdx.x == 0) job.parts[blockIdx.x] = carry;
}

}  // namespace algorithms
