// Linear scores that minimise a loss plus a ridge penalty: logistic regression on rows or on bags.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/table.h"
#include "linear/scaling.h"
#include "linear/score_loss.h"
#include "runtime/runtime.h"

namespace multinst {

struct PenalisedProblem {
  const Table& x;
  const std::vector<std::size_t>& rows;  // of x, in the order in which the loss knows them
  const Scaling& scaling;                // the penalty is on the weights of the scaled columns
  ScoreLoss& loss;
  std::vector<double> intercepts;  // where each score starts; they are not penalised
  double penalty;                  // times the sum of the squared weights
  int iterations;
  std::string learner;  // for the warning that `iterations` were too few
};

// The arguments of a LinearModel.
struct LinearFit {
  std::vector<double> intercepts;
  std::vector<double> centres;
  Matrix weights;
};

LinearFit fit_penalised(const PenalisedProblem& problem, const Runtime& runtime);

}  // namespace multinst
