// Stores one value in every row.

namespace algorithms {

constexpr u32 TILE = 4096, VALUE_BYTES = 1024;

// `size` bytes, from `offset` in the value, go to every `stride`th byte in words of `unit` bytes. A unit
// of 16 means that the rows touch, start at a multiple of their size, and are repeated to 16 bytes.
struct Piece { u8* to; u64 stride, size, offset, unit; };

struct Fill {
  Head head;
  u64 count;
  Piece pieces[TABLE];
  u64 value[VALUE_BYTES / 8];
};

SOA_INLINE void repeat(u8* begin, u8* end, const u8* pattern) {
  u8* const first = begin + least((0 - u64(begin)) % 16, end - begin);
  const u32 vectors = u32(end - first) / 16;
  const Vector vector = *(const Vector*)pattern;
  for (u32 k = threadIdx.x; k < vectors; k += THREADS) ((Vector*)first)[k] = vector;
  u8* const head = begin + threadIdx.x;
  u8* const tail = first + 16 * vectors + threadIdx.x;
  if (head < first) *head = pattern[u64(head) % 16];
  if (tail < end) *tail = pattern[u64(tail) % 16];
}

template <class Word>
SOA_INLINE void spread(u8* to, u32 rows, const Piece& piece, const u8* value) {
  const u64 stride = piece.stride;
  each_part(rows, u32(piece.size / sizeof(Word)),
            [=](u32 row, u32 part) { ((Word*)(to + row * stride))[part] = ((const Word*)value)[part]; });
}

__global__ void __launch_bounds__(THREADS) kernel(const Fill job) {
  const Sizes sizes(job.head);
  if (sizes.failed) return;
  __shared__ Vector value[VALUE_BYTES / 16];
  if (threadIdx.x < VALUE_BYTES / 16) value[threadIdx.x] = {job.value[2 * threadIdx.x], job.value[2 * threadIdx.x + 1]};
  __syncthreads();
  const Range range(sizes.rows, TILE);
  for (u64 tile = range.begin; tile < range.end; tile += TILE) {
    const u32 rows = u32(least(range.end - tile, TILE));
#pragma unroll 1
    for (u32 k = 0; k < job.count; ++k) {
      const Piece piece = job.pieces[k];
      u8* const to = piece.to + tile * piece.stride;
      const u8* const own = (const u8*)value + piece.offset;
      if (piece.unit == 16) repeat(to, to + rows * piece.size, own);
      else if (piece.unit == 4) spread<u32>(to, rows, piece, own);
      else spread<u8>(to, rows, piece, own);
    }
  }
}

}  // namespace algorithms
