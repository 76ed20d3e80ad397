#include "svm/simplex.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "algebra/vector_ops.h"
#include "runtime/random.h"

namespace multinst {
namespace {

// With v = 0 a whole class lies on its margin, and the simplex method would stall among the ties.
// Moving the margins out unevenly breaks them, and changes the optimum by no more than this share.
constexpr double kPerturbation = 1e-8;
constexpr double kGoodGap = 1e-7;
constexpr int kMostRebuilds = 3;
constexpr int kMostRounds = 2000;

}  // namespace

Simplex::Simplex(const Table& x, const std::vector<double>& signs, const Runtime& runtime)
    : x_(&x),
      runtime_(&runtime),
      targets_(signs),
      tableau_(x.rows(), x.rows() + 1 + x.cols(), runtime) {
  for (std::size_t col = 0; col < x.cols(); ++col) {
    const double square = dot(x.column(col), x.column(col), x.rows(), runtime.simd());
    units_.push_back(square > 0 ? 1 / std::sqrt(square) : 0.0);
  }
  Random random(1);
  for (double& target : targets_) target *= 1 + kPerturbation * random.uniform();
  tableau_.set_values(targets_);
  add(intercept());
}

void Simplex::add(std::size_t variable) {
  std::vector<double> column(x_->rows(), 1 / std::sqrt(x_->rows()));
  if (variable != intercept()) {
    const std::size_t col = variable - intercept() - 1;
    for (std::size_t row = 0; row < column.size(); ++row)
      column[row] = (*x_)(row, col) * units_[col];
  }
  tableau_.add(variable, column.data());
}

void Simplex::set_costs(const OneNormProgramme& programme) {
  std::vector<Kink> kinks(variable(x_->cols()));
  for (std::size_t row = 0; row < x_->rows(); ++row) {
    const double slope = programme.signs[row] * programme.costs[row];
    kinks[row] = {std::min(0.0, slope), std::max(0.0, slope)};
  }
  for (std::size_t col = 0; col < x_->cols(); ++col) {
    kinks[variable(col)] = {-programme.penalty * units_[col], programme.penalty * units_[col]};
  }
  tableau_.set_costs(std::move(kinks));
}

OneNormSolution Simplex::solve(const OneNormProgramme& programme) {
  for (int rebuilds = 0;; ++rebuilds) {
    optimise(programme);
    OneNormSolution solution{best_sum(programme), refined_duals()};
    const double gap = relative_gap(one_norm_objective(programme, solution.sum, runtime_->simd()),
                                    one_norm_bound(programme, solution.duals, *runtime_));
    if (gap <= kGoodGap || rebuilds == kMostRebuilds) return solution;
    rebuild();
  }
}

void Simplex::optimise(const OneNormProgramme& programme) {
  set_costs(programme);
  const std::size_t most_pivots = 1000 + 50 * (tableau_.nonbasic().size() + 100);
  tableau_.optimise(most_pivots);
  for (int round = 0; round < kMostRounds; ++round) {
    if (!update_working_set(programme.penalty) || tableau_.optimise(most_pivots) == 0) return;
  }
}

// Prices every column of the table, and keeps in the tableau those nearest to entering. False if
// none can enter.
bool Simplex::update_working_set(double penalty) {
  const std::vector<double> duals = refined_duals();
  const std::vector<double> prices = column_prices(*x_, duals, *runtime_);
  const double noise =
      2e-15 * std::sqrt(dot(duals.data(), duals.data(), duals.size(), runtime_->simd()));
  std::vector<std::pair<double, std::size_t>> entering, idle;  // the shortfall, and the variable
  for (std::size_t col = 0; col < x_->cols(); ++col) {
    const double shortfall = (penalty * (1 + 1e-9) - std::abs(prices[col])) * units_[col];
    if (!tableau_.holds(variable(col))) {
      if (shortfall < -noise) entering.emplace_back(shortfall, variable(col));
    } else if (tableau_.slot(variable(col)) == Tableau::kNowhere) {
      idle.emplace_back(shortfall, variable(col));
    }
  }
  if (entering.empty()) return false;
  // This balances the time for pricing the table against that for pivoting on the working set.
  const auto batch = static_cast<std::size_t>(24 + std::sqrt(x_->cols()));
  std::sort(idle.begin(), idle.end());
  for (std::size_t i = batch; i < idle.size(); ++i) tableau_.remove(idle[i].second);
  const auto end = entering.begin() + static_cast<std::ptrdiff_t>(std::min(batch, entering.size()));
  std::partial_sort(entering.begin(), end, entering.end());
  for (auto entry = entering.begin(); entry != end; ++entry) add(entry->second);
  return true;
}

// Recomputes the tableau for the same basis, without the rounding of the pivots that led to it.
void Simplex::rebuild() {
  std::vector<bool> leaving(variable(x_->cols()), false);
  for (const std::size_t each : tableau_.nonbasic()) leaving[each] = each < x_->rows();
  std::vector<std::size_t> active;
  for (const std::size_t each : tableau_.basic()) {
    if (each >= intercept()) active.push_back(each);
  }
  tableau_ = Tableau(x_->rows(), leaving.size(), *runtime_);
  for (const std::size_t each : active) add(each);
  if (!tableau_.holds(intercept())) add(intercept());
  for (const std::size_t each : active) {
    runtime_->poll();
    tableau_.force_in(each, leaving);
  }
  tableau_.set_values(refined_values(targets_));
}

WeightedSum Simplex::sum_of(const std::vector<double>& values) const {
  WeightedSum sum;
  for (std::size_t slot = 0; slot < values.size(); ++slot) {
    const std::size_t each = tableau_.basic()[slot];
    if (each == intercept()) sum.intercept = values[slot] / std::sqrt(x_->rows());
    if (each <= intercept() || values[slot] == 0) continue;
    sum.terms.push_back(each - variable(0));
    sum.weights.push_back(values[slot] * units_[sum.terms.back()]);
  }
  return sum;
}

// Iterative refinement against the table itself, here and for the duals.
std::vector<double> Simplex::refined_values(const std::vector<double>& targets) const {
  std::vector<double> values = tableau_.solve(targets.data());
  for (int round = 0; round < 2; ++round) {
    std::vector<double> errors = one_norm_scores(*x_, sum_of(values), runtime_->simd());
    for (std::size_t row = 0; row < errors.size(); ++row) {
      const std::size_t slot = tableau_.slot(row);
      errors[row] = targets[row] - errors[row] - (slot == Tableau::kNowhere ? 0.0 : values[slot]);
    }
    axpy(1.0, tableau_.solve(errors.data()).data(), values.data(), values.size(), runtime_->simd());
  }
  return values;
}

std::vector<double> Simplex::refined_duals() const {
  const std::size_t rows = x_->rows();
  const std::vector<double> slopes = tableau_.slopes();
  const std::vector<double> ones(rows, 1 / std::sqrt(rows));
  std::vector<double> duals = tableau_.solve_transposed(slopes);
  std::vector<double> errors(rows, 0.0);
  for (int round = 0; round < 2; ++round) {
    for (std::size_t slot = 0; slot < rows; ++slot) {
      const std::size_t each = tableau_.basic()[slot];
      if (each < intercept()) continue;
      const double* column = each == intercept() ? ones.data() : x_->column(each - variable(0));
      const double unit = each == intercept() ? 1.0 : units_[each - variable(0)];
      errors[slot] = slopes[slot] - unit * dot(column, duals.data(), rows, runtime_->simd());
    }
    axpy(1.0, tableau_.solve_transposed(errors).data(), duals.data(), rows, runtime_->simd());
  }
  return duals;
}

// The vertex for the true margins has exact zeros where the perturbed one has tiny weights. The
// perturbed one is the fallback: it clears its margins, so rounding cannot add to its loss.
WeightedSum Simplex::best_sum(const OneNormProgramme& programme) const {
  std::vector<double> values = refined_values(programme.signs);
  for (double& value : values) value = std::abs(value) < 1e-11 ? 0.0 : value * (1 + 1e-11);
  const WeightedSum exact = sum_of(values);
  const WeightedSum perturbed = sum_of(refined_values(targets_));
  const bool keep_exact =
      one_norm_objective(programme, exact, runtime_->simd()) <=
      one_norm_objective(programme, perturbed, runtime_->simd()) * (1 + kPerturbation);
  return keep_exact ? exact : perturbed;
}

}  // namespace multinst
