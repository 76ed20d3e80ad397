// base_naive_bayes(): a normal distribution for each column and class.
#pragma once

#include "core/learner.h"

namespace multinst {

TrainerPtr prepare_naive_bayes(const Record& params, const Table& x, const Runtime& runtime);
ModelPtr load_naive_bayes(const Record& saved);

}  // namespace multinst
