// Lengths that lie on the device, and the checks that only the device can make. length.rs has the host side.

namespace lengths {

using soa::u32, soa::u64;

// The flags in the low bits of a length's address.
constexpr u64 NARROW = 1, SCALAR = 2;
// The first word of a record.
constexpr u64 TOO_LONG = 1, FULL = 2, MISMATCH = 3, BAD_INDEX = 4;

SOA_INLINE void* address(u64 length) { return (void*)(length & ~(NARROW | SCALAR)); }

// The bits of a narrow length, with the sign of an `i32`.
SOA_INLINE u64 widen(u64 length, u32 bits) { return length & SCALAR ? bits : u64(soa::i32(bits)); }

SOA_INLINE void set(u64 length, u64 len) {
  if (length & NARROW) *(u32*)address(length) = u32(len);
  else *(u64*)address(length) = len;
}

// Every thread makes the same checks, and one of them records the first that fails.
struct Checks {
  u64* record;
  bool failed = false;

  SOA_INLINE void require(bool holds, u64 problem, u64 a, u64 b, u64 c = 0, u64 d = 0) {
    if (!holds && !failed && soa::thread_index() == 0) {
      record[0] = problem, record[1] = a, record[2] = b, record[3] = c, record[4] = d;
    }
    failed |= !holds;
  }
  SOA_INLINE void fits(u64 len, u64 capacity) { require(len <= capacity, TOO_LONG, len, capacity); }
  SOA_INLINE u64 read(u64 length, u64 capacity) {
    const u64 len = length & NARROW ? widen(length, *(const u32*)address(length)) : *(const u64*)address(length);
    fits(len, capacity);
    return len;
  }
  SOA_INLINE void equal(u64 argument, u64 has, u64 other, u64 needs) {
    require(has == needs, MISMATCH, has, needs, argument, other);
  }
  SOA_INLINE void enough(u64 argument, u64 has, u64 other, u64 needs) {
    require(has >= needs, MISMATCH, has, needs, argument, other);
  }
};

}  // namespace lengths
