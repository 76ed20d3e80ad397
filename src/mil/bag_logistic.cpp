#include "mil/bag_logistic.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <vector>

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

}  // namespace

LinearModel fit_bag_logistic(const BagSet& bags, const Targets& labels, const Record& params,
                             const Runtime& runtime) {
  const Scaling scaling = standardise_by_bag(bags, labels, runtime);
  std::vector<std::size_t> rows(bags.count());
  const auto fit = [&](const Table& x, const LossMaker& make_loss) {
    const LinearFit found =
        fit_penalised({x, rows, scaling, labels, make_loss,
                       std::vector<double>{prior_log_odds(labels)}, params, "mi_logistic()"},
                      runtime);
    LinearModel model(Link::logistic, found.intercepts, found.centres, found.weights);
    model.chosen_penalty = found.chosen_penalty;
    return model;
  };
  const std::string& pool = params.text("pool");
  if (pool == "geometric") {
    // The mean of the instances' scores is the score of the mean instance.
    std::iota(rows.begin(), rows.end(), 0);
    Matrix means(bags.count(), bags.features());
    summarise_bags(bags, {kMean}, runtime, means.values.data());
    return fit(means.view(), [&](const Targets& own) {
      return class_loss(2, own.classes, own.weights, runtime);
    });
  }
  const Membership members = Membership::distinct(bags, rows, runtime);
  const Pool pooling = pool == "arithmetic" ? Pool::mean : Pool::noisy_or;
  return fit(bags.table, [&](const Targets& own) {
    return std::make_unique<BagLoss>(members, own, Curve::logistic, pooling, runtime);
  });
}

}  // namespace multinst
