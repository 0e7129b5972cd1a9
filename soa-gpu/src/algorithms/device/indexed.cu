// Gather, scatter and histogram. Every index is checked before any result is written.

namespace algorithms {

constexpr u32 TILE = 2048, SHARED_BINS = 2 * TILE;
enum Phase { CHECK, GATHER, CLAIM, SCATTER, COUNT, STORE_COUNTS };

struct Indexed {
  Head head;
  Integers indices;
  // A word for each row that is indexed: the last position that points at it, or how many do.
  u64* slots;
  Integers counts;
  Table table;
};

// The last word of the record keeps the lowest position with a bad index, inverted.
SOA_INLINE bool in_bounds(const Sizes& sizes, u64 position, u64 index) {
  if (index >= sizes.bound) atomicMax(sizes.record + 7, ~position);
  return index < sizes.bound;
}

SOA_INLINE void count(const Indexed& job, const Sizes& sizes, Range range, u32* bins) {
  u64* const slots = job.slots;
  if (sizes.bound > SHARED_BINS) {
    return job.indices.each(range.begin, range.end, [&](u64 i, u64 bin) {
      if (in_bounds(sizes, i, bin)) atomicAdd(slots + bin, 1ull);
    });
  }
  for (u32 bin = threadIdx.x; bin < sizes.bound; bin += THREADS) bins[bin] = 0;
  __syncthreads();
  job.indices.each(range.begin, range.end, [&](u64 i, u64 bin) {
    if (in_bounds(sizes, i, bin)) atomicAdd(bins + bin, 1u);
  });
  __syncthreads();
  for (u32 bin = threadIdx.x; bin < sizes.bound; bin += THREADS) {
    if (bins[bin] != 0) atomicAdd(slots + bin, u64(bins[bin]));
  }
}

__global__ void __launch_bounds__(THREADS, 4) kernel(const Indexed job) {
  __shared__ u64 staged[TILE];
  u64* const others = staged;
  u64* const slots = job.slots;
  const u64 phase = job.head.phase;
  Sizes sizes(job.head);
  if (sizes.failed) return;
  const Range range(sizes.rows, TILE);
  if (phase == COUNT) return count(job, sizes, range, (u32*)others);
  if (phase == CHECK) {
    return job.indices.each(range.begin, range.end, [&](u64 i, u64 index) {
      if (in_bounds(sizes, i, index) && slots) *(volatile u64*)(slots + index) = 0;
    });
  }

  if (const u64 bad = ~sizes.record[7]; bad != NOWHERE) {
    return sizes.require(false, lengths::BAD_INDEX, job.indices.get(bad), sizes.bound, bad);
  }
  if (phase == CLAIM) {
    return job.indices.each(range.begin, range.end, [=](u64 i, u64 index) { atomicMax(slots + index, i); });
  }
  if (phase == STORE_COUNTS) {
    for (u64 bin = soa::thread_index(); bin < sizes.bound; bin += soa::thread_count()) job.counts.set(bin, slots[bin]);
    return;
  }

  if (!sizes.resize(job.head, sizes.rows)) return;
  const bool scatters = phase == SCATTER;
  for (u64 tile = range.begin; tile < range.end; tile += TILE) {
    const u32 rows = u32(least(range.end - tile, TILE));
    job.indices.each(tile, tile + rows, [=](u64 i, u64 index) {
      others[i - tile] = scatters && slots[index] != i ? NOWHERE : index;
    });
    __syncthreads();
    move_rows(job.table, rows, [=](u32 j) { return scatters ? others[j] : tile + j; },
              [=](u32 j) { return scatters ? tile + j : others[j]; });
    __syncthreads();
  }
}

}  // namespace algorithms
