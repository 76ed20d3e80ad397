#include "relief/significance.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "relief/contrasts.h"
#include "relief/shuffles.h"

namespace multinst {
namespace {

constexpr std::size_t kLabellings = Labellings::kCount;
constexpr std::size_t kShuffles = kLabellings - 1;

// Copies a column of the bags to `out`, bag after bag, and returns its variance there. The extremes
// of the outermost 3% of the bags are clipped, unless the column would then be constant. A wild
// value then cannot hide the rest, while key instances, which many bags have, keep their place.
double clip_column(const BagSet& bags, std::size_t column, double* out) {
  std::vector<double> lows(bags.count()), highs(bags.count());
  double* end = out;
  for (std::size_t bag = 0; bag < bags.count(); ++bag) {
    const double* values = bags.table.column(column) + bags.starts[bag];
    double low = values[0], high = low;
    for (std::size_t i = 0; i < static_cast<std::size_t>(bags.sizes[bag]); ++i) {
      low = std::min(low, values[i]);
      high = std::max(high, values[i]);
      *end++ = values[i];
    }
    lows[bag] = low;
    highs[bag] = high;
  }
  const auto few = static_cast<std::ptrdiff_t>((bags.count() + 20) / 30);
  std::partial_sort(lows.begin(), lows.begin() + few + 1, lows.end());
  std::partial_sort(highs.begin(), highs.begin() + few + 1, highs.end(), std::greater<>());
  const std::ptrdiff_t kept = lows[few] < highs[few] ? few : 0;
  double sum = 0, squares = 0;
  for (double* value = out; value < end; ++value) {
    *value = std::clamp(*value, lows[kept], highs[kept]) - lows[kept];
    sum += *value;
    squares += *value * *value;
  }
  const auto count = static_cast<double>(end - out);
  return std::max(0.0, squares - sum * sum / count) / count;
}

// The instances, clipped and with variance 1 in each feature. Scaled by their ranges, two-valued
// features would decide which instances are near.
Matrix standardise(const BagSet& bags, const std::vector<int>& features, const Runtime& runtime) {
  Matrix values(std::accumulate(bags.sizes.begin(), bags.sizes.end(), std::size_t{0}),
                bags.features());
  std::vector<double> of_columns(values.cols), of_features(features.back() + 1, 0.0);
  runtime.parallel_ranges(values.cols, 5.0 * values.rows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t j = begin; j < end; ++j)
      of_columns[j] = clip_column(bags, j, values.column(j));
  });
  for (std::size_t j = 0; j < values.cols; ++j) of_features[features[j]] += of_columns[j];
  for (std::size_t j = 0; j < values.cols; ++j) {
    const double variance = of_features[features[j]];
    const double factor = variance > 0 ? 1 / std::sqrt(variance) : 0;
    for (std::size_t i = 0; i < values.rows; ++i) values(i, j) *= factor;
  }
  return values;
}

// Labellings by features: Relief's contrast, added up over the columns of a factor.
Matrix feature_contrasts(const BagSet& bags, const std::vector<int>& features,
                         const Targets& targets, const Labellings& labellings,
                         const ReliefSearch& search, const Runtime& runtime) {
  const Matrix values = standardise(bags, features, runtime);
  BagSet scaled{values.view(), bags.sizes, bags.sizes};
  std::exclusive_scan(bags.sizes.begin(), bags.sizes.end(), scaled.starts.begin(), std::size_t{0});
  const Matrix columns = neighbour_contrasts(scaled, targets.groups, labellings, search, runtime);
  Matrix sums(kLabellings, features.back() + 1);
  for (std::size_t j = 0; j < columns.cols; ++j) {
    for (std::size_t i = 0; i < kLabellings; ++i) sums(i, features[j]) += columns(i, j);
  }
  return sums;
}

// Which values of a contrast speak for a feature.
enum class Tail { upper, both };

// Raises each labelling's test statistic to that of one contrast, if that is larger. The statistic
// is the squared z-score against the shuffles, reduced as in Bernstein's inequality on the side
// where they are skewed. Whatever a feature's shape, its tail then falls about as fast as a
// chi-square's.
void keep_largest(const double* contrast, Tail tail, double* statistics) {
  const double mean = std::accumulate(contrast + 1, contrast + kLabellings, 0.0) / kShuffles;
  double squares = 0, cubes = 0;
  for (std::size_t i = 1; i < kLabellings; ++i) {
    const double deviation = contrast[i] - mean;
    squares += deviation * deviation;
    cubes += deviation * deviation * deviation;
  }
  const double sd = std::sqrt(squares / (kShuffles - 1));
  // The contrasts are sums of numbers near 1 or above, so this is rounding error.
  if (sd < 1e-8) return;
  double skew = cubes / kShuffles / (sd * sd * sd);
  // The skewness has a standard error of 0.22. That of a rank sum is mostly 0, so it counts only
  // when it is clear. Relief's contrast is a quadratic form, which always has some.
  if (tail == Tail::upper) {
    skew = std::max(skew, 0.3);
  } else {
    skew = std::abs(skew) > 0.5 ? skew - 0.25 / skew : 0;
  }
  const double scale = 1 / sd;
  const double lowest = tail == Tail::upper ? 0 : -HUGE_VAL;
  for (std::size_t i = 0; i < kLabellings; ++i) {
    const double z = std::max(lowest, (contrast[i] - mean) * scale);
    const double skewed = skew * z;
    statistics[i] = std::max(statistics[i], z * z / (1 + (skewed + std::abs(skewed)) / 6));
  }
}

// The share of the labellings whose statistic reaches the true one, interpolated between shuffles.
// Beyond the strongest tenth of them, too few are left to count, and a chi-square's tail goes on.
double log_p_value(const double* statistics) {
  constexpr std::size_t kTail = kShuffles / 10;
  const double observed = statistics[0];
  const double tie = 1e-9 * (1 + observed);
  std::size_t reached = 0;
  double above = HUGE_VAL, below = 0;
  for (std::size_t i = 1; i < kLabellings; ++i) {
    const bool reaches = statistics[i] >= observed - tie;
    reached += reaches ? 1 : 0;
    above = std::min(above, reaches ? statistics[i] : HUGE_VAL);
    below = std::max(below, reaches ? 0 : statistics[i]);
  }
  if (above - observed <= tie) return std::log((reached + 1.0) / kLabellings);
  if (reached >= kTail) {
    const double between = (above - observed) / (above - below);
    return std::log((reached + (reached == kShuffles ? 1 : between)) / kLabellings);
  }
  std::array<double, kShuffles> shuffled{};
  std::copy_n(statistics + 1, kShuffles, shuffled.begin());
  std::nth_element(shuffled.begin(), shuffled.begin() + kTail - 1, shuffled.end(),
                   std::greater<>());
  // As in Student's t, because the z-scores rest on an estimated standard deviation.
  const auto log_tail = [](double value) {
    return -0.5 * kShuffles * std::log1p(value / kShuffles);
  };
  return std::log(1.0 * kTail / kLabellings) + log_tail(observed) - log_tail(shuffled[kTail - 1]);
}

// For each bag, the log of the share of the bags that have its label.
std::vector<double> log_label_shares(const Labellings& labellings) {
  const std::size_t count = labellings.labels.cols;
  std::map<double, double> shares;
  for (std::size_t bag = 0; bag < count; ++bag) shares[labellings.labels(0, bag)] += 1.0 / count;
  std::vector<double> logs(count);
  for (std::size_t bag = 0; bag < count; ++bag) {
    logs[bag] = std::log(shares[labellings.labels(0, bag)]);
  }
  return logs;
}

// Marks the bags that hold anything but the column's usual value, which is one that fills most
// bags. Boyer and Moore's majority vote finds it. Without one, at least half the bags are marked.
void mark_unusual_bags(const BagSet& bags, std::size_t column, std::vector<bool>& unusual) {
  const double* values = bags.table.column(column);
  const auto is_filled_with = [&](std::size_t bag, double value) {
    const double* first = values + bags.starts[bag];
    return std::all_of(first, first + bags.sizes[bag], [&](double x) { return x == value; });
  };
  double usual = 0;
  for (std::size_t bag = 0, votes = 0; bag < bags.count(); ++bag) {
    const double value = values[bags.starts[bag]];
    if (!is_filled_with(bag, value)) continue;
    if (votes == 0) usual = value;
    votes = value == usual ? votes + 1 : votes - 1;
  }
  for (std::size_t bag = 0; bag < bags.count(); ++bag) {
    if (!is_filled_with(bag, usual)) unusual[bag] = true;
  }
}

// A feature that stands out in two bags says no more than the chance that those bags have their
// labels, even if no shuffle happened to repeat them. This is the log of that chance for each
// feature that stands out in under half the bags. A group counts once, by its rarest label.
std::vector<double> least_log_p_values(const BagSet& bags, const std::vector<int>& features,
                                       const std::vector<int>& groups,
                                       const Labellings& labellings) {
  std::vector<std::vector<bool>> unusual(features.back() + 1, std::vector<bool>(bags.count()));
  for (std::size_t j = 0; j < features.size(); ++j)
    mark_unusual_bags(bags, j, unusual[features[j]]);
  const std::vector<double> logs = log_label_shares(labellings);
  std::vector<double> least, by_group;
  for (const std::vector<bool>& marked : unusual) {
    if (2 * static_cast<std::size_t>(std::count(marked.begin(), marked.end(), true)) >=
        marked.size()) {
      least.push_back(-HUGE_VAL);
      continue;
    }
    by_group.assign(*std::max_element(groups.begin(), groups.end()) + 1, 0.0);
    for (std::size_t bag = 0; bag < bags.count(); ++bag) {
      if (marked[bag]) by_group[groups[bag]] = std::min(by_group[groups[bag]], logs[bag]);
    }
    least.push_back(std::accumulate(by_group.begin(), by_group.end(), 0.0));
  }
  return least;
}

}  // namespace

std::vector<double> log_p_values(const BagSet& bags, const std::vector<int>& features,
                                 const Targets& targets, const ReliefSearch& search,
                                 const Runtime& runtime) {
  check_match_count(bags.count());
  const Labellings labellings(targets);
  const Matrix near = feature_contrasts(bags, features, targets, labellings, search, runtime);
  Matrix statistics(kLabellings, near.cols);
  for (std::size_t j = 0; j < near.cols; ++j) {
    keep_largest(near.column(j), Tail::upper, statistics.column(j));
  }
  const Matrix ranks = summary_ranks(bags, runtime);
  // Of two classes, one says it all. Numeric labels have the one target -1.
  const int first = targets.class_count > 2 ? 0 : targets.class_count - 1;
  for (int target = first; target < targets.class_count; ++target) {
    const Matrix contrasts = summary_contrasts(ranks, labellings, target, runtime);
    for (std::size_t j = 0; j < contrasts.cols; ++j) {
      keep_largest(contrasts.column(j), Tail::both,
                   statistics.column(features[j % features.size()]));
    }
  }
  std::vector<double> result = least_log_p_values(bags, features, targets.groups, labellings);
  for (std::size_t j = 0; j < result.size(); ++j) {
    result[j] = std::max(result[j], log_p_value(statistics.column(j)));
  }
  return result;
}

}  // namespace multinst
