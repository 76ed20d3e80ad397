// Puts the instances of many bags into one table.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/runtime.h"

namespace multinst {

// The column-major numbers of one bag.
struct BagValues {
  const double* values;
  std::size_t size;
};

// Fills the column-major table `out`, bag after bag. Returns whether every value is finite.
bool stack_bags(const std::vector<BagValues>& bags, std::size_t features, const Runtime& runtime,
                double* out);

}  // namespace multinst
