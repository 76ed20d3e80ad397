// Matrix products on the vectorised kernels. Eigen's own are limited to the instruction set that R
// was built for, which is several times slower.
//
// An operand is a function entry(i, k), so that choosing rows, scaling and transposing happen while
// it is packed, and need no copy of their own. Products sum over k.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "algebra/panel.h"
#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// A slice of an operand, in panels. The last panel is filled up with zeros.
class Packed {
 public:
  // Deep enough to hide the cost of updating the result, and still within the cache.
  static constexpr std::size_t kDepth = 512;

  // The entries with i below `count`, and k from `first` on: kDepth at most, and below `end`.
  template <class Entry>
  void fill(std::size_t count, std::size_t first, std::size_t end, const Entry& entry,
            const Runtime& runtime) {
    constexpr std::size_t kRun = 16;
    count_ = count;
    depth_ = std::min(kDepth, end - first);
    values_.resize(round_up(count, kMaxLanes) * depth_);
    const auto fill_runs = [&](std::size_t from, std::size_t to) {
      for (std::size_t run = from * kRun; run < to * kRun; run += kRun) {
        const std::size_t last = std::min(depth_, run + kRun);
        for (std::size_t i = 0; i < count; i += kMaxLanes) {
          for (std::size_t k = run; k < last; ++k) {
            fill_lanes(values_.data() + i * depth_ + k * kMaxLanes, i, first + k, entry);
          }
        }
      }
    };
    runtime.parallel_ranges(round_up(depth_, kRun) / kRun, 0.7 * kRun * count, fill_runs);
  }

  std::size_t count() const { return count_; }
  std::size_t depth() const { return depth_; }
  const double* point(std::size_t i) const { return values_.data() + panel_position(i, depth_); }

 private:
  template <class Entry>
  void fill_lanes(double* __restrict out, std::size_t i, std::size_t k, const Entry& entry) const {
    if (i + kMaxLanes <= count_) {
      MULTINST_UNROLL
      for (std::size_t j = 0; j < kMaxLanes; ++j) out[j] = entry(i + j, k);
    } else {
      std::fill_n(out, kMaxLanes, 0.0);
      for (std::size_t j = 0; i + j < count_; ++j) out[j] = entry(i + j, k);
    }
  }

  std::size_t count_ = 0;
  std::size_t depth_ = 0;
  AlignedVector<double> values_;
};

// Where sums go: out[i + j * stride] += factor * the sum of `term` over row i and column j.
struct Destination {
  double* out;
  std::size_t stride;
  double factor = 1;
  Term term = Term::product;  // or Term::squared
};

// If `rows` and `cols` are one object, what lies above the diagonal becomes meaningless.
void add_sums(const Packed& rows, const Packed& cols, const Destination& destination,
              const Runtime& runtime);

// Adds X %*% t(X), on and below the diagonal, for the `count` by `depth` matrix X of these entries.
template <class Entry>
void add_gram(std::size_t count, std::size_t depth, const Entry& entry,
              const Destination& destination, const Runtime& runtime) {
  Packed packed;
  for (std::size_t first = 0; first < depth; first += Packed::kDepth) {
    runtime.poll();
    packed.fill(count, first, depth, entry, runtime);
    add_sums(packed, packed, destination, runtime);
  }
}

// Adds A %*% t(B), where A has `rows` rows, B has `cols` rows, and both have `depth` columns.
template <class Left, class Right>
void add_product(std::size_t rows, std::size_t cols, std::size_t depth, const Left& a,
                 const Right& b, const Destination& destination, const Runtime& runtime) {
  Packed left, right;
  for (std::size_t first = 0; first < depth; first += Packed::kDepth) {
    runtime.poll();
    left.fill(rows, first, depth, a, runtime);
    right.fill(cols, first, depth, b, runtime);
    add_sums(left, right, destination, runtime);
  }
}

Matrix copy_rows(const Matrix& x, const std::vector<std::size_t>& rows);

// Copies what lies below the diagonal to above it.
void mirror(Matrix& square, const Runtime& runtime);

// a %*% b
Matrix multiply(const Table& a, const Table& b, const Runtime& runtime);

// t(x) %*% x
Matrix cross_product(const Table& x, const Runtime& runtime);

}  // namespace multinst
