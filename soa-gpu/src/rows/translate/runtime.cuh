// Rust's types and arithmetic, for the source that row kernels become.

#ifdef __clang__
#pragma clang fp contract(off)
#endif

namespace rust {

using soa::f32, soa::f64, soa::i16, soa::i32, soa::i64, soa::i8, soa::u16, soa::u32, soa::u64, soa::u8;

// ---- Types

struct Unit {};
template <class T, u64 N> struct Array { T v[N > 0 ? N : 1]; };
template <class T> struct Option { bool some; T value; };
template <class A, class B> struct Tuple2 { A _0; B _1; };

// A store through a reference sets its flag, so that a pack that did not change is not written back.
// The optimiser folds the flags away.
template <class T> struct Ref { T* p; bool* dirty; };
template <class T> struct Slice { T* p; u64 len; bool* dirty; };

// Several rows of one column, moved by whole vectors.
template <class T, int N, int Align> struct alignas(Align) Pack { T v[N]; };

template <class To, class From>
SOA_INLINE To from_bytes(const From& from) {
  To to;
#ifdef __CUDACC_RTC__
  memcpy(&to, &from, sizeof(To));
#else
  __builtin_memcpy(&to, &from, sizeof(To));
#endif
  return to;
}

// A pack goes to and from memory as words, which the compilers keep together as vectors.
template <int Align> struct Word { using Type = u32; };
template <> struct Word<1> { using Type = u8; };
template <> struct Word<2> { using Type = u16; };
template <class P>
using Words = Pack<typename Word<alignof(P)>::Type, sizeof(P) / sizeof(typename Word<alignof(P)>::Type), alignof(P)>;

template <class P>
SOA_INLINE P load(const P& memory) {
  const Words<P> words = reinterpret_cast<const Words<P>&>(memory);
  return from_bytes<P>(words);
}
template <class P>
SOA_INLINE void store(P& memory, const P& pack) {
  reinterpret_cast<Words<P>&>(memory) = from_bytes<Words<P>>(pack);
}

// An element by a run-time index. Selects keep the array in registers.
template <class T, u64 N>
SOA_INLINE T pick(const Array<T, N>& array, u64 i) {
  if constexpr (SOA_SELECTS && sizeof(array) <= 1024) {
    T chosen = array.v[0];
#pragma unroll
    for (u64 k = 1; k < N; ++k) {
      if (i == k) chosen = array.v[k];
    }
    return chosen;
  } else {
    return array.v[i];
  }
}

// Records a failure, so that the lowest row wins. Each word holds the row above 24 bits of payload, so
// each keeps that same row's share. The words are inverted, which makes zero mean no failure.
SOA_INLINE void fail(u64* record, u64 row, u64 site, u64 a, u64 b) {
  const u64 payload[7] = {site, a, a >> 24, a >> 48, b, b >> 24, b >> 48};
#pragma unroll
  for (int k = 0; k < 7; ++k) atomicMax(record + k, ~(row << 24 | (payload[k] & 0xffffff)));
}

// C++ may delete a loop that does nothing and never ends. Rust may not. NVIDIA's assembler does so
// too, unless the loop holds a real instruction; this one only ticks a profiling counter.
#ifdef __CUDACC_RTC__
SOA_INLINE void keep_looping() { asm volatile("pmevent 0;"); }
#else
SOA_INLINE void keep_looping() { asm volatile(""); }
#endif

// ---- Integers

// `U` is the unsigned twin, and `W` an unsigned type that C++ does not promote to `int`.
template <class T> struct Int;
#define SOA_INTEGER(T, Unsigned, Wide)                                                             \
  template <> struct Int<T> {                                                                      \
    using U = Unsigned;                                                                            \
    using W = Wide;                                                                                \
    static constexpr u32 bits = 8 * sizeof(T);                                                     \
    static constexpr bool is_signed = T(-1) < T(0);                                                \
    static constexpr T most = T(U(~W(0)) >> is_signed), least = T(~W(most));                       \
  };
#define SOA_INTEGERS_OF(S, U, W) SOA_INTEGER(S, U, W) SOA_INTEGER(U, U, W)
SOA_INTEGERS_OF(i8, u8, u32) SOA_INTEGERS_OF(i16, u16, u32) SOA_INTEGERS_OF(i32, u32, u32) SOA_INTEGERS_OF(i64, u64, u64)
#ifdef SOA_INT128
using i128 = SOA_INT128;
using u128 = unsigned SOA_INT128;
SOA_INTEGERS_OF(i128, u128, u128)
#endif

#define SOA_GENERIC template <class T> SOA_INLINE
SOA_GENERIC typename Int<T>::W wide(T a) { return typename Int<T>::U(a); }
SOA_GENERIC bool is_negative(T a) { return Int<T>::is_signed && a < T(0); }
SOA_GENERIC bool is_positive(T a) { return a > T(0); }
SOA_GENERIC bool is_minus_one(T a) { return Int<T>::is_signed && a == T(-1); }

// A divisor is never zero here: the caller has checked it.
SOA_GENERIC T add(T a, T b) { return T(wide(a) + wide(b)); }
SOA_GENERIC T sub(T a, T b) { return T(wide(a) - wide(b)); }
SOA_GENERIC T mul(T a, T b) { return T(wide(a) * wide(b)); }
SOA_GENERIC T neg(T a) { return sub(T(0), a); }
SOA_GENERIC T div(T a, T b) { return is_minus_one(b) ? neg(a) : T(a / b); }
SOA_GENERIC T rem(T a, T b) { return is_minus_one(b) ? T(0) : T(a % b); }
SOA_GENERIC T bit_and(T a, T b) { return T(a & b); }
SOA_GENERIC T bit_or(T a, T b) { return T(a | b); }
SOA_GENERIC T bit_xor(T a, T b) { return T(a ^ b); }
SOA_GENERIC T bit_not(T a) { return T(~a); }
SOA_INLINE bool bit_not(bool a) { return !a; }
SOA_GENERIC T shl(T a, u32 by) { return T(wide(a) << by % Int<T>::bits); }
SOA_GENERIC T shr(T a, u32 by) { return T(a >> by % Int<T>::bits); }

SOA_GENERIC T abs(T a) { return is_negative(a) ? neg(a) : a; }
SOA_GENERIC T unsigned_abs(T a) { return abs(a); }
SOA_GENERIC T signum(T a) { return T(is_positive(a) - is_negative(a)); }
SOA_GENERIC T min(T a, T b) { return b < a || a != a ? b : a; }
SOA_GENERIC T max(T a, T b) { return b > a || a != a ? b : a; }
SOA_GENERIC T clamp(T a, T low, T high) { return a < low ? low : a > high ? high : a; }
SOA_GENERIC T abs_diff(T a, T b) { return a < b ? sub(b, a) : sub(a, b); }
SOA_GENERIC T div_ceil(T a, T b) { return T(a / b + (a % b != 0)); }
SOA_GENERIC T next_multiple_of(T a, T b) { return mul(div_ceil(a, b), b); }
SOA_GENERIC bool is_multiple_of(T a, T b) { return b == 0 ? a == 0 : a % b == 0; }
SOA_GENERIC T rem_euclid(T a, T b) { return is_negative(rem(a, b)) ? add(rem(a, b), abs(b)) : rem(a, b); }
SOA_GENERIC T div_euclid(T a, T b) { return is_negative(rem(a, b)) ? sub(div(a, b), signum(b)) : div(a, b); }
template <class T, class S>
SOA_INLINE T add_signed(T a, S b) { return add(a, T(b)); }
SOA_GENERIC T midpoint(T a, T b) {
  const T floor = T((a & b) + ((a ^ b) >> 1));
  return T(floor + (is_negative(floor) & (a ^ b) & 1));
}
SOA_GENERIC T pow(T base, u32 power) {
  T result = 1;
  for (; power > 0; power /= 2, base = mul(base, base)) result = power % 2 ? mul(result, base) : result;
  return result;
}

SOA_GENERIC Tuple2<T, bool> overflowing_add(T a, T b) { return {add(a, b), (add(a, b) < a) != is_negative(b)}; }
SOA_GENERIC Tuple2<T, bool> overflowing_sub(T a, T b) { return {sub(a, b), (sub(a, b) > a) != is_negative(b)}; }
SOA_GENERIC Tuple2<T, bool> overflowing_mul(T a, T b) {
  const T product = mul(a, b);
  if constexpr (sizeof(T) < 8) return {product, u64(a) * u64(b) != u64(product)};
  else return {product, is_minus_one(a) ? b == Int<T>::least : a != 0 && product / a != b};
}
SOA_GENERIC Option<T> unless_overflow(Tuple2<T, bool> result) { return {!result._1, result._0}; }
SOA_GENERIC Option<T> checked_add(T a, T b) { return unless_overflow(overflowing_add(a, b)); }
SOA_GENERIC Option<T> checked_sub(T a, T b) { return unless_overflow(overflowing_sub(a, b)); }
SOA_GENERIC Option<T> checked_mul(T a, T b) { return unless_overflow(overflowing_mul(a, b)); }
SOA_GENERIC bool divides(T a, T b) { return b != 0 && !(is_minus_one(b) && a == Int<T>::least); }
SOA_GENERIC Option<T> checked_div(T a, T b) { return divides(a, b) ? Option<T>{true, div(a, b)} : Option<T>{}; }
SOA_GENERIC Option<T> checked_rem(T a, T b) { return divides(a, b) ? Option<T>{true, rem(a, b)} : Option<T>{}; }
SOA_GENERIC T saturate(Tuple2<T, bool> result, bool downwards) {
  return !result._1 ? result._0 : downwards ? T(Int<T>::least) : T(Int<T>::most);
}
SOA_GENERIC T saturating_add(T a, T b) { return saturate(overflowing_add(a, b), is_negative(b)); }
SOA_GENERIC T saturating_sub(T a, T b) { return saturate(overflowing_sub(a, b), !is_negative(b)); }
SOA_GENERIC T saturating_mul(T a, T b) { return saturate(overflowing_mul(a, b), is_negative(a) != is_negative(b)); }

#ifdef SOA_EMULATOR
SOA_INLINE u32 ones_64(u64 a) { return __builtin_popcountll(a); }
SOA_INLINE u32 leading_64(u64 a) { return a == 0 ? 64 : __builtin_clzll(a); }
SOA_INLINE u64 reversed_64(u64 a) {
  u64 reversed = 0;
  for (int bit = 0; bit < 64; ++bit) reversed |= (a >> bit & 1) << (63 - bit);
  return reversed;
}
#else
SOA_INLINE u32 ones_64(u64 a) { return __popcll(a); }
SOA_INLINE u32 leading_64(u64 a) { return a == 0 ? 64 : __clzll(a); }
SOA_INLINE u64 reversed_64(u64 a) { return __brevll(a); }
#endif
SOA_GENERIC u64 high_half(T a) {
  if constexpr (sizeof(T) > 8) return u64(wide(a) >> 64);
  else return 0;
}
SOA_GENERIC u32 count_ones(T a) { return ones_64(u64(wide(a))) + ones_64(high_half(a)); }
SOA_GENERIC u32 count_zeros(T a) { return count_ones(bit_not(a)); }
SOA_GENERIC u32 leading_zeros(T a) {
  return high_half(a) != 0 ? leading_64(high_half(a)) : leading_64(u64(wide(a))) + Int<T>::bits - 64;
}
SOA_GENERIC u32 leading_ones(T a) { return leading_zeros(bit_not(a)); }
SOA_GENERIC u32 trailing_zeros(T a) { return count_ones(T(bit_not(a) & sub(a, T(1)))); }
SOA_GENERIC u32 trailing_ones(T a) { return trailing_zeros(bit_not(a)); }
SOA_GENERIC T rotate_left(T a, u32 by) { return T(wide(shl(a, by)) | wide(a) >> (0u - by) % Int<T>::bits); }
SOA_GENERIC T rotate_right(T a, u32 by) { return rotate_left(a, 0u - by); }
SOA_GENERIC T reverse_bits(T a) {
  if constexpr (sizeof(T) > 8) return T(wide(T(reversed_64(u64(a)))) << 64 | reversed_64(high_half(a)));
  else return T(reversed_64(wide(a)) >> (64 - Int<T>::bits));
}
SOA_GENERIC T swap_bytes(T a) {
  typename Int<T>::W swapped = 0;
#pragma unroll
  for (u32 at = 0; at < Int<T>::bits; at += 8) swapped = swapped << 8 | (wide(a) >> at & 0xff);
  return T(swapped);
}
SOA_GENERIC bool is_power_of_two(T a) { return count_ones(a) == 1; }
SOA_GENERIC u32 ilog2(T a) { return Int<T>::bits - 1 - leading_zeros(a); }
SOA_GENERIC T next_power_of_two(T a) { return a <= 1 ? T(1) : T(wide(T(2)) << ilog2(T(a - 1))); }
SOA_GENERIC u32 ilog10(T a) {
  u32 digits = 0;
  for (; a >= 10; a /= 10) ++digits;
  return digits;
}
SOA_GENERIC T isqrt(T a) {
  typename Int<T>::W root = 0;
  for (auto bit = wide(T(1)) << (Int<T>::bits / 2 - 1); bit > 0; bit /= 2) {
    if ((root | bit) * (root | bit) <= wide(a)) root |= bit;
  }
  return T(root);
}

// `as` from a float to an integer saturates, and takes NaN to zero.
template <class T, class F>
SOA_INLINE T saturating_cast(F x) {
  const F half = F(Int<T>::most / 2 + 1);
  if (x >= half + half) return Int<T>::most;
  return x > F(Int<T>::least) ? T(x) : x != x ? T(0) : T(Int<T>::least);
}

// ---- Floats

// NVRTC fuses a product with a sum unless both are these intrinsics.
#ifdef __CUDACC_RTC__
#define SOA_UNFUSED(intrinsic, plain) intrinsic(a, b)
#define SOA_INFINITY __INFINITY__
#define SOA_NAN __NAN__
#else
#define SOA_UNFUSED(intrinsic, plain) plain
#define SOA_INFINITY __builtin_huge_valf()
#define SOA_NAN __builtin_nanf("")
#endif

#define SOA_LIBM_1(F, name, c) SOA_INLINE F name(F a) { return ::c(a); }
#define SOA_LIBM_2(F, name, c) SOA_INLINE F name(F a, F b) { return ::c(a, b); }
// `f` is the suffix of the C functions, and `p` the prefix of NVIDIA's intrinsics.
#define SOA_FLOAT(F, Bits, f, p, smallest)                                                         \
  SOA_INLINE F add(F a, F b) { return SOA_UNFUSED(p##add_rn, a + b); }                             \
  SOA_INLINE F sub(F a, F b) { return SOA_UNFUSED(p##sub_rn, a - b); }                             \
  SOA_INLINE F mul(F a, F b) { return SOA_UNFUSED(p##mul_rn, a * b); }                             \
  SOA_INLINE F div(F a, F b) { return a / b; }                                                     \
  SOA_INLINE F neg(F a) { return -a; }                                                             \
  SOA_LIBM_2(F, rem, fmod##f) SOA_LIBM_2(F, copysign, copysign##f) SOA_LIBM_2(F, powf, pow##f)     \
  SOA_LIBM_2(F, hypot, hypot##f) SOA_LIBM_2(F, atan2, atan2##f) SOA_LIBM_1(F, abs, fabs##f)        \
  SOA_LIBM_1(F, floor, floor##f) SOA_LIBM_1(F, ceil, ceil##f) SOA_LIBM_1(F, round, round##f)       \
  SOA_LIBM_1(F, round_ties_even, rint##f) SOA_LIBM_1(F, trunc, trunc##f)                           \
  SOA_LIBM_1(F, sqrt, sqrt##f) SOA_LIBM_1(F, cbrt, cbrt##f) SOA_LIBM_1(F, exp, exp##f)             \
  SOA_LIBM_1(F, exp2, exp2##f) SOA_LIBM_1(F, exp_m1, expm1##f) SOA_LIBM_1(F, ln, log##f)           \
  SOA_LIBM_1(F, ln_1p, log1p##f) SOA_LIBM_1(F, log2, log2##f) SOA_LIBM_1(F, log10, log10##f)       \
  SOA_LIBM_1(F, sin, sin##f) SOA_LIBM_1(F, cos, cos##f) SOA_LIBM_1(F, tan, tan##f)                 \
  SOA_LIBM_1(F, asin, asin##f) SOA_LIBM_1(F, acos, acos##f) SOA_LIBM_1(F, atan, atan##f)           \
  SOA_LIBM_1(F, sinh, sinh##f) SOA_LIBM_1(F, cosh, cosh##f) SOA_LIBM_1(F, tanh, tanh##f)           \
  SOA_LIBM_1(F, asinh, asinh##f) SOA_LIBM_1(F, acosh, acosh##f) SOA_LIBM_1(F, atanh, atanh##f)     \
  SOA_INLINE F mul_add(F a, F b, F c) { return ::fma##f(a, b, c); }                                \
  SOA_INLINE F log(F a, F base) { return ln(a) / ln(base); }                                       \
  SOA_INLINE Tuple2<F, F> sin_cos(F a) { return {sin(a), cos(a)}; }                                \
  SOA_INLINE F recip(F a) { return F(1) / a; }                                                     \
  SOA_INLINE F fract(F a) { return sub(a, trunc(a)); }                                             \
  SOA_INLINE F signum(F a) { return a != a ? a : copysign(F(1), a); }                              \
  SOA_INLINE F rem_euclid(F a, F b) { return rem(a, b) < 0 ? add(rem(a, b), abs(b)) : rem(a, b); } \
  SOA_INLINE F div_euclid(F a, F b) {                                                              \
    return rem(a, b) < 0 ? sub(trunc(a / b), F(b > 0 ? 1 : -1)) : trunc(a / b);                    \
  }                                                                                                \
  SOA_INLINE F to_degrees(F a) { return mul(a, F(57.29577951308232)); }                            \
  SOA_INLINE F to_radians(F a) { return mul(a, F(3.141592653589793) / F(180)); }                   \
  SOA_INLINE Bits to_bits(F a) { return from_bytes<Bits>(a); }                                     \
  SOA_INLINE F from_bits(Bits a) { return from_bytes<F>(a); }                                      \
  SOA_INLINE bool is_nan(F a) { return a != a; }                                                   \
  SOA_INLINE bool is_finite(F a) { return sub(a, a) == 0; }                                        \
  SOA_INLINE bool is_infinite(F a) { return !is_nan(a) && !is_finite(a); }                         \
  SOA_INLINE bool is_normal(F a) { return is_finite(a) && abs(a) >= smallest; }                    \
  SOA_INLINE bool is_sign_negative(F a) { return to_bits(a) >> (8 * sizeof(F) - 1); }              \
  SOA_INLINE bool is_sign_positive(F a) { return !is_sign_negative(a); }                           \
  SOA_INLINE F powi(F base, i32 power) {                                                           \
    F result = 1;                                                                                  \
    for (u32 rest = u32(abs(power)); rest > 0; rest /= 2, base = mul(base, base)) {                \
      result = rest % 2 ? mul(result, base) : result;                                              \
    }                                                                                              \
    return power < 0 ? recip(result) : result;                                                     \
  }
SOA_FLOAT(f32, u32, f, __f, 0x1p-126f)
SOA_FLOAT(f64, u64, , __d, 0x1p-1022)

}  // namespace rust
