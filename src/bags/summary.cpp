#include "bags/summary.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "runtime/simd.h"

namespace multinst {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Features are summarised four at a time, one to a lane: wider vectors cost more to fill than they
// save.
constexpr std::size_t kGroup = 4;

// Writes each bag's mean, minimum and maximum of the features from `first` to `last`, as three
// bags-by-kGroup tables.
struct BagExtents {
  template <int Widest>
  MULTINST_INLINE static void run(const BagSet& bags, std::size_t first, std::size_t last,
                                  double* means, double* minima, double* maxima) {
    constexpr int kLanes = Widest == 2 ? 2 : kGroup;
    using V = Vec<kLanes>;
    for (std::size_t feature = first; feature < last; feature += kLanes) {
      // Spare lanes repeat the last feature.
      const double* columns[kLanes];
      for (int lane = 0; lane < kLanes; ++lane) {
        columns[lane] = bags.table.column(std::min(feature + lane, last - 1));
      }
      for (std::size_t bag = 0; bag < bags.count(); ++bag) {
        // The sum carries its rounding error along, so the order of the instances does not show.
        V sum{}, error{}, least = V{} + kInfinity, most = V{} - kInfinity, x{};
        for (std::size_t i = 0; i < bags.sizes[bag]; ++i) {
          const std::size_t row = bags.starts[bag] + i;
          if constexpr (kLanes == 2) {
            x = V{columns[0][row], columns[1][row]};
          } else {
            x = V{columns[0][row], columns[1][row], columns[2][row], columns[3][row]};
          }
          const V next = sum + x;
          const V added = next - sum;
          error += (sum - (next - added)) + (x - added);
          sum = next;
          keep_min(least, x);
          keep_max(most, x);
        }
        // Clamped, so that the mean of a constant feature is constant.
        V mean = (sum + error) / static_cast<double>(bags.sizes[bag]);
        keep_max(mean, least);
        keep_min(mean, most);
        const std::size_t place = bag * kGroup + (feature - first);
        store(means + place, mean);
        store(minima + place, least);
        store(maxima + place, most);
      }
    }
  }
};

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

double quantile_of(const std::vector<double>& sorted, double probability) {
  const double place = probability * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const double above = sorted[std::min(below + 1, sorted.size() - 1)];
  return sorted[below] + (place - static_cast<double>(below)) * (above - sorted[below]);
}

}  // namespace

void summarise_bags(const BagSet& bags, const std::vector<double>& statistics,
                    const Runtime& runtime, double* out) {
  const bool needs_order = std::any_of(statistics.begin(), statistics.end(),
                                       [](double code) { return code > 0 && code < 1; });
  const double cost = static_cast<double>(bags.offsets().back()) * (needs_order ? 20 : 0.7);
  const auto summarise_group = [&](std::size_t first, std::size_t last) {
    const std::size_t size = bags.count() * kGroup;
    AlignedVector<double> means(size), minima(size), maxima(size);
    dispatch<BagExtents>(runtime.simd(), bags, first, last, means.data(), minima.data(),
                         maxima.data());
    std::vector<double> sorted;
    for (std::size_t feature = first; feature < last; ++feature) {
      for (std::size_t bag = 0; bag < bags.count(); ++bag) {
        if (needs_order) {
          const double* values = bags.table.column(feature) + bags.starts[bag];
          sorted.assign(values, values + bags.sizes[bag]);
          std::sort(sorted.begin(), sorted.end());
        }
        const std::size_t place = bag * kGroup + (feature - first);
        for (std::size_t k = 0; k < statistics.size(); ++k) {
          const double code = statistics[k];
          out[(k * bags.features() + feature) * bags.count() + bag] =
              code == kMean       ? means[place]
              : code == kMidrange ? (minima[place] + maxima[place]) / 2
              : code == 0         ? minima[place]
              : code == 1         ? maxima[place]
                                  : quantile_of(sorted, code);
        }
      }
    }
  };
  const std::size_t groups = round_up(bags.features(), kGroup) / kGroup;
  runtime.parallel_ranges(groups, cost * kGroup, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin * kGroup; first < end * kGroup; first += kGroup) {
      summarise_group(first, std::min(bags.features(), first + kGroup));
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
