#include "tree/screen.h"

#include <algorithm>
#include <cmath>
#include <limits>

#ifdef MULTINST_WIDE_SIMD
#include <immintrin.h>
#endif

namespace multinst {
namespace {

constexpr std::size_t kPanel = GainScreen::kPanel;
constexpr std::uint16_t kCutBit = 0x8000;
// Weights become integers that add up to this, so that their running sums are exact.
constexpr double kWhole = 0x1p30;
// Added to s (1 - s) below, which rounding could otherwise bring to 0.
constexpr float kFloor = 1e-6F;
// With a rarer class than this the bound is too loose to help.
constexpr double kLeastShare = 1e-3;
// AVX-512 picks from 32 numbers in one instruction, so up to 256 weights stay in registers.
constexpr std::size_t kPage = 32;
constexpr std::size_t kMostPages = 8;

template <int Width>
using Floats = typename VectorOf<float, Width>::type;
template <int Width>
using Ints = typename VectorOf<std::int32_t, Width>::type;

// A cut's gain is the mean over its two sides of KL(q + d, q), where q is the node's positive share
// and q + d the side's. That divergence is at most d^2 (g0 + g1 d + g2 d^2): g0 and g1 are Taylor's
// coefficients, and the remainder is convex in d, so g2 is its value for one of the two pure sides.
// With s the share of the weight that lies left, e = s d_left, m = s (1 - s) and t = e / m,
//   gain <= e t (g0 + g1 (1 - 2 s) t + g2 (1 - 3 m) t^2),
// which needs no logarithm and is seldom more than a few percent too high.
struct Bound {
  explicit Bound(double q) : tilt(static_cast<float>(1 - 2 * q)) {
    const double first = 1 / (2 * q * (1 - q));
    const double second = (1 / ((1 - q) * (1 - q)) - 1 / (q * q)) / 6;
    const auto remainder = [&](double d, double divergence) {
      return (divergence / (d * d) - first - second * d) / (d * d);
    };
    const double third = std::max(remainder(1 - q, -std::log(q)), remainder(-q, -std::log1p(-q)));
    // The kernel works with 2 e and 2 t.
    g0 = static_cast<float>(first / 4);
    g1 = static_cast<float>(second / 8);
    g2 = static_cast<float>(third / 16);
    rounding = 8 * kFloor * (first + std::abs(second) + third);
  }

  float tilt;
  float g0, g1, g2;
  double rounding;  // the most that kFloor and single precision take off a bound
};

// The steps that have an instruction of their own in AVX-512 or AVX2 but none in vector types.
// `Pages` is the number of pages of weights, or 0 for too many.
template <int Width, int Pages>
struct Steps {
  // Reads a line of a panel: each entry with its cut bit as the sign, and its row's weight.
  MULTINST_INLINE static void read(const std::uint16_t* line, const std::int32_t* weights,
                                   Ints<Width>& entries, Ints<Width>& found) {
    typename VectorOf<std::int16_t, Width>::type narrow;
    load(narrow, line);
    entries = __builtin_convertvector(narrow, Ints<Width>);
    MULTINST_UNROLL
    for (int lane = 0; lane < Width; ++lane) found[lane] = weights[line[lane] & (kCutBit - 1)];
  }

  MULTINST_INLINE static void invert(Floats<Width>& x) { x = 1.0F / x; }
};

#ifdef MULTINST_WIDE_SIMD
template <int Pages>
struct Steps<16, Pages> {
  template <int First, int Count>
  __attribute__((target("avx512f"), always_inline)) static __m512i pick(
      const __m512i& rows, const std::int32_t* weights) {
    if constexpr (Count == 1) {
      const std::int32_t* page = weights + First * kPage;
      return _mm512_permutex2var_epi32(_mm512_load_si512(page), rows, _mm512_load_si512(page + 16));
    } else {
      constexpr int kHalf = Count > 4 ? 4 : Count > 2 ? 2 : 1;
      const __mmask16 upper = _mm512_test_epi32_mask(rows, _mm512_set1_epi32(kHalf * kPage));
      return _mm512_mask_blend_epi32(upper, pick<First, kHalf>(rows, weights),
                                     pick<First + kHalf, Count - kHalf>(rows, weights));
    }
  }

  __attribute__((target("avx512f"))) static void read(const std::uint16_t* line,
                                                      const std::int32_t* weights,
                                                      Ints<16>& entries, Ints<16>& found) {
    __m256i narrow;
    load(narrow, line);
    const __m512i rows = _mm512_maskz_cvtepi16_epi32(0xFFFF, narrow);
    load(entries, &rows);
    if constexpr (Pages > 0) {
      const __m512i picked = pick<0, Pages>(rows, weights);
      load(found, &picked);
    } else {
      MULTINST_UNROLL
      for (int lane = 0; lane < 16; ++lane) found[lane] = weights[line[lane] & (kCutBit - 1)];
    }
  }

  // Good to 14 bits.
  __attribute__((target("avx512f"))) static void invert(Floats<16>& x) {
    x = _mm512_maskz_rcp14_ps(0xFFFF, x);
  }
};
#endif

// `weights` are negative for class 0. Writes a bound for each column of the panel.
template <int Pages>
struct BoundPanel {
  template <int Lanes>
  MULTINST_INLINE static void run(const std::uint16_t* panel, std::size_t rows,
                                  const std::int32_t* weights, const Bound& bound, float* out) {
    constexpr int kWidth = 2 * Lanes;
    using Float = Floats<kWidth>;
    using Int = Ints<kWidth>;
    constexpr auto kUnit = static_cast<float>(1 / kWhole);
    for (std::size_t first = 0; first < kPanel; first += kWidth) {
      Int lead = {};
      Int left = {};
      Float most = {};
      for (std::size_t i = 0; i + 1 < rows; ++i) {
        Int entries = {};
        Int found = {};
        Steps<kWidth, Pages>::read(panel + i * kPanel + first, weights, entries, found);
        lead += found;
        left += found < 0 ? -found : found;
        const Float s = __builtin_convertvector(left, Float) * kUnit;
        const Float e = __builtin_convertvector(lead, Float) * kUnit + bound.tilt * s;
        const Float m = s * (1.0F - s) + kFloor;
        Float t = m;
        Steps<kWidth, Pages>::invert(t);
        t *= e;
        const Float linear = bound.g1 - 2 * bound.g1 * s;
        const Float square = bound.g2 - 3 * bound.g2 * m;
        Float gain = e * t * (bound.g0 + t * (linear + t * square));
        gain = entries < 0 ? gain : Float{};
        keep_max(most, gain);
      }
      store(out + first, most);
    }
  }
};

template <int Pages = kMostPages, class... Args>
void bound_panel(std::size_t pages, Simd simd, const Args&... args) {
  if constexpr (Pages > 0) {
    if (pages != Pages) return bound_panel<Pages - 1>(pages, simd, args...);
  }
  dispatch<BoundPanel<Pages>>(simd, args...);
}

// Writes one column's entries, kPanel apart. `ends` is scratch.
void write_order(RankedColumn column, std::size_t rows, std::vector<Row>& ends,
                 std::uint16_t* order) {
  if (column.levels == rows) {
    for (Row row = 0; row < rows; ++row) order[column.ranks[row] * kPanel] = row | kCutBit;
    return;
  }
  ends.assign(column.levels, 0);
  for (Row row = 0; row < rows; ++row) ++ends[column.ranks[row]];
  Row sum = 0;
  for (Row& end : ends) sum += std::exchange(end, sum);
  for (Row row = 0; row < rows; ++row) order[ends[column.ranks[row]]++ * kPanel] = row;
  for (const Row end : ends) order[(end - 1) * kPanel] |= kCutBit;
}

}  // namespace

GainScreen::GainScreen(const Table& x, const std::vector<std::size_t>& columns,
                       const Runtime& runtime)
    : rows_(x.rows()), count_(columns.size()), orders_(round_up(count_, kPanel) * rows_) {
  const auto sort_panels = [&](std::size_t begin, std::size_t end) {
    ColumnRanker ranker(rows_, runtime.simd());
    std::vector<Rank> ranks(rows_);
    std::vector<Row> ends;
    std::fill(orders_.data() + start(begin * kPanel), orders_.data() + start(end * kPanel), 0);
    for (std::size_t i = begin * kPanel; i < std::min(end * kPanel, count_); ++i) {
      const RankedColumn column = ranker.rank(x.column(columns[i]), ranks.data());
      write_order(column, rows_, ends, orders_.data() + start(i));
    }
  };
  runtime.parallel_ranges(round_up(count_, kPanel) / kPanel, kPanel * ColumnRanker::cost(rows_),
                          sort_panels);
}

std::vector<float> GainScreen::bounds(const Sample& sample, const Tally& tally,
                                      const Runtime& runtime) const {
  const double q = sample.class_count == 2 ? tally.classes()[1] / tally.weight() : 0;
  if (std::min(q, 1 - q) < kLeastShare) {
    std::vector<float> unbounded(count_, std::numeric_limits<float>::infinity());
    return unbounded;
  }
  AlignedVector<std::int32_t> weights(round_up(rows_, kPage));
  const double unit = kWhole / tally.weight();
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const double sign = row < rows_ ? 2 * sample.classes[row] - 1 : 0;
    weights[row] = row < rows_ ? static_cast<std::int32_t>(sign * sample.weights[row] * unit) : 0;
  }
  const Bound bound(q);
  // Truncation moves at most this share of the weight, and a gain is made of three entropies.
  const double moved = 2 * static_cast<double>(rows_) / kWhole;
  const auto slack = static_cast<float>(bound.rounding + 3 * moved * (2 - std::log(moved)));
  const std::size_t pages = weights.size() / kPage;
  std::vector<float> result(round_up(count_, kPanel));
  const auto bound_panels = [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin * kPanel; first < end * kPanel; first += kPanel) {
      float* out = result.data() + first;
      bound_panel(pages, runtime.simd(), orders_.data() + start(first), rows_, weights.data(),
                  bound, out);
      for (std::size_t lane = 0; lane < kPanel; ++lane) out[lane] = out[lane] * 1.001F + slack;
    }
  };
  const double cell_cost = runtime.simd() == Simd::avx512 && pages <= kMostPages ? 0.12 : 0.4;
  runtime.parallel_ranges(result.size() / kPanel, cell_cost * kPanel * rows_, bound_panels);
  result.resize(count_);
  return result;
}

RankedColumn GainScreen::rank(std::size_t index, Rank* ranks) const {
  const std::uint16_t* order = orders_.data() + start(index);
  Rank level = 0;
  for (std::size_t i = 0; i < rows_; ++i) {
    ranks[order[i * kPanel] & (kCutBit - 1)] = level;
    level += order[i * kPanel] / kCutBit;
  }
  return {ranks, level};
}

}  // namespace multinst
