// A tree cares only about the order of a column's values, so each column is ranked once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/table.h"
#include "runtime/runtime.h"
#include "runtime/simd.h"

namespace multinst {

using Row = std::uint32_t;
using Rank = std::uint32_t;

// A view of each row's rank among the column's `levels` distinct values, from 0.
struct RankedColumn {
  const Rank* ranks;
  std::size_t levels;
  std::optional<Rank> crowded{};  // a rank known to hold most rows, as 0 does in sparse data
};

// Ranks one column after another in buffers of its own. Not thread-safe.
class ColumnRanker {
 public:
  ColumnRanker(std::size_t rows, Simd simd);

  // Rough nanoseconds for one column.
  static double cost(std::size_t rows) { return rows * (rows <= kMostCounted ? 3.0 : 10.0); }

  RankedColumn rank(const double* values, Rank* ranks);

 private:
  struct Item {
    std::uint64_t key;
    Row row;
  };

  // Up to here, comparing every pair of values in vectors is quicker than sorting.
  static constexpr std::size_t kMostCounted = 400;

  std::size_t rank_by_counting(const double* values, Rank* ranks);
  std::size_t rank_by_sorting(const double* values, Rank* ranks);
  void sort(Item* items, std::size_t count, std::size_t first_bucket);

  std::size_t rows_;
  Simd simd_;
  AlignedVector<double> padded_;
  AlignedVector<std::int64_t> smaller_;
  AlignedVector<Item> items_, spare_;
  std::vector<Row> buckets_;
};

// The table must outlive it. Immutable.
class RankedTable {
 public:
  RankedTable(const Table& x, const Runtime& runtime);
  RankedTable(const RankedTable&) = delete;
  RankedTable& operator=(const RankedTable&) = delete;

  const Table& table() const { return x_; }
  const DistinctColumns& distinct() const { return distinct_; }

  RankedColumn column(std::size_t col) const { return columns_[distinct_.index[col]]; }

 private:
  const Table& x_;
  DistinctColumns distinct_;
  AlignedVector<Rank> ranks_;
  std::vector<RankedColumn> columns_;  // views of `ranks_`
};

}  // namespace multinst
