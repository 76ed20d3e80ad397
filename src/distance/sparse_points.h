// Sums over features for pairs of sparse points. Two points take time only for the features that
// both have, which an inverted index finds.
#pragma once

#include <cstddef>
#include <vector>

#include "algebra/panel.h"
#include "distance/runs.h"
#include "runtime/runtime.h"
#include "runtime/simd.h"
#include "sparse/matrix.h"

namespace multinst {

// Consecutive bags, with a list of the points that have each feature.
struct IndexedRun : Run {
  std::size_t padded_points() const { return round_up(points(), kMaxLanes); }

  std::vector<int> features;  // those that occur
  SparseMatrix lists;         // a row for each of `features`, and a column for each point
};

// The instances of some bags, bag after bag. Immutable.
struct PackedSparseBags {
  PackedSparseBags(const SparseBags& bags, const Runtime& runtime);

  std::size_t count() const { return offsets.size() - 1; }
  std::size_t features() const { return points.cols; }

  SparseMatrix points;
  std::vector<std::size_t> offsets;  // bag b holds points offsets[b] to offsets[b + 1] - 1
  std::vector<IndexedRun> runs;
};

// The sum of `term` between two points, feature by feature. For Term::squared or Term::absolute.
double exact_sum(const SparseView& x, std::size_t i, const SparseView& y, std::size_t j, Term term);

// The sum of `term` between each point and the origin, followed by kMaxLanes zeros.
std::vector<double> sums_to_origin(const SparseView& x, Term term);

// Compares points with one run at a time, on one thread. The sum between points a and b is
// origin(a) + origin(b) - 2 overlap(a, b). For Term::squared the overlap is the dot product.
class Overlaps {
 public:
  Overlaps(std::size_t features, Term term) : term_(term), list_of_feature_(features, -1) {}

  // The run must outlive the next call.
  void use_run(const IndexedRun& run);

  // Adds the overlap of a row of x with each point of the run to `out`.
  void add(const SparseView& x, std::size_t row, double* out) const;

 private:
  Term term_;
  const IndexedRun* run_ = nullptr;
  std::vector<int> list_of_feature_;  // a row of the run's `lists`, or -1
};

}  // namespace multinst
