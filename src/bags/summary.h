// Summaries of each column within each bag: of features, and of a model's results for instances.
#pragma once

#include <vector>

#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// A statistic is one of these, or the probability of a quantile (0 is the minimum, 1 the maximum).
constexpr double kMean = -1;
constexpr double kMidrange = -2;
constexpr double kSum = -3;
constexpr double kMaximum = 1;

// Throws if one is unknown.
void check_statistics(const std::vector<double>& statistics);

// Fills the column-major table `out` with a row per bag: every feature under the first statistic,
// then every feature under the second, and so on.
void summarise_bags(const BagSet& bags, const std::vector<double>& statistics,
                    const Runtime& runtime, double* out);

// One statistic of each column, as a table with a row per bag.
Matrix pool_instances(const BagSet& bags, double statistic, const Runtime& runtime);

}  // namespace multinst
