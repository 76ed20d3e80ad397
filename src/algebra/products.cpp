#include "algebra/products.h"

namespace multinst {
namespace {

// Rows whose panels stay in the second-level cache while the columns stream past.
constexpr std::size_t kStrip = 48;

template <Term kTerm>
struct AddStrip {
  template <int Lanes>
  MULTINST_INLINE static void run(const Packed& rows, std::size_t begin, const Packed& cols,
                                  const Destination& destination) {
    // Only AVX-512 has the registers for three panels at once.
    constexpr int kPanels = Lanes == 8 ? 3 : 1;
    const std::size_t end = std::min(round_up(rows.count(), kMaxLanes), begin + kStrip);
    const bool lower = &rows == &cols;
    for (std::size_t j = 0; j < cols.count() && !(lower && j >= end); j += Lanes) {
      std::size_t i = lower ? std::max(begin, j - j % kMaxLanes) : begin;
      for (; i + kPanels * kMaxLanes <= end; i += kPanels * kMaxLanes) {
        add_tile<Lanes, kPanels * kMaxLanes / Lanes>(rows, i, cols, j, destination);
      }
      for (; i < end; i += kMaxLanes)
        add_tile<Lanes, kMaxLanes / Lanes>(rows, i, cols, j, destination);
    }
  }

  // `Height` vectors of rows by `Lanes` columns.
  template <int Lanes, int Height>
  MULTINST_INLINE static void add_tile(const Packed& rows, std::size_t i, const Packed& cols,
                                       std::size_t j, const Destination& destination) {
    const std::size_t depth = rows.depth();
    const double *left = rows.point(i), *right = cols.point(j);
    Vec<Lanes> sums[Lanes][Height] = {};
    for (std::size_t k = 0; k < depth * kMaxLanes; k += kMaxLanes) {
      Vec<Lanes> own[Height];
      MULTINST_UNROLL
      for (int v = 0; v < Height; ++v) load(own[v], left + panel_position(v * Lanes, depth) + k);
      MULTINST_UNROLL
      for (int c = 0; c < Lanes; ++c) {
        MULTINST_UNROLL
        for (int v = 0; v < Height; ++v) add_term<kTerm>(sums[c][v], right[k + c], own[v]);
      }
    }
    double tile[Lanes * Height * Lanes];
    store_tile(tile, Height * Lanes, sums);
    const std::size_t height = std::min<std::size_t>(Height * Lanes, rows.count() - i);
    const double factor = destination.factor;
    for (std::size_t c = 0; c < std::min<std::size_t>(Lanes, cols.count() - j); ++c) {
      const double* from = tile + c * Height * Lanes;
      double* to = destination.out + (j + c) * destination.stride + i;
      std::size_t r = 0;
      for (Vec<Lanes> sum, more; r + Lanes <= height; r += Lanes) {
        load(sum, to + r);
        load(more, from + r);
        sum += factor * more;
        store(to + r, sum);
      }
      for (; r < height; ++r) to[r] += factor * from[r];
    }
  }
};

}  // namespace

void add_sums(const Packed& rows, const Packed& cols, const Destination& destination,
              const Runtime& runtime) {
  const std::size_t strips = round_up(rows.count(), kStrip) / kStrip;
  const double cost = 0.012 * static_cast<double>(kStrip * cols.count() * rows.depth());
  runtime.parallel_ranges(strips, cost, [&](std::size_t begin, std::size_t end) {
    for (std::size_t strip = begin; strip < end; ++strip) {
      // From the bottom, so that the short strips of a triangle come last.
      const std::size_t first = (strips - 1 - strip) * kStrip;
      if (destination.term == Term::squared) {
        dispatch<AddStrip<Term::squared>>(runtime.simd(), rows, first, cols, destination);
      } else {
        dispatch<AddStrip<Term::product>>(runtime.simd(), rows, first, cols, destination);
      }
    }
  });
}

Matrix copy_rows(const Matrix& x, const std::vector<std::size_t>& rows) {
  Matrix result(rows.size(), x.cols);
  for (std::size_t col = 0; col < x.cols; ++col) {
    for (std::size_t i = 0; i < rows.size(); ++i) result(i, col) = x(rows[i], col);
  }
  return result;
}

void mirror(Matrix& square, const Runtime& runtime) {
  const std::size_t size = square.rows;
  const std::size_t strips = round_up(size, kStrip) / kStrip;
  runtime.parallel_ranges(strips, 0.5 * kStrip * size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin * kStrip; first < end * kStrip; first += kStrip) {
      const std::size_t last = std::min(size, first + kStrip);
      for (std::size_t j = 0; j < last; ++j) {
        for (std::size_t i = std::max(first, j + 1); i < last; ++i) square(j, i) = square(i, j);
      }
    }
  });
}

Matrix multiply(const Table& a, const Table& b, const Runtime& runtime) {
  Matrix result(a.rows(), b.cols());
  const auto transposed = [&](std::size_t j, std::size_t k) { return b(k, j); };
  add_product(a.rows(), b.cols(), a.cols(), a, transposed, {result.values.data(), result.rows},
              runtime);
  return result;
}

Matrix cross_product(const Table& x, const Runtime& runtime) {
  Matrix result(x.cols(), x.cols());
  const auto transposed = [&](std::size_t j, std::size_t k) { return x(k, j); };
  add_gram(x.cols(), x.rows(), transposed, {result.values.data(), result.rows}, runtime);
  mirror(result, runtime);
  return result;
}

}  // namespace multinst
