// Matrices that store only their non-zero values, row after row (compressed sparse rows).
#pragma once

#include <cstddef>
#include <vector>

#include "core/table.h"

namespace multinst {

// Row i has the entries starts[i] to starts[i + 1] - 1, in ascending order of their columns. A
// missing value is an entry. The view owns no numbers and is safe to read from several threads.
struct SparseView {
  std::size_t entries() const { return starts[rows]; }
  std::size_t begin(std::size_t row) const { return starts[row]; }
  std::size_t end(std::size_t row) const { return starts[row + 1]; }

  // A row's dot product with a dense vector.
  double dot(std::size_t row, const double* dense) const {
    double sum = 0;
    for (std::size_t k = begin(row); k < end(row); ++k) sum += values[k] * dense[columns[k]];
    return sum;
  }

  // Adds a multiple of a row to a dense vector.
  void add_to(std::size_t row, double factor, double* dense) const {
    for (std::size_t k = begin(row); k < end(row); ++k) dense[columns[k]] += factor * values[k];
  }

  // Throws std::invalid_argument unless the columns of rows `first` to `last` - 1 are as described.
  void check_columns(std::size_t first, std::size_t last) const;

  std::size_t rows;
  std::size_t cols;
  const int* starts;
  const int* columns;
  const double* values;
};

// Built a row at a time: add() its values from left to right, then end_row().
struct SparseMatrix {
  explicit SparseMatrix(std::size_t cols = 0) : cols(cols) {}

  void add(std::size_t col, double value) {
    if (value == 0) return;
    columns.push_back(static_cast<int>(col));
    values.push_back(value);
  }
  void end_row();
  // The rows `begin` to `end` - 1 of x.
  void append(const SparseView& x, std::size_t begin, std::size_t end);

  SparseView view() const {
    return {starts.size() - 1, cols, starts.data(), columns.data(), values.data()};
  }

  std::size_t cols;
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> values;
};

// Bags as ranges of a matrix's rows, as in a BagSet.
struct SparseBags {
  std::size_t count() const { return layout.count(); }
  std::size_t first_row(std::size_t bag) const { return layout.starts[bag]; }
  std::size_t end_row(std::size_t bag) const { return layout.starts[bag] + layout.sizes[bag]; }

  SparseView matrix;
  BagSet layout;  // its table has no columns
};

SparseMatrix to_sparse(const Table& x);

// Fills the column-major table `out`.
void to_dense(const SparseView& x, double* out);

// The rows `begin` to `end` - 1 of x become the columns of the result.
SparseMatrix transpose(const SparseView& x, std::size_t begin, std::size_t end);

// These rows, which may repeat, and these distinct columns. A negative column is all zeros.
SparseMatrix select(const SparseView& x, const std::vector<std::size_t>& rows,
                    const std::vector<int>& columns);

}  // namespace multinst
