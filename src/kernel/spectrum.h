// The principal components of a weighted table in a kernel's feature space. In these coordinates
// ridge regression is one division per component, whatever the penalty.
#pragma once

#include <cstddef>
#include <vector>

#include "core/table.h"
#include "kernel/expansion.h"
#include "kernel/kernel.h"
#include "runtime/random.h"
#include "runtime/runtime.h"

namespace multinst {

// A row's components are (inputs - centre) %*% rotation. Its inputs are the scaled columns, or its
// kernel values against all rows, whichever are fewer. If both number more than `budget`, they are
// its kernel values against that many random landmark rows (the Nystroem approximation).
//
// The kernel, the table and the weights must outlive it.
class Spectrum {
 public:
  Spectrum(const Kernel& kernel, const Table& x, const std::vector<double>& weights,
           std::size_t budget, Random random, const Runtime& runtime);

  // The weighted sum of squares of each component, all above 0, in ascending order.
  const std::vector<double>& values() const { return values_; }

  // 0 if nothing is approximated.
  std::size_t landmark_count() const { return basis_.size() < rows_.size() ? basis_.size() : 0; }

  // Rows by components, each row times the root of its weight, which must be above 0.
  Matrix components(const std::vector<std::size_t>& rows, const Runtime& runtime) const;

  // The scores intercepts[k] + components %*% slopes[, k], for any new row.
  Expansion expand(const Matrix& slopes, const std::vector<double>& intercepts,
                   const Runtime& runtime) const;

 private:
  void decompose_rows(const Runtime& runtime);
  void decompose_inputs(const Matrix* whitening, const Runtime& runtime);
  Matrix choose_landmarks(std::size_t budget, Random random, const Runtime& runtime);
  Matrix centred_inputs(const std::vector<std::size_t>& rows, const Runtime& runtime) const;
  Matrix look_up(const Matrix& stored, const std::vector<std::size_t>& rows) const;
  void weigh(Matrix& x, const std::vector<std::size_t>& rows) const;

  const Kernel& kernel_;
  const Table& x_;
  const std::vector<double>& weights_;
  std::vector<std::size_t> rows_;   // those of weight above 0
  std::vector<std::size_t> basis_;  // the rows behind the inputs; empty if those are columns
  std::vector<double> centre_;
  Matrix rotation_;
  std::vector<double> values_;
  Matrix known_;   // the components of rows_, if they are the basis
  Matrix inputs_;  // the kernel values of rows_ against landmarks, if they take less room than x
};

}  // namespace multinst
