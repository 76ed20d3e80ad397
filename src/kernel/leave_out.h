// Ridge regression's slopes and leave-one-group-out errors, for many penalties at once.
#pragma once

#include <vector>

#include "core/learner.h"
#include "kernel/spectrum.h"

namespace multinst {

struct RidgeSolution {
  double penalty = 0;
  Matrix slopes;  // components by responses
  Matrix errors;  // rows by responses: the response less its prediction without the row's group
};

// The solution with the least weighted squared error, the first of `penalties` on ties. `responses`
// is rows by responses, with weighted means of 0. If one group holds every row, rows are left out
// singly.
RidgeSolution best_ridge(const Spectrum& spectrum, const Matrix& responses, const Targets& targets,
                         const std::vector<double>& penalties, const Runtime& runtime);

}  // namespace multinst
