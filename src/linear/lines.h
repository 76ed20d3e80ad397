// Weighted least-squares lines in a single column: the base model of LogitBoost.
#pragma once

#include <cstddef>
#include <vector>

#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// A number for each row. The response is -slopes / weights.
struct Response {
  const double* weights;
  const double* slopes;
};

struct Line {
  std::size_t column = 0;
  double intercept = 0, slope = 0;
  double gain = -1;  // the fall of the squared error; below 0 if no column varies
};

// The best line for each response, the first column winning ties. They share one pass over x, since
// reading a large table takes longer than fitting it.
std::vector<Line> best_lines(const Matrix& x, const std::vector<Response>& responses,
                             const Runtime& runtime);

}  // namespace multinst
