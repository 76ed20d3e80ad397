#include "tree/screen.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tree/gain_bound.h"
#include "tree/order.h"

#ifdef MULTINST_WIDE_SIMD
#include <immintrin.h>
#endif

namespace multinst {
namespace {

constexpr std::size_t kPanel = GainScreen::kPanel;
// Weights become integers that add up to this, so that their running sums are exact.
constexpr double kWhole = 0x1p30;
// Added to a divisor that rounding could otherwise bring to 0.
constexpr float kFloor = 2e-6F;
// With a rarer class than this the bound is too loose to help.
constexpr double kLeastShare = 0.01;
// AVX-512 picks from 32 numbers in one instruction, so up to 256 weights stay in registers.
constexpr std::size_t kPage = 32;
constexpr std::size_t kMostPages = 8;

template <int Width>
using Floats = typename VectorOf<float, Width>::type;
template <int Width>
using Ints = typename VectorOf<std::int32_t, Width>::type;

struct Bound {
  Bound(double q, std::size_t rows) : gain(q), tilt(static_cast<float>(0.5 - q)) {
    // Truncation moves at most this share of the weight, and a gain is made of three entropies.
    const double moved = 2 * static_cast<double>(rows) / kWhole;
    slack = static_cast<float>(3 * moved * (2 - std::log(moved)) + 2 * kFloor * gain.size());
  }

  GainBound<float> gain;
  float tilt;
  float slack;  // for all that rounding and kFloor can take off a bound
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
    for (int lane = 0; lane < Width; ++lane) found[lane] = weights[row_of(line[lane])];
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
      for (int lane = 0; lane < 16; ++lane) found[lane] = weights[row_of(line[lane])];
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
      Int left = Int{} - static_cast<std::int32_t>(kWhole / 2);
      Float most = {};
      for (std::size_t i = 0; i + 1 < rows; ++i) {
        Int entries = {};
        Int found = {};
        Steps<kWidth, Pages>::read(panel + i * kPanel + first, weights, entries, found);
        lead += found;
        left += found < 0 ? -found : found;
        // The left side has (1 + h) / 2 of the weight, and e / 2 more of class 1 than its share.
        const Float h = __builtin_convertvector(left, Float) * (2 * kUnit);
        const Float e =
            __builtin_convertvector(lead, Float) * kUnit + (bound.tilt * h + bound.tilt);
        // The same from the side that has more of class 1, by moving the sign bit.
        const Int sign = reinterpret_cast<Int>(e) & std::numeric_limits<std::int32_t>::min();
        const auto excess = reinterpret_cast<Float>(reinterpret_cast<Int>(e) ^ sign);
        const auto surplus = reinterpret_cast<Float>(reinterpret_cast<Int>(h) ^ sign);
        Float inverse = (1.0F + kFloor) - h * h;
        Steps<kWidth, Pages>::invert(inverse);
        Float gain;
        bound.gain.at(gain, excess, surplus, inverse);
        gain = entries < 0 ? gain : Float{};
        keep_max(most, gain);
      }
      store(out + first, most * 1.002F + bound.slack);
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

}  // namespace

GainScreen::GainScreen(const Table& x, const std::vector<std::size_t>& columns,
                       const Runtime& runtime)
    : rows_(x.rows()), count_(columns.size()), orders_(round_up(count_, kPanel) * rows_) {
  const auto sort_panels = [&](std::size_t begin, std::size_t end) {
    OrderWriter writer(rows_, runtime.simd());
    // Spare lanes visit each row once too, or their running sums could overflow. They have no cut.
    for (std::size_t i = count_; i < end * kPanel; ++i) {
      for (Row row = 0; row < rows_; ++row) orders_[start(i) + row * kPanel] = row;
    }
    for (std::size_t i = begin * kPanel; i < std::min(end * kPanel, count_); ++i) {
      writer.write<kPanel>(x.column(columns[i]), orders_.data() + start(i));
    }
  };
  runtime.parallel_ranges(round_up(count_, kPanel) / kPanel, kPanel * ColumnRanker::cost(rows_),
                          sort_panels);
}

GainScreen::Bounds GainScreen::bounds(const Targets& targets, const Tally& tally,
                                      const Runtime& runtime) const {
  const std::size_t panels = round_up(count_, kPanel) / kPanel;
  Bounds result{count_, AlignedVector<float>(panels * kPanel), AlignedVector<float>(panels)};
  const double q = targets.class_count == 2 ? tally.classes()[1] / tally.weight() : 0;
  if (std::min(q, 1 - q) < kLeastShare) {
    std::fill(result.columns.begin(), result.columns.end(), std::numeric_limits<float>::max());
    std::fill(result.panels.begin(), result.panels.end(), std::numeric_limits<float>::max());
    return result;
  }
  AlignedVector<std::int32_t> weights(round_up(rows_, kPage));
  const double unit = kWhole / tally.weight();
  for (std::size_t row = 0; row < rows_; ++row) {
    weights[row] =
        static_cast<std::int32_t>(targets.weights[row] * unit) * (2 * targets.classes[row] - 1);
  }
  std::fill(weights.data() + rows_, weights.data() + weights.size(), 0);
  const Bound bound(q, rows_);
  const std::size_t pages = weights.size() / kPage;
  const auto bound_panels = [&](std::size_t begin, std::size_t end) {
    for (std::size_t panel = begin; panel < end; ++panel) {
      float* out = result.columns.data() + panel * kPanel;
      bound_panel(pages, runtime.simd(), orders_.data() + start(panel * kPanel), rows_,
                  weights.data(), bound, out);
      float most = 0;
      for (std::size_t lane = 0; lane < kPanel; ++lane) most = std::max(most, out[lane]);
      result.panels[panel] = most;
    }
  };
  const double cell_cost = runtime.simd() == Simd::avx512 && pages <= kMostPages ? 0.15 : 0.5;
  runtime.parallel_ranges(panels, cell_cost * kPanel * rows_, bound_panels);
  return result;
}

std::size_t GainScreen::Bounds::highest() const {
  const std::size_t first =
      (std::max_element(panels.begin(), panels.end()) - panels.begin()) * kPanel;
  const float* all = columns.data();
  return std::max_element(all + first, all + std::min(first + kPanel, count)) - all;
}

std::vector<std::size_t> GainScreen::Bounds::reaching(double gain) const {
  std::vector<std::size_t> found;
  for (std::size_t panel = 0; panel < panels.size(); ++panel) {
    if (panels[panel] < gain) continue;
    for (std::size_t i = panel * kPanel; i < std::min((panel + 1) * kPanel, count); ++i) {
      if (columns[i] >= gain) found.push_back(i);
    }
  }
  return found;
}

RankedColumn GainScreen::rank(std::size_t index, Rank* ranks) const {
  return ranks_from_order<kPanel>(orders_.data() + start(index), rows_, ranks);
}

}  // namespace multinst
