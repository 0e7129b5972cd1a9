// Keeps the rows that a mask marks, in order. The mask is read twice, and the rows once.

namespace algorithms {

constexpr u32 EACH = 16, TILE = THREADS * EACH;
enum Phase { COUNT, MOVE };

struct Filter {
  Head head;
  const u8* keep;
  // How many rows each block keeps.
  u64* counts;
  Table table;
};

// A bit for each of this thread's rows in a tile.
SOA_INLINE u32 marks(const u8* keep, u64 tile, u64 end) {
  const u64 first = tile + threadIdx.x * EACH;
  if (first + EACH <= end && u64(keep) % 16 == 0) {
    // Each byte is 0 or 1, and the product gathers eight of them in its top byte.
    const Vector bytes = *(const Vector*)(keep + first);
    const u64 gather = 0x0102040810204080ull;
    return u32(bytes.low * gather >> 56 | bytes.high * gather >> 56 << 8) & 0xffff;
  }
  u32 bits = 0;
  for (u32 k = 0; k < EACH && first + k < end; ++k) bits |= u32(keep[first + k] != 0) << k;
  return bits;
}

__global__ void __launch_bounds__(THREADS, 4) kernel(const Filter job) {
  Sizes sizes(job.head);
  if (sizes.failed) return;
  const Range range(sizes.rows, TILE);
  if (job.head.phase == COUNT) {
    u64 count = 0;
    for (u64 tile = range.begin; tile < range.end; tile += TILE) count += __popc(marks(job.keep, tile, range.end));
    count = block_sum(count).total;
    if (threadIdx.x == 0) job.counts[blockIdx.x] = count;
    return;
  }

  u64 next = 0, total = 0;
  for (u32 block = threadIdx.x; block < gridDim.x; block += THREADS) {
    const u64 count = job.counts[block];
    total += count, next += block < blockIdx.x ? count : 0;
  }
  if (!sizes.resize(job.head, block_sum(total).total)) return;
  next = block_sum(next).total;

  __shared__ u16 positions[TILE];
  u16* const kept = positions;
  for (u64 tile = range.begin; tile < range.end; tile += TILE) {
    u32 bits = marks(job.keep, tile, range.end);
    // Its barriers also end the last tile's use of the positions.
    const Scanned<u32> rank = block_sum(u32(__popc(bits)));
    for (u32 j = rank.before; bits != 0; ++j, bits &= bits - 1) kept[j] = u16(threadIdx.x * EACH + __ffs(bits) - 1);
    __syncthreads();
    move_rows(job.table, rank.total, [=](u32 j) { return next + j; }, [=](u32 j) { return tile + kept[j]; });
    next += rank.total;
  }
}

}  // namespace algorithms
