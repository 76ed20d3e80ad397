#include "svm/pairs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

#include "core/folds.h"
#include "linear/calibration.h"

namespace multinst {
namespace {

constexpr int kFolds = 5;

// Whether `calibrate` is "training", as against a flag.
bool names_a_method(const Record& params) {
  return std::any_of(
      params.fields().begin(), params.fields().end(), [](const Record::Field& field) {
        return field.first == "calibrate" && std::holds_alternative<std::string>(field.second);
      });
}

ClassPair rows_of_pair(const Targets& targets, int first, int second) {
  ClassPair pair;
  pair.targets.class_count = 2;
  for (std::size_t row = 0; row < targets.weights.size(); ++row) {
    const int label = targets.classes[row];
    if (!(targets.weights[row] > 0) || (label != first && label != second)) continue;
    pair.rows.push_back(row);
    pair.targets.classes.push_back(label == second ? 1 : 0);
    pair.targets.weights.push_back(targets.weights[row]);
    pair.targets.groups.push_back(targets.groups[row]);
  }
  return pair;
}

std::array<double, 2> class_weights(const Targets& targets, const std::vector<double>& weights) {
  std::array<double, 2> totals{};
  for (std::size_t row = 0; row < weights.size(); ++row)
    totals[targets.classes[row]] += weights[row];
  return totals;
}

void for_each(std::size_t count, bool in_parallel, const Runtime::Task& task,
              const Runtime& runtime) {
  if (in_parallel) return runtime.parallel_for(count, task);
  for (std::size_t index = 0; index < count; ++index) task(index);
}

// The weights without a fold's rows; none if it has no rows, or all of a class.
std::vector<double> weights_without(const Targets& targets, const std::vector<int>& folds,
                                    int fold) {
  std::vector<double> weights = targets.weights;
  for (std::size_t row = 0; row < folds.size(); ++row) {
    if (folds[row] == fold) weights[row] = 0;
  }
  const std::array<double, 2> totals = class_weights(targets, targets.weights);
  const std::array<double, 2> left = class_weights(targets, weights);
  if (left[0] == 0 || left[1] == 0 || weights == targets.weights) return {};
  // Each class keeps its total weight. Otherwise the folds' intercepts, which follow the balance
  // of the classes, would vary against the held-out labels.
  for (std::size_t row = 0; row < folds.size(); ++row) {
    weights[row] *= totals[targets.classes[row]] / left[targets.classes[row]];
  }
  return weights;
}

// The machines for all rows, with held-out margins. `scored` becomes the weights of the rows that
// got one. The other rows keep their training margins.
std::vector<Machine> hold_out(const Targets& targets, PathSolver& solver,
                              std::vector<double>& scored, const Runtime& runtime) {
  const std::vector<int> folds = deal_folds(targets, kFolds);
  std::vector<std::vector<Machine>> fits(kFolds + 1);
  const auto fit_one = [&](std::size_t k) {
    const std::vector<double> weights =
        k == 0 ? targets.weights : weights_without(targets, folds, static_cast<int>(k) - 1);
    if (!weights.empty()) fits[k] = solver.solve(weights);
  };
  for_each(fits.size(), solver.is_thread_safe(), fit_one, runtime);
  for (std::size_t row = 0; row < folds.size(); ++row) {
    const std::vector<Machine>& fitted = fits[folds[row] + 1];
    scored[row] = fitted.empty() ? 0.0 : targets.weights[row];
    for (std::size_t k = 0; k < fitted.size(); ++k)
      fits[0][k].margins[row] = fitted[k].margins[row];
  }
  return std::move(fits[0]);
}

struct PairFit {
  std::vector<Machine> machines;
  std::vector<Calibration> calibrations;
  std::vector<std::vector<double>> held_out = {};  // for each machine, if the pair has every row
};

PairFit fit_pair(const ClassPair& pair, std::size_t table_rows, PathSolver& solver,
                 const PairOptions& options, const Runtime& runtime) {
  const Targets& targets = pair.targets;
  std::vector<double> scored = targets.weights;
  PairFit fit{options.hold_out ? hold_out(targets, solver, scored, runtime) : solver.solve(scored),
              {}};
  // With too few groups to hold out both classes, the calibration uses training margins too.
  const std::array<double, 2> covered = class_weights(targets, scored);
  const std::vector<double>& weights = covered[0] > 0 && covered[1] > 0 ? scored : targets.weights;
  for (Machine& machine : fit.machines) {
    Matrix margins(weights.size(), 1);
    margins.values = std::move(machine.margins);
    if (options.hold_out && table_rows == pair.rows.size()) {
      std::vector<double>& kept = fit.held_out.emplace_back(margins.values);
      for (std::size_t row = 0; row < kept.size(); ++row) {
        if (scored[row] == 0) kept[row] = NAN;
      }
    }
    if (!options.calibrate) continue;
    fit.calibrations.push_back(
        options.hold_out ? calibrate(margins, targets.classes, weights, options.noise, runtime)
                         : calibrate_exactly(margins, targets.classes, weights, runtime));
  }
  return fit;
}

// Price, Knerr, Personnaz and Dreyfus (1995): a class's probability is 1 over 1 plus its rivals'
// odds against it. That is exact if the pairs agree, and otherwise needs rescaling.
Matrix couple(const Voting& voting, const Matrix& margins) {
  const std::size_t count = voting.classes.present.size();
  const bool votes = voting.slopes.empty();
  Matrix values(margins.rows, count);
  std::vector<double> sums(count);
  for (std::size_t row = 0; row < margins.rows; ++row) {
    std::fill(sums.begin(), sums.end(), 0.0);
    for (std::size_t first = 0, k = 0; first < count; ++first) {
      for (std::size_t second = first + 1; second < count; ++second, ++k) {
        if (votes) {
          sums[margins(row, k) > 0 ? second : first] += 1;
          continue;
        }
        const double log_odds = voting.slopes[k] * margins(row, k) + voting.offsets[k];
        const double odds = std::exp(std::clamp(log_odds, -500.0, 500.0));
        sums[first] += odds;
        sums[second] += 1 / odds;
      }
    }
    for (double& sum : sums) sum = votes ? sum : 1 / (1 + sum);
    const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
    for (std::size_t k = 0; k < count; ++k) values(row, k) = sums[k] / total;
  }
  return values;
}

}  // namespace

Voting Voting::load(const Record& saved) {
  return {PresentClasses::load(saved), saved.doubles("slopes"), saved.doubles("offsets")};
}

void Voting::save(Record& saved) const {
  classes.save(saved);
  saved.set("slopes", slopes).set("offsets", offsets);
  if (!held_out.empty()) saved.set("held_out", held_out);
}

Prediction Voting::predict(Matrix margins) const {
  const std::size_t count = classes.present.size();
  if (count == 0 || margins.cols != std::max<std::size_t>(1, count * (count - 1) / 2) ||
      (!slopes.empty() && slopes.size() != margins.cols) || offsets.size() != slopes.size()) {
    throw std::invalid_argument("The parts of an SVM differ in size.");
  }
  Prediction prediction{classes.widen(couple(*this, margins)), {}};
  if (classes.total == 2) prediction.margin = std::move(margins.values);
  return prediction;
}

PairOptions::PairOptions(const Record& params, std::size_t path_size, double noise)
    : calibrate(names_a_method(params) || params.flag("calibrate")),
      hold_out(calibrate && !names_a_method(params)),
      path_size(path_size),
      noise(noise) {}

std::vector<Machines> fit_pairs(const Targets& targets, const PairOptions& options,
                                const SolverMaker& make_solver, const Runtime& runtime) {
  const PresentClasses classes = PresentClasses::find(targets);
  const std::vector<int>& present = classes.present;
  std::vector<std::pair<int, int>> pairs;
  for (std::size_t i = 0; i < present.size(); ++i) {
    for (std::size_t j = i + 1; j < present.size(); ++j) pairs.emplace_back(present[i], present[j]);
  }
  std::vector<PairFit> fits(pairs.size());
  const auto fit_one = [&](std::size_t k) {
    const ClassPair pair = rows_of_pair(targets, pairs[k].first, pairs[k].second);
    fits[k] = fit_pair(pair, targets.weights.size(), *make_solver(pair), options, runtime);
  };
  for_each(pairs.size(), options.thread_safe, fit_one, runtime);
  std::vector<Machines> results(options.path_size, {{}, {classes, {}, {}}});
  for (std::size_t step = 0; step < results.size(); ++step) {
    Machines& result = results[step];
    if (pairs.empty()) result.sums.push_back({{}, {}, present.at(0) == 1 ? 1.0 : -1.0});
    for (PairFit& fit : fits) {
      result.sums.push_back(std::move(fit.machines[step].sum));
      result.gap = std::max(result.gap, fit.machines[step].gap);
      if (!options.calibrate) continue;
      if (!fit.held_out.empty()) result.voting.held_out = std::move(fit.held_out[step]);
      result.voting.slopes.push_back(fit.calibrations[step].slope);
      result.voting.offsets.push_back(fit.calibrations[step].offsets[0]);
    }
  }
  return results;
}

std::vector<std::size_t> ascending_order(const std::vector<double>& path) {
  std::vector<std::size_t> order(path.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return path[a] < path[b]; });
  return order;
}

}  // namespace multinst
