#include "ensemble/bootstrap.h"

#include <algorithm>

namespace multinst {

Bootstrap::Bootstrap(const Targets& targets, Resampling resampling)
    : targets_(targets), resampling_(resampling), units_(weighted_rows(targets.weights)) {
  if (resampling == Resampling::groups) {
    for (std::size_t& unit : units_) unit = targets.groups[unit];
    std::sort(units_.begin(), units_.end());
    units_.erase(std::unique(units_.begin(), units_.end()), units_.end());
  } else if (resampling == Resampling::rows) {
    double total = 0;
    for (const std::size_t row : units_) cumulative_.push_back(total += targets.weights[row]);
    const auto count = static_cast<double>(units_.size());
    for (double& sum : cumulative_) sum = sum / total * count;
    for (std::size_t i = 0, guide = 0; i < units_.size(); ++i) {
      while (cumulative_[guide] <= static_cast<double>(i)) ++guide;
      guides_.push_back(guide);
    }
  }
}

std::vector<double> Bootstrap::draw(Random& random) const {
  std::vector<double> weights = targets_.weights;
  if (resampling_ == Resampling::groups) {
    std::vector<double> draws(units_.back() + 1);
    for (std::size_t i = 0; i < units_.size(); ++i) ++draws[units_[random.below(units_.size())]];
    for (std::size_t row = 0; row < weights.size(); ++row) {
      if (weights[row] > 0) weights[row] *= draws[targets_.groups[row]];
    }
  } else if (resampling_ == Resampling::rows) {
    std::fill(weights.begin(), weights.end(), 0.0);
    for (std::size_t i = 0; i < units_.size(); ++i) {
      const double point = random.uniform() * static_cast<double>(units_.size());
      std::size_t unit = guides_[static_cast<std::size_t>(point)];
      // The first step has no branch, and is seldom followed by another.
      unit += cumulative_[unit] <= point ? 1 : 0;
      while (cumulative_[unit] <= point) ++unit;
      ++weights[units_[unit]];
    }
  }
  return weights;
}

}  // namespace multinst
