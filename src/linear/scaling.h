// A base learner's `scale`: how the columns of its table are brought to a common size.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/record.h"
#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// Column `columns[j]` of a table becomes (x - centre[j]) * factor[j]. Under "range" and "sd" the
// columns that are constant in training are left out, since they have no scale.
struct Scaling {
  // `kind` is "range" (to [0, 1]), "sd" or "none" (no change). Rows of weight 0 are ignored. "sd"
  // uses the weighted mean, and the variance's divisor is the total weight less 1 (or the total
  // weight itself, if that is at most 1).
  static Scaling learn(const Table& x, const std::vector<double>& weights, const std::string& kind,
                       const Runtime& runtime);
  static Scaling load(const Record& saved);
  Record save() const;

  std::size_t size() const { return columns.size(); }

  // For models that do not depend on where the origin lies, and are better conditioned with it
  // among the data: moves each centre to the weighted mean and leaves out constant columns.
  void centre_on_means(const Table& x, const std::vector<double>& weights, const Runtime& runtime);

  // Leaves out each column that shares its pointer with an earlier one. Returns, for the columns
  // that stay, how many each stands for.
  std::vector<std::size_t> merge_copies(const Table& x);

  // The given rows of the scaled table as a function of (row, column), without a copy.
  auto entries(const Table& x, const std::vector<std::size_t>& rows) const {
    return [this, &x, &rows](std::size_t i, std::size_t j) {
      return (x(rows[i], columns[j]) - centre[j]) * factor[j];
    };
  }

  // The sum of the given rows of the scaled table, each times its weight.
  std::vector<double> sum_rows(const Table& x, const std::vector<std::size_t>& rows,
                               const double* weights, const Runtime& runtime) const;

  // The scaled table, with size() columns: all rows, or the given ones in that order.
  Matrix apply(const Table& x, const Runtime& runtime) const;
  Matrix apply(const Table& x, const std::vector<std::size_t>& rows, const Runtime& runtime) const;

  std::vector<int> columns;  // ascending, from 0
  std::vector<double> centre;
  std::vector<double> factor;
};

}  // namespace multinst
