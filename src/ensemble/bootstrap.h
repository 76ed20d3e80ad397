// Samples with replacement, as a weight for each row.
#pragma once

#include <cstddef>
#include <vector>

#include "core/learner.h"

namespace multinst {

enum class Resampling {
  none,    // the targets' own weights
  rows,    // as many draws as rows, in proportion to their weights; each draw weighs 1
  groups,  // as many draws as groups, all equally likely; each draw adds its rows' own weights
};

// Rows of weight 0 take no part. The targets must outlive it. Immutable.
class Bootstrap {
 public:
  Bootstrap(const Targets& targets, Resampling resampling);

  std::vector<double> draw(Random& random) const;

 private:
  const Targets& targets_;
  Resampling resampling_;
  std::vector<std::size_t> units_;   // the rows, or the groups, that can be drawn
  std::vector<double> cumulative_;   // of the rows' weights, scaled to end at their number
  std::vector<std::size_t> guides_;  // where the search for a number from i to i + 1 starts
};

}  // namespace multinst
