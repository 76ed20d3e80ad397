// The numbers behind the preprocessing that R/recipe.R learns and describes.
#pragma once

#include <cstddef>
#include <vector>

#include "core/record.h"
#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// One entry per feature. Missing values (NaN) are skipped, and a feature that has nothing else gets
// zeros.
struct Moments {
  // For R, with the number of `rows` that they were taken from.
  Record save(std::size_t rows) const;

  std::vector<double> present;  // how many values are not missing
  std::vector<double> mean, min, max;
  std::vector<double> sd;       // with missing values taken as the mean; zeros unless asked for
  std::vector<double> nonzero;  // how many values are missing or not zero
};

// The least and the greatest value that each feature may take, which are infinite where there is no
// limit. Both are empty if no feature has one.
struct Limits {
  std::vector<double> lower, upper;
};

// Of the values once they are brought within `limits`.
Moments column_moments(const BagSet& bags, bool with_sd, const Limits& limits,
                       const Runtime& runtime);

// Fills the column-major table `out`, which has a row per instance and `width` columns.
void apply_recipe(const BagSet& bags, const Record& recipe, std::size_t width,
                  const Runtime& runtime, double* out);

// Nearly the identity within one standard deviation, and never beyond two.
double squashed(double z);

}  // namespace multinst
