// glam's float operations, on arrays of components. Each rounds the steps that glam rounds, in its order.
//
// A few results for a `Vec4` depend on the host's vector instructions.
// `SOA_GLAM_SSE2` and `SOA_GLAM_NEON` say which glam uses.

namespace rust::glam {

#define SOA_VECTOR template <class F, u64 N> SOA_INLINE
#define SOA_COMPONENTS(value)                                                                      \
  Array<F, N> result;                                                                              \
  _Pragma("unroll") for (u64 k = 0; k < N; ++k) result.v[k] = value;                               \
  return result;

template <class F, u64 N> using Vector = Array<F, N>;
template <class F, u64 N> using Matrix = Array<Array<F, N>, N>;
template <class F, u64 N> constexpr bool IS_VEC4 = N == 4 && sizeof(F) == 4;

SOA_VECTOR Vector<F, N> sum(Vector<F, N> a, Vector<F, N> b) { SOA_COMPONENTS(add(a.v[k], b.v[k])) }
SOA_VECTOR Vector<F, N> difference(Vector<F, N> a, Vector<F, N> b) { SOA_COMPONENTS(sub(a.v[k], b.v[k])) }
SOA_VECTOR Vector<F, N> scaled(Vector<F, N> a, F by) { SOA_COMPONENTS(mul(a.v[k], by)) }

// Unlike those of numbers, these give the second if either is a NaN.
SOA_VECTOR Vector<F, N> min(Vector<F, N> a, Vector<F, N> b) { SOA_COMPONENTS(a.v[k] < b.v[k] ? a.v[k] : b.v[k]) }
SOA_VECTOR Vector<F, N> max(Vector<F, N> a, Vector<F, N> b) { SOA_COMPONENTS(a.v[k] > b.v[k] ? a.v[k] : b.v[k]) }
SOA_VECTOR Vector<F, N> clamp(Vector<F, N> a, Vector<F, N> low, Vector<F, N> high) { return min(max(a, low), high); }
SOA_VECTOR Vector<F, N> abs(Vector<F, N> a) { SOA_COMPONENTS(rust::abs(a.v[k])) }
SOA_VECTOR Vector<F, N> recip(Vector<F, N> a) { SOA_COMPONENTS(rust::recip(a.v[k])) }
SOA_VECTOR Vector<F, N> lerp(Vector<F, N> a, Vector<F, N> b, F s) { return sum(scaled(a, sub(F(1), s)), scaled(b, s)); }

// With SSE2 glam goes through an integer, which loses the sign of a zero.
SOA_VECTOR Vector<F, N> floor(Vector<F, N> a) {
  SOA_COMPONENTS((IS_VEC4<F, N> && SOA_GLAM_SSE2 && a.v[k] == 0 ? F(0) : rust::floor(a.v[k])))
}

SOA_VECTOR bool is_finite(Vector<F, N> a) {
  bool all = true;
#pragma unroll
  for (u64 k = 0; k < N; ++k) all &= rust::is_finite(a.v[k]);
  return all;
}

SOA_VECTOR F dot(Vector<F, N> a, Vector<F, N> b) {
  const auto product = [&](u64 k) { return mul(a.v[k], b.v[k]); };
  if constexpr (IS_VEC4<F, N> && SOA_GLAM_SSE2) return add(add(product(0), product(2)), add(product(1), product(3)));
  if constexpr (IS_VEC4<F, N> && SOA_GLAM_NEON) return add(add(product(0), product(1)), add(product(2), product(3)));
  F total = product(0);
#pragma unroll
  for (u64 k = 1; k < N; ++k) total = add(total, product(k));
  return total;
}

SOA_VECTOR Vector<F, N> cross(Vector<F, N> a, Vector<F, N> b) {
  SOA_COMPONENTS(sub(mul(a.v[(k + 1) % 3], b.v[(k + 2) % 3]), mul(b.v[(k + 1) % 3], a.v[(k + 2) % 3])))
}
SOA_VECTOR Vector<F, N> perp(Vector<F, N> a) { return {{neg(a.v[1]), a.v[0]}}; }
SOA_VECTOR F perp_dot(Vector<F, N> a, Vector<F, N> b) { return sub(mul(a.v[0], b.v[1]), mul(a.v[1], b.v[0])); }

SOA_VECTOR F length_squared(Vector<F, N> a) { return dot(a, a); }
SOA_VECTOR F length(Vector<F, N> a) { return sqrt(dot(a, a)); }
SOA_VECTOR F length_recip(Vector<F, N> a) { return rust::recip(length(a)); }
SOA_VECTOR F distance(Vector<F, N> a, Vector<F, N> b) { return length(difference(a, b)); }
SOA_VECTOR F distance_squared(Vector<F, N> a, Vector<F, N> b) { return length_squared(difference(a, b)); }

SOA_VECTOR Vector<F, N> normalize(Vector<F, N> a) {
  const F size = length(a), by = rust::recip(size);
  SOA_COMPONENTS((IS_VEC4<F, N> && SOA_GLAM_SSE2 ? div(a.v[k], size) : mul(a.v[k], by)))
}
SOA_VECTOR Option<Vector<F, N>> try_normalize(Vector<F, N> a) {
  const F by = length_recip(a);
  return {rust::is_finite(by) && by > 0, scaled(a, by)};
}
SOA_VECTOR Vector<F, N> normalize_or(Vector<F, N> a, Vector<F, N> otherwise) {
  const Option<Vector<F, N>> unit = try_normalize(a);
  SOA_COMPONENTS(unit.some ? unit.value.v[k] : otherwise.v[k])
}
SOA_VECTOR Vector<F, N> normalize_or_zero(Vector<F, N> a) { return normalize_or(a, Vector<F, N>{}); }

// ---- Matrices, as arrays of columns

// The first `M` columns, each times its component.
template <class F, u64 N, u64 M>
SOA_INLINE Vector<F, N> times(const Matrix<F, N>& m, Vector<F, M> by) {
  Vector<F, N> total = scaled(m.v[0], by.v[0]);
#pragma unroll
  for (u64 k = 1; k < M; ++k) total = sum(total, scaled(m.v[k], by.v[k]));
  return total;
}

SOA_VECTOR Matrix<F, N> times(const Matrix<F, N>& a, Matrix<F, N> b) {
#pragma unroll
  for (u64 k = 0; k < N; ++k) b.v[k] = times(a, b.v[k]);
  return b;
}

SOA_VECTOR Matrix<F, N> transpose(const Matrix<F, N>& m) {
  Matrix<F, N> result;
#pragma unroll
  for (u64 k = 0; k < N * N; ++k) result.v[k / N].v[k % N] = m.v[k % N].v[k / N];
  return result;
}

SOA_VECTOR Vector<F, N> transform_vector3(const Matrix<F, 4>& m, Vector<F, N> a) {
  const Vector<F, 4> whole = times(m, a);
  SOA_COMPONENTS(whole.v[k])
}
SOA_VECTOR Vector<F, N> transform_point3(const Matrix<F, 4>& m, Vector<F, N> a) {
  const Vector<F, 4> whole = sum(times(m, a), m.v[3]);
  SOA_COMPONENTS(whole.v[k])
}

// A quaternion times a vector.
SOA_GENERIC Vector<T, 3> times(Vector<T, 4> q, Vector<T, 3> a) {
  const Vector<T, 3> axis{{q.v[0], q.v[1], q.v[2]}};
  const T w = q.v[3];
  const Vector<T, 3> in_plane = sum(scaled(a, sub(mul(w, w), dot(axis, axis))), scaled(axis, mul(dot(a, axis), T(2))));
  return sum(in_plane, scaled(cross(axis, a), mul(w, T(2))));
}

}  // namespace rust::glam
