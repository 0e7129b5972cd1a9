// The CUDA built-ins that the emulator offers, for a host C++ compiler.

#include <math.h>

#define SOA_EMULATOR 1
#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
#define __grid_constant__
#define __align__(n) __attribute__((aligned(n)))
// Each CPU thread runs one block at a time.
#define __shared__ thread_local

#ifdef _WIN32
#define SOA_EXPORT extern "C" __declspec(dllexport)
#else
#define SOA_EXPORT extern "C" __attribute__((visibility("default")))
#endif

extern "C" int printf(const char*, ...);

struct uint3 {
  unsigned x, y, z;
};

struct dim3 : uint3 {
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : uint3{x, y, z} {}
  constexpr dim3(uint3 sizes) : uint3(sizes) {}
};

static thread_local uint3 threadIdx, blockIdx, blockDim, gridDim;

namespace soa_emulator {

// The mirror of `Block` in schedule.rs.
struct Block {
  uint3 index, threads, blocks;
  unsigned started, reversed;
  void (*suspend)(const void* fiber, bool for_good);
};

static thread_local Block* block;
static thread_local const void* fiber;

[[noreturn]] static inline void stop_thread() {
  block->suspend(fiber, true);
  __builtin_unreachable();
}

// Keeps an argument out of type deduction, so that it converts as it would to CUDA's overloads.
template <class T>
struct Same {
  using Type = T;
};

template <class T, class Update>
static inline T update(T* address, Update change) {
  T old, changed;
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  do changed = change(old);
  while (!__atomic_compare_exchange(address, &old, &changed, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}

}  // namespace soa_emulator

static inline void __syncthreads() {
  const uint3 thread = threadIdx;
  const void* const fiber = soa_emulator::fiber;
  soa_emulator::block->suspend(fiber, false);
  soa_emulator::fiber = fiber;
  threadIdx = thread;
}

static inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

#define SOA_ATOMIC(name, result)                                                                   \
  template <class T>                                                                               \
  static inline T name(T* address, typename soa_emulator::Same<T>::Type value) {                   \
    return soa_emulator::update(address, [=](T old) { return T(result); });                        \
  }
SOA_ATOMIC(atomicAdd, old + value)
SOA_ATOMIC(atomicSub, old - value)
SOA_ATOMIC(atomicMin, value < old ? value : old)
SOA_ATOMIC(atomicMax, value > old ? value : old)
SOA_ATOMIC(atomicAnd, old & value)
SOA_ATOMIC(atomicOr, old | value)
SOA_ATOMIC(atomicXor, old ^ value)
SOA_ATOMIC(atomicExch, value)
SOA_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
SOA_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)

template <class T>
static inline T atomicCAS(T* address, typename soa_emulator::Same<T>::Type expected,
                          typename soa_emulator::Same<T>::Type value) {
  return soa_emulator::update(address, [=](T old) { return old == expected ? value : old; });
}

template <class A, class B>
static inline auto min(A a, B b) { return b < a || a != a ? b : a; }
template <class A, class B>
static inline auto max(A a, B b) { return b > a || a != a ? b : a; }
template <class T>
static inline T __ldg(const T* address) { return *address; }
static inline float rsqrtf(float x) { return 1.0f / sqrtf(x); }
