#include "bags/summary.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <stdexcept>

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
        // An infinite sum leaves NaN as its error, which fails this comparison.
        error = error <= kInfinity ? error : V{};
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

double quantile_of(const std::vector<double>& sorted, double probability) {
  const double place = probability * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const double above = sorted[std::min(below + 1, sorted.size() - 1)];
  return sorted[below] + (place - static_cast<double>(below)) * (above - sorted[below]);
}

}  // namespace

void check_statistics(const std::vector<double>& statistics) {
  for (const double code : statistics) {
    if (code == kMean || code == kMidrange || code == kSum || (code >= 0 && code <= 1)) continue;
    throw std::invalid_argument("A summary of the bags is unknown.");
  }
}

void summarise_bags(const BagSet& bags, const std::vector<double>& statistics,
                    const Runtime& runtime, double* out) {
  check_statistics(statistics);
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
              : code == kSum      ? means[place] * static_cast<double>(bags.sizes[bag])
              : code == kMidrange ? (minima[place] + maxima[place]) / 2
              : code == 0         ? minima[place]
              : code == kMaximum  ? maxima[place]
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

Matrix pool_instances(const BagSet& bags, double statistic, const Runtime& runtime) {
  Matrix pooled(bags.count(), bags.features());
  summarise_bags(bags, {statistic}, runtime, pooled.values.data());
  return pooled;
}

}  // namespace multinst
