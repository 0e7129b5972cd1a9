// CUDA's keywords and thread indices for a host C++ compiler, and the way to the scheduler.

// Keeps out libstdc++'s special functions, which no GPU has and which are most of what <math.h> reads.
#define _GLIBCXX_BITS_SPECFUN_H
#include <math.h>

#define SOA_EMULATOR 1
#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline __attribute__((always_inline))
// Empty, since standard headers use the word inside attributes.
#define __noinline__
#define __launch_bounds__(...)
#define __grid_constant__
#define __align__(n) __attribute__((aligned(n)))
// Each CPU thread runs one block at a time.
#define __shared__ thread_local
#define HIP_DYNAMIC_SHARED(T, name) static __shared__ T(&name)[] = ::soa_emulator::DynamicShared{};

#ifdef _WIN32
#define SOA_EXPORT extern "C" __declspec(dllexport)
#else
#define SOA_EXPORT extern "C" __attribute__((visibility("default")))
#endif

// Their headers would take names such as `index` and `remove` from kernels.
extern "C" int printf(const char*, ...);
extern "C" void* memcpy(void*, const void*, __SIZE_TYPE__);
extern "C" void* memset(void*, int, __SIZE_TYPE__);

struct uint3 {
  unsigned x, y, z;
};

struct dim3 : uint3 {
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : uint3{x, y, z} {}
  constexpr dim3(uint3 sizes) : uint3(sizes) {}
};

static thread_local uint3 threadIdx, blockIdx, blockDim, gridDim;

static constexpr int warpSize = SOA_WARP_SIZE;

namespace soa_emulator {

using Word = unsigned long long;

// Where a built-in was called. As a default argument, it is the caller's place.
struct Site {
  const char* file;
  unsigned line;
  Site(const char* file = __builtin_FILE(), unsigned line = __builtin_LINE()) : file(file), line(line) {}
};

// These three mirror wait.rs and block.rs, which say what they mean.
enum class Reason : unsigned { stopped, failed, paused, barrier, named_lanes, active_lanes };

struct Wait {
  Reason reason;
  unsigned thread;
  const char* name;
  Site site;
  Word mask, value;
};

struct Block {
  uint3 index, threads, blocks;
  unsigned started, limit, reversed, copies;
  unsigned char* shared;
  void (*suspend)(const void* fiber, const Wait& wait);
  unsigned arrived, agreed;
  Word lanes, values[64];
};

static thread_local Block* block;
static thread_local const void* fiber;

static inline unsigned thread_number() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

// Lets other threads run until this one may go on. The block then holds what they brought.
__attribute__((noinline, unused)) static const Block& wait(Reason reason, const char* name, Site site,
                                                           Word mask = 0, Word value = 0) {
  const uint3 thread = threadIdx;
  const void* const own = fiber;
  block->suspend(own, {reason, thread_number(), name, site, mask, value});
  fiber = own;
  threadIdx = thread;
  return *block;
}

[[noreturn]] static inline void stop_thread() {
  wait(Reason::stopped, "", {});
  __builtin_unreachable();
}

// Ends the launch with an error, which says that the thread did `what`.
[[noreturn]] static inline void fail(const char* what, Site site = {}) {
  wait(Reason::failed, what, site);
  __builtin_unreachable();
}

static inline void pause() { wait(Reason::paused, "", {}); }

// What each `extern __shared__` array is bound to. A CPU thread's buffer never moves.
struct DynamicShared {
  template <class T>
  operator T&() const { return *reinterpret_cast<T*>(block->shared); }
};

template <class To, class From>
static inline To bits(From from) {
  To to{};
  __builtin_memcpy((void*)&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

}  // namespace soa_emulator
