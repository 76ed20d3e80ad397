// Householder reflections make the matrix tridiagonal, and implicit QR steps make that diagonal.
#include "algebra/symmetric_eigen.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "algebra/vector_ops.h"
#include "runtime/memory.h"

namespace multinst {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
// In a matrix whose largest entry is 1, this is far below rounding error, and its square is still
// far from underflow.
constexpr double kNegligible = 1e-100;
constexpr std::size_t kStripRows = 32;
constexpr std::size_t kMostStepsPerValue = 30;

// Scales the lower triangle to a largest entry of 1, and returns the divisor.
double normalise(Matrix& a) {
  double largest = 0;
  for (std::size_t j = 0; j < a.cols; ++j) {
    for (std::size_t i = j; i < a.rows; ++i) largest = std::max(largest, std::abs(a(i, j)));
  }
  if (largest == 0) return 1;
  for (double& value : a.values) value /= largest;
  return largest;
}

struct Tridiagonal {
  std::vector<double> diagonal;
  std::vector<double> below;    // entry k joins rows k and k + 1
  std::vector<double> factors;  // reflection k is I - factors[k] v t(v)
};

// Leaves the vector v of reflection k below the diagonal in column k of `a`.
Tridiagonal tridiagonalise(Matrix& a, const Runtime& runtime) {
  const std::size_t n = a.rows;
  const Simd simd = runtime.simd();
  Tridiagonal result{std::vector<double>(n), std::vector<double>(n), std::vector<double>(n)};
  std::vector<double> w;
  for (std::size_t k = 0; k + 1 < n; ++k) {
    runtime.poll();
    const std::size_t size = n - k - 1;
    double* v = a.column(k) + k + 1;
    const double tail = dot(v + 1, v + 1, size - 1, simd);
    result.below[k] = v[0];
    if (tail < kNegligible * kNegligible) continue;
    result.below[k] = -std::copysign(std::sqrt(v[0] * v[0] + tail), v[0]);
    v[0] -= result.below[k];
    const double factor = result.factors[k] = -1 / (result.below[k] * v[0]);

    // Reflecting the remaining block B from both sides subtracts v t(w) + w t(v).
    const auto column = [&](std::size_t j) { return &a(k + 1 + j, k + 1 + j); };
    w.assign(size, 0.0);
    for (std::size_t j = 0; j < size; ++j) {
      w[j] += factor * dot(column(j), v + j, size - j, simd);
      axpy(factor * v[j], column(j) + 1, w.data() + j + 1, size - j - 1, simd);
    }
    axpy(-factor / 2 * dot(w.data(), v, size, simd), v, w.data(), size, simd);
    for (std::size_t j = 0; j < size; ++j) {
      axpy(-w[j], v + j, column(j), size - j, simd);
      axpy(-v[j], w.data() + j, column(j), size - j, simd);
    }
  }
  for (std::size_t k = 0; k < n; ++k) result.diagonal[k] = a(k, k);
  return result;
}

// Mixes columns `col` and `col + 1`.
struct Rotation {
  std::size_t col;
  double cosine, sine;
};

struct RotateStrip {
  template <int Lanes>
  MULTINST_INLINE static void run(const Rotation* rotations, std::size_t count, double* strip) {
    for (std::size_t r = 0; r < count; ++r) {
      const Rotation rotation = rotations[r];
      double* first = strip + rotation.col * kStripRows;
      MULTINST_UNROLL
      for (std::size_t i = 0; i < kStripRows; i += Lanes) {
        Vec<Lanes> left, right;
        load(left, first + i);
        load(right, first + kStripRows + i);
        const Vec<Lanes> new_left = left * rotation.cosine + right * rotation.sine;
        const Vec<Lanes> new_right = right * rotation.cosine - left * rotation.sine;
        store(first + i, new_left);
        store(first + kStripRows + i, new_right);
      }
    }
  }
};

// The product of the reflections and rotations so far. It is stored in strips of rows, and
// rotations are queued, so that a strip takes many of them while it is in the cache.
class Basis {
 public:
  Basis(const Matrix& reflections, const std::vector<double>& factors, const Runtime& runtime)
      : size_(reflections.rows),
        values_(round_up(size_, kStripRows) * size_, 0.0),
        runtime_(runtime) {
    constexpr std::size_t kGroup = 16;
    const double cost = 0.1 * kGroup * size_ * size_;
    const std::size_t groups = round_up(size_, kGroup) / kGroup;
    runtime.parallel_ranges(groups, cost, [&](std::size_t begin, std::size_t end) {
      for (std::size_t first = begin * kGroup; first < end * kGroup; first += kGroup) {
        fill_columns(first, std::min(size_, first + kGroup), reflections, factors);
      }
    });
  }

  void rotate(const Rotation& rotation) {
    constexpr std::size_t kLongestQueue = 1 << 16;
    queue_.push_back(rotation);
    if (queue_.size() == kLongestQueue) apply_queue();
  }

  // Writes the columns in the given order.
  void copy_to(const std::vector<std::size_t>& order, Matrix& out) {
    apply_queue();
    for (std::size_t col = 0; col < size_; ++col) {
      for (std::size_t row = 0; row < size_; ++row) out(row, col) = at(row, order[col]);
    }
  }

 private:
  double& at(std::size_t row, std::size_t col) {
    return values_[(row / kStripRows * size_ + col) * kStripRows + row % kStripRows];
  }

  // Column j of the identity is changed only by the reflections before j.
  void fill_columns(std::size_t first, std::size_t last, const Matrix& reflections,
                    const std::vector<double>& factors) {
    const Simd simd = runtime_.simd();
    Matrix part(size_, last - first);
    for (std::size_t j = first; j < last; ++j) part(j, j - first) = 1;
    for (std::size_t row = last - 1; row > 0; --row) {
      const double* v = reflections.column(row - 1) + row;
      for (std::size_t j = std::max(first, row); j < last; ++j) {
        double* column = part.column(j - first) + row;
        axpy(-factors[row - 1] * dot(v, column, size_ - row, simd), v, column, size_ - row, simd);
      }
    }
    for (std::size_t j = first; j < last; ++j) {
      for (std::size_t row = 0; row < size_; ++row) at(row, j) = part(row, j - first);
    }
  }

  void apply_queue() {
    runtime_.poll();
    const std::size_t strips = round_up(size_, kStripRows) / kStripRows;
    runtime_.parallel_ranges(strips, 8.0 * queue_.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t strip = begin; strip < end; ++strip) {
        dispatch<RotateStrip>(runtime_.simd(), queue_.data(), queue_.size(),
                              &at(strip * kStripRows, 0));
      }
    });
    queue_.clear();
  }

  std::size_t size_;
  AlignedVector<double> values_;
  std::vector<Rotation> queue_;
  const Runtime& runtime_;
};

// One QR step on rows `first` to `last`, shifted by the nearer eigenvalue of the last 2 by 2 block.
// Each rotation leaves an entry outside the three diagonals, the bulge, which the next removes.
void qr_step(Tridiagonal& matrix, std::size_t first, std::size_t last, Basis& basis) {
  std::vector<double>& diagonal = matrix.diagonal;
  std::vector<double>& below = matrix.below;
  const double half_gap = (diagonal[last - 1] - diagonal[last]) / 2;
  const double square = below[last - 1] * below[last - 1];
  const double root = std::copysign(std::sqrt(half_gap * half_gap + square), half_gap);
  double pivot = diagonal[first] - (diagonal[last] - square / (half_gap + root));
  double bulge = below[first];
  for (std::size_t k = first; k < last; ++k) {
    const double length = std::sqrt(pivot * pivot + bulge * bulge);
    const double cosine = length > kNegligible ? pivot / length : 1;
    const double sine = length > kNegligible ? bulge / length : 0;
    if (k > first) below[k - 1] = length;
    const double mixed = sine * (diagonal[k + 1] - diagonal[k]) + 2 * cosine * below[k];
    diagonal[k] += sine * mixed;
    diagonal[k + 1] -= sine * mixed;
    pivot = below[k] = cosine * mixed - below[k];
    if (k + 1 < last) {
      bulge = sine * below[k + 1];
      below[k + 1] *= cosine;
    }
    basis.rotate({k, cosine, sine});
  }
}

void diagonalise(Tridiagonal& matrix, Basis& basis) {
  const std::size_t n = matrix.diagonal.size();
  const auto joins_previous = [&](std::size_t row) {
    const double scale = std::abs(matrix.diagonal[row - 1]) + std::abs(matrix.diagonal[row]);
    if (std::abs(matrix.below[row - 1]) > kEpsilon * (scale + kEpsilon)) return true;
    matrix.below[row - 1] = 0;
    return false;
  };
  for (std::size_t end = n, steps = 0; end > 1;) {
    std::size_t first = end - 1;
    while (first > 0 && joins_previous(first)) --first;
    if (first == end - 1) {
      --end;
      continue;
    }
    if (++steps > kMostStepsPerValue * n) {
      throw std::domain_error("The eigenvalues did not converge. Scale the features.");
    }
    qr_step(matrix, first, end - 1, basis);
  }
}

}  // namespace

Eigensystem symmetric_eigen(Matrix a, const Runtime& runtime) {
  const double scale = normalise(a);
  Tridiagonal matrix = tridiagonalise(a, runtime);
  Basis basis(a, matrix.factors, runtime);
  diagonalise(matrix, basis);
  std::vector<std::size_t> order(a.rows);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t i, std::size_t j) {
    return matrix.diagonal[i] < matrix.diagonal[j];
  });
  std::vector<double> values(order.size());
  for (std::size_t k = 0; k < order.size(); ++k) values[k] = scale * matrix.diagonal[order[k]];
  basis.copy_to(order, a);
  return {std::move(values), std::move(a)};
}

}  // namespace multinst
