// Linear and kernel ridge regression, with the penalty chosen by leaving out one group at a time.
#pragma once

#include "core/learner.h"

namespace multinst {

// The saved model's "held_out" has, for each training row, what predict() would give had the row's
// group been left out (NaN for a row of weight 0).
TrainerPtr prepare_ridge(const Record& params, const Table& x, const Runtime& runtime);
ModelPtr load_ridge(const Record& saved);

}  // namespace multinst
