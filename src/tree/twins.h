// Rows that no tree can tell apart. Molecules described atom by atom are mostly such repeats.
#pragma once

#include <utility>
#include <vector>

#include "core/learner.h"
#include "tree/ranks.h"

namespace multinst {

// Twins have the same values and the same label. Immutable.
class Twins {
 public:
  // For each row, the first with the same values. Empty for a wide table, where they are too rare
  // to look for.
  static std::vector<Row> first_alike(const RankedTable& ranked, const Runtime& runtime);

  Twins(const std::vector<Row>& first_alike, const Sample& sample);

  // Moves each row's amount (its weight, say) to its first twin.
  std::vector<double> merge(std::vector<double> amounts) const;

 private:
  std::vector<std::pair<Row, Row>> moves_;  // from a row to its first twin
};

}  // namespace multinst
