// The best two-class stump of a tall table, found exactly at the cost of a histogram.
//
// Each column's sort order is divided into bins. The gain is convex in the two classes' weights on
// the left, so no cut inside a bin gains more than if all its rows of one class came first. Only
// the few bins where that could beat the best cut so far are then searched row by row.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/learner.h"
#include "tree/node.h"
#include "tree/ranks.h"

namespace multinst {

// Immutable.
class HistogramSearch {
 public:
  HistogramSearch(const Table& x, const std::vector<std::size_t>& columns, const Runtime& runtime);

  struct Found {
    std::size_t index;  // in `columns`
    Row below, above;   // the rows with the nearest values on either side
    Tally left, right;
  };

  // Ties go to the first column and its lowest cut. Nothing if no cut gains anything.
  std::optional<Found> best(const Targets& targets, const Runtime& runtime) const;

  RankedColumn rank(std::size_t index, Rank* ranks) const;

 private:
  class Scan;

  // Returns use(order), for the sort order of a column in whichever width it is stored.
  template <class Use>
  auto with_order(std::size_t index, Use use) const {
    return short_orders_.empty() ? use(orders_.data() + index * rows_)
                                 : use(short_orders_.data() + index * rows_);
  }

  void assign_bins(std::size_t index);

  std::size_t rows_;
  std::size_t count_;
  std::vector<std::size_t> starts_;  // of each bin in an order, and then the end
  // One of these is empty. The short entries take half the memory, and serve if the rows fit them.
  AlignedVector<std::uint16_t> short_orders_;
  AlignedVector<Row> orders_;
  // Panels of a few columns: for each row, its bin in each.
  AlignedVector<std::uint8_t> bins_;
  std::vector<std::uint8_t> has_cut_;  // by column and bin
};

}  // namespace multinst
