// The functions on floats that CUDA adds to <math.h>. Its fast forms are as exact as the others here.

// Only recent C libraries have these two.
#define rsqrt soa_rsqrt
#define rsqrtf soa_rsqrtf

#define SOA_BOTH(name, result)                                                                     \
  static inline float name##f(float x) { return result; }                                          \
  static inline double name(double x) { return result; }                                           \
  static inline float name(float x) { return name##f(x); }
SOA_BOTH(soa_rsqrt, 1 / sqrt(x))
SOA_BOTH(rcbrt, 1 / cbrt(x))
SOA_BOTH(normcdf, erfc(x * -0.70710678118654752) / 2)

// C libraries declare these names themselves, and give them no bodies.
#define __expf(x) expf(x)
#define __exp10f(x) powf(10, x)
#define __logf(x) logf(x)
#define __log2f(x) log2f(x)
#define __log10f(x) log10f(x)
#define __powf(...) powf(__VA_ARGS__)
#define __sinf(x) sinf(x)
#define __cosf(x) cosf(x)
#define __tanf(x) tanf(x)
#define __sincosf(...) soa_emulator::sine_and_cosine(__VA_ARGS__)

namespace soa_emulator {

static inline void sine_and_cosine(float x, float* sine, float* cosine) { *sine = sinf(x), *cosine = cosf(x); }

// A whole number as a `T`, or the nearest that there is.
template <class T>
static inline T saturate(double x) {
  constexpr T least = T(-1) < 0 ? T(1ull << (8 * sizeof(T) - 1)) : 0, most = ~least;
  return x != x ? 0 : x <= double(least) ? least : x >= double(most) ? most : T(x);
}

}  // namespace soa_emulator

static inline float __fdividef(float a, float b) { return a / b; }
static inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }

// Of the four ways to round a result, only that to the nearest.
#define SOA_NEAREST(letter, T)                                                                     \
  static inline T __##letter##add_rn(T a, T b) { return a + b; }                                   \
  static inline T __##letter##sub_rn(T a, T b) { return a - b; }                                   \
  static inline T __##letter##mul_rn(T a, T b) { return a * b; }                                   \
  static inline T __##letter##div_rn(T a, T b) { return a / b; }                                   \
  static inline T __##letter##rcp_rn(T x) { return 1 / x; }                                        \
  static inline T __##letter##sqrt_rn(T x) { return sqrt(x); }
SOA_NEAREST(f, float) SOA_NEAREST(d, double)
static inline float __frsqrt_rn(float x) { return rsqrt(double(x)); }
static inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
static inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
static inline float __double2float_rn(double x) { return x; }

#define SOA_CONVERT(F, name, T)                                                                    \
  static inline T __##F##2##name##_rn(F x) { return soa_emulator::saturate<T>(rint(x)); }          \
  static inline T __##F##2##name##_rz(F x) { return soa_emulator::saturate<T>(trunc(x)); }         \
  static inline T __##F##2##name##_rd(F x) { return soa_emulator::saturate<T>(floor(x)); }         \
  static inline T __##F##2##name##_ru(F x) { return soa_emulator::saturate<T>(ceil(x)); }          \
  static inline F __##name##2##F##_rn(T x) { return x; }
#define SOA_CONVERSIONS(name, T) SOA_CONVERT(float, name, T) SOA_CONVERT(double, name, T)
SOA_CONVERSIONS(int, int) SOA_CONVERSIONS(uint, unsigned)
SOA_CONVERSIONS(ll, long long) SOA_CONVERSIONS(ull, unsigned long long)
