// The emulator's model of the bulk-copy engine, with the functions of engine.cuh. A load spoils its
// target at once, and no copy happens until it is waited for, so that a missing wait shows. It
// refuses what the hardware is known to refuse. It says nothing about fences.

#if SOA_ENGINE && defined(SOA_EMULATOR)

#define SOA_ENGINE_PICKS_ROWS 1

namespace soa::engine {

struct Barrier {
  bool open, arrived;
  u32 phase, expected;
};

// What `model_tensor_map` in the emulator writes.
struct Map {
  u8* address;
  u64 sizes[5], strides[4];
  u32 element, rank, swizzle;
  u16 box[5], steps[5];
};

struct Copy {
  // Null for a store.
  Barrier* barrier;
  u8 *shared, *global;
  u32 bytes;
  const Map* map;
  i32 at[5];
  bool picks_rows, committed;
};

// Enough to fill a block's shared memory with the smallest boxes.
static thread_local Copy copies[2048];

inline void require(bool condition, const char* otherwise) {
  if (!condition) soa_emulator::fail(otherwise);
}

inline u32 box_rows(const Copy& copy) {
  u32 rows = 1;
  for (u32 d = 1; d < copy.map->rank; ++d) rows *= (copy.map->box[d] + copy.map->steps[d] - 1) / copy.map->steps[d];
  return copy.picks_rows ? 4 * rows : rows;
}

inline void start(Copy copy) {
  if (copy.map) {
    const Map& map = *copy.map;
    copy.bytes = box_rows(copy) * map.box[0] * map.element;
    require(u64(copy.shared) % 128 == 0 && copy.at[0] * i64(map.element) % 16 == 0, "copied a box that is not aligned");
    for (i32 at : copy.at) require(copy.barrier || at >= 0, "stored a box at a negative coordinate");
  }
  require((u64(copy.shared) | u64(copy.global) | copy.bytes) % 16 == 0, "started a bulk copy that is not aligned");
  unsigned& count = soa_emulator::block->copies;
  require(count < sizeof(copies) / sizeof(Copy), "started more bulk copies than the emulator can hold");
  if (copy.barrier) __builtin_memset(copy.shared, 0xcd, copy.bytes);
  copies[count++] = copy;
}

inline void perform(const Copy& copy) {
  const auto move = [&](u8* shared, u8* global, u32 bytes) {
    __builtin_memcpy(copy.barrier ? shared : global, copy.barrier ? global : shared, bytes);
  };
  if (!copy.map) return move(copy.shared, copy.global, copy.bytes);
  const Map& map = *copy.map;
  // A store is cut off only at whole 16 bytes.
  const u64 width = copy.barrier ? map.sizes[0] : (map.sizes[0] * map.element + 15) / 16 * 16 / map.element;
  for (u32 k = 0; k < copy.bytes / map.element; ++k) {
    const u64 x = i64(copy.at[0]) + k % map.box[0];
    u64 offset = x * map.element;
    bool inside = x < width;
    for (u32 d = 1, rest = k / map.box[0]; d < map.rank; ++d) {
      const u32 count = (map.box[d] + map.steps[d] - 1) / map.steps[d];
      const u64 y = copy.picks_rows ? copy.at[1 + rest] : i64(copy.at[d]) + rest % count * map.steps[d];
      inside &= y < map.sizes[d], offset += y * map.strides[d - 1], rest /= count;
    }
    u64 place = u64(copy.shared) + k * map.element;
    if (map.swizzle) place ^= (place >> 7 & (map.swizzle / 16 - 1)) << 4;
    if (inside) move((u8*)place, map.address + offset, map.element);
    else if (copy.barrier) __builtin_memset((u8*)place, 0, map.element);
  }
}

// Performs the loads of a barrier, or else the committed stores, and counts their bytes.
inline u32 finish(const Barrier* barrier) {
  unsigned &count = soa_emulator::block->copies, kept = 0, bytes = 0;
  for (unsigned k = 0; k < count; ++k) {
    if (copies[k].barrier == barrier && (barrier || copies[k].committed)) perform(copies[k]), bytes += copies[k].bytes;
    else copies[kept++] = copies[k];
  }
  return count = kept, bytes;
}

inline void fence_shared() {}
inline void fence_all() {}
inline void open(Barrier* barrier) { *barrier = {true, false, 0, 0}; }
inline void close(Barrier* barrier) { barrier->open = false; }

inline void arrive(Barrier* barrier, u32 bytes) {
  require(barrier->open && !barrier->arrived, "arrived at an mbarrier that expects no arrival");
  barrier->arrived = true, barrier->expected = bytes;
}

inline void wait(Barrier* barrier, u32 parity) {
  for (u32 polls = 0; barrier->phase % 2 == parity || !barrier->open; ++polls) {
    require(barrier->open && polls < 1000, "waits at an mbarrier whose phase can never end");
    if (barrier->arrived) {
      require(finish(barrier) == barrier->expected, "waits at an mbarrier for other bytes than were copied");
      barrier->arrived = false, ++barrier->phase;
    } else {
      soa_emulator::pause();
    }
  }
}

inline void load(void* to, const void* from, u32 bytes, Barrier* barrier) { start({barrier, (u8*)to, (u8*)from, bytes}); }
inline void store(void* to, const void* from, u32 bytes) { start({nullptr, (u8*)from, (u8*)to, bytes}); }

inline void commit_stores() {
  for (unsigned k = 0; k < soa_emulator::block->copies; ++k) copies[k].committed = true;
}
inline void wait_until_read() { finish(nullptr); }
inline void wait_until_written() { finish(nullptr); }
inline bool can_read(const void*) { return true; }

inline void start_box(void* box, const u64* map, const i32* at, Barrier* barrier, bool picks_rows) {
  start({barrier, (u8*)box, nullptr, 0, (const Map*)map, {at[0], at[1], at[2], at[3], at[4]}, picks_rows});
}
template <u32 Rank>
inline void load_box(void* box, const u64* map, const i32* at, Barrier* barrier) { start_box(box, map, at, barrier, false); }
template <u32 Rank>
inline void store_box(void* box, const u64* map, const i32* at) { start_box(box, map, at, nullptr, false); }
inline void gather_four(void* box, const u64* map, const i32* at, Barrier* barrier) { start_box(box, map, at, barrier, true); }
inline void scatter_four(void* box, const u64* map, const i32* at) { start_box(box, map, at, nullptr, true); }

}  // namespace soa::engine

#endif
