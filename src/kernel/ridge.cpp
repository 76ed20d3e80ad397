#include "kernel/ridge.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "kernel/expansion.h"
#include "kernel/leave_out.h"
#include "kernel/spectrum.h"
#include "linear/calibration.h"
#include "linear/classes.h"

namespace multinst {
namespace {

// How scores become predictions.
struct Output {
  Prediction apply(Matrix scores) const {
    if (scores.cols != (classes.present.size() > 2 ? classes.present.size() : 1)) {
      throw std::invalid_argument("The parts of a ridge model differ in size.");
    }
    if (classes.total == 0) return {std::move(scores), {}};
    Prediction prediction = apply_link(Link::logistic, calibration.apply(scores));
    prediction.values = classes.widen(prediction.values);
    prediction.margin.clear();
    if (classes.total == 2) prediction.margin = std::move(scores.values);
    return prediction;
  }

  PresentClasses classes;  // none for numeric labels
  Calibration calibration;
};

class RidgeModel : public Model {
 public:
  // `report` holds what is saved for the user but plays no part in prediction.
  RidgeModel(Expansion expansion, Output output, Record report)
      : expansion_(std::move(expansion)), output_(std::move(output)), report_(std::move(report)) {}

  Prediction predict(const Table& x, const Runtime& runtime) const override {
    return output_.apply(expansion_.scores(x, runtime));
  }

  void mark_columns(std::vector<bool>& used) const override { expansion_.mark_columns(used); }

  Record save() const override {
    Record saved = report_;
    saved.set("kind", std::string("ridge"))
        .set("slope", output_.calibration.slope)
        .set("offsets", output_.calibration.offsets);
    output_.classes.save(saved);
    expansion_.save(saved);
    return saved;
  }

 private:
  Expansion expansion_;
  Output output_;
  Record report_;
};

// The labels; or 1 and -1 for class 1 of two, or for each of more.
Matrix make_responses(const Targets& targets, const PresentClasses& classes) {
  const std::size_t count = classes.present.size();
  Matrix responses(targets.weights.size(), count > 2 ? count : 1);
  for (std::size_t k = 0; k < responses.cols; ++k) {
    for (const std::size_t row : weighted_rows(targets.weights)) {
      if (targets.is_regression()) {
        responses(row, k) = targets.values[row];
      } else {
        const int own = count == 1 ? 1 : classes.present[count == 2 ? 1 : k];
        responses(row, k) = targets.classes[row] == own ? 1 : -1;
      }
    }
  }
  return responses;
}

// Returns the weighted means that it subtracts.
std::vector<double> centre_columns(Matrix& x, const std::vector<double>& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<double> means(x.cols);
  for (std::size_t k = 0; k < x.cols; ++k) {
    means[k] = std::inner_product(weights.begin(), weights.end(), x.column(k), 0.0) / total;
    for (std::size_t row = 0; row < x.rows; ++row) x(row, k) -= means[k];
  }
  return means;
}

// Half-decades, from a penalty that flattens every component to one that spares them all.
std::vector<double> candidate_penalties(const std::vector<double>& values) {
  if (values.empty()) return {1.0};
  const double least = std::max(values.front() / 100, values.back() * 2e-10);
  std::vector<double> penalties{10 * values.back()};
  while (penalties.back() > least) penalties.push_back(penalties.back() / std::sqrt(10.0));
  return penalties;
}

class RidgeTrainer : public Trainer {
 public:
  RidgeTrainer(Record params, const Table& x) : params_(std::move(params)), x_(x) {}

  ModelPtr fit(const Targets& targets, Random random, const Runtime& runtime) const override {
    const Kernel kernel = Kernel::learn(params_, x_, targets.weights, runtime);
    const Spectrum spectrum(kernel, x_, targets.weights, params_.integer("landmarks"), random,
                            runtime);
    Output output{PresentClasses::find(targets), {1.0, {0.0}}};
    Matrix held_out = make_responses(targets, output.classes);
    Matrix responses = held_out;
    const std::vector<double> means = centre_columns(responses, targets.weights);
    const RidgeSolution solution =
        best_ridge(spectrum, responses, targets,
                   params_.has("penalty") ? params_.doubles("penalty")
                                          : candidate_penalties(spectrum.values()),
                   runtime);
    for (std::size_t i = 0; i < held_out.values.size(); ++i) {
      held_out.values[i] -= solution.errors.values[i];
    }
    if (output.classes.present.size() > 1) {
      for (const std::size_t row : weighted_rows(targets.weights)) {
        if (std::isfinite(held_out(row, 0))) continue;
        throw std::domain_error("The ridge penalty is lost in rounding. Raise `penalty`.");
      }
      output.calibration =
          calibrate(held_out, output.classes.renumber(targets), targets.weights, 1e-9, runtime);
    }
    Record report;
    report.set("penalty", solution.penalty)
        .set("landmarks", static_cast<int>(spectrum.landmark_count()))
        .set("held_out", output.apply(std::move(held_out)).values);
    return std::make_unique<RidgeModel>(spectrum.expand(solution.slopes, means, runtime),
                                        std::move(output), std::move(report));
  }

 private:
  Record params_;
  const Table& x_;
};

}  // namespace

TrainerPtr prepare_ridge(const Record& params, const Table& x, const Runtime&) {
  return std::make_unique<RidgeTrainer>(params, x);
}

ModelPtr load_ridge(const Record& saved) {
  Output output{PresentClasses::load(saved), {saved.number("slope"), saved.doubles("offsets")}};
  Record report;
  report.set("penalty", saved.number("penalty")).set("landmarks", saved.integer("landmarks"));
  return std::make_unique<RidgeModel>(Expansion::load(saved), std::move(output), std::move(report));
}

}  // namespace multinst
