// The entries in base_registry.cpp of the learners that combine many models.
#pragma once

#include "core/learner.h"

namespace multinst {

TrainerPtr prepare_adaboost(const Record& params, const Table& x, const Runtime& runtime);
TrainerPtr prepare_bagging(const Record& params, const Table& x, const Runtime& runtime);
TrainerPtr prepare_forest(const Record& params, const Table& x, const Runtime& runtime);

ModelPtr load_bagging(const Record& saved);
ModelPtr load_boosted(const Record& saved);

}  // namespace multinst
