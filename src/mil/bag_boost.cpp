#include "mil/bag_boost.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "ensemble/boosting.h"

namespace multinst {
namespace {

constexpr double kLeastVote = 1e-6;

// The c > 0 that minimises the sum of weight * exp(c * excess), or 0. The slope rises with c, and
// is positive in the end because some excess is, so its root is bracketed and found by bisection.
double best_vote(const std::vector<double>& weights, const std::vector<double>& excess) {
  const auto is_falling = [&](double c) {
    double slope = 0;
    for (std::size_t bag = 0; bag < weights.size(); ++bag) {
      if (weights[bag] > 0) slope += weights[bag] * excess[bag] * std::exp(c * excess[bag]);
    }
    return slope < 0;
  };
  double low = kLeastVote;
  if (!is_falling(low)) return 0;
  double high = 1;
  while (is_falling(high)) high *= 2;
  for (int step = 0; step < 44; ++step) {
    const double middle = (low + high) / 2;
    (is_falling(middle) ? low : high) = middle;
  }
  return low;
}

class BagBoostTrainer : public BoostTrainer {
 public:
  BagBoostTrainer(TrainerPtr base, int rounds, const Table& x, std::vector<int> sizes)
      : BoostTrainer(std::move(base), rounds, x), sizes_(std::move(sizes)) {
    if (std::accumulate(sizes_.begin(), sizes_.end(), std::size_t{0}) != x.rows()) {
      throw std::invalid_argument("The bags' sizes must add up to the table's rows.");
    }
  }

 private:
  double reweigh(std::vector<double>& weights, const Flags& is_wrong) const override {
    std::vector<double> bag_weights;
    std::vector<double> excess;  // twice the error, less 1
    double least = 0;
    double most = 0;
    std::size_t first = 0;
    for (const int size : sizes_) {
      const unsigned char* flags = is_wrong.data() + first;
      bag_weights.push_back(weights[first] * size);
      excess.push_back(weights[first] > 0 ? 2.0 * std::accumulate(flags, flags + size, 0) / size - 1
                                          : 0);
      least = std::min(least, excess.back());
      most = std::max(most, excess.back());
      first += size;
    }
    if (least == 0 || most == 0) return 0;
    const double vote = best_vote(bag_weights, excess);

    double before = 0;
    double after = 0;
    for (std::size_t bag = 0; bag < sizes_.size(); ++bag) {
      before += bag_weights[bag];
      bag_weights[bag] *= std::exp(vote * excess[bag]);
      after += bag_weights[bag];
    }
    double* row = weights.data();
    for (std::size_t bag = 0; bag < sizes_.size(); ++bag) {
      row = std::fill_n(row, sizes_[bag], bag_weights[bag] * before / (after * sizes_[bag]));
    }
    return vote;
  }

  bool always_votes() const override { return true; }

  std::vector<int> sizes_;
};

}  // namespace

TrainerPtr prepare_bag_boost(TrainerPtr base, int rounds, const Table& instances,
                             std::vector<int> sizes) {
  return std::make_unique<BagBoostTrainer>(std::move(base), rounds, instances, std::move(sizes));
}

}  // namespace multinst
