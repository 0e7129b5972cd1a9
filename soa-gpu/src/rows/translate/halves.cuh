// The arithmetic of the `half` crate: each operation is that of `f32`, rounded once more. Comparisons and
// the other tests convert by themselves.

namespace rust {

using soa::bf16, soa::f16;

// `exponent` has the bits of that field.
#define SOA_HALF(H, exponent)                                                                      \
  SOA_INLINE H add(H a, H b) { return add(f32(a), f32(b)); }                                       \
  SOA_INLINE H sub(H a, H b) { return sub(f32(a), f32(b)); }                                       \
  SOA_INLINE H mul(H a, H b) { return mul(f32(a), f32(b)); }                                       \
  SOA_INLINE H div(H a, H b) { return div(f32(a), f32(b)); }                                       \
  SOA_INLINE H rem(H a, H b) { return rem(f32(a), f32(b)); }                                       \
  SOA_INLINE H neg(H a) { return H::from_bits(a.bits ^ 0x8000); }                                  \
  SOA_INLINE H copysign(H a, H b) { return H::from_bits((a.bits & 0x7fff) | (b.bits & 0x8000)); }  \
  SOA_INLINE H signum(H a) { return a != a ? a : copysign(H(1.0f), a); }                           \
  SOA_INLINE u16 to_bits(H a) { return a.bits; }                                                   \
  SOA_INLINE bool is_normal(H a) { return is_finite(f32(a)) && (a.bits & exponent) != 0; }         \
  SOA_INLINE bool is_sign_negative(H a) { return a.bits >> 15; }                                   \
  SOA_INLINE bool is_sign_positive(H a) { return !is_sign_negative(a); }
SOA_HALF(f16, 0x7c00)
SOA_HALF(bf16, 0x7f80)

}  // namespace rust
