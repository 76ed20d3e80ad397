// What the kernels of matrix products and of distances share: the layout of their operands, and the
// terms that they sum.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/simd.h"

namespace multinst {

// A panel holds feature 0 of kMaxLanes points side by side, then feature 1, and so on. This is
// where feature 0 of a point lies among consecutive panels.
constexpr std::size_t panel_position(std::size_t point, std::size_t features) {
  return point / kMaxLanes * kMaxLanes * features + point % kMaxLanes;
}

// What is summed: (a - b)^2, |a - b| or a * b. Features are added in order, so a pair's sum has the
// same bits whichever way round, in whatever company and on whichever thread it is computed.
enum class Term { squared, absolute, product };

template <Term kTerm, class V>
MULTINST_INLINE void add_term(V& sum, double a, const V& b) {
  if constexpr (kTerm == Term::product) {
    sum += a * b;
  } else if constexpr (kTerm == Term::squared) {
    const V difference = b - a;
    sum += difference * difference;
  } else {
    using Bits = IntVec<sizeof(V) / sizeof(double)>;
    sum += reinterpret_cast<V>(reinterpret_cast<Bits>(b - a) & INT64_MAX);
  }
}

template <class V, int Rows, int Width>
MULTINST_INLINE void store_tile(double* out, std::size_t stride, const V (&sums)[Rows][Width]) {
  MULTINST_UNROLL
  for (int r = 0; r < Rows; ++r) {
    MULTINST_UNROLL
    for (int v = 0; v < Width; ++v)
      store(out + r * stride + v * sizeof(V) / sizeof(double), sums[r][v]);
  }
}

}  // namespace multinst
