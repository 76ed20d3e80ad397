// The tree learners' entries in base_registry.cpp.
#pragma once

#include "core/learner.h"

namespace multinst {

TrainerPtr prepare_stump(const Record& params, const Table& x, const Runtime& runtime);

ModelPtr load_trees(const Record& saved);

}  // namespace multinst
