#include "bags/summary.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "runtime/simd.h"

namespace multinst {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Extent {
  double mean, min, max;
};

// The sum carries its rounding error along, so the order of a bag's instances does not show in the
// mean. Clamping keeps the mean of a constant feature constant.
Extent extent_of(const double* values, std::size_t count) {
  double sum = 0.0, error = 0.0, least = kInfinity, most = -kInfinity;
  for (std::size_t i = 0; i < count; ++i) {
    const double next = sum + values[i];
    const double added = next - sum;
    error += (sum - (next - added)) + (values[i] - added);
    sum = next;
    least = std::min(least, values[i]);
    most = std::max(most, values[i]);
  }
  return {std::clamp((sum + error) / static_cast<double>(count), least, most), least, most};
}

double quantile_of(const std::vector<double>& sorted, double probability) {
  const double place = probability * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const double above = sorted[std::min(below + 1, sorted.size() - 1)];
  return sorted[below] + (place - static_cast<double>(below)) * (above - sorted[below]);
}

// Calls visit(pair) on a column's values, two at a time. An odd one out is paired with NaN.
template <class Visit>
void for_each_pair(const double* column, const std::vector<std::size_t>& rows, Visit visit) {
  for (std::size_t i = 0; i + 1 < rows.size(); i += 2) {
    visit(Vec<2>{column[rows[i]], column[rows[i + 1]]});
  }
  if (rows.size() % 2 == 1) {
    visit(Vec<2>{column[rows.back()], std::numeric_limits<double>::quiet_NaN()});
  }
}

}  // namespace

void summarise_bags(const BagSet& bags, const std::vector<double>& statistics,
                    const Runtime& runtime, double* out) {
  const bool needs_order = std::any_of(statistics.begin(), statistics.end(),
                                       [](double code) { return code > 0 && code < 1; });
  const double cost = static_cast<double>(bags.offsets().back()) * (needs_order ? 20 : 1);
  runtime.parallel_ranges(bags.features(), cost, [&](std::size_t begin, std::size_t end) {
    std::vector<double> sorted;
    for (std::size_t feature = begin; feature < end; ++feature) {
      for (std::size_t bag = 0; bag < bags.count(); ++bag) {
        const double* values = bags.table.column(feature) + bags.starts[bag];
        const Extent extent = extent_of(values, bags.sizes[bag]);
        if (needs_order) {
          sorted.assign(values, values + bags.sizes[bag]);
          std::sort(sorted.begin(), sorted.end());
        }
        for (std::size_t k = 0; k < statistics.size(); ++k) {
          const double code = statistics[k];
          out[(k * bags.features() + feature) * bags.count() + bag] =
              code == kMean       ? extent.mean
              : code == kMidrange ? (extent.min + extent.max) / 2
              : code == 0         ? extent.min
              : code == 1         ? extent.max
                                  : quantile_of(sorted, code);
        }
      }
    }
  });
}

Moments column_moments(const BagSet& bags, bool with_sd, const Runtime& runtime) {
  using Pair = Vec<2>;
  const std::vector<double> zeros(bags.features(), 0.0);
  Moments moments{zeros, zeros, zeros, zeros};
  // One flat loop: a loop for each small bag would mostly be mispredicted branches.
  const std::vector<std::size_t> rows = bags.rows();
  const auto instances = static_cast<double>(rows.size());
  runtime.parallel_ranges(bags.features(), instances, [&](std::size_t begin, std::size_t end) {
    for (std::size_t feature = begin; feature < end; ++feature) {
      Pair sum{}, count{}, least = Pair{} + kInfinity, most = Pair{} - kInfinity;
      for_each_pair(bags.table.column(feature), rows, [&](const Pair& x) {
        sum += x <= kInfinity ? x : Pair{};
        count += x <= kInfinity ? Pair{} + 1.0 : Pair{};
        keep_min(least, x);
        keep_max(most, x);
      });
      if (sum_lanes<2>(count) == 0) continue;
      const double min = moments.min[feature] = std::min<double>(least[0], least[1]);
      const double max = moments.max[feature] = std::max<double>(most[0], most[1]);
      const double mean = std::clamp(sum_lanes<2>(sum) / sum_lanes<2>(count), min, max);
      moments.mean[feature] = mean;
      if (!with_sd || min == max) continue;
      // In units of the range, where a square can neither overflow nor vanish.
      const double per_range = 1 / std::max(max - min, std::numeric_limits<double>::min());
      Pair squares{};
      for_each_pair(bags.table.column(feature), rows, [&](const Pair& x) {
        const Pair deviation = (x - mean) * per_range;
        squares += x <= kInfinity ? deviation * deviation : Pair{};
      });
      moments.sd[feature] = std::sqrt(sum_lanes<2>(squares) / (instances - 1)) / per_range;
    }
  });
  return moments;
}

}  // namespace multinst
