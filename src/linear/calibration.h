// Probabilities from scores, by logistic regression on the scores alone.
#pragma once

#include <vector>

#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// Score k becomes slope * score + offsets[k]: the log-odds of class 1 if there is one score, and
// otherwise the input of a softmax.
struct Calibration {
  Matrix apply(Matrix scores) const;

  double slope = 1;
  std::vector<double> offsets;
};

// These functions take rows-by-scores `scores`, with one column for two classes and otherwise one
// per class. Every class needs a row of weight above 0.

// Platt's method: the targets are smoothed away from 0 and 1 by a pseudocount of 1, so
// separable scores give a finite slope. The slope is always positive. If the scores point the wrong
// way, or spread no wider than `noise`, it is so small that they only break ties between classes.
Calibration calibrate(const Matrix& scores, const std::vector<int>& classes,
                      const std::vector<double>& weights, double noise, const Runtime& runtime);

// For a learner whose own decision is already the highest score, or a single score above 0. It is
// Platt's method with a pseudocount of 1/4, but the offsets move that decision only as far as the
// rows give clear reason to: on a hundred rows their noise would cost more than they gain. A class
// may lack rows, and the decision then stays as it is.
Calibration recalibrate(const Matrix& scores, const std::vector<int>& classes,
                        const std::vector<double>& weights, const Runtime& runtime);

// Maximum likelihood with a vanishing ridge, which is what WEKA's SMO -M fits.
Calibration calibrate_exactly(const Matrix& scores, const std::vector<int>& classes,
                              const std::vector<double>& weights, const Runtime& runtime);

}  // namespace multinst
