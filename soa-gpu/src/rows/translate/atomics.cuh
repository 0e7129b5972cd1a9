// The device side of `Atomic` and `Appender`. Every operation is relaxed.

namespace rust {

template <int Size> struct Unsigned { using Type = u32; };
template <> struct Unsigned<8> { using Type = u64; };
template <class T> using BitsOf = typename Unsigned<sizeof(T)>::Type;

SOA_GENERIC T atomic_load(T* at) {
#ifdef __CUDACC_RTC__
  return *(volatile T*)at;
#else
  return from_bytes<T>(__atomic_load_n((BitsOf<T>*)at, __ATOMIC_RELAXED));
#endif
}

SOA_GENERIC Unit atomic_store(T* at, T value) {
#ifdef __CUDACC_RTC__
  *(volatile T*)at = value;
#else
  __atomic_store_n((BitsOf<T>*)at, from_bytes<BitsOf<T>>(value), __ATOMIC_RELAXED);
#endif
  return {};
}

SOA_GENERIC T atomic_compare_exchange(T* at, T expected, T value) {
  return from_bytes<T>(atomicCAS((BitsOf<T>*)at, from_bytes<BitsOf<T>>(expected), from_bytes<BitsOf<T>>(value)));
}

template <class F, class Change>
SOA_INLINE F atomic_update(F* at, Change change) {
  for (F old = atomic_load(at);;) {
    const F changed = change(old);
    if (to_bits(changed) == to_bits(old)) return old;
    const F found = atomic_compare_exchange(at, old, changed);
    if (to_bits(found) == to_bits(old)) return old;
    old = found;
  }
}

SOA_GENERIC T atomic_fetch_add(T* at, T value) { return T(atomicAdd((BitsOf<T>*)at, BitsOf<T>(value))); }
SOA_INLINE f64 atomic_fetch_add(f64* at, f64 value) { return atomicAdd(at, value); }
// The hardware's addition takes subnormal numbers for zero, which only shows beside a tiny value.
SOA_INLINE f32 atomic_fetch_add(f32* at, f32 value) {
  if (abs(value) < 0x1p-100f) return atomic_update(at, [=](f32 old) { return add(old, value); });
  return atomicAdd(at, value);
}
SOA_GENERIC T atomic_fetch_sub(T* at, T value) { return atomic_fetch_add(at, neg(value)); }

SOA_GENERIC T atomic_fetch_min(T* at, T value) { return atomicMin(at, value); }
SOA_GENERIC T atomic_fetch_max(T* at, T value) { return atomicMax(at, value); }
#define SOA_FLOAT_ATOMIC(F, name)                                                                  \
  SOA_INLINE F atomic_fetch_##name(F* at, F value) {                                               \
    return atomic_update(at, [=](F old) { return name(old, value); });                             \
  }
SOA_FLOAT_ATOMIC(f32, min) SOA_FLOAT_ATOMIC(f32, max) SOA_FLOAT_ATOMIC(f64, min) SOA_FLOAT_ATOMIC(f64, max)

// A claim that finds no room is taken back, so the length ends at the capacity. A scalar may start
// at any value, and is tested first so that it cannot wrap.
SOA_GENERIC Option<u64> claim_in(T* len, bool is_scalar, u64 capacity) {
  if (is_scalar && atomic_load(len) >= capacity) return {};
  const u64 index = atomicAdd(len, T(1));
  if (index >= capacity) atomicAdd(len, ~T(0));
  return {index < capacity, index};
}

// The index of a new row at the end of a vector, if there is room.
SOA_INLINE Option<u64> claim(u64 length, u64 capacity, u64* record) {
  void* const len = lengths::address(length);
  const Option<u64> index = length & lengths::NARROW ? claim_in((u32*)len, true, capacity)
                                                     : claim_in((u64*)len, length & lengths::SCALAR, capacity);
  if (!index.some && atomicAdd(record + 1, 1ull) == 0) {
    record[0] = lengths::FULL, record[2] = capacity;
    // The host tells a negative scalar from a full vector.
    record[3] = length & lengths::NARROW ? lengths::widen(length, atomic_load((u32*)len)) : atomic_load((u64*)len);
  }
  return index;
}

}  // namespace rust
