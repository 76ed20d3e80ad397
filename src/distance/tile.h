// The distance kernel: a register tile of row points against packed column points, with one lane
// per pair. What becomes of the sums is up to a sink, which is fused into the loop.
//
// Differences are squared directly. The usual |a|^2 + |b|^2 - 2ab is faster by a third, but it
// cancels on data far from the origin and makes duplicates unequal.
#pragma once

#include <algorithm>
#include <cstddef>

#include "algebra/panel.h"
#include "distance/pairwise.h"
#include "distance/points.h"
#include "runtime/simd.h"

namespace multinst {

constexpr std::size_t kTileRows = 4;

// How many rows take a few milliseconds against these columns.
inline std::size_t rows_between_polls(const Panels& cols) {
  return round_up(1 + 100000000 / (cols.padded_count() * (cols.features() + 1)), kTileRows);
}

// Everything arrives by value. The sink's stores could alias a Points or Panels, whose fields would
// then be read again for every tile, and with few features a tile is over in some 70 cycles.
template <int Lanes, int Rows, int Width, Term kTerm, class Sink>
MULTINST_INLINE void sum_tile(const double* row, const double* panel, std::size_t features,
                              std::size_t col, Sink& sink) {
  Vec<Lanes> sums[Rows][Width];
  MULTINST_UNROLL
  for (int r = 0; r < Rows; ++r) {
    MULTINST_UNROLL
    for (int v = 0; v < Width; ++v) sums[r][v] = Vec<Lanes>{};
  }
  for (const double* end = row + features; row != end; ++row, panel += kMaxLanes) {
    Vec<Lanes> values[Width];
    MULTINST_UNROLL
    for (int v = 0; v < Width; ++v) load(values[v], panel + panel_position(v * Lanes, features));
    MULTINST_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const double value = row[r * features];
      MULTINST_UNROLL
      for (int v = 0; v < Width; ++v) add_term<kTerm>(sums[r][v], value, values[v]);
    }
  }
  sink.take(col, sums);
}

template <int Lanes, int Rows, Term kTerm, class Sink>
MULTINST_INLINE void sum_strip(const Points& rows, std::size_t row, const Panels& cols,
                               Sink& sink) {
  // 16 sums fit the 32 registers of AVX-512, and 8 the 16 of the other paths.
  constexpr int kWidth = Lanes == 8 || Rows == 1 ? 4 : 2;
  const std::size_t count = cols.padded_count();
  const std::size_t features = cols.features();
  const double* strip = rows.point(row);
  const double* panels = cols.point(0);
  sink.start_strip(row, Rows);
  std::size_t col = 0;
  for (; col + kWidth * Lanes <= count; col += kWidth * Lanes) {
    const double* panel = panels + panel_position(col, features);
    sum_tile<Lanes, Rows, kWidth, kTerm>(strip, panel, features, col, sink);
  }
  for (; col < count; col += Lanes) {
    const double* panel = panels + panel_position(col, features);
    sum_tile<Lanes, Rows, 1, kTerm>(strip, panel, features, col, sink);
  }
  sink.template finish_strip<Lanes>(row, Rows);
}

// A sink has, all MULTINST_INLINE:
//   start_strip(row, rows)          before the at most kTileRows points from `row` on
//   take(col, sums[rows][vectors])  their sums with the column points from `col` on
//   finish_strip<Lanes>(row, rows)  after them
// It is passed by value, so that its pointers can stay in registers.
template <Term kTerm>
struct Sweep {
  template <int Lanes, class Sink>
  MULTINST_INLINE static void run(const Points& rows, std::size_t begin, std::size_t end,
                                  const Panels& cols, Sink sink) {
    std::size_t row = begin;
    for (; row + kTileRows <= end; row += kTileRows) {
      sum_strip<Lanes, kTileRows, kTerm>(rows, row, cols, sink);
    }
    for (; row < end; ++row) sum_strip<Lanes, 1, kTerm>(rows, row, cols, sink);
  }
};

}  // namespace multinst
