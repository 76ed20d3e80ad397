#include <cstddef>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bind.h"
#include "mil/bag_logistic.h"
#include "mil/concept.h"
#include "mil/diverse_density.h"

using namespace multinst;

namespace {

Curve as_curve(const std::string& name) {
  return name == "logistic" ? Curve::logistic : Curve::exponential;
}

Pool as_pool(const std::string& name) {
  if (name == "mean") return Pool::mean;
  if (name == "noisy_or") return Pool::noisy_or;
  throw std::invalid_argument("There is no pool '" + name + "'.");
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_bag_logistic(const Rcpp::List& stack, const Rcpp::List& targets,
                                const Rcpp::List& params, const Rcpp::List& settings) {
  const BagProblem problem(stack, targets, params);
  return to_r(with_ready_runtime(settings, [&](const Runtime& runtime) {
    return fit_bag_logistic(problem.bags, problem.targets, problem.params, runtime).save();
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_diverse_density(const Rcpp::List& stack, const Rcpp::List& targets,
                                   const Rcpp::List& learner, const Rcpp::List& settings) {
  const BagProblem problem(stack, targets, learner);
  return to_r(with_ready_runtime(settings, [&](const Runtime& runtime) {
    return fit_diverse_density(problem.bags, problem.targets, problem.params, runtime);
  }));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_diverse_density_scores(const Rcpp::List& model, const Rcpp::List& stack,
                                               const Rcpp::List& settings) {
  return diverse_density_scores(as_record(model), as_bag_set(stack), as_runtime(settings));
}

// The prediction for bags of the given sizes, from their instances' scores.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_pool_scores(const std::vector<double>& scores, const std::vector<int>& sizes,
                           const std::string& curve, const std::string& pool,
                           const Rcpp::List& settings) {
  if (scores.size() != std::accumulate(sizes.begin(), sizes.end(), std::size_t{0})) {
    throw std::invalid_argument("The model does not give one score for each instance.");
  }
  Matrix margins(sizes.size(), 1);
  margins.values = bag_log_odds({sizes.begin(), sizes.end()}, scores.data(), as_curve(curve),
                                as_pool(pool), as_runtime(settings));
  return to_r(apply_link(Link::logistic, std::move(margins)));
}

// For the tests: the bags' loss under the logistic curve, and its gradient by the instances'
// scores.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_bag_loss(SEXP scores, const std::vector<int>& sizes, const Rcpp::List& targets,
                        const std::string& pool, const Rcpp::List& settings) {
  const Runtime runtime = as_runtime(settings);
  const Membership bags = Membership::each({sizes.begin(), sizes.end()});
  const Targets labels = as_targets(targets);
  Matrix slopes(bags.instance_count, 1);
  const double value = BagLoss(bags, labels, Curve::logistic, as_pool(pool), runtime)
                           .evaluate(as_matrix(scores), slopes);
  return to_r(Record().set("value", value).set("gradient", slopes.values));
}

// For the tests: the objective of diverse density, and its gradient.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_concept_loss(const std::vector<double>& point, const Rcpp::List& stack,
                            const Rcpp::List& targets, const std::string& pool, double penalty,
                            const Rcpp::List& settings) {
  const Runtime runtime = as_runtime(settings);
  const BagSet set = as_bag_set(stack);
  const Targets labels = as_targets(targets);
  std::vector<std::size_t> rows;
  const Membership bags = Membership::distinct(set, rows, runtime);
  const Panels instances(Points(set.table, rows, runtime));
  std::vector<double> gradient(point.size());
  const double value = ConceptObjective(instances, bags, labels, as_pool(pool), penalty, runtime)
                           .evaluate(point, gradient);
  return to_r(Record().set("value", value).set("gradient", gradient));
}
