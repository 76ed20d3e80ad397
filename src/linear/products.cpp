#include "linear/products.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "distance/pairwise.h"
#include "linear/vector_ops.h"

namespace multinst {

Matrix transpose(const Table& x) {
  Matrix result(x.cols(), x.rows());
  for (std::size_t row = 0; row < x.rows(); ++row) {
    for (std::size_t col = 0; col < x.cols(); ++col) result(col, row) = x(row, col);
  }
  return result;
}

Matrix multiply(const Table& a, const Table& b, const Runtime& runtime) {
  if (a.cols() == 0) return {a.rows(), b.cols()};
  return pairwise(Points(a, runtime), Points(transpose(b).view(), runtime), Term::product, runtime);
}

Matrix cross_product(const Table& x, const Runtime& runtime) {
  // A group of columns, cut to a block of rows, stays in the first-level cache while the others
  // stream past.
  constexpr std::size_t kGroup = 8;
  constexpr std::size_t kBlock = 512;
  Matrix result(x.cols(), x.cols());
  const double cost = 0.03 * static_cast<double>(kGroup * x.cols() * x.rows());
  const std::size_t groups = round_up(x.cols(), kGroup) / kGroup;
  runtime.parallel_ranges(groups, cost, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin * kGroup; first < end * kGroup; first += kGroup) {
      const std::size_t width = std::min(kGroup, x.cols() - first);
      for (std::size_t row = 0; row < x.rows(); row += kBlock) {
        std::vector<const double*> columns(width);
        for (std::size_t j = 0; j < width; ++j) columns[j] = x.column(first + j) + row;
        const Table block(std::min(kBlock, x.rows() - row), std::move(columns));
        for (std::size_t col = first; col < x.cols(); ++col) {
          double dots[kGroup];
          column_dots(block, x.column(col) + row, dots, runtime.simd());
          for (std::size_t j = 0; j < width; ++j) result(first + j, col) += dots[j];
        }
      }
    }
  });
  for (std::size_t col = 0; col < x.cols(); ++col) {
    for (std::size_t row = 0; row < col; ++row) result(col, row) = result(row, col);
  }
  return result;
}

}  // namespace multinst
