// The tree learners' entries in base_registry.cpp.
#pragma once

#include "core/learner.h"

namespace multinst {

TrainerPtr prepare_stump(const Record& params, const Table& x, const Runtime& runtime);
TrainerPtr prepare_c45(const Record& params, const Table& x, const Runtime& runtime);
TrainerPtr prepare_part(const Record& params, const Table& x, const Runtime& runtime);
TrainerPtr prepare_reptree(const Record& params, const Table& x, const Runtime& runtime);

ModelPtr load_rules(const Record& saved);
ModelPtr load_trees(const Record& saved);

}  // namespace multinst
