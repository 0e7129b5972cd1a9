// Atomics and fences. The block and system scopes are as strong as the device's.

namespace soa_emulator {

// Keeps an argument out of type deduction, so that it converts as it would to CUDA's overloads.
template <class T>
struct Same {
  using Type = T;
};

// A thread whose atomics keep changing nothing may be waiting for another of its block.
static inline void note_idle() {
  static thread_local unsigned idle;
  if (++idle % 4096 == 0) pause();
}

template <class T, class Update>
static inline T update(T* address, Update change) {
  T old, changed;
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  do changed = change(old);
  while (!__atomic_compare_exchange(address, &old, &changed, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  if (bits<Word>(old) == bits<Word>(changed)) note_idle();
  return old;
}

// Integers wrap.
template <class T>
static inline T sum(T a, T b) {
  if constexpr (T(0.5) == T(0)) return T(Word(a) + Word(b));
  else return a + b;
}
template <class T>
static inline T difference(T a, T b) {
  if constexpr (T(0.5) == T(0)) return T(Word(a) - Word(b));
  else return a - b;
}

}  // namespace soa_emulator

#define SOA_ATOMIC(name, result)                                                                   \
  template <class T>                                                                               \
  static inline T name(T* address, typename soa_emulator::Same<T>::Type value) {                   \
    return soa_emulator::update(address, [=](T old) { return T(result); });                        \
  }
#define SOA_ATOMICS(name, result)                                                                  \
  SOA_ATOMIC(name, result) SOA_ATOMIC(name##_block, result) SOA_ATOMIC(name##_system, result)
SOA_ATOMICS(atomicAdd, soa_emulator::sum(old, value))
SOA_ATOMICS(atomicSub, soa_emulator::difference(old, value))
SOA_ATOMICS(atomicMin, value < old ? value : old)
SOA_ATOMICS(atomicMax, value > old ? value : old)
SOA_ATOMICS(atomicAnd, old & value)
SOA_ATOMICS(atomicOr, old | value)
SOA_ATOMICS(atomicXor, old ^ value)
SOA_ATOMICS(atomicExch, value)
SOA_ATOMICS(atomicInc, old >= value ? 0 : old + 1)
SOA_ATOMICS(atomicDec, old == 0 || old > value ? value : old - 1)
SOA_ATOMIC(safeAtomicAdd, old + value)
SOA_ATOMIC(unsafeAtomicAdd, old + value)

#define SOA_CAS(name)                                                                              \
  template <class T>                                                                               \
  static inline T name(T* address, typename soa_emulator::Same<T>::Type expected,                  \
                       typename soa_emulator::Same<T>::Type value) {                               \
    if (!__atomic_compare_exchange(address, &expected, &value, false, __ATOMIC_RELAXED,            \
                                   __ATOMIC_RELAXED) ||                                            \
        expected == value)                                                                         \
      soa_emulator::note_idle();                                                                   \
    return expected;                                                                               \
  }
SOA_CAS(atomicCAS) SOA_CAS(atomicCAS_block) SOA_CAS(atomicCAS_system)

static inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
static inline void __threadfence_system() { __threadfence(); }
// A block's threads share one CPU thread.
static inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

static inline void __nanosleep(unsigned) { soa_emulator::pause(); }
