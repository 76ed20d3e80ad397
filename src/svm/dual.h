// The dual solver of every SVM with a kernel.
#pragma once

#include <cstddef>
#include <vector>

#include "kernel/expansion.h"
#include "runtime/runtime.h"
#include "svm/gram.h"

namespace multinst {

// What a unit of hinge loss costs at each point, for either class. Merged duplicates may have both.
struct Costs {
  explicit Costs(std::size_t points) : values(2 * points, 0.0) {}
  void add(std::size_t point, bool positive, double cost) {
    values[2 * point + (positive ? 1 : 0)] += cost;
  }

  std::vector<double> values;
};

// The score of point p is products[p] + intercept.
struct DualSolution {
  explicit DualSolution(std::size_t points) : beta(2 * points, 0.0), products(points, 0.0) {}

  // The terms are rows[p] for each point p with a coefficient.
  WeightedSum sum(const std::vector<std::size_t>& rows) const;
  double score(std::size_t point) const { return products[point] + intercept; }

  std::vector<double> beta;      // y * alpha, laid out as the costs are
  std::vector<double> products;  // K beta, also at points without a cost
  double intercept = 0;
};

// Minimises |f|^2 / 2 + sum(cost * max(0, 1 - y (f + intercept))), starting from `solution`, which
// may be that for any other costs. Both classes need a cost. It stops when no two dual variables
// violate optimality by more than `tolerance`, as LIBSVM does; WEKA's -L is half of that.
void solve_dual(Gram& gram, const Costs& costs, double tolerance, DualSolution& solution,
                const Runtime& runtime);

}  // namespace multinst
