// The native solver of the 1-norm SVM: the simplex method on a working set of columns.
#pragma once

#include <cstddef>
#include <vector>

#include "core/table.h"
#include "runtime/runtime.h"
#include "svm/one_norm_programme.h"
#include "svm/tableau.h"

namespace multinst {

// The equations are residual + b + x v = sign, with every column brought to length 1. Variables are
// numbered: the rows' residuals, the intercept, the columns. A copy continues from the same basis.
class Simplex {
 public:
  // `x` must outlive it.
  Simplex(const Table& x, const std::vector<double>& signs, const Runtime& runtime);

  // The programme must be on the same table and signs.
  OneNormSolution solve(const OneNormProgramme& programme);
  // Only moves to the optimal basis. If it stops at a limit, the duality gap shows that.
  void optimise(const OneNormProgramme& programme);

 private:
  std::size_t intercept() const { return x_->rows(); }
  std::size_t variable(std::size_t col) const { return x_->rows() + 1 + col; }

  void add(std::size_t variable);
  void set_costs(const OneNormProgramme& programme);
  bool update_working_set(double penalty);
  void rebuild();

  WeightedSum sum_of(const std::vector<double>& values) const;
  std::vector<double> refined_values(const std::vector<double>& targets) const;
  std::vector<double> refined_duals() const;
  WeightedSum best_sum(const OneNormProgramme& programme) const;

  const Table* x_;
  const Runtime* runtime_;
  std::vector<double> units_;    // 1 over each column's length; 0 for a column of zeros
  std::vector<double> targets_;  // the signs, slightly and unevenly stretched
  Tableau tableau_;
};

}  // namespace multinst
