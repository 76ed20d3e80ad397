// The numbers behind the preprocessing that R/recipe.R learns and describes.
#pragma once

#include <vector>

#include "core/record.h"
#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// One entry per feature. Missing values (NaN) are skipped, and a feature that has nothing else gets
// zeros.
struct Moments {
  std::vector<double> mean, min, max;
  std::vector<double> sd;  // with missing values taken as the mean; zeros unless asked for
};

Moments column_moments(const BagSet& bags, bool with_sd, const Runtime& runtime);

// Fills the column-major instances-by-columns table `out`.
void apply_recipe(const BagSet& bags, const Record& recipe, const Runtime& runtime, double* out);

}  // namespace multinst
