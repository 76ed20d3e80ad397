// LogitBoost over one-column least-squares lines (Landwehr, Hall and Frank 2005).
#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "core/folds.h"
#include "linear/linear_model.h"
#include "linear/logistic.h"
#include "linear/scaling.h"
#include "linear/score_loss.h"
#include "linear/vector_ops.h"

namespace multinst {
namespace {

constexpr int kFolds = 5;
constexpr int kPatience = 50;
constexpr double kLargestResponse = 3;

// The sums of w x, w x^2 and v x.
struct Moments {
  double first = 0, second = 0, product = 0;
};

struct SumMoments {
  template <int Lanes>
  MULTINST_INLINE static Moments run(const double* x, const double* w, const double* v,
                                     std::size_t rows) {
    Vec<Lanes> first[2] = {}, second[2] = {}, product[2] = {};
    std::size_t row = 0;
    for (; row + 2 * Lanes <= rows; row += 2 * Lanes) {
      MULTINST_UNROLL
      for (int half = 0; half < 2; ++half) {
        Vec<Lanes> value, weight, response;
        load(value, x + row + half * Lanes);
        load(weight, w + row + half * Lanes);
        load(response, v + row + half * Lanes);
        weight *= value;
        first[half] += weight;
        second[half] += weight * value;
        product[half] += response * value;
      }
    }
    Moments sums{sum_lanes<Lanes>(first[0] + first[1]), sum_lanes<Lanes>(second[0] + second[1]),
                 sum_lanes<Lanes>(product[0] + product[1])};
    for (; row < rows; ++row) {
      sums.first += w[row] * x[row];
      sums.second += w[row] * x[row] * x[row];
      sums.product += v[row] * x[row];
    }
    return sums;
  }
};

struct Line {
  std::size_t column = 0;
  double intercept = 0, slope = 0;
  double gain = -1;  // the fall of the squared error; below 0 if the column is constant
};

// Rows of weight 0 get scores but teach nothing, which is how a fold is held out.
class Booster {
 public:
  Booster(const Matrix& x, const Sample& sample, const Runtime& runtime)
      : x_(x),
        runtime_(runtime),
        loss_(class_loss(sample.class_count, sample.classes, sample.weights, runtime)),
        scores_(x.rows, score_count(sample.class_count)),
        slopes_(scores_),
        curvature_(scores_),
        ones_(x.rows, 1.0),
        lines_(x.cols),
        intercepts_(scores_.cols, 0.0),
        weights_(x.cols, scores_.cols) {}

  // False if no column varies.
  bool add_round() {
    runtime_.poll();
    loss_->evaluate(scores_, slopes_);
    loss_->curvature(curvature_);
    // The working response is -slope / curvature. Clipping it raises the row's weight in step.
    for (std::size_t i = 0; i < slopes_.values.size(); ++i) {
      curvature_.values[i] =
          std::max(curvature_.values[i], std::abs(slopes_.values[i]) * (1 / kLargestResponse));
    }
    std::vector<Line> best;
    for (std::size_t k = 0; k < scores_.cols; ++k) {
      best.push_back(best_line(curvature_.column(k), slopes_.column(k)));
      if (best.back().gain < 0) return false;
    }
    // LogitBoost also takes the mean line from every score, which changes no probability.
    const double shrinkage = scores_.cols == 1 ? 1 : 1 - 1.0 / scores_.cols;
    for (std::size_t k = 0; k < scores_.cols; ++k) {
      const double step[] = {shrinkage * best[k].intercept, shrinkage * best[k].slope};
      intercepts_[k] += step[0];
      weights_(best[k].column, k) += step[1];
      add_columns(Table(x_.rows, {ones_.data(), x_.column(best[k].column)}), step,
                  scores_.column(k), runtime_.simd());
    }
    return true;
  }

  int best_class(std::size_t row) const {
    if (scores_.cols == 1) return scores_(row, 0) > 0 ? 1 : 0;
    std::size_t best = 0;
    for (std::size_t k = 1; k < scores_.cols; ++k) {
      if (scores_(row, k) > scores_(row, best)) best = k;
    }
    return static_cast<int>(best);
  }

  const std::vector<double>& intercepts() const { return intercepts_; }
  const Matrix& weights() const { return weights_; }

 private:
  Line best_line(const double* weights, const double* slopes) {
    const double total = dot(weights, ones_.data(), x_.rows, runtime_.simd());
    if (lines_.empty() || !(total > 0)) return {};
    const double mean_response = -dot(slopes, ones_.data(), x_.rows, runtime_.simd()) / total;
    runtime_.parallel_ranges(x_.cols, 10 + 0.1 * x_.rows, [&](std::size_t begin, std::size_t end) {
      for (std::size_t col = begin; col < end; ++col) {
        const Moments sums =
            dispatch<SumMoments>(runtime_.simd(), x_.column(col), weights, slopes, x_.rows);
        const double mean = sums.first / total;
        const double spread = sums.second - mean * sums.first;
        const double covariance = -sums.product - mean_response * sums.first;
        lines_[col] = {};
        if (!(spread > 1e-11 * sums.second)) continue;
        const double slope = covariance / spread;
        lines_[col] = {col, mean_response - slope * mean, slope, slope * covariance};
      }
    });
    // The first column wins a tie, also one that rounding has blurred.
    const Line* best = lines_.data();
    for (const Line& line : lines_) {
      if (line.gain > best->gain + 1e-11 * std::abs(best->gain)) best = &line;
    }
    return *best;
  }

  const Matrix& x_;
  const Runtime& runtime_;
  std::unique_ptr<ScoreLoss> loss_;
  Matrix scores_, slopes_, curvature_;
  std::vector<double> ones_;
  std::vector<Line> lines_;
  std::vector<double> intercepts_;
  Matrix weights_;
};

// Adds the fold's error rate after 0, 1, ... rounds to `errors`, and cuts that short where the sum
// has stopped falling.
void add_fold_errors(const Matrix& x, const Sample& sample, const std::vector<int>& folds, int fold,
                     std::vector<double>& errors, std::size_t& most, const Runtime& runtime) {
  Sample training = sample;
  std::vector<std::size_t> held_out;
  double total = 0;
  for (std::size_t row = 0; row < x.rows; ++row) {
    if (folds[row] != fold) continue;
    held_out.push_back(row);
    total += std::exchange(training.weights[row], 0.0);
  }
  if (!(total > 0)) return;
  Booster booster(x, training, runtime);
  double least = std::numeric_limits<double>::infinity();
  int stale = 0;
  for (std::size_t round = 0;; ++round) {
    double wrong = 0;
    for (const std::size_t row : held_out) {
      if (booster.best_class(row) != sample.classes[row]) wrong += sample.weights[row];
    }
    if (round == errors.size()) errors.push_back(0);
    errors[round] += wrong / total;
    if (round == most || stale > kPatience || !booster.add_round()) {
      most = round;
      return;
    }
    stale = errors[round] < least ? 0 : stale + 1;
    if (round > 0) least = std::min(least, errors[round]);
  }
}

std::size_t choose_rounds(const Matrix& x, const Sample& sample, std::size_t cap,
                          const Runtime& runtime) {
  const std::vector<int> folds = deal_folds(sample, kFolds);
  std::vector<double> errors;
  std::size_t most = cap;
  for (int fold = 0; fold < kFolds; ++fold) {
    add_fold_errors(x, sample, folds, fold, errors, most, runtime);
  }
  errors.resize(most + 1);
  const std::size_t best = std::min_element(errors.begin(), errors.end()) - errors.begin();
  if (most == cap && best + kPatience > cap) {
    runtime.warn("base_simple_logistic() was still improving after " + std::to_string(cap) +
                 " rounds. Raise `max_rounds`.");
  }
  return best;
}

class SimpleLogisticTrainer : public Trainer {
 public:
  SimpleLogisticTrainer(const Record& params, const Table& x)
      : rounds_(params.has("rounds") ? params.integer("rounds") : 0),
        max_rounds_(params.integer("max_rounds")),
        columns_(x),
        distinct_(x.select(columns_.firsts)) {}

  ModelPtr fit(const Sample& sample, Random, const Runtime& runtime) const override {
    const std::vector<std::size_t> rows = weighted_rows(sample.weights);
    Sample kept;
    kept.class_count = sample.class_count;
    for (const std::size_t row : rows) {
      kept.classes.push_back(sample.classes[row]);
      kept.weights.push_back(sample.weights[row]);
      kept.groups.push_back(sample.groups[row]);
    }
    // The lines do not depend on the scaling, but their sums would cancel without it.
    const Scaling scaling = Scaling::learn(distinct_, sample.weights, "sd", runtime);
    const Matrix x = scaling.apply(distinct_, rows, runtime);
    std::size_t rounds = rounds_ > 0 ? rounds_ : choose_rounds(x, kept, max_rounds_, runtime);
    Booster booster(x, kept, runtime);
    while (rounds > 0 && booster.add_round()) --rounds;

    std::vector<double> centres(columns_.index.size(), 0.0);
    Matrix weights(columns_.index.size(), booster.weights().cols);
    for (std::size_t j = 0; j < scaling.size(); ++j) {
      const std::size_t col = columns_.firsts[scaling.columns[j]];
      centres[col] = scaling.centre[j];
      for (std::size_t k = 0; k < weights.cols; ++k) {
        weights(col, k) = booster.weights()(j, k) * scaling.factor[j];
      }
    }
    return std::make_unique<LinearModel>(Link::logistic, booster.intercepts(), centres, weights);
  }

 private:
  std::size_t rounds_;  // 0 to choose them by cross-validation
  std::size_t max_rounds_;
  DistinctColumns columns_;
  Table distinct_;
};

}  // namespace

TrainerPtr prepare_simple_logistic(const Record& params, const Table& x, const Runtime&) {
  return std::make_unique<SimpleLogisticTrainer>(params, x);
}

}  // namespace multinst
