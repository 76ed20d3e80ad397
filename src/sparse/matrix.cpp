#include "sparse/matrix.h"

#include <algorithm>
#include <climits>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace multinst {
namespace {

int as_start(std::size_t entries) {
  if (entries > INT_MAX) {
    throw std::length_error("A sparse matrix can have at most 2,147,483,647 non-zero values.");
  }
  return static_cast<int>(entries);
}

}  // namespace

void SparseView::check_columns(std::size_t first, std::size_t last) const {
  bool is_sound = last <= rows;
  for (std::size_t row = first; is_sound && row < last; ++row) {
    int previous = -1;
    for (std::size_t k = begin(row); k < end(row); ++k) {
      is_sound &= columns[k] > previous;
      previous = columns[k];
    }
    is_sound &= previous < static_cast<int>(cols);
  }
  if (!is_sound) throw std::invalid_argument("The indices of a sparse matrix are damaged.");
}

void SparseMatrix::end_row() { starts.push_back(as_start(values.size())); }

void SparseMatrix::append(const SparseView& x, std::size_t begin, std::size_t end) {
  for (std::size_t row = begin; row < end; ++row) {
    for (std::size_t k = x.begin(row); k < x.end(row); ++k) add(x.columns[k], x.values[k]);
    end_row();
  }
}

SparseMatrix to_sparse(const Table& x) {
  SparseMatrix by_column(x.rows());
  for (std::size_t col = 0; col < x.cols(); ++col) {
    const double* values = x.column(col);
    for (std::size_t row = 0; values != nullptr && row < x.rows(); ++row) {
      by_column.add(row, values[row]);
    }
    by_column.end_row();
  }
  return transpose(by_column.view(), 0, x.cols());
}

void to_dense(const SparseView& x, double* out) {
  std::fill_n(out, x.rows * x.cols, 0.0);
  for (std::size_t row = 0; row < x.rows; ++row) {
    for (std::size_t k = x.begin(row); k < x.end(row); ++k) {
      out[x.columns[k] * x.rows + row] = x.values[k];
    }
  }
}

SparseMatrix transpose(const SparseView& x, std::size_t begin, std::size_t end) {
  SparseMatrix result(end - begin);
  result.starts.assign(x.cols + 1, 0);
  for (int k = x.starts[begin]; k < x.starts[end]; ++k) ++result.starts[x.columns[k] + 1];
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  result.columns.resize(result.starts.back());
  result.values.resize(result.starts.back());
  std::vector<int> next = result.starts;
  for (std::size_t row = begin; row < end; ++row) {
    for (std::size_t k = x.begin(row); k < x.end(row); ++k) {
      const int place = next[x.columns[k]]++;
      result.columns[place] = static_cast<int>(row - begin);
      result.values[place] = x.values[k];
    }
  }
  return result;
}

SparseMatrix select(const SparseView& x, const std::vector<std::size_t>& rows,
                    const std::vector<int>& columns) {
  std::vector<int> places(x.cols, -1);
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (columns[j] < 0) continue;
    if (std::exchange(places.at(columns[j]), static_cast<int>(j)) >= 0) {
      throw std::invalid_argument("A column of a sparse matrix was asked for twice.");
    }
  }
  SparseMatrix result(columns.size());
  std::vector<std::pair<int, double>> entries;
  for (const std::size_t row : rows) {
    if (row >= x.rows) throw std::out_of_range("A sparse matrix lacks a row that was asked for.");
    x.check_columns(row, row + 1);
    entries.clear();
    for (std::size_t k = x.begin(row); k < x.end(row); ++k) {
      if (places[x.columns[k]] >= 0) entries.emplace_back(places[x.columns[k]], x.values[k]);
    }
    if (!std::is_sorted(entries.begin(), entries.end())) std::sort(entries.begin(), entries.end());
    for (const auto& [col, value] : entries) result.add(col, value);
    result.end_row();
  }
  return result;
}

}  // namespace multinst
