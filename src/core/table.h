// The shapes in which numbers reach the algorithms. Views own no numbers: whoever makes one keeps
// the memory alive. All of them are safe to read from several threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <stdexcept>
#include <unordered_map>
#include <utility>
#include <vector>

namespace multinst {

// A view of complete, finite numbers, as one pointer per column.
//
// Two columns may share a pointer (MILES has one per duplicate prototype), which lets a learner do
// their work once. At prediction, a column that the model does not use may be null.
class Table {
 public:
  Table(std::size_t rows, std::vector<const double*> columns)
      : rows_(rows), columns_(std::move(columns)) {}

  // From column-major memory.
  Table(const double* data, std::size_t rows, std::size_t cols) : rows_(rows), columns_(cols) {
    for (std::size_t col = 0; col < cols; ++col) columns_[col] = data + col * rows;
  }

  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return columns_.size(); }
  const double* column(std::size_t col) const { return columns_[col]; }
  double operator()(std::size_t row, std::size_t col) const { return columns_[col][row]; }

  // For a model that is about to read a column.
  void require_column(std::size_t col) const {
    if (col >= cols() || (rows_ > 0 && columns_[col] == nullptr)) {
      throw std::invalid_argument("The table lacks a column that the model uses.");
    }
  }

  // At most `rows` rows from `row` on, of at most `cols` columns from `col` on.
  Table slice(std::size_t row, std::size_t rows, std::size_t col, std::size_t cols) const {
    std::vector<const double*> part(std::min(cols, columns_.size() - col));
    for (std::size_t j = 0; j < part.size(); ++j) part[j] = columns_[col + j] + row;
    return {std::min(rows, rows_ - row), std::move(part)};
  }

  Table select(const std::vector<std::size_t>& cols) const {
    std::vector<const double*> chosen(cols.size());
    for (std::size_t i = 0; i < cols.size(); ++i) chosen[i] = columns_[cols[i]];
    return {rows_, std::move(chosen)};
  }

  // For each column, the first column that shares its pointer.
  std::vector<std::size_t> first_copies() const {
    std::vector<std::size_t> first(cols());
    std::unordered_map<const double*, std::size_t> seen(cols());
    for (std::size_t col = 0; col < cols(); ++col) {
      first[col] = seen.try_emplace(columns_[col], col).first->second;
    }
    return first;
  }

 private:
  std::size_t rows_;
  std::vector<const double*> columns_;
};

// The columns of a table without the repeats that share a pointer, in their order.
struct DistinctColumns {
  explicit DistinctColumns(const Table& x) : index(x.first_copies()) {
    for (std::size_t col = 0; col < index.size(); ++col) {
      if (index[col] == col) {
        index[col] = firsts.size();
        firsts.push_back(col);
      } else {
        index[col] = index[index[col]];
      }
    }
  }

  std::size_t count() const { return firsts.size(); }

  std::vector<std::size_t> firsts;  // the first column of each
  std::vector<std::size_t> index;   // for each column of the table, its place in `firsts`
};

// Owned, column-major numbers.
struct Matrix {
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t cols, double fill = 0.0)
      : rows(rows), cols(cols), values(rows * cols, fill) {}

  double* column(std::size_t col) { return values.data() + col * rows; }
  const double* column(std::size_t col) const { return values.data() + col * rows; }
  double& operator()(std::size_t row, std::size_t col) { return values[col * rows + row]; }
  double operator()(std::size_t row, std::size_t col) const { return values[col * rows + row]; }
  Table view() const { return {values.data(), rows, cols}; }

  std::size_t rows = 0;
  std::size_t cols = 0;
  std::vector<double> values;
};

// The rows whose weight is above 0.
template <class Index = std::size_t>
std::vector<Index> weighted_rows(const std::vector<double>& weights) {
  std::vector<Index> rows(weights.size());
  std::size_t count = 0;
  for (Index row = 0; row < weights.size(); ++row) {
    rows[count] = row;
    count += weights[row] > 0 ? 1 : 0;
  }
  rows.resize(count);
  return rows;
}

// Bags as ranges of a table's rows. A fold shares the table of the whole data set, so the ranges
// may skip rows, repeat and come in any order. "Instance i" counts through the bags in turn.
struct BagSet {
  std::size_t count() const { return sizes.size(); }
  std::size_t features() const { return table.cols(); }

  // count() + 1 entries: bag b holds instances offsets[b] to offsets[b + 1] - 1.
  std::vector<std::size_t> offsets() const {
    std::vector<std::size_t> result(count() + 1, 0);
    for (std::size_t bag = 0; bag < count(); ++bag) result[bag + 1] = result[bag] + sizes[bag];
    return result;
  }

  // The table row of each instance.
  std::vector<std::size_t> rows() const {
    std::vector<std::size_t> result(std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}));
    std::size_t* to = result.data();
    for (std::size_t bag = 0; bag < count(); to += sizes[bag++]) {
      std::iota(to, to + sizes[bag], starts[bag]);
    }
    return result;
  }

  Table table;
  std::vector<std::size_t> starts;
  std::vector<std::size_t> sizes;
};

}  // namespace multinst
