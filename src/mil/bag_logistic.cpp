#include "mil/bag_logistic.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "bags/sparse.h"
#include "bags/summary.h"
#include "linear/penalised.h"
#include "mil/likelihood.h"

namespace multinst {
namespace {

// Each bag has its own weight, whatever its size.
Scaling standardise_by_bag(const BagSet& bags, const Targets& labels, const Runtime& runtime) {
  std::vector<double> weights(bags.table.rows(), 0.0);
  for (std::size_t bag = 0; bag < bags.count(); ++bag) {
    const double share = labels.weights[bag] / static_cast<double>(bags.sizes[bag]);
    for (std::size_t i = 0; i < bags.sizes[bag]; ++i) weights[bags.starts[bag] + i] += share;
  }
  return Scaling::learn(bags.table, weights, "sd", runtime);
}

double prior_log_odds(const Targets& labels) {
  double totals[] = {1, 1};
  for (std::size_t bag = 0; bag < labels.classes.size(); ++bag) {
    totals[labels.classes[bag]] += labels.weights[bag];
  }
  return std::log(totals[1] / totals[0]);
}

// solve(problem) fits scores to the instances of `members`, or to the bags if that is null.
template <class Solve>
LinearModel fit_pooled(const Membership* members, const Targets& labels, const Record& params,
                       const Runtime& runtime, Solve solve) {
  const Pool pool = params.text("pool") == "arithmetic" ? Pool::mean : Pool::noisy_or;
  const auto make_loss = [&](const Targets& own) -> std::unique_ptr<ScoreLoss> {
    if (members == nullptr) return class_loss(2, own.classes, own.weights, runtime);
    return std::make_unique<BagLoss>(*members, own, Curve::logistic, pool, runtime);
  };
  const LinearFit found =
      solve(PenalisedProblem{labels, make_loss, {prior_log_odds(labels)}, params, "mi_logistic()"});
  LinearModel model(Link::logistic, found.intercepts, found.centres, found.weights);
  model.chosen_penalty = found.chosen_penalty;
  return model;
}

// The mean of the instances' scores is the score of the mean instance.
bool needs_only_means(const Record& params) { return params.text("pool") == "geometric"; }

}  // namespace

LinearModel fit_bag_logistic(const BagSet& bags, const Targets& labels, const Record& params,
                             const Runtime& runtime) {
  const Scaling scaling = standardise_by_bag(bags, labels, runtime);
  std::vector<std::size_t> rows(bags.count());
  const auto fit = [&](const Table& x, const Membership* members) {
    return fit_pooled(members, labels, params, runtime, [&](const PenalisedProblem& problem) {
      return fit_penalised(x, rows, scaling, problem, runtime);
    });
  };
  if (needs_only_means(params)) {
    std::iota(rows.begin(), rows.end(), 0);
    return fit(pool_instances(bags, kMean, runtime).view(), nullptr);
  }
  const Membership members = Membership::distinct(bags, rows, runtime);
  return fit(bags.table, &members);
}

LinearModel fit_bag_logistic(const SparseView& instances, const std::vector<std::size_t>& sizes,
                             const Targets& labels, const Record& params, const Runtime& runtime) {
  const Membership members = Membership::each(sizes);
  if (members.instance_count != instances.rows) {
    throw std::invalid_argument("The bags' sizes do not match their instances.");
  }
  const auto fit = [&](const SparseView& x, const Membership* own) {
    return fit_pooled(own, labels, params, runtime, [&](const PenalisedProblem& problem) {
      return fit_penalised(x, problem, runtime);
    });
  };
  if (!needs_only_means(params)) return fit(instances, &members);
  const SparseBags bags{instances, {Table(instances.rows, {}), members.offsets, sizes}};
  return fit(summarise_bags(bags, {kMean}, runtime).view(), nullptr);
}

}  // namespace multinst
