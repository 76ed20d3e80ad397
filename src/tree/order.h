// A column's sort order, as its rows from the least value up. The top bit of an entry is set if the
// next value is greater, so that a cut lies after it. Entries may lie `Stride` apart.
#pragma once

#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#include "tree/ranks.h"

namespace multinst {

template <class Entry>
constexpr Entry kCutBit = std::numeric_limits<Entry>::max() / 2 + 1;

template <class Entry>
constexpr Row row_of(Entry entry) {
  return entry & (kCutBit<Entry> - 1);
}

// Writes one column after another. Not thread-safe.
class OrderWriter {
 public:
  OrderWriter(std::size_t rows, Simd simd) : ranker_(rows, simd), ranks_(rows) {}

  template <std::size_t Stride, class Entry>
  void write(const double* values, Entry* order) {
    const std::size_t rows = ranks_.size();
    const RankedColumn column = ranker_.rank(values, ranks_.data());
    if (column.levels == rows) {
      for (Row row = 0; row < rows; ++row) order[column.ranks[row] * Stride] = row | kCutBit<Entry>;
      return;
    }
    ends_.assign(column.levels, 0);
    for (Row row = 0; row < rows; ++row) ++ends_[column.ranks[row]];
    Row sum = 0;
    for (Row& end : ends_) sum += std::exchange(end, sum);
    // Tied neighbours land far apart, and so in different bins, where their sums can overlap.
    constexpr Row kTurns = 31;
    for (Row first = 0; first < kTurns; ++first) {
      for (Row row = first; row < rows; row += kTurns) {
        order[ends_[column.ranks[row]]++ * Stride] = row;
      }
    }
    for (const Row end : ends_) order[(end - 1) * Stride] |= kCutBit<Entry>;
  }

 private:
  ColumnRanker ranker_;
  std::vector<Rank> ranks_;
  std::vector<Row> ends_;
};

template <std::size_t Stride, class Entry>
RankedColumn ranks_from_order(const Entry* order, std::size_t rows, Rank* ranks) {
  Rank level = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    ranks[row_of(order[i * Stride])] = level;
    level += order[i * Stride] / kCutBit<Entry>;
  }
  return {ranks, level};
}

}  // namespace multinst
