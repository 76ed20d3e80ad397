// Vector types and run-time choice of instruction set.
//
// A kernel is a struct with `template <int Lanes> MULTINST_INLINE static R run(args...)`, written
// with Vec<Lanes>. dispatch<Kernel>(simd, args...) calls it inside a function compiled for that
// instruction set. Everything that run() calls with vectors must be MULTINST_INLINE too (so no
// lambdas), and vectors pass by reference: by value they would cross an ABI boundary.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "runtime/memory.h"

#define MULTINST_INLINE inline __attribute__((always_inline))
// R compiles at -O2, where gcc keeps a register tile in memory unless its loops are unrolled.
#define MULTINST_UNROLL _Pragma("GCC unroll 16")

// MinGW misaligns the stack for spilled AVX registers (GCC bug 54412), so Windows stays plain.
#if defined(__x86_64__) && !defined(_WIN32)
#define MULTINST_WIDE_SIMD 1
#endif

namespace multinst {

enum class Simd { plain, avx2, avx512 };

constexpr std::size_t kMaxLanes = 8;

inline bool is_supported(Simd simd) {
#ifdef MULTINST_WIDE_SIMD
  if (simd == Simd::avx512) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
  }
  if (simd == Simd::avx2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
  return simd == Simd::plain;
}

template <class T, int Lanes>
struct VectorOf {
  typedef T type __attribute__((vector_size(Lanes * sizeof(T))));
};
template <int Lanes>
using Vec = typename VectorOf<double, Lanes>::type;
template <int Lanes>
using IntVec = typename VectorOf<std::int64_t, Lanes>::type;

template <class V, class T>
MULTINST_INLINE void load(V& to, const T* from) {
  std::memcpy(&to, from, sizeof(V));
}

template <class V, class T>
MULTINST_INLINE void store(T* to, const V& from) {
  std::memcpy(to, &from, sizeof(V));
}

template <class V>
MULTINST_INLINE void keep_min(V& least, const V& other) {
  least = other < least ? other : least;
}

template <class V>
MULTINST_INLINE void keep_max(V& most, const V& other) {
  most = other > most ? other : most;
}

template <int Lanes>
MULTINST_INLINE double sum_lanes(const Vec<Lanes>& x) {
  double sum = x[0];
  MULTINST_UNROLL
  for (int lane = 1; lane < Lanes; ++lane) sum += x[lane];
  return sum;
}

// Replaces x by exp(x), to about one unit in the last place. Gives 0 below -708; x must not
// exceed 709.
template <int Lanes>
MULTINST_INLINE void exp_lanes(Vec<Lanes>& x) {
  using V = Vec<Lanes>;
  // Adding 1.5 * 2^52 rounds to an integer k and leaves it in the low bits. ln 2 comes in two parts
  // so that r = x - k ln 2 is exact; |r| <= 0.35, where 14 Taylor terms are enough.
  constexpr double kRound = 6755399441055744.0;
  const V shifted = x * 1.4426950408889634 + kRound;
  const V k = shifted - kRound;
  const V r = (x - k * 0.6931471803691238) - k * 1.9082149292705877e-10;
  double coefficient = 1.0 / 6227020800.0;
  V series = V{} + coefficient;
  MULTINST_UNROLL
  for (int power = 13; power > 1; --power) {
    coefficient *= power;
    series = series * r + (power <= 2 ? 1.0 : coefficient);
  }
  series = series * r + 1.0;
  typename VectorOf<std::uint64_t, Lanes>::type bits;
  load(bits, &shifted);
  bits = (bits + 1023) << 52;
  V scale;
  load(scale, &bits);
  const V result = series * scale;
  x = x < -708.0 ? V{} : result;
}

// Replaces x by log(x), to a few units in the last place. x must be positive, finite and normal.
template <int Lanes>
MULTINST_INLINE void log_lanes(Vec<Lanes>& x) {
  using V = Vec<Lanes>;
  // x = 2^k m with m between sqrt(1/2) and sqrt(2), and log m = 2 atanh(z) with |z| <= 0.172.
  constexpr std::uint64_t kRootHalf = 0x3FE6A09E667F3BCDULL;
  typename VectorOf<std::uint64_t, Lanes>::type bits;
  load(bits, &x);
  bits += 0x3FF0000000000000ULL - kRootHalf;
  const auto exponent = (bits >> 52) | 0x4330000000000000ULL;
  const auto mantissa = (bits & 0x000FFFFFFFFFFFFFULL) + kRootHalf;
  V k;
  V m;
  load(k, &exponent);
  load(m, &mantissa);
  const V z = (m - 1.0) / (m + 1.0);
  const V square = z * z;
  V series = V{} + 2.0 / 19;
  MULTINST_UNROLL
  for (int power = 17; power > 0; power -= 2) series = series * square + 2.0 / power;
  x = (k - (0x1p52 + 1023)) * 0.6931471805599453 + z * series;
}

#ifdef MULTINST_WIDE_SIMD
template <class Kernel, class... Args>
__attribute__((target("avx512f,avx512dq,fma"))) auto run_avx512(Args&&... args) {
  return Kernel::template run<8>(std::forward<Args>(args)...);
}

template <class Kernel, class... Args>
__attribute__((target("avx2,fma"))) auto run_avx2(Args&&... args) {
  return Kernel::template run<4>(std::forward<Args>(args)...);
}
#endif

template <class Kernel, class... Args>
auto dispatch([[maybe_unused]] Simd simd, Args&&... args) {
#ifdef MULTINST_WIDE_SIMD
  if (simd == Simd::avx512) return run_avx512<Kernel>(std::forward<Args>(args)...);
  if (simd == Simd::avx2) return run_avx2<Kernel>(std::forward<Args>(args)...);
#endif
  return Kernel::template run<2>(std::forward<Args>(args)...);
}

constexpr std::size_t round_up(std::size_t n, std::size_t multiple) {
  return (n + multiple - 1) / multiple * multiple;
}

}  // namespace multinst
