#include "tree/grow.h"

#include <string>

namespace multinst {

bool may_deepen(int depth, const Runtime& runtime) {
  if (depth < kMostDepth) return true;
  runtime.warn("A tree was cut off at depth " + std::to_string(kMostDepth) + ".");
  return false;
}

std::pair<RowRange, RowRange> Draft::send(int node, RowRange rows) const {
  const double* values = x_.column(tree_.columns[node]);
  const double threshold = tree_.thresholds[node];
  Row* middle = partition_rows(rows, [&](Row row) { return values[row] <= threshold; });
  return {{rows.first, middle}, {middle, rows.last}};
}

void Draft::replace(int node, int descendant) {
  tree_.columns[node] = tree_.columns[descendant];
  tree_.thresholds[node] = tree_.thresholds[descendant];
  tree_.links[node] = tree_.links[descendant];
}

Trees Draft::finish(RowRange rows) const {
  Trees finished;
  copy(kRoot, rows, Tally(), finished, finished.add_root());
  return finished;
}

void Draft::copy(int node, RowRange rows, const Tally& parent, Trees& to, int to_node) const {
  if (rows.size() == 0) {
    to.set_leaf(to_node, parent);
    to.weights.back() = 0;
    return;
  }
  const Tally own = tally(rows);
  if (is_leaf(node)) {
    to.set_leaf(to_node, own);
    return;
  }
  const auto [left, right] = send(node, rows);
  const int child = to.split(to_node, tree_.columns[node], tree_.thresholds[node]);
  copy(first_child(node), left, own, to, child);
  copy(first_child(node) + 1, right, own, to, child + 1);
}

}  // namespace multinst
