// The probability of a bag's label, from the probabilities of its instances.
#pragma once

#include <cstddef>
#include <vector>

#include "core/learner.h"
#include "linear/probabilities.h"
#include "linear/score_loss.h"

namespace multinst {

// Which instances each bag holds. Equal instances need only one score between them.
struct Membership {
  struct Member {
    std::size_t instance;
    double copies;
  };

  // Every instance on its own, bag after bag.
  static Membership each(const std::vector<std::size_t>& sizes);
  // Equal instances as one, within and across bags. Fills `rows` with a row of the table for each.
  static Membership distinct(const BagSet& bags, std::vector<std::size_t>& rows,
                             const Runtime& runtime);

  std::size_t bag_count() const { return sizes.size(); }
  const Member* begin(std::size_t bag) const { return members.data() + offsets[bag]; }
  const Member* end(std::size_t bag) const { return members.data() + offsets[bag + 1]; }

  // The instance of a bag whose value is the best, and the first of them on ties.
  template <class Better>
  std::size_t best(std::size_t bag, const double* values, Better better) const {
    std::size_t found = begin(bag)->instance;
    double value = values[found];
    for (const Member* member = begin(bag); member != end(bag); ++member) {
      if (!better(values[member->instance], value)) continue;
      found = member->instance;
      value = values[found];
    }
    return found;
  }

  std::size_t instance_count = 0;
  std::vector<std::size_t> sizes;  // with the copies
  std::vector<std::size_t> offsets;
  std::vector<Member> members;
};

// With q for an instance's probability, a bag is positive with probability
enum class Pool {
  noisy_or,  // 1 - prod(1 - q)
  mean       // mean(q)
};

// The weighted negative log-likelihood of the bags' labels, with no floor on any probability.
// Scores past the last instance are padding, and get slope 0. The arguments must outlive it.
class BagLoss : public ScoreLoss {
 public:
  BagLoss(const Membership& bags, const Targets& labels, Curve curve, Pool pool,
          const Runtime& runtime);

  double evaluate(const Matrix& scores, Matrix& slopes) override;

  // For Curve::logistic. Exact for bags of one instance.
  void curvature(Matrix& out) const override;
  bool is_convex() const override { return false; }

 private:
  const Membership& bags_;
  const Targets& labels_;
  Curve curve_;
  Pool pool_;
  const Runtime& runtime_;
  Probabilities probabilities_;
  // Under noisy-or a negative bag's loss is a sum over its instances, so all of those bags together
  // are one weight for each instance. The other bags are `pooled_`.
  std::vector<double> negative_weights_;
  std::vector<std::size_t> pooled_;
  std::vector<double> masses_;   // of each bag
  std::vector<double> factors_;  // of each instance
};

// The log-odds that each bag is positive, which depends on that bag's scores alone.
std::vector<double> bag_log_odds(const std::vector<std::size_t>& sizes, const double* scores,
                                 Curve curve, Pool pool, const Runtime& runtime);

}  // namespace multinst
