// Bit and number intrinsics, cache hints and vector types.

static inline int __popc(unsigned x) { return __builtin_popcount(x); }
static inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
static inline int __ffs(int x) { return __builtin_ffs(x); }
static inline int __ffsll(long long x) { return __builtin_ffsll(x); }
static inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
static inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }

static inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}
static inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

static inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
  const unsigned long long both = (unsigned long long)high << 32 | low;
  unsigned bytes = 0;
  for (int k = 0; k < 4; ++k) bytes |= unsigned(both >> 8 * (choice >> 4 * k & 7) & 0xff) << 8 * k;
  return bytes;
}

static inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) {
  return ((unsigned long long)high << 32 | low) << (by < 32 ? by : 32) >> 32;
}
static inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) {
  return ((unsigned long long)high << 32 | low) >> (by < 32 ? by : 32);
}
static inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return __funnelshift_lc(low, high, by & 31); }
static inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return __funnelshift_rc(low, high, by & 31); }

static inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
static inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
static inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
static inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }

static inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
static inline int __mul24(unsigned a, unsigned b) { return unsigned(int(a << 8) >> 8) * unsigned(int(b << 8) >> 8); }

static inline int __float_as_int(float x) { return soa_emulator::bits<int>(x); }
static inline unsigned __float_as_uint(float x) { return soa_emulator::bits<unsigned>(x); }
static inline float __int_as_float(int x) { return soa_emulator::bits<float>(x); }
static inline float __uint_as_float(unsigned x) { return soa_emulator::bits<float>(x); }
static inline long long __double_as_longlong(double x) { return soa_emulator::bits<long long>(x); }
static inline double __longlong_as_double(long long x) { return soa_emulator::bits<double>(x); }

template <class A, class B>
static inline auto min(A a, B b) { return b < a || a != a ? b : a; }
template <class A, class B>
static inline auto max(A a, B b) { return b > a || a != a ? b : a; }

#define SOA_LOAD(name) template <class T> static inline T name(const T* address) { return *address; }
SOA_LOAD(__ldg) SOA_LOAD(__ldca) SOA_LOAD(__ldcg) SOA_LOAD(__ldcs)
#define SOA_STORE(name)                                                                            \
  template <class T>                                                                               \
  static inline void name(T* address, typename soa_emulator::Same<T>::Type value) { *address = value; }
SOA_STORE(__stwb) SOA_STORE(__stcg) SOA_STORE(__stcs)

[[noreturn]] static inline void __trap(SOA_SITE) { soa_emulator::fail("called `__trap`", site); }
#ifdef NDEBUG
#define assert(...) void(0)
#else
#define assert(...) ((__VA_ARGS__) ? void(0) : soa_emulator::fail("failed `assert(" #__VA_ARGS__ ")`"))
#endif

#define SOA_VECTOR2(name, T)                                                                       \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                               \
  static inline name##2 make_##name##2(T x, T y) { return {x, y}; }
#define SOA_VECTORS(name, T)                                                                       \
  SOA_VECTOR2(name, T)                                                                             \
  struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };                                         \
  static inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
SOA_VECTORS(char, signed char) SOA_VECTORS(uchar, unsigned char)
SOA_VECTORS(short, short) SOA_VECTORS(ushort, unsigned short)
SOA_VECTORS(int, int) SOA_VECTORS(uint, unsigned) SOA_VECTORS(float, float)
SOA_VECTOR2(longlong, long long) SOA_VECTOR2(ulonglong, unsigned long long) SOA_VECTOR2(double, double)
#define SOA_VECTOR3(name, T)                                                                       \
  struct name##3 { T x, y, z; };                                                                   \
  static inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }
SOA_VECTOR3(uchar, unsigned char) SOA_VECTOR3(int, int) SOA_VECTOR3(float, float) SOA_VECTOR3(double, double)
static inline uint3 make_uint3(unsigned x, unsigned y, unsigned z) { return {x, y, z}; }
struct alignas(16) double4 { double x, y, z, w; };
static inline double4 make_double4(double x, double y, double z, double w) { return {x, y, z, w}; }
