// Cholesky factorisation with pivoting, which finds the rank of a semi-definite matrix. Eigen's
// LDLT picks its pivots from the diagonal before it is updated, and so does not.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// A = R t(R), where R has one column per pivot.
class Cholesky {
 public:
  // Reads `a` on and below its diagonal. Stops at the first pivot that is at most `tolerance` times
  // the largest.
  Cholesky(Matrix a, double tolerance, const Runtime& runtime);

  std::size_t rank() const { return rank_; }

  // R, with its rows in the order of the pivots, in which it is lower triangular.
  Table root() const { return {lower_.values.data(), lower_.rows, rank_}; }
  // The row of A to which each row of root() belongs.
  const std::vector<std::size_t>& order() const { return order_; }

  // Replaces v by an x with A x = v. Rows that gave no pivot get 0.
  void solve(double* v) const;

  // Writes an x with t(R) x = v, where v has rank() entries.
  void solve_transposed(std::vector<double> v, double* x) const;

  // Gives up its memory for another matrix of the same size.
  Matrix release() && { return std::move(lower_); }

 private:
  void exchange(std::size_t first, std::size_t j, std::size_t pivot);

  Matrix lower_;
  std::vector<std::size_t> order_;
  std::size_t rank_ = 0;
  const Runtime* runtime_;
};

}  // namespace multinst
