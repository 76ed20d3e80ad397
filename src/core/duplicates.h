// Finds the rows of a table that have the same values. 0 and -0 count as equal.
#pragma once

#include <cstddef>
#include <vector>

#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// For each of `rows`, the position in `rows` of the first with the same values.
std::vector<std::size_t> first_equal_rows(const Table& x, const std::vector<std::size_t>& rows,
                                          const Runtime& runtime);
// Among all rows.
std::vector<std::size_t> first_equal_rows(const Table& x, const Runtime& runtime);

// Some rows of a table with the duplicates merged into one point, in order of first appearance.
struct DistinctRows {
  static DistinctRows find(const Table& x, const std::vector<std::size_t>& rows,
                           const Runtime& runtime);
  // Every row as a point of its own.
  static DistinctRows unmerged(const std::vector<std::size_t>& rows);

  std::vector<std::size_t> rows;    // the table row of each point
  std::vector<std::size_t> points;  // the point of each row given
};

}  // namespace multinst
