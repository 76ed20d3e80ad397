// Merges duplicate rows before a tree is grown. Molecules described atom by atom have many.
#pragma once

#include <utility>
#include <vector>

#include "core/learner.h"
#include "tree/ranks.h"

namespace multinst {

// Duplicates have the same values and the same label. Immutable.
class DuplicateRows {
 public:
  // For each row, the first with the same values. Empty for a wide table, where they are too rare
  // to look for.
  static std::vector<Row> first_equal(const RankedTable& ranked, const Runtime& runtime);

  DuplicateRows(const std::vector<Row>& first_equal, const Targets& targets);

  // Moves each row's amount (its weight, say) to the first of its duplicates.
  std::vector<double> merge(std::vector<double> amounts) const;

 private:
  std::vector<std::pair<Row, Row>> moves_;  // from a row to the first of its duplicates
};

}  // namespace multinst
