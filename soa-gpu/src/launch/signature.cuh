// Writes a kernel's parameter types, one a line, as text in its binary. The host finds the text by
// its first line, and checks the arguments of each launch against it.

#define SOA_CONSTEXPR __host__ __device__ constexpr

namespace soa {

struct Signature {
  char text[4096] = {};
  u64 size = 0;

  SOA_CONSTEXPR Signature& operator<<(const char* word) {
    while (*word) text[size++] = *word++;
    return *this;
  }
  SOA_CONSTEXPR Signature& operator<<(u64 number) {
    if (number >= 10) *this << number / 10;
    text[size++] = char('0' + number % 10);
    return *this;
  }
};

// `known` is false for a type that Rust can match only by its size.
template <class T>
struct Describe {
  static constexpr bool known = Declared<T>::name != nullptr;
  SOA_CONSTEXPR static void write(Signature& out) {
    known ? out << Declared<T>::name : out << u64(sizeof(T)) << " bytes";
  }
};

template <class T> struct Describe<const T> : Describe<T> {};
template <class T> struct Describe<volatile T> : Describe<T> {};
template <class T> struct Describe<const volatile T> : Describe<T> {};

#define SOA_NUMBER(T, letter)                                                                      \
  template <>                                                                                      \
  struct Describe<T> {                                                                             \
    static constexpr bool known = true;                                                            \
    SOA_CONSTEXPR static void write(Signature& out) { out << (letter) << u64(8 * sizeof(T)); }     \
  };
#define SOA_INTEGERS(T) SOA_NUMBER(signed T, "i") SOA_NUMBER(unsigned T, "u")
SOA_INTEGERS(char) SOA_INTEGERS(short) SOA_INTEGERS(int) SOA_INTEGERS(long) SOA_INTEGERS(long long)
SOA_NUMBER(char, "i") SOA_NUMBER(float, "f") SOA_NUMBER(double, "f")

template <>
struct Declared<bool> {
  static constexpr const char* name = "bool";
};

template <class T>
struct Describe<T*> {
  static constexpr bool known = true;
  SOA_CONSTEXPR static void write(Signature& out) {
    if constexpr (Describe<T>::known) {
      Describe<T>::write(out);
      out << "*";
    } else {
      out << "void*";
    }
  }
};

template <class T, u64 N>
struct Describe<Array<T, N>> {
  static constexpr bool known = true;
  SOA_CONSTEXPR static void write(Signature& out) {
    Describe<T>::write(out << "Array<");
    out << ", " << N << ">";
  }
};

template <class T, class Scalars>
SOA_CONSTEXPR void describe_view(Signature& out, const char* kind) {
  Describe<T>::write(out << kind << "<");
  if (Declared<Scalars>::name != nullptr) out << ", " << Declared<Scalars>::name;
  out << ">";
}

template <class T, class Scalars>
struct Describe<View<T, Scalars>> {
  static constexpr bool known = false;
  SOA_CONSTEXPR static void write(Signature& out) { describe_view<T, Scalars>(out, "View"); }
};

template <class T, class Scalars>
struct Describe<ViewMut<T, Scalars>> {
  static constexpr bool known = false;
  SOA_CONSTEXPR static void write(Signature& out) { describe_view<T, Scalars>(out, "ViewMut"); }
};

#define SOA_COMPOSED(Template)                                                                     \
  template <class T>                                                                               \
  struct Describe<Template<T>> {                                                                   \
    static constexpr bool known = false;                                                           \
    SOA_CONSTEXPR static void write(Signature& out) { describe_view<T, NoScalars>(out, #Template); } \
  };
SOA_COMPOSED(Association) SOA_COMPOSED(AssociationMut) SOA_COMPOSED(Chain) SOA_COMPOSED(ChainMut)
SOA_COMPOSED(Live) SOA_COMPOSED(LiveMut)

template <class T, u32... Size>
SOA_CONSTEXPR void describe_tensor(Signature& out, const char* kind) {
  Describe<T>::write(out << kind << "<");
  ((out << ", " << u64(Size)), ...);
  out << ">";
}

template <class T, u32... Size>
struct Describe<Tensor<T, Size...>> {
  static constexpr bool known = false;
  SOA_CONSTEXPR static void write(Signature& out) { describe_tensor<T, Size...>(out, "Tensor"); }
};

template <class T, u32... Size>
struct Describe<TensorMut<T, Size...>> {
  static constexpr bool known = false;
  SOA_CONSTEXPR static void write(Signature& out) { describe_tensor<T, Size...>(out, "TensorMut"); }
};

template <class Kernel>
struct Parameters {
  static_assert(sizeof(Kernel*) == 0, "a kernel is a __global__ function that returns void");
};

template <class... Parameter>
struct Parameters<void(Parameter...)> {
  SOA_CONSTEXPR static Signature soa_describe() {
    Signature out;
    // In two parts, so that the whole occurs nowhere else in the binary.
    out << "\1soa kernel " << "parameters\n";
    ((Describe<Parameter>::write(out), out << "\n"), ...);
    return out;
  }
};

template <class... Parameter>
struct Parameters<void(Parameter...) noexcept> : Parameters<void(Parameter...)> {};

}  // namespace soa

// Follows the user's source, whose macros must not reach anything above.
#define SOA_SIGNATURE(...)                                                                         \
  extern "C" {                                                                                     \
  __device__ __attribute__((used)) soa::Signature soa_signature =                                  \
      soa::Parameters<decltype(__VA_ARGS__)>::soa_describe();                                      \
  }
