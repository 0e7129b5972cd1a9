// A tile of a tensor in shared memory, and where each of its elements lies.
//
// A tile is a list of rows, each as long as its last dimension. The engine swizzles only rows that are
// as wide as the pattern, so wider ones are cut into panels of that width, one after the other.

namespace soa {

template <u32... Size>
constexpr u32 last_of = 0;
template <u32 First, u32... Rest>
constexpr u32 last_of<First, Rest...> = sizeof...(Rest) > 0 ? last_of<Rest...> : First;

// Room for a tile. Declare it `__shared__`. A swizzle repeats within 1,024 bytes.
template <class T, u32... Size>
struct alignas(1024) TileMemory {
  static constexpr u32 width = last_of<Size...>, rows = (Size * ...) / width, row_bytes = width * sizeof(T);
  // Each panel starts where the pattern does.
  static constexpr u32 panel_rows = rows >= 8 && row_bytes % 32 == 0 ? (rows + 7) / 8 * 8 : rows;
  u8 bytes[(panel_rows * row_bytes + 1023) / 1024 * 1024];

  // For a tile that is too large to declare. The host's `TensorMap::shared_bytes` says how much it takes.
  SOA_INLINE static TileMemory& at(u8* dynamic) { return *(TileMemory*)(dynamic + (0 - u64(dynamic)) % 1024); }
};

template <class T, u32... Size>
struct TensorTile {
  using Memory = TileMemory<T, Size...>;
  u8* bytes;
  // The width of the pattern in bytes, or 0.
  u32 swizzle;

  SOA_INLINE static constexpr u32 size() { return (Size * ...); }
  SOA_INLINE u32 panel_bytes() const { return swizzle != 0 && swizzle < Memory::row_bytes ? swizzle : Memory::row_bytes; }

  SOA_INLINE u8* place(u32 row, u32 byte) const {
    const u32 within = swizzle != 0 ? byte & (swizzle - 1) : byte;
    const u32 offset = (byte - within) * Memory::panel_rows + row * panel_bytes() + within;
    return bytes + (offset ^ (offset >> 3 & (swizzle != 0 ? swizzle - 16 : 0)));
  }

  // The element at this count from the start, with the last index running fastest.
  SOA_INLINE T& operator[](u64 k) const {
    check_index(k, size());
    return *(T*)place(u32(k) / Memory::width, u32(k) % Memory::width * sizeof(T));
  }

  template <class... Index>
  SOA_INLINE T& operator()(Index... index) const {
    static_assert(sizeof...(Index) == sizeof...(Size), "a tile takes one index for each of its dimensions");
    u32 k = 0;
    ((check_index(index, Size), k = k * Size + u32(index)), ...);
    return *(T*)place(k / Memory::width, k % Memory::width * sizeof(T));
  }
};

}  // namespace soa
