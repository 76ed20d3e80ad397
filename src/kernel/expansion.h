// Scores that are weighted sums of kernel values: what an SVM or a kernel ridge model keeps.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/record.h"
#include "core/table.h"
#include "kernel/kernel.h"
#include "linear/linear_model.h"
#include "runtime/runtime.h"

namespace multinst {

// One score: the intercept plus weights[i] times term terms[i].
struct WeightedSum {
  std::vector<std::size_t> terms;  // distinct
  std::vector<double> weights;
  double intercept = 0;
};

class Expansion {
 public:
  // The terms are kernel values against rows of x. A linear kernel leaves only column weights.
  static Expansion of_rows(const Kernel& kernel, const Table& x,
                           const std::vector<WeightedSum>& sums, const Runtime& runtime);
  // The terms are the scaled columns of a table `width` columns wide.
  static Expansion of_columns(const Scaling& scaling, std::size_t width,
                              const std::vector<WeightedSum>& sums);
  // Reads the fields that save() adds to a model's record: "linear" (a LinearModel), or "kernel",
  // "vectors" and "sums".
  static Expansion load(const Record& saved);
  void save(Record& saved) const;

  // Rows by scores. A row's scores depend on that row alone, to the last bit.
  Matrix scores(const Table& x, const Runtime& runtime) const;
  void mark_columns(std::vector<bool>& used) const;

 private:
  void add_up(const double* values, std::size_t row, Matrix& scores, Simd simd) const;

  std::optional<LinearModel> linear_;
  Kernel kernel_;
  Matrix vectors_;                 // scaled rows
  std::vector<WeightedSum> sums_;  // their terms count the vectors, in ascending order
};

}  // namespace multinst
