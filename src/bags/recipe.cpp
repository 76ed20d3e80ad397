#include "bags/recipe.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <limits>
#include <stdexcept>

#include "core/rows.h"

namespace multinst {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The vector from `first` on, filled up with missing values.
template <int Lanes>
MULTINST_INLINE void load_padded(Vec<Lanes>& x, const double* values, std::size_t first,
                                 std::size_t count) {
  if (first + Lanes <= count) return load(x, values + first);
  double last[Lanes];
  std::fill(std::copy(values + first, values + count, last), last + Lanes,
            std::numeric_limits<double>::quiet_NaN());
  load(x, last);
}

struct AddMoments {
  template <int Lanes>
  MULTINST_INLINE static void run(const double* values, std::size_t count, bool with_sd,
                                  std::size_t feature, Moments& moments) {
    using V = Vec<Lanes>;
    V x, sum{}, present{}, zeros{}, least = V{} + kInfinity, most = V{} - kInfinity;
    for (std::size_t first = 0; first < count; first += Lanes) {
      load_padded<Lanes>(x, values, first, count);
      sum += x <= kInfinity ? x : V{};
      present += x <= kInfinity ? V{} + 1.0 : V{};
      zeros += x == 0.0 ? V{} + 1.0 : V{};
      keep_min(least, x);
      keep_max(most, x);
    }
    moments.nonzero[feature] = static_cast<double>(count) - sum_lanes<Lanes>(zeros);
    if (sum_lanes<Lanes>(present) == 0) return;
    double min = kInfinity, max = -kInfinity;
    for (int lane = 0; lane < Lanes; ++lane) {
      min = std::min<double>(min, least[lane]);
      max = std::max<double>(max, most[lane]);
    }
    const double mean = std::clamp(sum_lanes<Lanes>(sum) / sum_lanes<Lanes>(present), min, max);
    moments.present[feature] = sum_lanes<Lanes>(present);
    moments.min[feature] = min;
    moments.max[feature] = max;
    moments.mean[feature] = mean;
    if (!with_sd || min == max) return;
    // In units of the range, where a square can neither overflow nor vanish.
    const double per_range = 1 / std::max(max - min, std::numeric_limits<double>::min());
    V squares{};
    for (std::size_t first = 0; first < count; first += Lanes) {
      load_padded<Lanes>(x, values, first, count);
      const V deviation = (x - mean) * per_range;
      squares += x <= kInfinity ? deviation * deviation : V{};
    }
    moments.sd[feature] = std::sqrt(sum_lanes<Lanes>(squares) / (count - 1.0)) / per_range;
  }
};

struct ColumnRecipe {
  double level, fill, centre, spread;
};

// `from` may be `to`.
struct PrepareColumn {
  template <int Lanes>
  MULTINST_INLINE static void run(const double* from, std::size_t count, ColumnRecipe recipe,
                                  double* to) {
    using V = Vec<Lanes>;
    for (std::size_t first = 0; first < count; first += Lanes) {
      V x;
      load_padded<Lanes>(x, from, first, count);
      x = x <= kInfinity ? x : V{} + recipe.fill;
      if (recipe.level > 0) x = x == recipe.level ? V{} + 1.0 : V{};
      x = (x - recipe.centre) / recipe.spread;
      if (first + Lanes <= count) {
        store(to + first, x);
      } else {
        std::memcpy(to + first, &x, (count - first) * sizeof(double));
      }
    }
  }
};

// Returns the values within the limits of column `col`: `from` itself, or a copy in `to`.
const double* within_limits(const double* from, std::size_t count, const Limits& limits,
                            std::size_t col, double* to) {
  if (limits.lower.empty()) return from;
  const double lower = limits.lower.at(col);
  const double upper = limits.upper.at(col);
  if (lower == -kInfinity && upper == kInfinity) return from;
  // A missing value fails both comparisons, and stays.
  std::transform(from, from + count, to,
                 [&](double x) { return x < lower ? lower : (x > upper ? upper : x); });
  return to;
}

}  // namespace

double squashed(double z) {
  const double bounded = std::clamp(z, -1e100, 1e100);
  return bounded / std::sqrt(1 + bounded * bounded / 4);
}

Record Moments::save(std::size_t rows) const {
  return Record()
      .set("rows", static_cast<double>(rows))
      .set("present", present)
      .set("nonzero", nonzero)
      .set("mean", mean)
      .set("sd", sd)
      .set("min", min)
      .set("max", max);
}

Moments column_moments(const BagSet& bags, bool with_sd, const Limits& limits,
                       const Runtime& runtime) {
  const std::vector<double> zeros(bags.features(), 0.0);
  Moments moments{zeros, zeros, zeros, zeros, zeros, zeros};
  // One flat loop: a loop for each small bag would mostly be mispredicted branches.
  const RowChoice rows(bags.rows());
  const auto add_features = [&](std::size_t begin, std::size_t end) {
    AlignedVector<double> spare(rows.size());
    for (std::size_t feature = begin; feature < end; ++feature) {
      const double* values = rows.read(bags.table.column(feature), spare.data());
      values = within_limits(values, rows.size(), limits, feature, spare.data());
      dispatch<AddMoments>(runtime.simd(), values, rows.size(), with_sd, feature, moments);
    }
  };
  runtime.parallel_ranges(bags.features(), 20 + 0.4 * rows.size(), add_features);
  return moments;
}

void apply_recipe(const BagSet& bags, const Record& recipe, std::size_t width,
                  const Runtime& runtime, double* out) {
  const Record::Integers& sources = recipe.integers("source");
  const Record::Integers& levels = recipe.integers("level");
  const Record::Doubles& fills = recipe.doubles("fill");
  const Record::Doubles& centres = recipe.doubles("centre");
  const Record::Doubles& spreads = recipe.doubles("spread");
  const bool squash = recipe.has("squash");
  const Limits limits =
      recipe.has("lower") ? Limits{recipe.doubles("lower"), recipe.doubles("upper")} : Limits{};
  for (const std::size_t size :
       {sources.size(), levels.size(), fills.size(), centres.size(), spreads.size()}) {
    if (size != width) throw std::invalid_argument("The parts of a recipe differ in size.");
  }
  for (const int source : sources) bags.table.require_column(static_cast<std::size_t>(source) - 1);
  const RowChoice rows(bags.rows());
  const auto fill_columns = [&](std::size_t begin, std::size_t end) {
    for (std::size_t col = begin; col < end; ++col) {
      const ColumnRecipe own{1.0 * levels[col], fills[col], centres[col], spreads[col]};
      double* to = out + col * rows.size();
      const double* from = rows.read(bags.table.column(sources[col] - 1), to);
      from = within_limits(from, rows.size(), limits, col, to);
      dispatch<PrepareColumn>(runtime.simd(), from, rows.size(), own, to);
      if (squash) std::transform(to, to + rows.size(), to, squashed);
    }
  };
  runtime.parallel_ranges(sources.size(), 10 + (squash ? 3.0 : 0.7) * rows.size(), fill_columns);
}

}  // namespace multinst
