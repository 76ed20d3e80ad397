#include "algebra/cholesky.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "algebra/products.h"
#include "algebra/vector_ops.h"

namespace multinst {
namespace {

constexpr std::size_t kPanel = 64;

}  // namespace

// A panel of columns is finished one by one, and then taken from the rest by one matrix product.
Cholesky::Cholesky(Matrix a, double tolerance, const Runtime& runtime)
    : lower_(std::move(a)), order_(lower_.rows), runtime_(&runtime) {
  const std::size_t n = lower_.rows;
  std::iota(order_.begin(), order_.end(), 0);
  std::vector<double> remaining(n);
  for (std::size_t i = 0; i < n; ++i) remaining[i] = lower_(i, i);
  const double* candidates = remaining.data();
  const double least = n == 0 ? 0 : tolerance * *std::max_element(candidates, candidates + n);
  std::vector<std::size_t> pivots;
  for (std::size_t j = 0; j < n; rank_ = ++j) {
    const std::size_t first = j - j % kPanel;
    if (j == first && j > 0) {
      const auto panel = [&](std::size_t i, std::size_t k) {
        return lower_(j + i, j - kPanel + k);
      };
      add_gram(n - j, kPanel, panel, {&lower_(j, j), n, -1.0}, runtime);
    }
    const std::size_t pivot = std::max_element(candidates + j, candidates + n) - candidates;
    if (!(remaining[pivot] > least)) break;
    pivots.push_back(pivot);
    exchange(first, j, pivot);
    std::swap(remaining[j], remaining[pivot]);

    double factors[kPanel];
    for (std::size_t k = first; k < j; ++k) factors[k - first] = -lower_(j, k);
    double* column = lower_.column(j);
    const Table earlier(lower_.column(first), n, j - first);
    add_columns(earlier.slice(j + 1, n, 0, kPanel), factors, column + j + 1, runtime.simd());
    column[j] = std::sqrt(remaining[j]);
    const double inverse = 1 / column[j];
    for (std::size_t i = j + 1; i < n; ++i) {
      column[i] *= inverse;
      remaining[i] -= column[i] * column[i];
    }
  }
  // The exchanges of later panels come last, when each column can take them all while in the cache.
  runtime.parallel_ranges(rank_, 1.0 * n, [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k) {
      double* column = lower_.column(k);
      std::fill_n(column, k, 0.0);
      for (std::size_t j = round_up(k + 1, kPanel); j < rank_; ++j) {
        std::swap(column[j], column[pivots[j]]);
      }
    }
  });
}

// Swaps two rows and columns below the diagonal, from column `first` on.
void Cholesky::exchange(std::size_t first, std::size_t j, std::size_t pivot) {
  if (pivot == j) return;
  std::swap(order_[j], order_[pivot]);
  for (std::size_t k = first; k < j; ++k) std::swap(lower_(j, k), lower_(pivot, k));
  for (std::size_t i = j + 1; i < pivot; ++i) std::swap(lower_(i, j), lower_(pivot, i));
  for (std::size_t i = pivot + 1; i < lower_.rows; ++i) std::swap(lower_(i, j), lower_(i, pivot));
}

void Cholesky::solve(double* v) const {
  std::vector<double> half(rank_);
  for (std::size_t j = 0; j < rank_; ++j) half[j] = v[order_[j]];
  const Simd simd = runtime_->simd();
  for (std::size_t first = 0; first < rank_; first += kPanel) {
    const std::size_t last = std::min(rank_, first + kPanel);
    double factors[kPanel];
    for (std::size_t j = first; j < last; ++j) {
      half[j] /= lower_(j, j);
      factors[j - first] = -half[j];
      axpy(-half[j], lower_.column(j) + j + 1, half.data() + j + 1, last - j - 1, simd);
    }
    const Table panel(lower_.column(first), lower_.rows, last - first);
    runtime_->parallel_ranges(rank_ - last, 0.2 * kPanel, [&](std::size_t begin, std::size_t end) {
      add_columns(panel.slice(last + begin, end - begin, 0, kPanel), factors, &half[last + begin],
                  simd);
    });
  }
  solve_transposed(std::move(half), v);
}

void Cholesky::solve_transposed(std::vector<double> v, double* x) const {
  std::fill_n(x, lower_.rows, 0.0);
  const auto subtract = [&](std::size_t j, std::size_t begin, std::size_t end) {
    v[j] -= dot(lower_.column(j) + begin, v.data() + begin, end - begin, runtime_->simd());
  };
  for (std::size_t last = rank_; last > 0;) {
    const std::size_t first = last - std::min(last, kPanel);
    runtime_->parallel_ranges(last - first, 0.2 * (rank_ - last),
                              [&](std::size_t begin, std::size_t end) {
                                for (std::size_t j = first + begin; j < first + end; ++j)
                                  subtract(j, last, rank_);
                              });
    for (std::size_t j = last; j-- > first;) {
      subtract(j, j + 1, last);
      x[order_[j]] = v[j] /= lower_(j, j);
    }
    last = first;
  }
}

}  // namespace multinst
