#include "mil/bag_logistic.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "bags/summary.h"
#include "linear/penalised.h"
#include "mil/likelihood.h"

namespace multinst {
namespace {

// Each bag has its own weight, whatever its size.
Scaling standardise_by_bag(const BagSet& bags, const Sample& labels, const Runtime& runtime) {
  std::vector<double> weights(bags.table.rows(), 0.0);
  for (std::size_t bag = 0; bag < bags.count(); ++bag) {
    const double share = labels.weights[bag] / static_cast<double>(bags.sizes[bag]);
    for (std::size_t i = 0; i < bags.sizes[bag]; ++i) weights[bags.starts[bag] + i] += share;
  }
  return Scaling::learn(bags.table, weights, "sd", runtime);
}

double prior_log_odds(const Sample& labels) {
  double totals[] = {1, 1};
  for (std::size_t bag = 0; bag < labels.classes.size(); ++bag) {
    totals[labels.classes[bag]] += labels.weights[bag];
  }
  return std::log(totals[1] / totals[0]);
}

}  // namespace

LinearModel fit_bag_logistic(const BagSet& bags, const Sample& labels, const Record& params,
                             const Runtime& runtime) {
  const Scaling scaling = standardise_by_bag(bags, labels, runtime);
  std::vector<std::size_t> rows(bags.count());
  const auto fit = [&](const Table& x, ScoreLoss& loss) {
    const LinearFit found =
        fit_penalised({x, rows, scaling, loss, std::vector<double>{prior_log_odds(labels)},
                       params.number("penalty"), params.integer("iterations"), "mi_logistic()"},
                      runtime);
    return LinearModel(Link::logistic, found.intercepts, found.centres, found.weights);
  };
  const std::string& pool = params.text("pool");
  if (pool == "geometric") {
    // The mean of the instances' scores is the score of the mean instance.
    std::iota(rows.begin(), rows.end(), 0);
    Matrix means(bags.count(), bags.features());
    summarise_bags(bags, {kMean}, runtime, means.values.data());
    return fit(means.view(), *class_loss(2, labels.classes, labels.weights, runtime));
  }
  const Membership members = Membership::distinct(bags, rows, runtime);
  BagLoss loss(members, labels, Curve::logistic, pool == "arithmetic" ? Pool::mean : Pool::noisy_or,
               runtime);
  return fit(bags.table, loss);
}

}  // namespace multinst
