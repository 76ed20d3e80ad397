// Summaries of features, within each bag and over all of them.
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

// One entry per feature. Missing values (NaN) are skipped, and a feature that has nothing else gets
// zeros.
struct Moments {
  std::vector<double> mean, min, max;
  std::vector<double> sd;  // with missing values taken as the mean; zeros unless asked for
};

Moments column_moments(const BagSet& bags, bool with_sd, const Runtime& runtime);

}  // namespace multinst
