#include "embed/miles.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "algebra/vector_ops.h"
#include "core/duplicates.h"
#include "distance/pairwise.h"

namespace multinst {

PrototypeSearch::PrototypeSearch(const BagSet& bags, const std::vector<std::size_t>& chosen,
                                 const Runtime& runtime)
    : bags_(bags, runtime) {
  std::vector<std::size_t> rows = bags.rows();
  const bool all_chosen = chosen.size() == rows.size();
  for (std::size_t i = 0; i < chosen.size(); ++i) rows[i] = rows[chosen[i]];
  rows.resize(chosen.size());
  const std::vector<std::size_t> first = first_equal_rows(bags.table, rows, runtime);
  std::vector<std::size_t> distinct;
  columns_.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    columns_[i] = first[i] == i ? static_cast<int>(distinct.size()) : columns_[first[i]];
    if (first[i] == i) distinct.push_back(rows[i]);
  }
  // Symmetry nearly halves the work, but only if every instance is a column.
  if (all_chosen && 10 * distinct.size() > 7 * rows.size()) {
    columns_.assign(first.begin(), first.end());
  } else {
    prototypes_.emplace(bags.table, distinct, runtime);
  }
}

void PrototypeSearch::fill(double* out, const Runtime& runtime) const {
  nearest_table(bags_, prototypes_ ? *prototypes_ : bags_.points, Term::squared, runtime, out);
}

double typical_distance(const Table& squares, const std::vector<int>& columns,
                        const Runtime& runtime) {
  std::vector<double> sums(squares.cols());
  const auto rows = static_cast<double>(squares.rows());
  runtime.parallel_ranges(sums.size(), rows / 2, [&](std::size_t begin, std::size_t end) {
    for (std::size_t col = begin; col < end; ++col) {
      double sum = 0.0;
      for (std::size_t row = 0; row < squares.rows(); ++row) sum += squares(row, col);
      sums[col] = sum;
    }
  });
  double total = 0.0;
  for (const int col : columns) total += sums[col];
  return total > 0 ? std::sqrt(total / (rows * static_cast<double>(columns.size()))) : 1.0;
}

void to_similarities(double* squares, std::size_t count, double sigma, bool linear,
                     const Runtime& runtime) {
  if (linear) {
    runtime.parallel_ranges(count, 2.0, [&](std::size_t begin, std::size_t end) {
      // The bound keeps an overflowed distance finite.
      for (std::size_t i = begin; i < end; ++i) {
        squares[i] = 1 - std::min(std::sqrt(squares[i]) / sigma, 1e100);
      }
    });
    return;
  }
  // Kept finite and non-zero, so that neither 0 nor an infinite distance gives NaN.
  const double factor = std::clamp(1 / (sigma * sigma), std::numeric_limits<double>::min(),
                                   std::numeric_limits<double>::max());
  runtime.parallel_ranges(count, 0.4, [&](std::size_t begin, std::size_t end) {
    scaled_exp(squares + begin, end - begin, -factor, squares + begin, runtime.simd());
  });
}

}  // namespace multinst
