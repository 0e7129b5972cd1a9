// 16-bit floats, with the bits of Rust's `half` crate. They convert to and from `float`, rounding to the
// nearest and to even, and arithmetic on them is that of `float`.

namespace soa {

SOA_INLINE u32 float_bits(f32 value) {
  u32 bits;
  copy_bytes(&bits, &value, 4);
  return bits;
}

SOA_INLINE f32 float_from_bits(u32 bits) {
  f32 value;
  copy_bytes(&value, &bits, 4);
  return value;
}

SOA_INLINE u32 shift_and_round(u32 bits, u32 by) { return (bits + (1u << (by - 1)) - 1 + (bits >> by & 1)) >> by; }

// IEEE 754's half precision. AMD converts as the emulator does, since its compiler may merge a
// conversion with the arithmetic before it.
struct Binary16 {
  SOA_INLINE static u16 narrow(f32 value) {
#if defined(__CUDA_ARCH__) && !defined(SOA_EMULATOR)
    u16 half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    return half;
#else
    const u32 sign = float_bits(value) >> 16 & 0x8000, size = float_bits(value) & 0x7fffffff, exponent = size >> 23;
    if (size > 0x7f800000) return u16(sign | 0x7e00 | (size >> 13 & 0x3ff));
    if (exponent > 127 + 15) return u16(sign | 0x7c00);
    if (exponent > 127 - 15) return u16(sign | shift_and_round(size - ((127 - 15) << 23), 13));
    if (exponent < 127 - 25) return u16(sign);
    return u16(sign | shift_and_round((size & 0x7fffff) | 0x800000, 126 - exponent));
#endif
  }

  SOA_INLINE static f32 widen(u16 half) {
#if defined(__CUDA_ARCH__) && !defined(SOA_EMULATOR)
    f32 value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
    return value;
#else
    const u32 sign = u32(half & 0x8000) << 16, size = half & 0x7fff;
    if (size < 0x400) return float_from_bits(sign | float_bits(f32(size) * 0x1p-24f));
    return float_from_bits(sign | (size < 0x7c00 ? (size << 13) + ((127 - 15) << 23) : size << 13 | 0x7f800000));
#endif
  }
};

// The upper half of a `float`.
struct Brain16 {
  SOA_INLINE static u16 narrow(f32 value) {
    const u32 bits = float_bits(value);
    return u16((bits & 0x7fffffff) > 0x7f800000 ? bits >> 16 | 0x40 : shift_and_round(bits, 16));
  }
  SOA_INLINE static f32 widen(u16 half) { return float_from_bits(u32(half) << 16); }
};

template <class Format>
struct Half {
  u16 bits;

  Half() = default;
  SOA_INLINE Half(f32 value) : bits(Format::narrow(value)) {}
  SOA_INLINE operator f32() const { return Format::widen(bits); }
  SOA_INLINE static constexpr Half from_bits(u16 bits) { return Half(bits, Format{}); }

  SOA_INLINE Half& operator+=(f32 other) { return *this = f32(*this) + other; }
  SOA_INLINE Half& operator-=(f32 other) { return *this = f32(*this) - other; }
  SOA_INLINE Half& operator*=(f32 other) { return *this = f32(*this) * other; }
  SOA_INLINE Half& operator/=(f32 other) { return *this = f32(*this) / other; }

 private:
  SOA_INLINE constexpr Half(u16 bits, Format) : bits(bits) {}
};

using f16 = Half<Binary16>;
using bf16 = Half<Brain16>;

template <> struct Declared<f16> { static constexpr const char* name = "f16"; };
template <> struct Declared<bf16> { static constexpr const char* name = "bf16"; };

}  // namespace soa
