#include "distance/pairwise.h"

#include <algorithm>
#include <vector>

#include "distance/tile.h"

namespace multinst {
namespace {

struct StoreSink {
  MULTINST_INLINE void start_strip(std::size_t, std::size_t) {}

  template <class Tile>
  MULTINST_INLINE void take(std::size_t col, const Tile& sums) {
    store_tile(out + col, stride, sums);
  }

  template <int Lanes>
  MULTINST_INLINE void finish_strip(std::size_t, std::size_t rows) {
    out += rows * stride;
  }

  double* out;
  std::size_t stride;
};

}  // namespace

void pairwise_rows(const Points& rows, std::size_t begin, std::size_t end, const Panels& cols,
                   Term term, double* out, std::size_t stride, Simd simd) {
  const StoreSink sink{out, stride};
  switch (term) {
    case Term::squared:
      return dispatch<Sweep<Term::squared>>(simd, rows, begin, end, cols, sink);
    case Term::absolute:
      return dispatch<Sweep<Term::absolute>>(simd, rows, begin, end, cols, sink);
    case Term::product:
      return dispatch<Sweep<Term::product>>(simd, rows, begin, end, cols, sink);
  }
}

// The result is column-major, so its rows take the kernel's lanes.
Matrix pairwise(const Points& rows, const Points& cols, Term term, const Runtime& runtime) {
  // A block of panels should stay in the second-level cache while the other points stream past.
  const std::size_t fitting = 49152 / std::max<std::size_t>(1, rows.features()) / 32 * 32;
  const std::size_t block = std::clamp<std::size_t>(fitting, 32, 128);
  const bool symmetric = &rows == &cols;
  Matrix result(rows.count(), cols.count());
  const std::size_t row_blocks = round_up(rows.count(), block) / block;
  // With few rows the columns are split too, or there would be nothing for a second thread.
  const std::size_t span = row_blocks < 8 ? std::max<std::size_t>(block, 64) : 2048;
  const std::size_t col_blocks = round_up(cols.count(), span) / span;
  const double cost = static_cast<double>(block * std::min(span, cols.count())) *
                      (1.0 + static_cast<double>(rows.features()) / 50);
  runtime.parallel_ranges(row_blocks * col_blocks, cost, [&](std::size_t from, std::size_t to) {
    AlignedVector<double> sums(kTileRows * block);
    for (std::size_t task = from; task < to; ++task) {
      const std::size_t begin = task % row_blocks * block;
      const std::size_t end = std::min(rows.count(), begin + block);
      const std::size_t first = task / row_blocks * span;
      const std::size_t last = std::min({cols.count(), first + span, symmetric ? end : SIZE_MAX});
      if (first >= last) continue;
      const Panels panels(rows, begin, end);
      for (std::size_t col = first; col < last; col += kTileRows) {
        const std::size_t strip = std::min(kTileRows, last - col);
        pairwise_rows(cols, col, col + strip, panels, term, sums.data(), block, runtime.simd());
        for (std::size_t r = 0; r < strip; ++r) {
          const double* found = sums.data() + r * block;
          std::copy_n(found, end - begin, result.column(col + r) + begin);
          if (!symmetric || col + r >= begin) continue;
          for (std::size_t row = begin; row < end; ++row) result(col + r, row) = found[row - begin];
        }
      }
    }
  });
  return result;
}

}  // namespace multinst
