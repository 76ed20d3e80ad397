// Decomposition: SMO runs on a block of the worst violators, whose kernel values fit in the cache,
// and then one batched product brings every score up to date. If that proves slow, Newton's method
// on a low-rank root of the kernel matrix supplies a better start. Either way the answer is judged
// on the exact kernel.
#include "svm/dual.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "svm/newton.h"
#include "svm/smo.h"

namespace multinst {
namespace {

constexpr std::size_t kFirstBlock = 256;
constexpr std::size_t kLargestBlock = 2048;
constexpr std::size_t kLargestSingleBlock = 512;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

class Solver {
 public:
  Solver(Gram& gram, const Costs& costs, double tolerance, DualSolution& solution,
         const Runtime& runtime)
      : gram_(gram), tolerance_(tolerance), solution_(solution), runtime_(runtime) {
    for (std::size_t slot = 0; slot < costs.values.size(); ++slot) {
      if (!(costs.values[slot] > 0)) continue;
      hinges_.points.push_back(slot / 2);
      hinges_.bounds.push_back(slot % 2 == 1 ? costs.values[slot] : -costs.values[slot]);
      beta_.push_back(solution.beta[slot]);
    }
    earlier_.resize(gram.count());
    for (std::size_t point = 0; point < gram.count(); ++point) {
      earlier_[point] = solution.beta[2 * point] + solution.beta[2 * point + 1];
    }
  }

  void solve() {
    double mass = 0;
    for (const double beta : solution_.beta) mass += std::abs(beta);
    adopt(beta_);
    // Do not rescale a small remainder: that would magnify its rounding error.
    if (objective_terms().first > mass / 2) stretch();
    patience_ = gram_.has_exact_root() ? 0 : newton_cost() / 4;
    if (!iterate(std::max(1e7, 200.0 * size()))) {
      runtime_.warn("An SVM reached its limit of iterations. Scale the features or lower `cost`.");
    }
    // With every variable at a bound, a whole interval of intercepts is optimal. One that only
    // rounding keeps off its bound would pin the intercept to an end of it.
    find_gap(1e-12 * objective_terms().first);
    solution_.intercept = (top_ + bottom_) / 2;
  }

 private:
  // False if that many steps were too few.
  bool iterate(double most_steps) {
    while (find_gap() > tolerance_) {
      runtime_.poll();
      if (steps_ >= most_steps) return false;
      if (work_ >= patience_) {
        patience_ = kInfinity;
        try_newton();
      } else if (!shrink(most_steps - steps_)) {
        steps_ += static_cast<double>(std::max(optimise_block(), block_size_));
      }
    }
    return true;
  }

  // Once most variables have settled at their bounds, the others are solved as a problem of their
  // own, whose kernel rows are that much shorter. False if that would not pay.
  bool shrink(double most_steps) {
    const double gap = top_ - bottom_;
    if (!gram_.is_computed() || patience_ < kInfinity || gap > 0.8 * last_look_) return false;
    last_look_ = gap;
    std::vector<std::size_t> active;
    double row_costs = 0;
    for (std::size_t i = 0; i < size(); ++i) {
      if (!violates(i, true) && !violates(i, false)) continue;
      active.push_back(i);
      row_costs += gram_.row_cost(hinges_.points[i]);
    }
    const auto count = static_cast<double>(active.size());
    if (2 * count > size() || 2 * count * count * gram_.cost() > row_costs) return false;

    // Each variable becomes a point.
    std::vector<std::size_t> points;
    DualSolution part(active.size());
    Costs costs(active.size());
    for (const std::size_t i : active) {
      const std::size_t place = 2 * points.size() + slot(i) % 2;
      part.products[points.size()] = solution_.products[hinges_.points[i]];
      part.beta[place] = beta_[i];
      costs.values[place] = std::abs(hinges_.bounds[i]);
      points.push_back(hinges_.points[i]);
    }
    Gram gram = gram_.part(points, runtime_);
    Solver solver(gram, costs, 0.9 * tolerance_, part, runtime_);
    solver.iterate(most_steps);
    steps_ += solver.steps_;
    for (std::size_t k = 0; k < active.size(); ++k) beta_[active[k]] = solver.beta_[k];
    publish();
    last_look_ = kInfinity;
    return true;
  }

  std::size_t size() const { return beta_.size(); }
  double lower(std::size_t i) const { return std::min(0.0, hinges_.bounds[i]); }
  double upper(std::size_t i) const { return std::max(0.0, hinges_.bounds[i]); }
  bool is_free(std::size_t i) const { return beta_[i] != 0 && beta_[i] != hinges_.bounds[i]; }
  std::size_t slot(std::size_t i) const {
    return 2 * hinges_.points[i] + (hinges_.bounds[i] > 0 ? 1 : 0);
  }
  double slope(std::size_t i) const {
    return hinges_.sign(i) - solution_.products[hinges_.points[i]];
  }

  bool violates(std::size_t i, bool rising) const {
    return rising ? beta_[i] < upper(i) && slope(i) > bottom_
                  : beta_[i] > lower(i) && slope(i) < top_;
  }

  // Makes `beta` feasible and the present solution.
  void adopt(std::vector<double> beta) {
    beta_ = std::move(beta);
    for (std::size_t i = 0; i < size(); ++i) beta_[i] = std::clamp(beta_[i], lower(i), upper(i));
    rebalance();
    publish();
  }

  // Brings the solution up to date with beta_.
  void publish() {
    std::vector<double> all(solution_.beta.size(), 0.0), changes;
    for (std::size_t i = 0; i < size(); ++i) all[slot(i)] = beta_[i];
    std::vector<std::size_t> points;
    for (std::size_t point = 0; point < gram_.count(); ++point) {
      const double change = (all[2 * point] - solution_.beta[2 * point]) +
                            (all[2 * point + 1] - solution_.beta[2 * point + 1]);
      if (change == 0) continue;
      points.push_back(point);
      changes.push_back(change);
    }
    gram_.add_products(points, changes, solution_.products.data(), runtime_);
    solution_.beta = std::move(all);
  }

  // Brings the sum to 0. Variables at their bounds are the last to give way, since most belong
  // there.
  void rebalance() {
    double excess = std::accumulate(beta_.begin(), beta_.end(), 0.0);
    for (const bool any : {false, true}) {
      for (std::size_t i = 0; i < size() && excess != 0; ++i) {
        if (beta_[i] * excess <= 0 || !(any || is_free(i))) continue;
        // Rounding in the sum is no reason to lift a variable off its bound.
        if (any && std::abs(excess) < 1e-10 * std::abs(beta_[i])) return;
        const double cut = std::abs(beta_[i]) < std::abs(excess) ? beta_[i] : excess;
        beta_[i] -= cut;
        excess -= cut;
      }
    }
  }

  // The dual objective is linear - quadratic / 2.
  std::pair<double, double> objective_terms() const {
    double linear = 0, quadratic = 0;
    for (std::size_t i = 0; i < size(); ++i) {
      linear += std::abs(beta_[i]);
      quadratic += beta_[i] * solution_.products[hinges_.points[i]];
    }
    return {linear, quadratic};
  }

  double objective() const {
    const auto [linear, quadratic] = objective_terms();
    return linear - quadratic / 2;
  }

  // The best multiple of the present solution. After a rise in cost, that keeps bounded variables
  // bounded where the classes overlap, and changes nothing where they are separate.
  void stretch() {
    const auto [linear, quadratic] = objective_terms();
    if (linear == 0) return;
    double factor = quadratic > 0 ? linear / quadratic : kInfinity;
    for (std::size_t i = 0; i < size(); ++i) {
      if (beta_[i] != 0) factor = std::min(factor, hinges_.bounds[i] / beta_[i]);
    }
    if (std::abs(factor - 1) < 0.05) return;
    for (std::size_t i = 0; i < size(); ++i) {
      beta_[i] *= factor;
      if (beta_[i] / hinges_.bounds[i] > 1 - 1e-13) beta_[i] = hinges_.bounds[i];
      solution_.beta[slot(i)] = beta_[i];
    }
    for (double& product : solution_.products) product *= factor;
    if (factor > 1 && factor < linear / quadratic) fill_bounds();
  }

  // If the classes' costs rose by different factors, one class's bounded variables fell short.
  void fill_bounds() {
    const auto share = [&](std::size_t i) { return beta_[i] / hinges_.bounds[i]; };
    double fullest[2] = {0.5, 0.5};
    for (std::size_t i = 0; i < size(); ++i) keep_max(fullest[slot(i) % 2], share(i));
    for (std::size_t i = 0; i < size(); ++i) {
      if (share(i) > fullest[slot(i) % 2] * (1 - 1e-9)) beta_[i] = hinges_.bounds[i];
    }
    adopt(beta_);
  }

  // Variables within `slack` of a bound count as at it.
  double find_gap(double slack = 0) {
    top_ = -kInfinity;
    bottom_ = kInfinity;
    for (std::size_t i = 0; i < size(); ++i) {
      top_ = std::max(top_, beta_[i] < upper(i) - slack ? slope(i) : top_);
      bottom_ = std::min(bottom_, beta_[i] > lower(i) + slack ? slope(i) : bottom_);
    }
    return top_ - bottom_;
  }

  // A rough time in nanoseconds, like work_. It is counted, not measured, so that results repeat.
  double newton_cost() const {
    const auto width = static_cast<double>(gram_.most_root_columns());
    return 40 * width * (0.3 * static_cast<double>(gram_.count()) + width * width / 40);
  }

  void try_newton() {
    double total = 0;
    for (const double bound : hinges_.bounds) total += std::abs(bound);
    // An error of e in the kernel moves a score by at most e * total, and as a rule by far less.
    const std::optional<Table> root = gram_.root(100 * tolerance_ / total, 3 / total, runtime_);
    if (!root) return;
    const double before = objective();
    std::pair saved{solution_, beta_};
    adopt(newton_start(*root, hinges_, beta_, earlier_, solution_.intercept, tolerance_, runtime_));
    if (objective() >= before || find_gap() <= tolerance_) return;
    solution_ = std::move(saved.first);
    beta_ = std::move(saved.second);
  }

  // Up to half the block is the free variables of the last one, which damps zigzagging. The rest
  // are the worst violators in either direction.
  void choose_block() {
    // A problem that needs many sweeps has many free variables, which do better solved together.
    visits_ += block_size_;
    if (visits_ > 2 * size() && block_size_ < kLargestBlock && 5 * block_size_ < size()) {
      block_size_ *= 2;
      visits_ = 0;
    }
    std::vector<std::size_t> kept;
    for (const std::size_t i : chosen_) {
      if (is_free(i) && kept.size() < block_size_ / 2) kept.push_back(i);
    }
    chosen_.clear();
    std::vector<bool> taken(size(), false);
    for (const std::size_t i : kept) taken[i] = true;
    std::vector<std::pair<double, std::size_t>> ranked;
    for (const bool rising : {true, false}) {
      ranked.clear();
      for (std::size_t i = 0; i < size(); ++i) {
        if (violates(i, rising) && !taken[i]) ranked.emplace_back(rising ? -slope(i) : slope(i), i);
      }
      const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(
                                            ranked.size(), (block_size_ - kept.size()) / 2));
      std::nth_element(ranked.begin(), end, ranked.end());
      std::sort(ranked.begin(), end);
      for (auto entry = ranked.begin(); entry != end; ++entry) {
        chosen_.push_back(entry->second);
        taken[entry->second] = true;
      }
    }
    chosen_.insert(chosen_.end(), kept.begin(), kept.end());
  }

  void load_block() {
    const bool single = size() <= kLargestSingleBlock;
    const bool loaded = single && !chosen_.empty();
    if (single) {
      chosen_.resize(size());
      std::iota(chosen_.begin(), chosen_.end(), 0);
    } else {
      choose_block();
    }
    block_.reset(chosen_.size());
    std::vector<std::size_t> points;
    for (const std::size_t i : chosen_) {
      const std::size_t k = points.size();
      points.push_back(hinges_.points[i]);
      block_.diagonal[k] = gram_.diagonal()[points[k]];
      block_.beta[k] = beta_[i];
      block_.lower[k] = lower(i);
      block_.upper[k] = upper(i);
      block_.slope[k] = slope(i);
    }
    if (loaded) return;
    block_.kernel.resize(points.size() * block_.stride());
    gram_.fill_block(points, block_.kernel.data(), block_.stride(), runtime_);
    work_ += gram_.cost() * static_cast<double>(block_.kernel.size()) + 10.0 * size();
  }

  std::size_t optimise_block() {
    load_block();
    // Solving a part exactly is wasted while the rest is far off.
    const double share = chosen_.size() == size() ? 0.0 : 0.1;
    const double goal = std::max(0.9 * tolerance_, share * (top_ - bottom_));
    const std::size_t steps = block_.optimise(goal, 10 * chosen_.size(), runtime_.simd());
    std::vector<std::pair<std::size_t, double>> moves;
    for (std::size_t k = 0; k < chosen_.size(); ++k) {
      const std::size_t i = chosen_[k];
      if (block_.beta[k] != beta_[i])
        moves.emplace_back(hinges_.points[i], block_.beta[k] - beta_[i]);
      solution_.beta[slot(i)] = beta_[i] = block_.beta[k];
    }
    std::sort(moves.begin(), moves.end());
    std::vector<std::size_t> points;
    std::vector<double> changes;
    for (const auto& [point, change] : moves) {
      if (points.empty() || points.back() != point) {
        points.push_back(point);
        changes.push_back(0);
      }
      changes.back() += change;
    }
    gram_.add_products(points, changes, solution_.products.data(), runtime_);
    work_ += (40 + 0.3 * chosen_.size()) * steps + gram_.cost() * points.size() * gram_.count();
    return steps;
  }

  Gram& gram_;
  double tolerance_;
  DualSolution& solution_;
  const Runtime& runtime_;
  Hinges hinges_;
  std::vector<double> beta_;     // by hinge
  std::vector<double> earlier_;  // by point, before this solve
  // The highest slope of a variable that can rise, and the lowest of one that can fall.
  double top_ = 0, bottom_ = 0;
  std::vector<std::size_t> chosen_;
  std::size_t block_size_ = kFirstBlock;
  std::size_t visits_ = 0;  // of variables, at this size of block
  SmoBlock block_;
  double last_look_ = kInfinity;  // the gap when shrink() last counted
  double steps_ = 0;
  double work_ = 0;
  double patience_ = kInfinity;  // the work after which Newton's method is tried
};

}  // namespace

WeightedSum DualSolution::sum(const std::vector<std::size_t>& rows) const {
  WeightedSum result{{}, {}, intercept};
  for (std::size_t point = 0; point < products.size(); ++point) {
    const double weight = beta[2 * point] + beta[2 * point + 1];
    if (weight == 0) continue;
    result.terms.push_back(rows[point]);
    result.weights.push_back(weight);
  }
  return result;
}

void solve_dual(Gram& gram, const Costs& costs, double tolerance, DualSolution& solution,
                const Runtime& runtime) {
  Solver(gram, costs, tolerance, solution, runtime).solve();
}

}  // namespace multinst
