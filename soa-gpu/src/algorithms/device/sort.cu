// A stable radix sort of keys and their positions, lowest byte first, and then one move of the rows.
// A byte that is the same in all keys takes no pass. `SOA_KEY` is an unsigned type that holds a key.

namespace algorithms {

using Key = SOA_KEY;
// A block has a thread for each digit.
constexpr u32 DIGITS = THREADS, EACH = 64 / sizeof(Key), TILE = THREADS * EACH;
// The blocks' counts are summed in groups of this many.
constexpr u32 GROUP = 64;
enum Phase { PREPARE, COUNT, SUM, PLACE, PERMUTE, COPY, STORE_ORDER };

struct Sort {
  Head head;
  u64 pass;
  Integers input;
  // The top bit of a key, and the bits to flip without it and with it, to order keys as unsigned.
  u64 top, flip[2];
  // Two buffers of each, `pitch` values apart.
  Key* keys;
  u32* order;
  u64 pitch;
  // For each block and each digit, and then for each group.
  u32 *counts, *groups;
  // The bits that are set in any key, and those that are clear in any.
  u64* seen;
  Integers result;
  Table table;
};

struct Shared {
  // The place in the tile of each warp's next key with each digit.
  u32 ranks[WARPS][DIGITS];
  // From a place in the sorted tile to that in the output.
  u32 shifts[DIGITS];
  Key keys[TILE];
  u32 order[TILE];
};

SOA_INLINE u32 digit(Key key, u64 pass) { return u32(key >> 8 * pass) & (DIGITS - 1); }

SOA_INLINE void prepare(const Sort& job, Range range) {
  Key set = 0, clear = 0;
  job.input.each(range.begin, range.end, [&](u64 i, u64 bits) {
    const Key key = Key(bits ^ (bits & job.top ? job.flip[1] : job.flip[0]));
    job.keys[i] = key, job.order[i] = u32(i), set |= key, clear |= ~key;
  });
  const auto either = [](Key a, Key b) { return Key(a | b); };
  set = block_scan(set, Key(0), either).total, clear = block_scan(clear, Key(0), either).total;
  if (threadIdx.x == 0) atomicOr(job.seen, u64(set)), atomicOr(job.seen + 1, u64(clear));
}

SOA_INLINE void count(const Sort& job, Range range, const Key* keys, u32* bins) {
  const u64 pass = job.pass;
  bins[threadIdx.x] = 0;
  __syncthreads();
  each_of(keys, range.begin, range.end, [=](u64, u64 key) { atomicAdd(bins + digit(Key(key), pass), 1u); });
  __syncthreads();
  job.counts[blockIdx.x * DIGITS + threadIdx.x] = bins[threadIdx.x];
}

// The first block of each group turns the group's counts into the counts before each block.
SOA_INLINE void sum(const Sort& job) {
  if (blockIdx.x % GROUP != 0) return;
  u32 total = 0;
  for (u32 first = blockIdx.x; first < least(blockIdx.x + GROUP, gridDim.x); first += 16) {
    u32* const own = job.counts + first * DIGITS + threadIdx.x;
    u32 batch[16];
#pragma unroll
    for (u32 k = 0; k < 16; ++k) batch[k] = first + k < gridDim.x ? own[k * DIGITS] : 0;
#pragma unroll
    for (u32 k = 0; k < 16; ++k) {
      if (first + k < gridDim.x) own[k * DIGITS] = total;
      total += batch[k];
    }
  }
  job.groups[blockIdx.x / GROUP * DIGITS + threadIdx.x] = total;
}

SOA_INLINE void place(const Sort& job, Range range, u64 from, u64 to, Shared& shared) {
  const u32 own = threadIdx.x, lane = own % soa::warp_size, warp = own / soa::warp_size;
  // Where this block's next key with the digit `own` goes.
  u32 next = job.counts[blockIdx.x * DIGITS + own], total = 0;
  for (u32 group = 0; group * GROUP < gridDim.x; ++group) {
    const u32 count = job.groups[group * DIGITS + own];
    total += count, next += group < blockIdx.x / GROUP ? count : 0;
  }
  next += block_sum(total).before;

  for (u64 tile = range.begin; tile < range.end; tile += TILE) {
    const u32 rows = u32(least(range.end - tile, TILE)), first = warp * soa::warp_size * EACH + lane;
    // A short tile is filled up with keys that come last.
    Key keys[EACH];
    u32 ranks[EACH] = {};
#pragma unroll
    for (u32 k = 0, j = first; k < EACH; ++k, j += soa::warp_size) keys[k] = j < rows ? job.keys[from + tile + j] : ~Key(0);
    for (u32 k = 0; k < WARPS; ++k) shared.ranks[k][own] = 0;
    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < EACH; ++k) {
      if (first - lane + k * soa::warp_size >= rows) continue;
      const u64 peers = soa::warp_match(digit(keys[k], job.pass), 8);
      const u32 below = __popcll(peers & ((1ull << lane) - 1));
      u32 earlier = 0;
      if (below == 0) earlier = atomicAdd(&shared.ranks[warp][digit(keys[k], job.pass)], u32(__popcll(peers)));
      ranks[k] = soa::shuffle(earlier, __ffsll(peers) - 1) + below;
    }
    __syncthreads();

    u32 count = 0;
    for (u32 k = 0; k < WARPS; ++k) count += shared.ranks[k][own];
    u32 start = block_sum(count).before;
    shared.shifts[own] = next - start, next += count;
    for (u32 k = 0; k < WARPS; ++k) {
      const u32 of_warp = shared.ranks[k][own];
      shared.ranks[k][own] = start, start += of_warp;
    }
    __syncthreads();
#pragma unroll
    for (u32 k = 0, j = first; k < EACH; ++k, j += soa::warp_size) {
      if (j >= rows) continue;
      const u32 sorted = shared.ranks[warp][digit(keys[k], job.pass)] + ranks[k];
      shared.keys[sorted] = keys[k], shared.order[sorted] = job.order[from + tile + j];
    }
    __syncthreads();
    for (u32 j = own; j < rows; j += THREADS) {
      const u32 position = shared.shifts[digit(shared.keys[j], job.pass)] + j;
      job.keys[to + position] = shared.keys[j], job.order[to + position] = shared.order[j];
    }
  }
}

__global__ void __launch_bounds__(THREADS, 4) kernel(const Sort job) {
  __shared__ Shared shared;
  const u64 phase = job.head.phase;
  Sizes sizes(job.head);
  if (sizes.failed) return;
  const Range range(sizes.rows, TILE);
  if (phase == PREPARE) return prepare(job, range);

  // Each pass that has run has moved the keys to the other buffer.
  const Key varying = Key(job.seen[0] & job.seen[1]);
  u64 from = 0;
  for (u64 pass = 0; pass < job.pass; ++pass) from ^= digit(varying, pass) != 0 ? job.pitch : 0;
  if (phase <= PLACE) {
    if (digit(varying, job.pass) == 0) return;
    if (phase == COUNT) count(job, range, job.keys + from, shared.shifts);
    else if (phase == SUM) sum(job);
    else place(job, range, from, from ^ job.pitch, shared);
    return;
  }

  const u32* const order = job.order + from;
  if (phase == STORE_ORDER) {
    if (!sizes.resize(job.head, sizes.rows)) return;
    return each_of(order, range.begin, range.end, [&](u64 i, u64 position) { job.result.set(i, position); });
  }
  u32* const sources = shared.order;
  for (u64 tile = range.begin; tile < range.end; tile += TILE) {
    const u32 rows = u32(least(range.end - tile, TILE));
    if (phase == PERMUTE) each_of(order, tile, tile + rows, [=](u64 i, u64 source) { sources[i - tile] = u32(source); });
    __syncthreads();
    move_rows(job.table, rows, [=](u32 j) { return tile + j; },
              [=](u32 j) { return phase == PERMUTE ? u64(sources[j]) : tile + j; });
    __syncthreads();
  }
}

}  // namespace algorithms
