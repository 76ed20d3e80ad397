// The labels of the bags, beside shuffles of them that show what chance alone would give.
#pragma once

#include <cstddef>

#include "core/learner.h"
#include "core/table.h"

namespace multinst {

// Labelling 0 is the true one, and the others are shuffles. They are the same on every call.
//
// A shuffle deals whole groups' labels to other groups, in random order within the group and
// repeated if the group that takes them is larger. Bags that share a label because they share a
// group thus still do. A bag's weight goes with its label, on which it may depend.
struct Labellings {
  // With the three columns that neighbour_contrasts() adds, this fills whole SIMD panels.
  static constexpr std::size_t kCount = 125;

  explicit Labellings(const Targets& targets);

  // Labellings by bags. A label is the number of a class, or a number's rank scaled to [0, 1].
  Matrix labels, weights;
};

}  // namespace multinst
