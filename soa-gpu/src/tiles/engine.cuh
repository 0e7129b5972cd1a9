// The bulk-copy engine of sm_90 and later, one function for each instruction. It has never run on a
// GPU. model.cuh has the same functions for the emulator.

#if SOA_ENGINE && !defined(SOA_EMULATOR)

#if defined(__CUDA_ARCH_FEAT_SM100_ALL) || defined(__CUDA_ARCH_FEAT_SM101_ALL) || \
    defined(__CUDA_ARCH_FEAT_SM103_ALL) || defined(__CUDA_ARCH_FEAT_SM110_ALL)
#define SOA_ENGINE_PICKS_ROWS 1
#endif

namespace soa::engine {

// An mbarrier. Each phase ends when one thread has arrived and the bytes that it named have landed.
using Barrier = u64;

SOA_INLINE u32 shared(const void* pointer) { return u32(__cvta_generic_to_shared(pointer)); }
SOA_INLINE u64 global(const void* pointer) { return __cvta_generic_to_global(pointer); }

// The engine reaches memory through a proxy of its own. These order a thread's ordinary accesses
// before the copies that start after the next barrier.
SOA_INLINE void fence_shared() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
// The form that names no space would also wait for the whole GPU to see the thread's writes.
SOA_INLINE void fence_all() {
  fence_shared();
  asm volatile("fence.proxy.async.global;" ::: "memory");
}

// A fence must come between this and the first copy.
SOA_INLINE void open(Barrier* barrier) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared(barrier)) : "memory");
}
SOA_INLINE void close(Barrier* barrier) {
  asm volatile("mbarrier.inval.shared::cta.b64 [%0];" ::"r"(shared(barrier)) : "memory");
}
// It may follow the copies that it counts, since the phase cannot end without this arrival.
SOA_INLINE void arrive(Barrier* barrier, u32 bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared(barrier)), "r"(bytes) : "memory");
}
// Waits for the end of the phase whose number has this lowest bit. The first is number 0.
SOA_INLINE void wait(Barrier* barrier, u32 parity) {
  for (u32 ended = 0; !ended;) {
    asm volatile(
        "{ .reg .pred ended; mbarrier.try_wait.parity.shared::cta.b64 ended, [%1], %2; selp.u32 %0, 1, 0, ended; }"
        : "=r"(ended)
        : "r"(shared(barrier)), "r"(parity)
        : "memory");
  }
}

// Both addresses and the size are multiples of 16.
SOA_INLINE void load(void* to, const void* from, u32 bytes, Barrier* barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
               ::"r"(shared(to)), "l"(global(from)), "r"(bytes), "r"(shared(barrier)) : "memory");
}
SOA_INLINE void store(void* to, const void* from, u32 bytes) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
               ::"l"(global(to)), "r"(shared(from)), "r"(bytes) : "memory");
}

// Only the thread that started a store can wait for it, and only once it is committed: until its
// source has been read, or until it has been written too.
SOA_INLINE void commit_stores() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }
SOA_INLINE void wait_until_read() { asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory"); }
SOA_INLINE void wait_until_written() { asm volatile("cp.async.bulk.wait_group 0;" ::: "memory"); }

// The engine cannot read a tensor map in shared memory, or on the stack, where one that is not
// `__grid_constant__` gets copied.
SOA_INLINE bool can_read(const void* map) { return !__isLocal(map) && !__isShared(map); }

// Coordinates go innermost first. The box's place in shared memory is a multiple of 128.
#define SOA_AT "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]), "r"(at[4])
#define SOA_LOAD_BOX(form, list)                                                                   \
  asm volatile("cp.async.bulk.tensor." form ".mbarrier::complete_tx::bytes [%5], [%6, {" list "}], [%7];" \
               ::SOA_AT, "r"(shared(box)), "l"(map), "r"(shared(barrier)) : "memory")
#define SOA_STORE_BOX(form, list)                                                                  \
  asm volatile("cp.async.bulk.tensor." form ".bulk_group [%6, {" list "}], [%5];"                  \
               ::SOA_AT, "r"(shared(box)), "l"(map) : "memory")
#define SOA_BY_RANK(copy, spaces)                                                                  \
  if constexpr (Rank == 1) copy("1d" spaces, "%0");                                                \
  if constexpr (Rank == 2) copy("2d" spaces, "%0, %1");                                            \
  if constexpr (Rank == 3) copy("3d" spaces, "%0, %1, %2");                                        \
  if constexpr (Rank == 4) copy("4d" spaces, "%0, %1, %2, %3");                                    \
  if constexpr (Rank == 5) copy("5d" spaces, "%0, %1, %2, %3, %4")

template <u32 Rank>
SOA_INLINE void load_box(void* box, const u64* map, const i32* at, Barrier* barrier) {
  SOA_BY_RANK(SOA_LOAD_BOX, ".shared::cluster.global.tile");
}
template <u32 Rank>
SOA_INLINE void store_box(void* box, const u64* map, const i32* at) {
  SOA_BY_RANK(SOA_STORE_BOX, ".global.shared::cta.tile");
}

#ifdef SOA_ENGINE_PICKS_ROWS
// `at` is a position along the rows, and then the numbers of four rows.
SOA_INLINE void gather_four(void* box, const u64* map, const i32* at, Barrier* barrier) {
  SOA_LOAD_BOX("2d.shared::cta.global.tile::gather4", "%0, %1, %2, %3, %4");
}
SOA_INLINE void scatter_four(void* box, const u64* map, const i32* at) {
  SOA_STORE_BOX("2d.global.shared::cta.tile::scatter4", "%0, %1, %2, %3, %4");
}
#endif

}  // namespace soa::engine

#endif
