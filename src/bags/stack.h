// Puts the instances of many bags into one table, and reads such a table bag by bag.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// A view of one bag's column-major matrix, which holds either doubles or integers.
struct BagValues {
  const double* doubles;
  const int* integers;  // the least int stands for a missing value
  std::size_t size;
  const int* columns;  // the column of each feature, counted from 1
};

bool are_finite(const std::vector<BagValues>& bags, std::size_t features, const Runtime& runtime);

// Fills the column-major table `out`, bag after bag. A missing integer becomes `missing`.
void stack_bags(const std::vector<BagValues>& bags, std::size_t features, double missing,
                const Runtime& runtime, double* out);

// A hash of each bag's values, which is the same on every platform. All missing values are alike.
std::vector<std::uint64_t> hash_bags(const BagSet& bags, const Runtime& runtime);

// Fills the column-major table `out` with sizes[b] evenly spaced instances of each bag b: all of
// them, or at least two. Their extremes in each feature are then replaced by the whole bag's.
void thin_bags(const BagSet& bags, const std::vector<int>& sizes, const Runtime& runtime,
               double* out);

// Its last step, for the `count` sampled values of one feature, of which there are at least two.
void place_extremes(double least, double most, std::size_t count, double* sample);

// One term of hash_bags(), for a value at a numbered place in its bag.
std::uint64_t hash_value(double value, std::uint64_t place);

}  // namespace multinst
