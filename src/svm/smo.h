// Sequential minimal optimisation on a block of variables whose kernel values are all at hand.
#pragma once

#include <cstddef>

#include "runtime/simd.h"

namespace multinst {

// Minimises t(b) K b / 2 - sum(y * b) with lower <= b <= upper and sum(b) fixed. Every array has
// stride() entries. In the padding, lower = upper = b = 0.
struct SmoBlock {
  // Sets the vectors to 0 and leaves `kernel` as it is.
  void reset(std::size_t count);
  std::size_t stride() const { return beta.size(); }

  // Takes second-order steps (Fan, Chen and Lin 2005) until the slopes violate optimality by no
  // more than `tolerance`, and returns how many.
  std::size_t optimise(double tolerance, std::size_t most_steps, Simd simd);

  AlignedVector<double> kernel;
  AlignedVector<double> diagonal;
  AlignedVector<double> beta;
  AlignedVector<double> lower;
  AlignedVector<double> upper;
  AlignedVector<double> slope;  // y - K b, over all the variables of the whole problem
};

}  // namespace multinst
