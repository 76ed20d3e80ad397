// Trains and tests one base learner on many folds of one table.
#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "core/learner.h"
#include "core/rows.h"

namespace multinst {

struct FoldJob {
  RowChoice train, test;
  Targets targets;  // of the training rows
  int seed;
};

struct FoldOutcome {
  Prediction prediction;
  double train_seconds = 0;
  double predict_seconds = 0;
  std::set<std::string> warnings;
};

// Each outcome is that of a fit to a copy of the fold's rows. A small fit cannot keep several
// threads busy, so given enough folds each thread takes whole ones, unless the learner calls
// R. `report` is told on the calling thread how many more folds have finished.
std::vector<FoldOutcome> run_batch(const Record& learner, const Table& x,
                                   const std::vector<FoldJob>& jobs, const Runtime& runtime,
                                   const std::function<void(std::size_t)>& report);

}  // namespace multinst
