// The 1-norm SVM as a base learner. Its models are loaded by load_svm().
#pragma once

#include "core/learner.h"
#include "svm/one_norm_programme.h"

namespace multinst {

// A solver that calls R, and so runs on the main thread.
using ForeignSolver = OneNormSolution (*)(const OneNormProgramme& programme);

// With a null `solver`, the native one. A solve whose duality gap exceeds 1e-6 raises a warning.
TrainerPtr prepare_one_norm(const Record& params, const Table& x, ForeignSolver solver);

}  // namespace multinst
