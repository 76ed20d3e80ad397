// A loss of linear scores plus a ridge penalty, for a sparse table.
#pragma once

#include <cstddef>
#include <memory>

#include "linear/score_loss.h"
#include "optimise/minimiser.h"
#include "sparse/matrix.h"

namespace multinst {

// The variables are, for each score, its intercept and then its weights. A step takes time in
// proportion to the non-zero values. The arguments must outlive the result.
std::unique_ptr<Objective> sparse_objective(const SparseView& x, std::size_t score_count,
                                            ScoreLoss& loss, double penalty, bool with_curvature,
                                            const Runtime& runtime);

}  // namespace multinst
