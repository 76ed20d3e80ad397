// mi_dd(), mi_mdd() and mi_emdd(): the search for a concept (see concept.h) from many starts.
#pragma once

#include <vector>

#include "core/learner.h"

namespace multinst {

// `learner` is the R learner, with its "name" and "params". `labels` has one entry per bag, of two
// classes that both occur, with weights above 0. The model has the `scaling` of the features, and
// for the scaled features the `concept` and its `loss`.
Record fit_diverse_density(const BagSet& bags, const Targets& labels, const Record& learner,
                           const Runtime& runtime);

// The log-probability of each instance, bag after bag.
std::vector<double> diverse_density_scores(const Record& model, const BagSet& bags,
                                           const Runtime& runtime);

}  // namespace multinst
