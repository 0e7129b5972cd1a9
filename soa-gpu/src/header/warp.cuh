// Blocks and warps, in one spelling for CUDA, HIP and the emulator. Every lane of a warp that has
// not ended must make the same call. The last warp of a block may be short.

namespace soa {

#if defined(SOA_EMULATOR)
constexpr u32 warp_size = SOA_WARP_SIZE;
#elif defined(__GFX8__) || defined(__GFX9__)
constexpr u32 warp_size = 64;
#else
constexpr u32 warp_size = 32;
#endif

SOA_INLINE u32 block_size() { return blockDim.x * blockDim.y * blockDim.z; }
SOA_INLINE u32 thread_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
SOA_INLINE u32 lane() { return thread_in_block() % warp_size; }
SOA_INLINE u32 warp_index() { return thread_in_block() / warp_size; }
SOA_INLINE u64 lanes_below() { return (1ull << lane()) - 1; }

// The launch's dynamic shared memory, at a multiple of 16 bytes.
template <class T = u8>
SOA_INLINE T* shared_memory() {
#ifdef SOA_EMULATOR
  return reinterpret_cast<T*>(soa_emulator::block->shared);
#else
  extern __shared__ __attribute__((aligned(16))) u8 soa_dynamic_shared[];
  return reinterpret_cast<T*>(soa_dynamic_shared);
#endif
}

#ifdef __AMDGCN__
#define SOA_WHOLE_WARP(name, ...) name(__VA_ARGS__)
#elif defined(SOA_EMULATOR)
#define SOA_WHOLE_WARP(name, ...) name##_sync(~0ull, __VA_ARGS__)
#else
#define SOA_WHOLE_WARP(name, ...) name##_sync(~0u, __VA_ARGS__)
#endif

// Waits for the warp, and makes its lanes' writes visible to each other.
SOA_INLINE void warp_sync() {
#ifdef __AMDGCN__
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#else
  __syncwarp();
#endif
}

SOA_INLINE u64 ballot(bool vote) { return SOA_WHOLE_WARP(__ballot, vote); }
SOA_INLINE bool warp_any(bool vote) { return SOA_WHOLE_WARP(__any, vote); }
SOA_INLINE bool warp_all(bool vote) { return SOA_WHOLE_WARP(__all, vote); }

// The lanes whose key has the same low `bits` bits as this one's.
SOA_INLINE u64 warp_match(u32 key, u32 bits = 32) {
#if defined(SOA_EMULATOR) || __CUDA_ARCH__ >= 700
  return SOA_WHOLE_WARP(__match_any, bits < 32 ? key & ((1u << bits) - 1) : key);
#else
  u64 same = ballot(true);
  for (u32 bit = 0; bit < bits && bit < 32; ++bit) {
    const bool set = key >> bit & 1;
    const u64 ones = ballot(set);
    same &= set ? ones : ~ones;
  }
  return same;
#endif
}

SOA_INLINE void copy_bytes(void* to, const void* from, u64 bytes) {
#ifdef __CUDACC_RTC__
  memcpy(to, from, bytes);
#else
  __builtin_memcpy(to, from, bytes);
#endif
}

// What a lane can send at once.
#ifdef SOA_EMULATOR
using LaneWord = u64;
#else
using LaneWord = u32;
#endif

// Sends a value of any size through `move`, a word at a time.
template <class T, class Move>
SOA_INLINE T by_words(T value, Move move) {
  constexpr u64 count = (sizeof(T) + sizeof(LaneWord) - 1) / sizeof(LaneWord);
  LaneWord words[count] = {};
  copy_bytes(words, &value, sizeof(T));
#pragma unroll
  for (u64 k = 0; k < count; ++k) words[k] = move(words[k]);
  copy_bytes(&value, words, sizeof(T));
  return value;
}

// The value of another lane. Up and down give a lane its own where that one lies outside the warp.
#define SOA_LANE_READ(name, built_in)                                                              \
  template <class T>                                                                               \
  SOA_INLINE T name(T value, u32 n) {                                                              \
    return by_words(value, [n](LaneWord word) { return SOA_WHOLE_WARP(built_in, word, n); });      \
  }
SOA_LANE_READ(shuffle, __shfl)
SOA_LANE_READ(shuffle_up, __shfl_up)
SOA_LANE_READ(shuffle_down, __shfl_down)
SOA_LANE_READ(shuffle_xor, __shfl_xor)

// Combines the values of the lanes up to this one, in order. No lane of the warp may have ended.
template <class T, class Combine>
SOA_INLINE T warp_scan(T value, Combine combine) {
  const u32 own = lane();
#pragma unroll
  for (u32 by = 1; by < warp_size; by *= 2) {
    const T before = shuffle_up(value, by);
    if (own >= by) value = combine(before, value);
  }
  return value;
}

// Likewise for the whole warp. Every lane gets the result.
template <class T, class Combine>
SOA_INLINE T warp_reduce(T value, Combine combine) {
  const u32 lanes = block_size() - warp_index() * warp_size;
  return shuffle(warp_scan(value, combine), (lanes < warp_size ? lanes : warp_size) - 1);
}

}  // namespace soa
