// From scores to probabilities, vectorised and accurate at both ends.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/runtime.h"

namespace multinst {

// How a score gives a probability q. Either way, log(q) is the score itself wherever q is tiny.
enum class Curve {
  logistic,    // q = 1 / (1 + exp(-score))
  exponential  // q = exp(score), for a score below 0
};

struct Probabilities {
  // A score's results depend on that score alone, to the last bit.
  void compute(Curve curve, const double* scores, std::size_t count, const Runtime& runtime);

  // Adds to each of `out` its factor times the derivative by the score: of the hazard if
  // `of_hazard`, and otherwise of q.
  void add_slopes(Curve curve, bool of_hazard, const double* factors, std::size_t count,
                  double* out, Simd simd) const;

  // These may be longer than the scores.
  std::vector<double> positive;  // q
  std::vector<double> negative;  // 1 - q
  std::vector<double> hazard;    // -log(1 - q)
};

}  // namespace multinst
