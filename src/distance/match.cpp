#include "distance/match.h"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "distance/tile.h"

namespace multinst {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::int64_t kLaneNumbers[kMaxLanes] = {0, 1, 2, 3, 4, 5, 6, 7};

// The padding of the columns repeats the last one under higher indices, so it never wins.
template <bool kBothWays>
struct MatchSink {
  MULTINST_INLINE void start_strip(std::size_t row, std::size_t) {
    strip = static_cast<std::int64_t>(row - first_row);
    if constexpr (kBothWays) std::fill_n(lanes, kTileRows * kMaxLanes, kInfinity);
  }

  template <class V, class Bits>
  MULTINST_INLINE static void keep(double* best, const Bits& match) {
    V known;
    load(known, best);
    keep_min(known, reinterpret_cast<V>(match));
    store(best, known);
  }

  template <class V, int Rows, int Width>
  MULTINST_INLINE void take(std::size_t first_col, const V (&sums)[Rows][Width]) {
    constexpr int kLanes = sizeof(V) / sizeof(double);
    using Bits = IntVec<kLanes>;
    Bits lane;
    load(lane, kLaneNumbers);
    MULTINST_UNROLL
    for (int v = 0; v < Width; ++v) {
      const std::int64_t col = static_cast<std::int64_t>(first_col) + v * kLanes;
      MULTINST_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const Bits rounded =
            (reinterpret_cast<Bits>(sums[r][v]) + Match::kIndices / 2) & -Match::kIndices;
        keep<V>(of_columns + col, rounded | (strip + r));
        if constexpr (kBothWays) keep<V>(lanes + r * kMaxLanes, rounded | (lane + col));
      }
    }
  }

  template <int Lanes>
  MULTINST_INLINE void finish_strip(std::size_t, [[maybe_unused]] std::size_t rows) {
    if constexpr (kBothWays) {
      for (std::size_t r = 0; r < rows; ++r) {
        double least = lanes[r * kMaxLanes];
        MULTINST_UNROLL
        for (int lane = 1; lane < Lanes; ++lane) keep_min(least, lanes[r * kMaxLanes + lane]);
        of_rows[strip + r] = least;
      }
    }
  }

  double* of_columns;
  double* of_rows;
  std::size_t first_row;
  std::int64_t strip = 0;
  double lanes[kTileRows * kMaxLanes] = {};
};

}  // namespace

void check_match_count(std::size_t count) {
  if (count + kMaxLanes > static_cast<std::size_t>(Match::kIndices)) {
    throw std::length_error("The nearest of more than 16 million bags or instances was asked for.");
  }
}

template <Term kTerm, bool kBothWays>
void Matcher::search(const Points& rows, std::size_t begin, std::size_t end, const Panels& cols) {
  check_match_count(std::max(end - begin, cols.count()));
  // Infinity has index 0, which is what a point gets if all its distances overflow.
  columns_.resize(std::max(columns_.size(), cols.padded_count()));
  std::fill_n(columns_.data(), cols.padded_count(), kInfinity);
  if (kBothWays) rows_.resize(std::max(rows_.size(), end - begin));
  const MatchSink<kBothWays> sink{columns_.data(), rows_.data(), begin};
  const std::size_t step = rows_between_polls(cols);
  for (std::size_t row = begin; row < end; row += step) {
    if (row > begin) runtime_.poll();
    dispatch<Sweep<kTerm>>(runtime_.simd(), rows, row, std::min(end, row + step), cols, sink);
  }
}

void Matcher::match_columns(const Points& rows, const Panels& cols) {
  search<Term::squared, false>(rows, 0, rows.count(), cols);
}

void Matcher::match_both(const Points& rows, std::size_t begin, std::size_t end,
                         const Panels& cols) {
  search<Term::absolute, true>(rows, begin, end, cols);
}

}  // namespace multinst
