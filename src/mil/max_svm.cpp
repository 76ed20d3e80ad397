// mi-SVM and MI-SVM, for which a bag is as positive as its best instance.
#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "mil/bag_svm.h"
#include "svm/dual.h"

namespace multinst {
namespace {

using Indices = std::vector<std::size_t>;

// The instances, and then a row for each bag's mean.
Matrix with_means(const BagSet& bags) {
  const Table& x = bags.table;
  Matrix all(x.rows() + bags.count(), x.cols());
  for (std::size_t col = 0; col < x.cols(); ++col) {
    std::copy_n(x.column(col), x.rows(), all.column(col));
    for (std::size_t bag = 0; bag < bags.count(); ++bag) {
      const double* first = x.column(col) + bags.starts[bag];
      all(x.rows() + bag, col) =
          std::accumulate(first, first + bags.sizes[bag], 0.0) / bags.sizes[bag];
    }
  }
  return all;
}

// How the alternation on all the bags ended.
struct Ending {
  int rounds = 0;
  bool cycled = false;
};

// Alternates between an SVM on the instances and the choice of the instances that are positive.
class Alternation : public PathSolver {
 public:
  // With `witnesses`, x comes from with_means().
  Alternation(const BagSet& bags, const Table& x, const Kernel& kernel, const ClassPair& pair,
              const Record& params, bool witnesses, Ending& ending, const Runtime& runtime)
      : classes_(pair.targets.classes),
        weights_(pair.targets.weights),
        params_(params),
        witnesses_(witnesses),
        ending_(ending),
        runtime_(runtime),
        distinct_(training_points(x, candidate_rows(bags, pair), runtime)),
        gram_(kernel, x, distinct_.rows, runtime),
        start_(gram_.count()) {
    for (const std::size_t bag : pair.rows) offsets_.push_back(offsets_.back() + bags.sizes[bag]);
    solve_dual(gram_, costs(weights_, first_choice()), params_.number("tolerance"), start_,
               runtime_);
  }

  bool is_thread_safe() const override { return !gram_.is_computed(); }

  std::vector<Machine> solve(const std::vector<double>& weights) override {
    DualSolution solution = start_;
    std::vector<bool> positive = first_choice();
    std::set<std::vector<bool>> seen{positive};
    for (int round = 1;; ++round) {
      solve_dual(gram_, costs(weights, positive), params_.number("tolerance"), solution, runtime_);
      std::vector<bool> next = choose(weights, solution);
      const bool repeats = !seen.insert(next).second;
      if (weights == weights_) ending_ = {round, repeats && next != positive};
      if (repeats) break;
      if (round == params_.integer("rounds")) {
        runtime_.warn(
            "mi_svm() reached its limit of `rounds` before its choice of instances settled.");
        break;
      }
      positive = std::move(next);
    }
    Machine machine{solution.sum(distinct_.rows), {}};
    for (std::size_t bag = 0; bag < classes_.size(); ++bag) {
      machine.margins.push_back(score(solution, best_instance(solution, bag)));
    }
    return {std::move(machine)};
  }

 private:
  // The instances, and for witnesses then the means of the positive bags.
  Indices candidate_rows(const BagSet& bags, const ClassPair& pair) const {
    Indices rows = rows_of(bags, pair.rows);
    for (std::size_t bag = 0; witnesses_ && bag < pair.rows.size(); ++bag) {
      if (classes_[bag] == 1) rows.push_back(bags.table.rows() + pair.rows[bag]);
    }
    return rows;
  }

  std::vector<bool> first_choice() const {
    std::vector<bool> positive(distinct_.points.size(), true);
    for (std::size_t bag = 0; bag < classes_.size(); ++bag) {
      for (std::size_t i = offsets_[bag]; i < offsets_[bag + 1]; ++i) {
        positive[i] = classes_[bag] == 1 && !witnesses_;
      }
    }
    return positive;
  }

  // The other instances of a positive bag are negative, or for witnesses left out.
  Costs costs(const std::vector<double>& weights, const std::vector<bool>& positive) const {
    Costs result(gram_.count());
    std::size_t mean = offsets_.back();
    for (std::size_t bag = 0; bag < classes_.size(); ++bag) {
      const double cost = params_.number("cost") * weights[bag];
      const bool selective = witnesses_ && classes_[bag] == 1;
      for (std::size_t i = offsets_[bag]; i < offsets_[bag + 1]; ++i) {
        if (positive[i] || !selective) result.add(distinct_.points[i], positive[i], cost);
      }
      if (selective && positive[mean]) result.add(distinct_.points[mean], true, cost);
      if (selective) ++mean;
    }
    return result;
  }

  double score(const DualSolution& solution, std::size_t i) const {
    return solution.score(distinct_.points[i]);
  }

  std::size_t best_instance(const DualSolution& solution, std::size_t bag) const {
    std::size_t best = offsets_[bag];
    for (std::size_t i = best + 1; i < offsets_[bag + 1]; ++i) {
      if (score(solution, i) > score(solution, best)) best = i;
    }
    return best;
  }

  std::vector<bool> choose(const std::vector<double>& weights, const DualSolution& solution) const {
    std::vector<bool> positive(distinct_.points.size(), false);
    for (std::size_t bag = 0; bag < classes_.size(); ++bag) {
      if (classes_[bag] == 0 || weights[bag] == 0) continue;
      const std::size_t best = best_instance(solution, bag);
      positive[best] = true;
      for (std::size_t i = offsets_[bag]; !witnesses_ && i < offsets_[bag + 1]; ++i) {
        positive[i] = score(solution, i) > 0 || score(solution, i) == score(solution, best);
      }
    }
    return positive;
  }

  const std::vector<int>& classes_;
  const std::vector<double>& weights_;
  const Record& params_;
  bool witnesses_;
  Ending& ending_;
  const Runtime& runtime_;
  DistinctRows distinct_;
  Gram gram_;
  Indices offsets_{0};
  DualSolution start_;  // the first round's, on all the bags
};

}  // namespace

Record fit_max_svm(const BagSet& bags, const Targets& targets, const Record& params,
                   const Runtime& runtime) {
  const bool witnesses = params.text("formulation") == "bag";
  const Kernel kernel = Kernel::learn(params, bags.table, instance_weights(bags, targets), runtime);
  const Matrix extended = witnesses ? with_means(bags) : Matrix();
  const Table x = witnesses ? extended.view() : bags.table;
  Ending ending;
  const auto make_solver = [&](const ClassPair& pair) {
    return std::make_unique<Alternation>(bags, x, kernel, pair, params, witnesses, ending, runtime);
  };
  const PairOptions options(params, 1, params.number("tolerance"));
  Machines machines = std::move(fit_pairs(targets, options, make_solver, runtime).at(0));
  Record saved = save_machines(kernel, x, std::move(machines), "max", runtime);
  saved.set("rounds", ending.rounds).set("cycled", ending.cycled ? 1 : 0);
  return saved;
}

}  // namespace multinst
