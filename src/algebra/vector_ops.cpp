#include "algebra/vector_ops.h"

#include <algorithm>

namespace multinst {
namespace {

// Columns taken at a time, so that the vector that they share is loaded once for all of them.
constexpr int kGroup = 4;

template <int Count>
struct Dots {
  template <int Lanes>
  MULTINST_INLINE static void run(const double* const* columns, const double* v, std::size_t rows,
                                  double* out) {
    // Independent sums hide the latency of the additions.
    constexpr int kDepth = Count == 1 ? 4 : 2;
    Vec<Lanes> sums[Count][kDepth] = {};
    std::size_t row = 0;
    for (; row + kDepth * Lanes <= rows; row += kDepth * Lanes) {
      MULTINST_UNROLL
      for (int d = 0; d < kDepth; ++d) add<Lanes>(columns, v, row + d * Lanes, sums, d);
    }
    for (; row + Lanes <= rows; row += Lanes) add<Lanes>(columns, v, row, sums, 0);
    MULTINST_UNROLL
    for (int c = 0; c < Count; ++c) {
      MULTINST_UNROLL
      for (int d = 1; d < kDepth; ++d) sums[c][0] += sums[c][d];
      double sum = sum_lanes<Lanes>(sums[c][0]);
      for (std::size_t i = row; i < rows; ++i) sum += columns[c][i] * v[i];
      out[c] = sum;
    }
  }

  template <int Lanes, class Sums>
  MULTINST_INLINE static void add(const double* const* columns, const double* v, std::size_t row,
                                  Sums& sums, int depth) {
    Vec<Lanes> shared, own;
    load(shared, v + row);
    MULTINST_UNROLL
    for (int c = 0; c < Count; ++c) {
      load(own, columns[c] + row);
      sums[c][depth] += own * shared;
    }
  }
};

template <int Count>
struct AddMultiples {
  template <int Lanes>
  MULTINST_INLINE static void run(const double* const* given_columns, const double* given_weights,
                                  std::size_t rows, double* out) {
    // Local copies, which the stores to `out` cannot alias.
    const double* columns[Count];
    double weights[Count];
    MULTINST_UNROLL
    for (int c = 0; c < Count; ++c) {
      columns[c] = given_columns[c];
      weights[c] = given_weights[c];
    }
    std::size_t row = 0;
    for (; row + Lanes <= rows; row += Lanes) add<Vec<Lanes>>(columns, weights, row, out);
    for (; row < rows; ++row) add<double>(columns, weights, row, out);
  }

  template <class V>
  MULTINST_INLINE static void add(const double* const* columns, const double* weights,
                                  std::size_t row, double* out) {
    V sum, x;
    load(sum, out + row);
    MULTINST_UNROLL
    for (int c = 0; c < Count; ++c) {
      load(x, columns[c] + row);
      sum += x * weights[c];
    }
    store(out + row, sum);
  }
};

struct ScaledExp {
  template <int Lanes>
  MULTINST_INLINE static void run(const double* in, std::size_t count, double factor, double* out) {
    std::size_t i = 0;
    Vec<Lanes> x;
    for (; i + Lanes <= count; i += Lanes) {
      load(x, in + i);
      x *= factor;
      exp_lanes<Lanes>(x);
      store(out + i, x);
    }
    if (i == count) return;
    // The last few go through the same code, so that a value's result does not depend on its place.
    double rest[Lanes] = {};
    std::copy(in + i, in + count, rest);
    load(x, rest);
    x *= factor;
    exp_lanes<Lanes>(x);
    store(rest, x);
    std::copy_n(rest, count - i, out + i);
  }
};

}  // namespace

double dot(const double* a, const double* b, std::size_t count, Simd simd) {
  double sum = 0;
  dispatch<Dots<1>>(simd, &a, b, count, &sum);
  return sum;
}

void axpy(double factor, const double* x, double* y, std::size_t count, Simd simd) {
  dispatch<AddMultiples<1>>(simd, &x, &factor, count, y);
}

void column_dots(const Table& x, const double* v, double* out, Simd simd) {
  std::size_t col = 0;
  for (; col + kGroup <= x.cols(); col += kGroup) {
    const double* columns[kGroup];
    for (int c = 0; c < kGroup; ++c) columns[c] = x.column(col + c);
    dispatch<Dots<kGroup>>(simd, columns, v, x.rows(), out + col);
  }
  for (; col < x.cols(); ++col) out[col] = dot(x.column(col), v, x.rows(), simd);
}

void add_columns(const Table& x, const double* weights, double* out, Simd simd) {
  const double* columns[kGroup];
  double factors[kGroup];
  int held = 0;
  for (std::size_t col = 0; col < x.cols(); ++col) {
    if (weights[col] == 0) continue;
    columns[held] = x.column(col);
    factors[held] = weights[col];
    if (++held == kGroup) {
      dispatch<AddMultiples<kGroup>>(simd, columns, factors, x.rows(), out);
      held = 0;
    }
  }
  for (int c = 0; c < held; ++c) axpy(factors[c], columns[c], out, x.rows(), simd);
}

void scaled_exp(const double* in, std::size_t count, double factor, double* out, Simd simd) {
  dispatch<ScaledExp>(simd, in, count, factor, out);
}

}  // namespace multinst
