// A start for the SVM's dual solver when the kernel matrix is, or nearly is, R t(R) for a narrow R.
// Those are the problems on which SMO crawls once the cost is high, while the number of Newton
// steps hardly depends on it.
#pragma once

#include <cstddef>
#include <vector>

#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// A hinge loss on the score of a point. Its dual coefficient lies between 0 and `bound`, which is
// the cost times the sign of the class.
struct Hinges {
  std::size_t size() const { return points.size(); }
  double sign(std::size_t i) const { return bounds[i] > 0 ? 1.0 : -1.0; }

  std::vector<std::size_t> points;
  std::vector<double> bounds;
};

// Returns dual coefficients within their bounds, whose sum is near 0. `beta` holds a guess at them.
// `earlier` and `intercept` are a guess at the primal solution: coefficients by point.
std::vector<double> newton_start(const Table& root, const Hinges& hinges,
                                 const std::vector<double>& beta,
                                 const std::vector<double>& earlier, double intercept,
                                 double tolerance, const Runtime& runtime);

}  // namespace multinst
