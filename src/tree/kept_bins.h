// Bins that are carried from one node to the next. C4.5 mostly peels a few rows off a large node,
// and taking those out of the bins is far quicker than adding up the rest again.
#pragma once

#include <cstddef>
#include <vector>

#include "core/learner.h"
#include "tree/cuts.h"

namespace multinst {

// Rounds the weights up, by no more than a rounding error of their total, to multiples of a power
// of two. Every sum and difference of them is then exact, so a bin that loses its rows is empty.
void make_sums_exact(std::vector<double>& weights);

// For two classes and the columns with many ties. Sums of the weights must be exact.
class KeptBins {
 public:
  KeptBins(const RankedTable& ranked, const Targets& targets);

  // Works out the change to `node`, or decides to leave the bins for a later node. Then each
  // distinct column must be scanned once with its update(), on any thread.
  void move_to(const NodeSample& node);
  BinUpdate update(std::size_t index);

 private:
  void add_change(Row row, double sign);

  const Targets& targets_;
  std::vector<std::size_t> starts_;  // by distinct column, and one more; equal if it has no bins
  std::size_t least_rows_ = 0;
  std::vector<double> bins_;
  std::vector<Row> rows_;  // those in the bins
  std::vector<unsigned char> is_kept_;
  std::vector<Row> changed_rows_;
  NodeSample change_{Impurity::entropy};
  bool is_moving_ = false;
};

}  // namespace multinst
