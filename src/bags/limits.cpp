#include "bags/limits.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace multinst {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// The bulk starts from a sample of about this many rows.
constexpr std::size_t kSampleSize = 48;
// Whole numbers with fewer distinct values than this are taken for grades or counts.
constexpr std::size_t kFewValues = 20;
constexpr std::ptrdiff_t kMostCodes = 3;
// Far values are signal if their bags' labels differ from the rest by this many standard errors.
constexpr double kLeastStandardErrors = 3;
constexpr std::size_t kLeastKeyBags = 3;
// A limit lies this share of the bulk's width beyond it, so that the far values stay the farthest.
constexpr double kClearance = 0.1;

struct Interval {
  double width() const { return high - low; }

  double low, high;
};

// One feature of the training bags. Comparisons with a missing value are false, which skips it.
class Feature {
 public:
  Feature(const BagSet& bags, const std::vector<std::size_t>& rows, std::size_t feature)
      : bags_(bags), rows_(rows), values_(bags.table.column(feature)) {}

  // The distinct values of evenly spaced rows, sorted. More rows are read while there are few.
  std::vector<double> sample_distinct_values() const {
    std::vector<double> distinct;
    const std::size_t stride = std::max<std::size_t>(1, rows_.size() / kSampleSize);
    for (std::size_t first = 0; first < stride && distinct.size() < kSampleSize / 3; ++first) {
      double last = NAN;
      for (std::size_t i = first; i < rows_.size(); i += stride) {
        const double value = values_[rows_[i]];
        if (value == last || std::isnan(value)) continue;
        last = value;
        const auto place = std::lower_bound(distinct.begin(), distinct.end(), value);
        if (place == distinct.end() || *place != value) distinct.insert(place, value);
      }
    }
    return distinct;
  }

  // The median of evenly spaced rows, or NaN if they are all missing.
  double sample_median() const {
    std::vector<double> sample;
    const std::size_t stride = std::max<std::size_t>(1, rows_.size() / kSampleSize);
    for (std::size_t i = 0; i < rows_.size(); i += stride) {
      if (!std::isnan(values_[rows_[i]])) sample.push_back(values_[rows_[i]]);
    }
    std::sort(sample.begin(), sample.end());
    return sample.empty() ? NAN : sample[sample.size() / 2];
  }

  // Widens `bulk` until no value outside lies within `reach` times its width.
  void grow(Interval& bulk, double reach, Interval range) const {
    for (double before = -1; bulk.width() > before;) {
      before = bulk.width();
      const Interval fence{bulk.low - reach * before, bulk.high + reach * before};
      if (range.low >= fence.low && range.high <= fence.high) {
        bulk = range;
        return;
      }
      for (const std::size_t row : rows_) {
        const double value = values_[row];
        if (value < bulk.low && value >= fence.low) bulk.low = value;
        if (value > bulk.high && value <= fence.high) bulk.high = value;
      }
    }
  }

  // The values beyond `edge`, on the side that `sign` points to.
  struct Tail {
    std::vector<std::size_t> bags;
    double share = 0;
    double nearest = 0;
  };

  Tail tail(double edge, double sign) const {
    Tail tail;
    double nearest = kInfinity;
    for (std::size_t bag = 0; bag < bags_.count(); ++bag) {
      for (std::size_t i = 0; i < bags_.sizes[bag]; ++i) {
        const double value = sign * values_[bags_.starts[bag] + i];
        if (!(value > sign * edge)) continue;
        nearest = std::min(nearest, value);
        tail.share += 1.0 / static_cast<double>(rows_.size());
        if (tail.bags.empty() || tail.bags.back() != bag) tail.bags.push_back(bag);
      }
    }
    tail.nearest = sign * nearest;
    return tail;
  }

 private:
  const BagSet& bags_;
  const std::vector<std::size_t>& rows_;
  const double* values_;
};

// The shortest interval that holds nine tenths of three or more sorted values.
Interval densest(const std::vector<double>& sorted) {
  const std::size_t span = sorted.size() * 9 / 10 - 1;
  Interval best{sorted[0], sorted[span]};
  for (std::size_t first = 1; first + span < sorted.size(); ++first) {
    const Interval other{sorted[first], sorted[first + span]};
    if (other.width() < best.width()) best = other;
  }
  return best;
}

// Where the bulk starts. Among few whole numbers, codes such as 998 and 999 can be over a tenth of
// the distinct values. It then starts from the median, if that leaves out no more than a few codes.
Interval first_bulk(const Feature& feature, const std::vector<double>& distinct, double reach,
                    Interval range) {
  const auto is_whole = [](double value) { return value == std::floor(value); };
  if (distinct.size() >= kFewValues || !std::all_of(distinct.begin(), distinct.end(), is_whole)) {
    return densest(distinct);
  }
  const auto median = std::find(distinct.begin(), distinct.end(), feature.sample_median());
  if (median == distinct.end()) return densest(distinct);
  Interval below{-kInfinity, *median}, above{*median, kInfinity};
  if (median != distinct.begin()) below.low = median[-1];
  if (median + 1 != distinct.end()) above.high = median[1];
  Interval bulk = below.width() < above.width() ? below : above;
  feature.grow(bulk, reach, range);
  const auto is_outside = [&](double value) { return value < bulk.low || value > bulk.high; };
  const auto outside = std::count_if(distinct.begin(), distinct.end(), is_outside);
  return outside <= kMostCodes ? bulk : densest(distinct);
}

// Whether these bags' mean of some target is too far from that of all bags to be chance.
bool labels_differ(const std::vector<std::size_t>& chosen, const Table& targets) {
  if (chosen.size() < kLeastKeyBags || chosen.size() == targets.rows()) return false;
  const auto all = static_cast<double>(targets.rows());
  const auto count = static_cast<double>(chosen.size());
  for (std::size_t col = 0; col < targets.cols(); ++col) {
    const double* target = targets.column(col);
    const double mean = std::accumulate(target, target + targets.rows(), 0.0) / all;
    double squares = 0;
    for (std::size_t bag = 0; bag < targets.rows(); ++bag) {
      squares += (target[bag] - mean) * (target[bag] - mean);
    }
    double excess = 0;
    for (const std::size_t bag : chosen) excess += target[bag] - mean;
    const double variance = squares / (all - 1) * count * (1 - count / all);
    if (std::abs(excess) > kLeastStandardErrors * std::sqrt(variance)) return true;
  }
  return false;
}

Interval find_bulk(const Feature& feature, Interval range, const Table& targets) {
  const std::vector<double> distinct = feature.sample_distinct_values();
  if (distinct.size() < 3) return range;
  // Few values give a poor estimate of the width, so a wild value must then lie farther out.
  const double reach = 2 + 30.0 / static_cast<double>(distinct.size());
  const auto keep_if_signal = [&](double& edge, double sign) {
    const Feature::Tail tail = feature.tail(edge, sign);
    const bool is_signal = tail.share > 0.25 || labels_differ(tail.bags, targets);
    if (is_signal) edge = tail.nearest;
    return is_signal;
  };
  Interval bulk = first_bulk(feature, distinct, reach, range);
  for (bool widened = true; widened;) {
    feature.grow(bulk, reach, range);
    widened = (bulk.low > range.low && keep_if_signal(bulk.low, -1)) ||
              (bulk.high < range.high && keep_if_signal(bulk.high, 1));
  }
  return bulk;
}

}  // namespace

Limits find_limits(const BagSet& bags, const std::vector<std::size_t>& features,
                   const std::vector<double>& least, const std::vector<double>& most,
                   const Table& targets, const Runtime& runtime) {
  Limits limits{std::vector<double>(bags.features(), -kInfinity),
                std::vector<double>(bags.features(), kInfinity)};
  const std::vector<std::size_t> rows = bags.rows();
  const auto examine = [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const std::size_t feature = features[i];
      const Interval range{least.at(feature), most.at(feature)};
      if (range.width() == 0) continue;
      const Interval bulk = find_bulk({bags, rows, feature}, range, targets);
      if (bulk.low > range.low) limits.lower[feature] = bulk.low - kClearance * bulk.width();
      if (bulk.high < range.high) limits.upper[feature] = bulk.high + kClearance * bulk.width();
    }
  };
  runtime.parallel_ranges(features.size(), 1000 + 0.5 * static_cast<double>(rows.size()), examine);
  return limits;
}

}  // namespace multinst
