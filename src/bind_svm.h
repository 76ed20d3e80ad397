// The 1-norm SVM is prepared here because one of its solvers, lpSolve, is an R package.
#pragma once

#include "core/learner.h"

namespace multinst {

TrainerPtr prepare_svm_l1(const Record& params, const Table& x, const Runtime& runtime);

}  // namespace multinst
