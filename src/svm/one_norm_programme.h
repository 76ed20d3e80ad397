// The linear programme of the 1-norm SVM, and the certificate by which any solver of it is judged.
#pragma once

#include <vector>

#include "core/table.h"
#include "kernel/expansion.h"
#include "runtime/runtime.h"

namespace multinst {

// Minimise penalty * sum(|v|) + sum(costs * max(0, 1 - signs * (x %*% v + b))).
struct OneNormProgramme {
  const Table& x;                    // with centred columns
  const std::vector<double>& signs;  // 1 or -1
  std::vector<double> costs;         // may be 0
  double penalty;
};

struct OneNormSolution {
  WeightedSum sum;            // v and b
  std::vector<double> duals;  // a multiplier for each row, times its sign
};

std::vector<double> one_norm_scores(const Table& x, const WeightedSum& sum, Simd simd);

double one_norm_objective(const OneNormProgramme& programme, const WeightedSum& sum, Simd simd);

// A lower bound on the optimum, from multipliers that need not be feasible. It allows for rounding:
// the bound is exact for a table that differs from x by about 1e-14 of each column's length.
double one_norm_bound(const OneNormProgramme& programme, std::vector<double> duals,
                      const Runtime& runtime);

// How far the objective may lie above the optimum, as a share of it.
inline double relative_gap(double objective, double bound) {
  return (objective - bound) / objective;
}

// t(x) %*% v, on all threads.
std::vector<double> column_prices(const Table& x, const std::vector<double>& v,
                                  const Runtime& runtime);

}  // namespace multinst
