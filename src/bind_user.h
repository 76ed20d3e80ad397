// The adapter through which a learner written in R enters the base-learner contract.
#pragma once

#include "core/learner.h"

namespace multinst {

TrainerPtr prepare_user_learner(const Record& params, const Table& x, const Runtime& runtime);
ModelPtr load_user_model(const Record& saved);

}  // namespace multinst
