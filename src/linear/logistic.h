// base_logistic() and base_simple_logistic(). Both give a LinearModel.
#pragma once

#include "core/learner.h"
#include "sparse/matrix.h"

namespace multinst {

TrainerPtr prepare_logistic(const Record& params, const Table& x, const Runtime& runtime);
TrainerPtr prepare_simple_logistic(const Record& params, const Table& x, const Runtime& runtime);

// The same for sparse rows, which are not scaled.
ModelPtr fit_sparse_logistic(const SparseView& x, const Targets& targets, const Record& params,
                             const Runtime& runtime);

}  // namespace multinst
