// The soft-margin SVM as a base learner, and the model that it shares with the 1-norm SVM.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/learner.h"
#include "kernel/expansion.h"
#include "svm/gram.h"
#include "svm/pairs.h"

namespace multinst {

TrainerPtr prepare_svm(const Record& params, const Table& x, const Runtime& runtime);

ModelPtr make_svm(Expansion margins, Voting voting, std::optional<double> gap = std::nullopt);
ModelPtr load_svm(const Record& saved);

// Solves for each of `costs`, every solve starting from the last. `gram` is that of the points of
// `rows`, which stands for the pair's rows. The machines' terms are entries of rows.rows.
std::unique_ptr<PathSolver> cost_path(Gram gram, DistinctRows rows, const ClassPair& pair,
                                      std::vector<double> costs, double tolerance,
                                      const Runtime& runtime);

}  // namespace multinst
