// Views, proxies and range checks. It includes nothing, since NVRTC has no standard headers.

#ifndef SOA_RANGE_CHECKS
#define SOA_RANGE_CHECKS 1
#endif
// Whether tiles move by the bulk-copy engine, or by the emulator's model of it.
#if defined(SOA_BULK) && (defined(SOA_EMULATOR) || __CUDA_ARCH__ >= 900)
#define SOA_ENGINE 1
#else
#define SOA_ENGINE 0
#endif
#define SOA_INLINE __device__ __forceinline__
// On a GPU, a run-time index moves a small array from registers to the stack. Selects do not.
#ifdef SOA_EMULATOR
#define SOA_SELECTS 0
#else
#define SOA_SELECTS 1
#endif

namespace soa {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using f32 = float;
using f64 = double;

static_assert(sizeof(void*) == 8, "device addresses are 64 bits wide");

enum class Failure : u64 { index_out_of_range = 1, threads_missing, staged_twice };

// The first check that failed in a launch. The host reads and clears it.
struct Fault {
  u64 failed, index, size;
};

}  // namespace soa

#ifndef SOA_STANDALONE
extern "C" {
__device__ __attribute__((used)) soa::Fault soa_fault;
}
#endif

namespace soa {

// The position of this thread along x in the whole grid, and the number of threads along x.
SOA_INLINE u64 thread_index() { return u64(blockIdx.x) * blockDim.x + threadIdx.x; }
SOA_INLINE u64 thread_count() { return u64(gridDim.x) * blockDim.x; }

#if SOA_ENGINE
SOA_INLINE void leave_engine();
#endif

// Ends the thread, or on AMD its wavefront. A trap would leave the device unusable.
SOA_INLINE void stop_thread() {
#if SOA_ENGINE
  leave_engine();
#endif
#if defined(SOA_EMULATOR)
  soa_emulator::stop_thread();
#elif defined(__AMDGCN__)
  __builtin_amdgcn_endpgm();
#else
  asm volatile("exit;");
#endif
}

SOA_INLINE void report(Failure failure, u64 index, u64 size) {
#if defined(SOA_STANDALONE) && defined(__AMDGCN__)
  __builtin_trap();
#elif defined(SOA_STANDALONE)
  __trap();
#else
  if (atomicCAS(&soa_fault.failed, 0ull, u64(failure)) == 0) {
    soa_fault.index = index;
    soa_fault.size = size;
  }
  __threadfence();
#endif
}

SOA_INLINE void check_index(u64 index, u64 size) {
  if (SOA_RANGE_CHECKS && index >= size) {
    report(Failure::index_out_of_range, index, size);
    stop_thread();
  }
}

// Rust's `[T; N]`.
template <class T, u64 N>
struct Array {
  T values[N];

  SOA_INLINE static constexpr u64 size() { return N; }
  SOA_INLINE T& operator[](u64 i) { return check_index(i, N), values[i]; }
  SOA_INLINE const T& operator[](u64 i) const { return check_index(i, N), values[i]; }
};

// A value that Rust knows only as bytes. `as<T>()` gives it a C++ type of the same size.
template <u64 Size, u64 Align>
struct alignas(Align) Bytes {
  u8 bytes[Size];

  template <class T>
  SOA_INLINE const T& as() const {
    static_assert(sizeof(T) == Size && alignof(T) <= Align, "this type does not fit the column");
    return *reinterpret_cast<const T*>(bytes);
  }
  template <class T>
  SOA_INLINE T& as() {
    return const_cast<T&>(static_cast<const Bytes*>(this)->template as<T>());
  }
};

// One whole column.
template <class T>
struct Column {
  T* start;
  u64 rows;

  SOA_INLINE T* data() const { return start; }
  SOA_INLINE u64 size() const { return rows; }
  SOA_INLINE T& operator[](u64 i) const { return check_index(i, rows), start[i]; }
};

// The four ways to borrow a leaf. `n` is a row index for the first two, and a length for the others.
struct RowRef {
  template <class T>
  SOA_INLINE static const T& leaf(T* column, u64 n) { return column[n]; }
};
struct RowMut {
  template <class T>
  SOA_INLINE static T& leaf(T* column, u64 n) { return column[n]; }
};
struct ColumnRef {
  template <class T>
  SOA_INLINE static Column<const T> leaf(T* column, u64 n) { return {column, n}; }
};
struct ColumnMut {
  template <class T>
  SOA_INLINE static Column<T> leaf(T* column, u64 n) { return {column, n}; }
};

// How a type divides into columns: their `count`, the `Value` that they make up, `borrow`, which
// builds a proxy from their addresses, and `advance`, which moves those on by some rows. It is
// specialised here for these three tags, and below for each declared struct.
template <class T> struct Shape;
template <class T> struct Leaf;
template <class Element, u64 N> struct Flat;
struct NoScalars {};

template <class T, class Access>
using Borrow = decltype(Shape<T>::template borrow<Access>(nullptr, 0));

template <class T> using Ref = Borrow<T, RowRef>;
template <class T> using Mut = Borrow<T, RowMut>;

// The proxy of a struct. Its names start with `soa_` because users' field names share their scope.
template <class T, class Access> struct soa_proxy;

template <class T>
struct Shape<Leaf<T>> {
  static constexpr u64 count = 1;
  using Value = T;

  template <class Access>
  SOA_INLINE static auto borrow(void* const* table, u64 n) -> decltype(Access::leaf((T*)nullptr, n)) {
    return Access::leaf(static_cast<T*>(*table), n);
  }
  SOA_INLINE static void advance(void** table, u64 rows) { *table = static_cast<T*>(*table) + rows; }
};

// The proxy of a flattened array. C++ has no array of references, so it borrows on demand.
template <class Element, u64 N, class Access>
struct FlatProxy {
  using Value = Array<typename Shape<Element>::Value, N>;
  void* table[N * Shape<Element>::count];
  u64 n;

  SOA_INLINE static constexpr u64 size() { return N; }
  SOA_INLINE Borrow<Element, Access> operator[](u64 i) const {
    check_index(i, N);
    constexpr u64 count = Shape<Element>::count;
    if constexpr (SOA_SELECTS && N * count <= 64) {
      void* chosen[count];
#pragma unroll
      for (u64 k = 0; k < N * count; ++k) {
        if (k < count || k / count == i) chosen[k % count] = table[k];
      }
      return Shape<Element>::template borrow<Access>(chosen, n);
    } else {
      return Shape<Element>::template borrow<Access>(table + i * count, n);
    }
  }
  SOA_INLINE operator Value() const {
    Value value;
#pragma unroll
    for (u64 i = 0; i < N; ++i) value.values[i] = (*this)[i];
    return value;
  }
  SOA_INLINE void operator=(const Value& value) const {
#pragma unroll
    for (u64 i = 0; i < N; ++i) (*this)[i] = value.values[i];
  }
  SOA_INLINE void operator=(const FlatProxy& other) const { *this = other.operator Value(); }
};

template <class Element, u64 N>
struct Shape<Flat<Element, N>> {
  static constexpr u64 count = N * Shape<Element>::count;
  using Value = Array<typename Shape<Element>::Value, N>;

  template <class Access>
  SOA_INLINE static FlatProxy<Element, N, Access> borrow(void* const* table, u64 n) {
    FlatProxy<Element, N, Access> proxy;
#pragma unroll
    for (u64 k = 0; k < count; ++k) proxy.table[k] = table[k];
    proxy.n = n;
    return proxy;
  }
  SOA_INLINE static void advance(void** table, u64 rows) {
#pragma unroll
    for (u64 i = 0; i < N; ++i) Shape<Element>::advance(table + i * Shape<Element>::count, rows);
  }
};

template <>
struct Shape<NoScalars> {
  static constexpr u64 count = 0;

  template <class Access>
  SOA_INLINE static NoScalars borrow(void* const*, u64) { return {}; }
};

// A collection as a kernel parameter: its length, then the address of each column and each scalar.
template <class T, class Scalars, class RowAccess, class ColumnAccess>
struct BasicView {
  static constexpr u64 count = Shape<T>::count + Shape<Scalars>::count;
  u64 rows;
  void* table[count > 0 ? count : 1];

  SOA_INLINE u64 size() const { return rows; }
  SOA_INLINE Borrow<T, RowAccess> operator[](u64 i) const {
    check_index(i, rows);
    return Shape<T>::template borrow<RowAccess>(table, i);
  }
  SOA_INLINE Borrow<T, ColumnAccess> columns() const {
    return Shape<T>::template borrow<ColumnAccess>(table, rows);
  }
  SOA_INLINE Borrow<Scalars, RowAccess> scalars() const {
    return Shape<Scalars>::template borrow<RowAccess>(table + Shape<T>::count, 0);
  }
};

template <class T, class Scalars = NoScalars>
struct View : BasicView<T, Scalars, RowRef, ColumnRef> {};

template <class T, class Scalars = NoScalars>
struct ViewMut : BasicView<T, Scalars, RowMut, ColumnMut> {
  SOA_INLINE operator View<T, Scalars>() const {
    View<T, Scalars> view;
    view.rows = this->rows;
#pragma unroll
    for (u64 k = 0; k < view.count; ++k) view.table[k] = this->table[k];
    return view;
  }
};

// The name by which the host knows a declared struct or enum. Other types have none.
template <class T>
struct Declared {
  static constexpr const char* name = nullptr;
};

}  // namespace soa
