// mi_logistic(): each instance has linear log-odds, and a bag pools them.
#pragma once

#include "core/learner.h"
#include "linear/linear_model.h"
#include "sparse/matrix.h"

namespace multinst {

// `labels` has one entry per bag, of two classes and with weights above 0. The model scores
// instances.
LinearModel fit_bag_logistic(const BagSet& bags, const Targets& labels, const Record& params,
                             const Runtime& runtime);

// The same for sparse instances, bag after bag, which are not scaled.
LinearModel fit_bag_logistic(const SparseView& instances, const std::vector<std::size_t>& sizes,
                             const Targets& labels, const Record& params, const Runtime& runtime);

}  // namespace multinst
