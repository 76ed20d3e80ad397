#include "linear/cholesky.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "linear/vector_ops.h"

namespace multinst {

Cholesky::Cholesky(const Matrix& a, double tolerance, const Runtime& runtime)
    : lower_(a.rows, a.rows), order_(a.rows), simd_(runtime.simd()) {
  const std::size_t n = a.rows;
  std::iota(order_.begin(), order_.end(), 0);
  std::vector<double> remaining(n), factors(n);
  for (std::size_t i = 0; i < n; ++i) remaining[i] = a(i, i);
  double least_pivot = 0;
  for (std::size_t j = 0; j < n; rank_ = ++j) {
    runtime.poll();
    const double* candidates = remaining.data();
    const std::size_t pivot = std::max_element(candidates + j, candidates + n) - candidates;
    if (!(remaining[pivot] > least_pivot)) break;
    if (j == 0) least_pivot = tolerance * remaining[pivot];
    std::swap(order_[j], order_[pivot]);
    std::swap(remaining[j], remaining[pivot]);

    std::vector<const double*> earlier(j);
    for (std::size_t k = 0; k < j; ++k) {
      std::swap(lower_(j, k), lower_(pivot, k));
      factors[k] = -lower_(j, k);
      earlier[k] = lower_.column(k) + j + 1;
    }
    double* column = lower_.column(j);
    for (std::size_t i = j + 1; i < n; ++i) {
      column[i] = a(std::max(order_[i], order_[j]), std::min(order_[i], order_[j]));
    }
    add_columns(Table(n - j - 1, std::move(earlier)), factors.data(), column + j + 1, simd_);
    column[j] = std::sqrt(remaining[j]);
    const double inverse = 1 / column[j];
    for (std::size_t i = j + 1; i < n; ++i) {
      column[i] *= inverse;
      remaining[i] -= column[i] * column[i];
    }
  }
}

Matrix Cholesky::root() const {
  Matrix result(lower_.rows, rank_);
  for (std::size_t j = 0; j < rank_; ++j) {
    for (std::size_t i = j; i < lower_.rows; ++i) result(order_[i], j) = lower_(i, j);
  }
  return result;
}

void Cholesky::solve(double* v) const {
  std::vector<double> half(rank_);
  for (std::size_t j = 0; j < rank_; ++j) half[j] = v[order_[j]];
  for (std::size_t j = 0; j < rank_; ++j) {
    half[j] /= lower_(j, j);
    axpy(-half[j], lower_.column(j) + j + 1, half.data() + j + 1, rank_ - j - 1, simd_);
  }
  solve_transposed(std::move(half), v);
}

void Cholesky::solve_transposed(std::vector<double> v, double* x) const {
  std::fill_n(x, lower_.rows, 0.0);
  for (std::size_t j = rank_; j-- > 0;) {
    v[j] -= dot(lower_.column(j) + j + 1, v.data() + j + 1, rank_ - j - 1, simd_);
    x[order_[j]] = v[j] /= lower_(j, j);
  }
}

}  // namespace multinst
