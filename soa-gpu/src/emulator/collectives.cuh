// Barriers, and what the lanes of a warp do together: CUDA's forms, which name their lanes in a
// mask, and HIP's, which take the lanes that are at the same call.

namespace soa_emulator {

constexpr unsigned lanes_in_warp = SOA_WARP_SIZE;
#if SOA_WARP_SIZE == 64
using Mask = Word;
#else
using Mask = unsigned;
#endif

static inline unsigned lane() { return thread_number() % lanes_in_warp; }

// The lanes that a call waits for.
struct Group {
  Reason reason;
  Mask mask;
  const char* name;
  Site site;

  // Afterwards, the block has the lanes that came and the value of each.
  template <class T>
  const Block& share(T value) const {
    static_assert(sizeof(T) <= sizeof(Word), "lanes exchange at most 8 bytes at a time");
    if (!(mask >> lane() & 1)) fail("called a warp function with a mask that leaves out its own lane", site);
    return wait(reason, name, site, mask, bits<Word>(value));
  }

  template <class T>
  Mask match(T value) const {
    const Block& all = share(value);
    Mask same = 0;
    for (unsigned k = 0; k < lanes_in_warp; ++k) same |= Mask(all.values[k] == bits<Word>(value)) << k;
    return same & all.lanes;
  }
  template <class T>
  Mask match_all(T value, int* agree) const {
    const Mask same = match(value);
    *agree = same == block->lanes;
    return *agree ? same : 0;
  }
  Mask ballot(bool vote) const {
    const Mask same = match(vote);
    return vote ? same : block->lanes & ~same;
  }
  int any(bool vote) const { return ballot(vote) != 0; }
  int all(bool vote) const { return ballot(!vote) == 0; }
  int uniform(bool vote) const {
    const Mask same = match(vote);
    return same == block->lanes;
  }

  // The value of lane `from`, or the caller's own if `inside` is false. The value of a lane that
  // takes no part is undefined on a GPU, and rubbish here.
  template <class T>
  T read(T value, int width, unsigned from, bool inside) const {
    if (width < 1 || width > int(lanes_in_warp) || (width & (width - 1)) != 0) {
      fail("shuffled with a width that is not a power of two up to the warp's", site);
    }
    const Block& all = share(value);
    return inside ? bits<T>(all.lanes >> from & 1 ? all.values[from] : 0xcdcdcdcdcdcdcdcd) : value;
  }
  template <class T>
  T shuffle(T value, unsigned from, int width) const {
    return read(value, width, (lane() & (0u - width)) | (from & (width - 1u)), true);
  }
  template <class T>
  T shuffle_up(T value, unsigned by, int width) const {
    return read(value, width, lane() - by, by <= (lane() & (width - 1u)));
  }
  template <class T>
  T shuffle_down(T value, unsigned by, int width) const {
    return read(value, width, lane() + by, by < width - (lane() & (width - 1u)));
  }
  template <class T>
  T shuffle_xor(T value, unsigned flip, int width) const {
    return read(value, width, lane() ^ flip, (lane() ^ flip) <= (lane() | (width - 1u)));
  }

  template <class T, class Combine>
  T reduce(T value, Combine combine) const {
    const Block& all = share(value);
    for (unsigned k = 0, own = lane(); k < lanes_in_warp; ++k) {
      if (k != own && all.lanes >> k & 1) value = combine(value, bits<T>(all.values[k]));
    }
    return value;
  }
};

}  // namespace soa_emulator

#define SOA_SITE soa_emulator::Site site = {}
#define SOA_BARRIER(vote) soa_emulator::wait(soa_emulator::Reason::barrier, __func__, site, 0, vote)
#define SOA_NAMED soa_emulator::Group{soa_emulator::Reason::named_lanes, soa_emulator::Mask(mask), __func__, site}
#define SOA_ACTIVE soa_emulator::Group{soa_emulator::Reason::active_lanes, ~soa_emulator::Mask(0), __func__, site}

static inline void __syncthreads(SOA_SITE) { SOA_BARRIER(0); }
static inline int __syncthreads_count(int vote, SOA_SITE) { return SOA_BARRIER(vote != 0).agreed; }
static inline int __syncthreads_or(int vote, SOA_SITE) { return SOA_BARRIER(vote != 0).agreed != 0; }
static inline int __syncthreads_and(int vote, SOA_SITE) {
  const auto& all = SOA_BARRIER(vote != 0);
  return all.agreed == all.arrived;
}

static inline void __syncwarp(soa_emulator::Word mask = ~0ull, SOA_SITE) { SOA_NAMED.share(0); }
static inline soa_emulator::Mask __activemask(SOA_SITE) { return SOA_ACTIVE.share(0).lanes; }
static inline unsigned __lane_id() { return soa_emulator::lane(); }

#define SOA_VOTE(Result, HipResult, name, method)                                                  \
  static inline Result name##_sync(soa_emulator::Word mask, int vote, SOA_SITE) {                  \
    return SOA_NAMED.method(vote);                                                                 \
  }                                                                                                \
  static inline HipResult name(int vote, SOA_SITE) { return SOA_ACTIVE.method(vote); }
SOA_VOTE(soa_emulator::Mask, soa_emulator::Word, __ballot, ballot)
SOA_VOTE(int, int, __any, any)
SOA_VOTE(int, int, __all, all)
SOA_VOTE(int, int, __uni, uniform)

#define SOA_SHUFFLE(name, method)                                                                  \
  template <class T>                                                                               \
  static inline T name##_sync(soa_emulator::Word mask, T value, unsigned lane,                     \
                              int width = warpSize, SOA_SITE) {                                    \
    return SOA_NAMED.method(value, lane, width);                                                   \
  }                                                                                                \
  template <class T>                                                                               \
  static inline T name(T value, unsigned lane, int width = warpSize, SOA_SITE) {                   \
    return SOA_ACTIVE.method(value, lane, width);                                                  \
  }
SOA_SHUFFLE(__shfl, shuffle)
SOA_SHUFFLE(__shfl_up, shuffle_up)
SOA_SHUFFLE(__shfl_down, shuffle_down)
SOA_SHUFFLE(__shfl_xor, shuffle_xor)

template <class T>
static inline auto __match_any_sync(soa_emulator::Word mask, T value, SOA_SITE) { return SOA_NAMED.match(value); }
template <class T>
static inline auto __match_any(T value, SOA_SITE) { return SOA_ACTIVE.match(value); }
template <class T>
static inline auto __match_all_sync(soa_emulator::Word mask, T value, int* agree, SOA_SITE) {
  return SOA_NAMED.match_all(value, agree);
}
template <class T>
static inline auto __match_all(T value, int* agree, SOA_SITE) { return SOA_ACTIVE.match_all(value, agree); }

#define SOA_REDUCE(name, result)                                                                   \
  template <class T>                                                                               \
  static inline T __reduce_##name##_sync(soa_emulator::Word mask, T value, SOA_SITE) {             \
    return SOA_NAMED.reduce(value, [](T a, T b) { return T(result); });                            \
  }
SOA_REDUCE(add, soa_emulator::sum(a, b))
SOA_REDUCE(min, b < a ? b : a)
SOA_REDUCE(max, b > a ? b : a)
SOA_REDUCE(and, a & b)
SOA_REDUCE(or, a | b)
SOA_REDUCE(xor, a ^ b)
