// Copies of some rows of a table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// Rows in any order, which may repeat. Immutable.
class RowChoice {
 public:
  explicit RowChoice(std::vector<std::size_t> rows) : rows_(std::move(rows)) {
    const auto is_break = [](std::size_t row, std::size_t next) { return next != row + 1; };
    is_range_ =
        !rows_.empty() && std::adjacent_find(rows_.begin(), rows_.end(), is_break) == rows_.end();
  }

  std::size_t size() const { return rows_.size(); }

  // Those of one column: where they lie if they are consecutive, and otherwise copied to `spare`.
  const double* read(const double* column, double* spare) const {
    if (is_range_) return column + rows_[0];
    for (std::size_t i = 0; i < rows_.size(); ++i) spare[i] = column[rows_[i]];
    return spare;
  }

  // Fills the column-major table `out`.
  void copy(const Table& x, const Runtime& runtime, double* out) const {
    runtime.parallel_ranges(x.cols(), 0.5 * size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t col = begin; col < end; ++col) {
        double* to = out + col * size();
        const double* from = read(x.column(col), to);
        if (from != to) std::copy_n(from, size(), to);
      }
    });
  }

 private:
  std::vector<std::size_t> rows_;
  bool is_range_;
};

}  // namespace multinst
