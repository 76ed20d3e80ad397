// Applies the preprocessing that R/recipe.R learns and describes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "core/record.h"
#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// Nearly the identity within one standard deviation, and never beyond two.
inline double squashed(double z) {
  const double bounded = std::clamp(z, -1e100, 1e100);
  return bounded / std::sqrt(1 + bounded * bounded / 4);
}

// Fills the column-major instances-by-columns table `out`.
inline void apply_recipe(const BagSet& bags, const Record& recipe, const Runtime& runtime,
                         double* out) {
  const Record::Integers& sources = recipe.integers("source");
  const std::vector<std::size_t> rows = bags.rows();
  const bool squash = recipe.has("squash");
  const auto fill_columns = [&](std::size_t begin, std::size_t end) {
    for (std::size_t col = begin; col < end; ++col) {
      const int level = recipe.integers("level")[col];
      const double fill = recipe.doubles("fill")[col];
      const double centre = recipe.doubles("centre")[col];
      const double spread = recipe.doubles("spread")[col];
      double* to = out + col * rows.size();
      const double* from = bags.table.column(sources[col] - 1);
      for (const std::size_t row : rows) {
        const double filled = std::isnan(from[row]) ? fill : from[row];
        const double value = level == 0 ? filled : static_cast<double>(filled == level);
        const double z = (value - centre) / spread;
        *to++ = squash ? squashed(z) : z;
      }
    }
  };
  runtime.parallel_ranges(sources.size(), 2.0 * static_cast<double>(rows.size()), fill_columns);
}

}  // namespace multinst
