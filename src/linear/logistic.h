// base_logistic() and base_simple_logistic(). Both give a LinearModel.
#pragma once

#include "core/learner.h"

namespace multinst {

TrainerPtr prepare_logistic(const Record& params, const Table& x, const Runtime& runtime);
TrainerPtr prepare_simple_logistic(const Record& params, const Table& x, const Runtime& runtime);

}  // namespace multinst
