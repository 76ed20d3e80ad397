// Which point is nearest, where the distance kernel alone says only how near.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "distance/pairwise.h"
#include "distance/points.h"
#include "runtime/runtime.h"
#include "runtime/simd.h"

namespace multinst {

// A distance and an index in one double, so that a plain minimum finds both. The index takes the
// low bits, and the distance is rounded to the eight digits that remain. Distances that differ only
// by rounding error, as equal ones do after scaling, thus tie, and the lower index wins.
class Match {
 public:
  static constexpr std::int64_t kIndices = std::int64_t{1} << 24;

  Match(double distance, std::size_t index) {
    std::memcpy(&bits_, &distance, sizeof bits_);
    bits_ = ((bits_ + kIndices / 2) & -kIndices) | static_cast<std::int64_t>(index);
  }
  explicit Match(double packed) { std::memcpy(&bits_, &packed, sizeof bits_); }

  std::size_t index() const { return bits_ & (kIndices - 1); }
  double distance() const {
    const std::int64_t bits = bits_ & -kIndices;
    double result = 0;
    std::memcpy(&result, &bits, sizeof result);
    return result;
  }
  bool operator<(const Match& other) const { return bits_ < other.bits_; }

 private:
  std::int64_t bits_ = 0;
};

// Throws unless a Match can number this many things.
void check_match_count(std::size_t count);

// Matches on one thread. Results are valid until the next search. Rows are counted from `begin`.
class Matcher {
 public:
  explicit Matcher(const Runtime& runtime) : runtime_(runtime) {}

  // Each column's nearest row, by squared distance.
  void match_columns(const Points& rows, const Panels& cols);
  // Each column's nearest row and each row's nearest column, by Manhattan distance.
  void match_both(const Points& rows, std::size_t begin, std::size_t end, const Panels& cols);

  Match of_column(std::size_t col) const { return Match(columns_[col]); }
  Match of_row(std::size_t row) const { return Match(rows_[row]); }

 private:
  template <Term kTerm, bool kBothWays>
  void search(const Points& rows, std::size_t begin, std::size_t end, const Panels& cols);

  const Runtime& runtime_;
  AlignedVector<double> columns_, rows_;
};

}  // namespace multinst
