#include "svm/one_norm.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "linear/scaling.h"
#include "svm/gram.h"
#include "svm/pairs.h"
#include "svm/simplex.h"
#include "svm/svm.h"

namespace multinst {
namespace {

constexpr double kLargestGap = 1e-6;

// A pair's rows, with those that agree in values and in class merged into one hinge.
DistinctRows distinct_hinges(const Table& x, const ClassPair& pair, const Runtime& runtime) {
  const DistinctRows distinct = training_points(x, pair.rows, runtime);
  std::vector<std::size_t> known(2 * distinct.rows.size(), SIZE_MAX);
  DistinctRows hinges;
  for (std::size_t i = 0; i < pair.rows.size(); ++i) {
    std::size_t& hinge = known[2 * distinct.points[i] + pair.targets.classes[i]];
    if (hinge == SIZE_MAX) {
      hinge = hinges.rows.size();
      hinges.rows.push_back(pair.rows[i]);
    }
    hinges.points.push_back(hinge);
  }
  return hinges;
}

class PenaltyPath : public PathSolver {
 public:
  PenaltyPath(const Table& x, const Scaling& scaling, const ClassPair& pair, const Record& params,
              const std::vector<double>& penalties, ForeignSolver foreign, const Runtime& runtime)
      : classes_(pair.targets.classes),
        penalties_(penalties),
        foreign_(foreign),
        runtime_(runtime),
        hinges_(distinct_hinges(x, pair, runtime)),
        scaled_(scaling.apply(x, hinges_.rows, runtime)),
        table_(scaled_.view()),
        signs_(hinges_.rows.size()) {
    double totals[2] = {0, 0};
    for (std::size_t i = 0; i < classes_.size(); ++i) {
      signs_[hinges_.points[i]] = classes_[i] == 1 ? 1 : -1;
      totals[classes_[i]] += pair.targets.weights[i];
    }
    balance_ =
        params.has("balance") ? params.number("balance") : totals[0] / (totals[0] + totals[1]);
    if (foreign_ != nullptr) return;
    OneNormProgramme programme = weighted(pair.targets.weights);
    programme.penalty = *std::max_element(penalties_.begin(), penalties_.end());
    start_.emplace(table_, signs_, runtime_).optimise(programme);
  }

  bool is_thread_safe() const override { return foreign_ == nullptr; }

  // From the highest penalty down, so that the basis grows.
  std::vector<Machine> solve(const std::vector<double>& weights) override {
    OneNormProgramme programme = weighted(weights);
    std::vector<Machine> machines(penalties_.size());
    std::optional<Simplex> simplex = start_;
    const std::vector<std::size_t> order = ascending_order(penalties_);
    for (auto step = order.rbegin(); step != order.rend(); ++step) {
      programme.penalty = penalties_[*step];
      machines[*step] =
          certify(programme, simplex ? simplex->solve(programme) : foreign_(programme));
    }
    return machines;
  }

 private:
  OneNormProgramme weighted(const std::vector<double>& weights) const {
    OneNormProgramme programme{table_, signs_, std::vector<double>(signs_.size(), 0.0), 0};
    for (std::size_t i = 0; i < weights.size(); ++i) {
      programme.costs[hinges_.points[i]] +=
          weights[i] * (classes_[i] == 1 ? balance_ : 1 - balance_);
    }
    return programme;
  }

  Machine certify(const OneNormProgramme& programme, OneNormSolution solution) const {
    const double gap = relative_gap(one_norm_objective(programme, solution.sum, runtime_.simd()),
                                    one_norm_bound(programme, solution.duals, runtime_));
    if (!(gap <= kLargestGap)) {
      runtime_.warn(
          "A 1-norm SVM could not be shown to be optimal: its duality gap is above 1e-6. Scale the "
          "features or raise `penalty`.");
    }
    const std::vector<double> scores = one_norm_scores(table_, solution.sum, runtime_.simd());
    Machine machine{std::move(solution.sum), {}, gap};
    for (const std::size_t hinge : hinges_.points) machine.margins.push_back(scores[hinge]);
    return machine;
  }

  const std::vector<int>& classes_;
  const std::vector<double>& penalties_;
  ForeignSolver foreign_;
  const Runtime& runtime_;
  DistinctRows hinges_;
  Matrix scaled_;
  Table table_;
  std::vector<double> signs_;
  double balance_;
  std::optional<Simplex> start_;  // for all rows at the highest penalty; if native
};

class OneNormTrainer : public Trainer {
 public:
  OneNormTrainer(Record params, const Table& x, ForeignSolver foreign)
      : params_(std::move(params)), x_(x), foreign_(foreign) {}

  ModelPtr fit(const Targets& targets, Random random, const Runtime& runtime) const override {
    return std::move(fit_path(targets, params_.doubles("penalty"), random, runtime).at(0));
  }

  std::vector<ModelPtr> fit_path(const Targets& targets, const std::vector<double>& penalties,
                                 Random, const Runtime& runtime) const override {
    Scaling scaling = Scaling::learn(x_, targets.weights, params_.text("scale"), runtime);
    // Sharing a weight among copies of a column changes neither the loss nor the penalty.
    scaling.merge_copies(x_);
    if (params_.text("scale") != "sd") scaling.centre_on_means(x_, targets.weights, runtime);
    const auto make_solver = [&](const ClassPair& pair) {
      return std::make_unique<PenaltyPath>(x_, scaling, pair, params_, penalties, foreign_,
                                           runtime);
    };
    PairOptions options(params_, penalties.size(), 1e-6);
    options.thread_safe = is_thread_safe();
    std::vector<ModelPtr> models;
    for (Machines& machines : fit_pairs(targets, options, make_solver, runtime)) {
      models.push_back(make_svm(Expansion::of_columns(scaling, x_.cols(), machines.sums),
                                std::move(machines.voting), machines.gap));
    }
    return models;
  }

  bool is_thread_safe() const override { return foreign_ == nullptr; }

 private:
  Record params_;
  const Table& x_;
  ForeignSolver foreign_;
};

}  // namespace

TrainerPtr prepare_one_norm(const Record& params, const Table& x, ForeignSolver solver) {
  return std::make_unique<OneNormTrainer>(params, x, solver);
}

}  // namespace multinst
