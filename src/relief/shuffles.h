// The labels of the bags, beside shuffles of them that show what chance alone would give.
#pragma once

#include <cstddef>

#include "core/learner.h"
#include "core/table.h"

namespace multinst {

// Labelling 0 is the true one, and the others are shuffles. They are the same on every call.
//
// A shuffle gives each group the labels of another group, in random order, and repeats them if it
// has more bags. So bags of one group still have similar labels. A bag's weight moves with its
// label, on which it may depend.
struct Labellings {
  // With the three columns that neighbour_contrasts() adds, this fills whole SIMD panels.
  static constexpr std::size_t kCount = 125;

  explicit Labellings(const Targets& targets);

  // Labellings by bags. A label is the number of a class, or a number's rank scaled to [0, 1].
  Matrix labels, weights;
};

}  // namespace multinst
