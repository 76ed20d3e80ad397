#include "linear/products.h"

#include <algorithm>
#include <cstddef>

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

void add_cross_product(const Table& x, Matrix& out, const Runtime& runtime) {
  // A group of columns, cut to a block of rows, stays in the first-level cache while the others
  // stream past.
  constexpr std::size_t kGroup = 4;
  constexpr std::size_t kBlock = 512;
  const std::size_t groups = round_up(x.cols(), kGroup) / kGroup;
  for (std::size_t row = 0; row < x.rows(); row += kBlock) {
    const Table block = x.slice(row, kBlock, 0, x.cols());
    const double cost = 0.015 * static_cast<double>(kGroup * x.cols() * block.rows());
    runtime.poll();
    runtime.parallel_ranges(groups, cost, [&](std::size_t begin, std::size_t end) {
      add_column_products(block, begin * kGroup, std::min(x.cols(), end * kGroup), out,
                          runtime.simd());
    });
  }
}

Matrix cross_product(const Table& x, const Runtime& runtime) {
  Matrix result(x.cols(), x.cols());
  add_cross_product(x, result, runtime);
  for (std::size_t col = 0; col < x.cols(); ++col) {
    for (std::size_t row = 0; row < col; ++row) result(row, col) = result(col, row);
  }
  return result;
}

}  // namespace multinst
