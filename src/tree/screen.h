// Upper bounds on the entropy gain of every column at once, so that a stump need search only the
// few columns that might win. Boosting on a wide table spends nearly all its time here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/learner.h"
#include "tree/node.h"
#include "tree/ranks.h"

namespace multinst {

// Keeps the sort orders of some columns, of at most 32,768 rows, in panels of kPanel: a panel holds
// the row with the least value in each of its columns side by side, then the next rows, and so on.
// Immutable.
class GainScreen {
 public:
  static constexpr std::size_t kPanel = 16;

  GainScreen(const Table& x, const std::vector<std::size_t>& columns, const Runtime& runtime);

  // For each column, a number that no cut's gain per unit of weight exceeds.
  struct Bounds {
    std::size_t highest() const;
    std::vector<std::size_t> reaching(double gain) const;

    std::size_t count;
    AlignedVector<float> columns;
    AlignedVector<float> panels;  // the highest in each
  };

  // `tally` is that of all the rows. Only two classes have useful bounds.
  Bounds bounds(const Targets& targets, const Tally& tally, const Runtime& runtime) const;

  // Recovers the ranks of a column from its order.
  RankedColumn rank(std::size_t index, Rank* ranks) const;

 private:
  std::size_t start(std::size_t index) const {
    return index / kPanel * kPanel * rows_ + index % kPanel;
  }

  std::size_t rows_;
  std::size_t count_;
  AlignedVector<std::uint16_t> orders_;  // see tree/order.h
};

}  // namespace multinst
