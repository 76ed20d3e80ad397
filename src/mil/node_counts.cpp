#include "mil/node_counts.h"

#include <cstddef>

namespace multinst {

Matrix count_at_nodes(const Trees& trees, const BagSet& bags, const Runtime& runtime) {
  check_columns(trees.columns, bags.table);
  Matrix counts(bags.count(), trees.columns.size());
  const double cost = 40.0 * trees.roots.size() * bags.offsets().back() / (bags.count() + 1.0);
  runtime.parallel_ranges(bags.count(), cost, [&](std::size_t begin, std::size_t end) {
    for (std::size_t bag = begin; bag < end; ++bag) {
      for (std::size_t row = bags.starts[bag]; row < bags.starts[bag] + bags.sizes[bag]; ++row) {
        for (const int root : trees.roots) {
          ++counts(bag, trees.descend(root, [&](int col) { return bags.table(row, col); }));
        }
      }
    }
  });
  // Children come after their parents, so going backwards adds up the leaves.
  for (std::size_t node = counts.cols; node-- > 0;) {
    if (trees.columns[node] == Trees::kLeaf) continue;
    const std::size_t child = trees.links[node];
    for (std::size_t bag = 0; bag < counts.rows; ++bag) {
      counts(bag, node) = counts(bag, child) + counts(bag, child + 1);
    }
  }
  return counts;
}

}  // namespace multinst
