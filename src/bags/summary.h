// Summaries of each feature within each bag.
#pragma once

#include <vector>

#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// A statistic is one of these, or the probability of a quantile (0 is the minimum, 1 the maximum).
constexpr double kMean = -1;
constexpr double kMidrange = -2;

// Fills the column-major table `out` with a row per bag: every feature under the first statistic,
// then every feature under the second, and so on.
void summarise_bags(const BagSet& bags, const std::vector<double>& statistics,
                    const Runtime& runtime, double* out);

}  // namespace multinst
