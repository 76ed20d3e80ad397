// Eigenvalues and eigenvectors of a symmetric matrix. Eigen's solver cannot be interrupted, and
// takes a minute on a few thousand rows.
#pragma once

#include <vector>

#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

struct Eigensystem {
  std::vector<double> values;  // ascending
  Matrix vectors;              // an orthonormal column for each value
};

// Reads `a` on and below its diagonal, where it must be finite. The number of threads does not
// change the result.
Eigensystem symmetric_eigen(Matrix a, const Runtime& runtime);

}  // namespace multinst
