#include "svm/svm.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "svm/dual.h"

namespace multinst {
namespace {

class SvmModel : public Model {
 public:
  SvmModel(Expansion margins, Voting voting, std::optional<double> gap)
      : margins_(std::move(margins)), voting_(std::move(voting)), gap_(gap) {}

  Prediction predict(const Table& x, const Runtime& runtime) const override {
    return voting_.predict(margins_.scores(x, runtime));
  }

  void mark_columns(std::vector<bool>& used) const override { margins_.mark_columns(used); }

  Record save() const override {
    Record saved;
    saved.set("kind", std::string("svm"));
    if (gap_) saved.set("gap", *gap_);
    voting_.save(saved);
    margins_.save(saved);
    return saved;
  }

 private:
  Expansion margins_;
  Voting voting_;
  std::optional<double> gap_;
};

class CostPath : public PathSolver {
 public:
  CostPath(Gram gram, DistinctRows rows, const ClassPair& pair, std::vector<double> costs,
           double tolerance, const Runtime& runtime)
      : gram_(std::move(gram)),
        rows_(std::move(rows)),
        classes_(pair.targets.classes),
        costs_(std::move(costs)),
        tolerance_(tolerance),
        runtime_(runtime),
        start_(gram_.count()) {
    advance(pair.targets.weights, *std::min_element(costs_.begin(), costs_.end()), start_);
  }

  bool is_thread_safe() const override { return !gram_.is_computed(); }

  std::vector<Machine> solve(const std::vector<double>& weights) override {
    std::vector<Machine> machines(costs_.size());
    DualSolution solution = start_;
    for (const std::size_t step : ascending_order(costs_)) {
      advance(weights, costs_[step], solution);
      machines[step].sum = solution.sum(rows_.rows);
      for (const std::size_t point : rows_.points) {
        machines[step].margins.push_back(solution.score(point));
      }
    }
    return machines;
  }

 private:
  void advance(const std::vector<double>& weights, double cost, DualSolution& solution) {
    Costs costs(gram_.count());
    for (std::size_t i = 0; i < weights.size(); ++i) {
      costs.add(rows_.points[i], classes_[i] == 1, cost * weights[i]);
    }
    solve_dual(gram_, costs, tolerance_, solution, runtime_);
  }

  Gram gram_;
  DistinctRows rows_;
  const std::vector<int>& classes_;
  std::vector<double> costs_;
  double tolerance_;
  const Runtime& runtime_;
  DualSolution start_;  // for all rows at the lowest cost
};

// The scaling, and with it the kernel matrix, depends on which rows have weight, so it waits for
// the targets. It then serves every cost and every fold of the calibration.
class SvmTrainer : public Trainer {
 public:
  SvmTrainer(Record params, const Table& x) : params_(std::move(params)), x_(x) {}

  ModelPtr fit(const Targets& targets, Random random, const Runtime& runtime) const override {
    return std::move(fit_path(targets, params_.doubles("cost"), random, runtime).at(0));
  }

  std::vector<ModelPtr> fit_path(const Targets& targets, const std::vector<double>& costs, Random,
                                 const Runtime& runtime) const override {
    const Kernel kernel = Kernel::learn(params_, x_, targets.weights, runtime);
    const double tolerance = params_.number("tolerance");
    const auto make_solver = [&](const ClassPair& pair) {
      DistinctRows rows = training_points(x_, pair.rows, runtime);
      Gram gram(kernel, x_, rows.rows, runtime);
      return cost_path(std::move(gram), std::move(rows), pair, costs, tolerance, runtime);
    };
    const PairOptions options(params_, costs.size(), tolerance);
    std::vector<ModelPtr> models;
    for (Machines& machines : fit_pairs(targets, options, make_solver, runtime)) {
      models.push_back(make_svm(Expansion::of_rows(kernel, x_, machines.sums, runtime),
                                std::move(machines.voting)));
    }
    return models;
  }

 private:
  Record params_;
  const Table& x_;
};

}  // namespace

TrainerPtr prepare_svm(const Record& params, const Table& x, const Runtime&) {
  return std::make_unique<SvmTrainer>(params, x);
}

ModelPtr make_svm(Expansion margins, Voting voting, std::optional<double> gap) {
  return std::make_unique<SvmModel>(std::move(margins), std::move(voting), gap);
}

ModelPtr load_svm(const Record& saved) {
  return make_svm(Expansion::load(saved), Voting::load(saved),
                  saved.has("gap") ? std::optional(saved.number("gap")) : std::nullopt);
}

std::unique_ptr<PathSolver> cost_path(Gram gram, DistinctRows rows, const ClassPair& pair,
                                      std::vector<double> costs, double tolerance,
                                      const Runtime& runtime) {
  return std::make_unique<CostPath>(std::move(gram), std::move(rows), pair, std::move(costs),
                                    tolerance, runtime);
}

}  // namespace multinst
