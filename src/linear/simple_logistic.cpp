// LogitBoost over one-column least-squares lines (Landwehr, Hall and Frank 2005).
#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "algebra/vector_ops.h"
#include "core/folds.h"
#include "linear/linear_model.h"
#include "linear/lines.h"
#include "linear/logistic.h"
#include "linear/scaling.h"
#include "linear/score_loss.h"

namespace multinst {
namespace {

constexpr int kFolds = 5;
constexpr int kPatience = 50;
constexpr double kLargestResponse = 3;

// Boosts on all rows but those held out, which get scores and teach nothing.
class Booster {
 public:
  Booster(const Matrix& x, const Targets& targets, std::vector<std::size_t> held_out,
          const Runtime& runtime)
      : x_(x),
        targets_(targets),
        held_out_(std::move(held_out)),
        simd_(runtime.simd()),
        scores_(x.rows, score_count(targets.class_count)),
        slopes_(scores_),
        curvature_(scores_),
        ones_(x.rows, 1.0) {
    std::vector<double> weights = targets.weights;
    for (const std::size_t row : held_out_) weights[row] = 0;
    loss_ = class_loss(targets.class_count, targets.classes, std::move(weights), runtime);
    evaluate();
  }

  // One for each score.
  void add_responses(std::vector<Response>& responses) const {
    for (std::size_t k = 0; k < scores_.cols; ++k) {
      responses.push_back({curvature_.column(k), slopes_.column(k)});
    }
  }

  // Takes the best line for each of its responses, unless no column varies.
  void add_round(const Line* best) {
    if (std::any_of(best, best + scores_.cols, [](const Line& line) { return line.gain < 0; }))
      return;
    // LogitBoost also takes the mean line from every score, which changes no probability.
    const double shrinkage = scores_.cols == 1 ? 1 : 1 - 1.0 / scores_.cols;
    for (std::size_t k = 0; k < scores_.cols; ++k) {
      const double step[] = {shrinkage * best[k].intercept, shrinkage * best[k].slope};
      lines_.push_back({best[k].column, step[0], step[1]});
      add_columns(Table(x_.rows, {ones_.data(), x_.column(best[k].column)}), step,
                  scores_.column(k), simd_);
    }
    evaluate();
  }

  std::size_t rounds() const { return lines_.size() / scores_.cols; }
  // Round by round, a line for each score.
  const std::vector<Line>& lines() const { return lines_; }
  // On the rows that are held out.
  double error_rate() const { return error_rate_; }

 private:
  void evaluate() {
    loss_->evaluate(scores_, slopes_);
    loss_->curvature(curvature_);
    // Clipping the working response raises the row's weight in step.
    for (std::size_t i = 0; i < slopes_.values.size(); ++i) {
      curvature_.values[i] =
          std::max(curvature_.values[i], std::abs(slopes_.values[i]) * (1 / kLargestResponse));
    }
    double wrong = 0, total = 0;
    for (const std::size_t row : held_out_) {
      total += targets_.weights[row];
      wrong += best_class(row) != targets_.classes[row] ? targets_.weights[row] : 0.0;
    }
    error_rate_ = total > 0 ? wrong / total : 0.0;
  }

  int best_class(std::size_t row) const {
    if (scores_.cols == 1) return scores_(row, 0) > 0 ? 1 : 0;
    std::size_t best = 0;
    for (std::size_t k = 1; k < scores_.cols; ++k) {
      if (scores_(row, k) > scores_(row, best)) best = k;
    }
    return static_cast<int>(best);
  }

  const Matrix& x_;
  const Targets& targets_;
  std::vector<std::size_t> held_out_;
  Simd simd_;
  std::unique_ptr<ScoreLoss> loss_;
  Matrix scores_, slopes_, curvature_;
  std::vector<double> ones_;
  std::vector<Line> lines_;
  double error_rate_ = 0;
};

void add_round(const Matrix& x, std::vector<Booster>& boosters, const Runtime& runtime) {
  runtime.poll();
  std::vector<Response> responses;
  for (const Booster& booster : boosters) booster.add_responses(responses);
  const std::vector<Line> best = best_lines(x, responses, runtime);
  const std::size_t scores = responses.size() / boosters.size();
  const double cost = 5.0 * static_cast<double>(x.rows * scores);
  runtime.parallel_ranges(boosters.size(), cost, [&](std::size_t begin, std::size_t end) {
    for (std::size_t b = begin; b < end; ++b) boosters[b].add_round(&best[b * scores]);
  });
}

// Counts the rounds since an error last fell to a new low. That of no rounds sets no record.
struct Patience {
  void record(double error, std::size_t round) {
    stale = error < least ? 0 : stale + 1;
    if (round > 0) least = std::min(least, error);
  }

  double least = std::numeric_limits<double>::infinity();
  int stale = 0;
};

// Adds a booster for each fold, and advances them in step with the first. As in WEKA, the search
// ends when the summed error of the first fold, of the first two, or so on, has stopped falling.
std::size_t choose_rounds(const Matrix& x, const Targets& targets, std::vector<Booster>& boosters,
                          std::size_t cap, const Runtime& runtime) {
  const std::vector<int> folds = deal_folds(targets, kFolds);
  std::vector<std::vector<std::size_t>> held_out(kFolds);
  for (std::size_t row = 0; row < x.rows; ++row) held_out[folds[row]].push_back(row);
  for (std::vector<std::size_t>& rows : held_out) {
    if (!rows.empty()) boosters.emplace_back(x, targets, std::move(rows), runtime);
  }
  std::vector<Patience> patience(boosters.size());
  std::vector<double> errors;
  for (std::size_t round = 0;; ++round) {
    bool ends = round == cap;
    errors.push_back(0);
    for (std::size_t b = 1; b < boosters.size(); ++b) {
      errors[round] += boosters[b].error_rate();
      ends = ends || patience[b].stale > kPatience;
      patience[b].record(errors[round], round);
    }
    if (ends) break;
    add_round(x, boosters, runtime);
    const auto is_stuck = [&](const Booster& booster) { return booster.rounds() == round; };
    if (std::any_of(boosters.begin() + 1, boosters.end(), is_stuck)) break;
  }
  const std::size_t best = std::min_element(errors.begin(), errors.end()) - errors.begin();
  if (errors.size() > cap && best + kPatience > cap) {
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

  ModelPtr fit(const Targets& targets, Random, const Runtime& runtime) const override {
    const std::vector<std::size_t> rows = weighted_rows(targets.weights);
    Targets kept;
    kept.class_count = targets.class_count;
    for (const std::size_t row : rows) {
      kept.classes.push_back(targets.classes[row]);
      kept.weights.push_back(targets.weights[row]);
      kept.groups.push_back(targets.groups[row]);
    }
    // The lines do not depend on the scaling, but their sums would cancel without it.
    const Scaling scaling = Scaling::learn(distinct_, targets.weights, "sd", runtime);
    const Matrix x = scaling.apply(distinct_, rows, runtime);
    std::vector<Booster> boosters;
    boosters.emplace_back(x, kept, std::vector<std::size_t>(), runtime);
    const std::size_t rounds =
        rounds_ > 0 ? rounds_ : choose_rounds(x, kept, boosters, max_rounds_, runtime);
    for (std::size_t round = 0; round < rounds_ && boosters[0].rounds() == round; ++round) {
      add_round(x, boosters, runtime);
    }

    std::vector<double> intercepts(score_count(targets.class_count), 0.0);
    std::vector<double> centres(columns_.index.size(), 0.0);
    Matrix weights(centres.size(), intercepts.size());
    for (std::size_t i = 0; i < std::min(rounds, boosters[0].rounds()) * weights.cols; ++i) {
      const Line& line = boosters[0].lines()[i];
      const std::size_t col = columns_.firsts[scaling.columns[line.column]];
      intercepts[i % weights.cols] += line.intercept;
      centres[col] = scaling.centre[line.column];
      weights(col, i % weights.cols) += line.slope * scaling.factor[line.column];
    }
    return std::make_unique<LinearModel>(Link::logistic, intercepts, centres, weights);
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
