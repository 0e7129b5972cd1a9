// What the emulator calls in a compiled kernel.

// AddressSanitizer must be told when a stack's frames are dropped without returning.
#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif
extern "C" void __asan_unpoison_memory_region(const volatile void*, __SIZE_TYPE__);
SOA_EXPORT void soa_forget_frames(const void* lowest, __SIZE_TYPE__ bytes) {
#ifdef __SANITIZE_ADDRESS__
  __asan_unpoison_memory_region(lowest, bytes);
#endif
}

namespace soa_emulator {

// The bytes of one parameter, which need not be aligned where the host keeps them.
template <class T>
union Slot {
  T value;
  explicit Slot(const void* from) { __builtin_memcpy((void*)this, from, sizeof(T)); }
};

template <auto kernel, class... Parameter>
static inline void run_threads(Block& work, const Slot<Parameter>&... slots) {
  const uint3 size = work.threads;
  const unsigned count = size.x * size.y * size.z;
  while (work.started < work.limit) {
    const unsigned n = work.reversed ? count - ++work.started : work.started++;
    threadIdx = count == size.x ? uint3{n, 0, 0} : uint3{n % size.x, n / size.x % size.y, n / size.x / size.y};
    kernel(slots.value...);
  }
}

// Starts the block's threads one by one, until one suspends this fiber or the limit is reached.
template <auto kernel, class... Parameter>
static inline void soa_run(void (*)(Parameter...), void* job, const void* const* parameters, const void* on) {
  Block* const work = block = static_cast<Block*>(job);
  fiber = on;
  blockIdx = work->index;
  blockDim = work->threads;
  gridDim = work->blocks;
  // The elements of a braced list are evaluated in order.
  struct Call {
    Call(Block& work, const Slot<Parameter>&... slots) { run_threads<kernel, Parameter...>(work, slots...); }
  } call{*work, Slot<Parameter>(*parameters++)...};
}

// The number of parameters, and then the size of each.
template <class... Parameter>
static inline const unsigned* soa_sizes(void (*)(Parameter...)) {
  static constexpr unsigned sizes[] = {sizeof...(Parameter), sizeof(Parameter)...};
  return sizes;
}

}  // namespace soa_emulator

// Follows the user's source, whose macros must not reach anything above. The last function only
// keeps the signature in the library.
#define SOA_EXPORTS(...)                                                                           \
  SOA_EXPORT void soa_run_threads(void* soa_work, const void* const* soa_values,                   \
                                  const void* soa_fiber) {                                         \
    soa_emulator::soa_run<__VA_ARGS__>(__VA_ARGS__, soa_work, soa_values, soa_fiber);              \
  }                                                                                                \
  SOA_EXPORT const unsigned* soa_parameter_sizes() { return soa_emulator::soa_sizes(__VA_ARGS__); } \
  SOA_EXPORT unsigned soa_warp_size() { return soa_emulator::lanes_in_warp; }                      \
  SOA_EXPORT void* soa_fault_record() { return &soa_fault; }                                       \
  SOA_EXPORT void* soa_signature_text() { return &soa_signature; }
