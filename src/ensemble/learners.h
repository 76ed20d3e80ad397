// The entries in base_registry.cpp of the learners that combine the models of another.
#pragma once

#include "core/learner.h"

namespace multinst {

TrainerPtr prepare_adaboost(const Record& params, const Table& x, const Runtime& runtime);

ModelPtr load_adaboost(const Record& saved);

}  // namespace multinst
