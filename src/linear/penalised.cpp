#include "linear/penalised.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <utility>

#include "algebra/cholesky.h"
#include "algebra/products.h"
#include "algebra/vector_ops.h"
#include "core/folds.h"
#include "linear/dense_objective.h"
#include "linear/sparse_objective.h"
#include "optimise/minimiser.h"

namespace multinst {
namespace {

constexpr double kTolerance = 1e-10;

// The inputs as the search sees them, however they are stored.
struct Design {
  std::size_t width;
  double variance;  // of all the columns together, which says how large a penalty can matter
  std::function<std::unique_ptr<Objective>(ScoreLoss& loss, double penalty, bool with_curvature)>
      objective;
};

Design dense_design(const Inputs& inputs, const Scaling& scaling, std::size_t scores,
                    const Runtime& runtime) {
  return {inputs.table.cols(), static_cast<double>(scaling.size()),
          [&, scores](ScoreLoss& loss, double penalty, bool with_curvature) {
            return dense_objective(inputs, scores, loss, penalty, with_curvature, runtime);
          }};
}

// A minimiser for one loss and penalty, ready to go on from `start`.
Minimiser start_minimiser(const Design& design, ScoreLoss& loss, double penalty,
                          std::vector<double> start, double tolerance, const Runtime& runtime) {
  if (!loss.is_convex()) {
    // Newton's first steps are long, and land in whichever valley they happen to. Steps down the
    // gradient follow the strongest features first.
    constexpr int kPlainSteps = 10;
    Minimiser approach(design.objective(loss, penalty, false), std::move(start), tolerance,
                       runtime);
    approach.advance(kPlainSteps);
    start = approach.point();
  }
  return {design.objective(loss, penalty, true), std::move(start), tolerance, runtime};
}

// The labels on either side of an inner split, each with weight 0 for those of the other side.
struct InnerFold {
  Targets train, test;
  std::vector<double> point;
  double test_loss = 0;
};

// A fold that holds all of a class is left out.
std::vector<InnerFold> inner_folds(const Targets& labels, const std::vector<double>& start) {
  constexpr int kFolds = 5;
  const std::vector<int> fold_of_row = deal_folds(labels, kFolds);
  std::vector<InnerFold> folds;
  for (int k = 0; k < kFolds; ++k) {
    InnerFold fold{labels, labels, start};
    std::vector<double> totals(labels.class_count, 0.0);
    for (std::size_t row = 0; row < fold_of_row.size(); ++row) {
      (fold_of_row[row] == k ? fold.train : fold.test).weights[row] = 0;
      totals[labels.classes[row]] += fold.train.weights[row];
    }
    const bool has_every_class = std::count(totals.begin(), totals.end(), 0.0) == 0;
    if (has_every_class && fold.train.weights != labels.weights) folds.push_back(std::move(fold));
  }
  return folds;
}

// Walks down from a penalty that flattens every weight, each fold starting where it last ended.
double choose_penalty(const Design& design, const PenalisedProblem& problem,
                      const std::vector<double>& start, const Runtime& runtime) {
  constexpr double kStep = 4, kLeastPenalty = 0.01, kRoughTolerance = 1e-4;
  constexpr int kMostSteps = 50;
  std::vector<InnerFold> folds = inner_folds(problem.labels, start);
  const std::vector<double>& weights = problem.labels.weights;
  const double size = std::accumulate(weights.begin(), weights.end(), 0.0) * design.variance;
  double best = 1;
  double least_loss = std::numeric_limits<double>::infinity();
  double penalty = std::max(size / 16, 1.0);
  while (!folds.empty() && penalty >= kLeastPenalty) {
    runtime.parallel_for(folds.size(), [&](std::size_t k) {
      InnerFold& fold = folds[k];
      const std::unique_ptr<ScoreLoss> train = problem.make_loss(fold.train);
      Minimiser minimiser =
          start_minimiser(design, *train, penalty, fold.point, kRoughTolerance, runtime);
      minimiser.advance(kMostSteps);
      fold.point = minimiser.point();
      const std::unique_ptr<ScoreLoss> test = problem.make_loss(fold.test);
      std::vector<double> gradient(start.size());
      fold.test_loss = design.objective(*test, 0, false)->evaluate(fold.point, gradient);
    });
    double loss = 0;
    for (const InnerFold& fold : folds) loss += fold.test_loss;
    if (loss < least_loss * (1 - 1e-6)) {
      least_loss = loss;
      best = penalty;
    } else if (!(loss < 1.05 * least_loss)) {
      break;
    }
    penalty /= kStep;
  }
  return best;
}

// The weights of the columns of `design`, by score. Fills the intercepts and the penalty of `fit`.
Matrix minimise(const Design& design, const PenalisedProblem& problem, LinearFit& fit,
                const Runtime& runtime) {
  Matrix weights(design.width, problem.intercepts.size());
  const std::size_t width = weights.rows + 1;
  std::vector<double> start(width * weights.cols, 0.0);
  for (std::size_t k = 0; k < weights.cols; ++k) start[k * width] = problem.intercepts[k];
  if (!problem.params.has("penalty")) {
    fit.chosen_penalty = choose_penalty(design, problem, start, runtime);
  }
  const double penalty =
      fit.chosen_penalty ? *fit.chosen_penalty : problem.params.number("penalty");
  const std::unique_ptr<ScoreLoss> loss = problem.make_loss(problem.labels);
  Minimiser minimiser =
      start_minimiser(design, *loss, penalty, std::move(start), kTolerance, runtime);
  minimiser.finish(problem.params.integer("iterations"), problem.learner);
  for (std::size_t k = 0; k < weights.cols; ++k) {
    const double* solution = minimiser.point().data() + k * width;
    fit.intercepts.push_back(solution[0]);
    std::copy_n(solution + 1, weights.rows, weights.column(k));
  }
  return weights;
}

// The best weights are a combination of the rows of the scaled table Z. Any R with
// R t(R) = Z t(Z) gives the same scores at the same penalty, and has no more columns than rows.
Matrix minimise_in_row_space(const Table& x, const std::vector<std::size_t>& chosen,
                             const Scaling& scaling, const PenalisedProblem& problem,
                             LinearFit& fit, const Runtime& runtime) {
  const std::size_t rows = chosen.size(), cols = scaling.size();
  Matrix gram(rows, rows);
  add_gram(rows, cols, scaling.entries(x, chosen), {gram.values.data(), rows}, runtime);
  const Cholesky factors(std::move(gram), rows * std::numeric_limits<double>::epsilon(), runtime);
  const Inputs inputs{factors.root(), factors.order()};
  const Matrix reduced = minimise(dense_design(inputs, scaling, problem.intercepts.size(), runtime),
                                  problem, fit, runtime);

  Matrix weights(cols, reduced.cols);
  std::vector<double> combination(rows);
  for (std::size_t k = 0; k < reduced.cols; ++k) {
    factors.solve_transposed({reduced.column(k), reduced.column(k) + reduced.rows},
                             combination.data());
    const std::vector<double> sums = scaling.sum_rows(x, chosen, combination.data(), runtime);
    std::copy(sums.begin(), sums.end(), weights.column(k));
  }
  return weights;
}

}  // namespace

LinearFit fit_penalised(const Table& x, const std::vector<std::size_t>& rows,
                        const Scaling& scaling, const PenalisedProblem& problem,
                        const Runtime& runtime) {
  LinearFit fit{
      {}, std::vector<double>(x.cols(), 0.0), Matrix(x.cols(), problem.intercepts.size()), {}};
  const bool wide = scaling.size() > rows.size() && rows.size() < kLargestSquare;
  const Matrix weights = wide ? minimise_in_row_space(x, rows, scaling, problem, fit, runtime)
                              : minimise(dense_design({scaling.apply(x, rows, runtime).view(), {}},
                                                      scaling, problem.intercepts.size(), runtime),
                                         problem, fit, runtime);
  for (std::size_t j = 0; j < scaling.size(); ++j) {
    fit.centres[scaling.columns[j]] = scaling.centre[j];
    for (std::size_t k = 0; k < weights.cols; ++k) {
      fit.weights(scaling.columns[j], k) = weights(j, k) * scaling.factor[j];
    }
  }
  return fit;
}

LinearFit fit_penalised(const SparseView& x, const PenalisedProblem& problem,
                        const Runtime& runtime) {
  const Design design{x.cols, dot(x.values, x.values, x.entries(), runtime.simd()) / x.rows,
                      [&](ScoreLoss& loss, double penalty, bool with_curvature) {
                        return sparse_objective(x, problem.intercepts.size(), loss, penalty,
                                                with_curvature, runtime);
                      }};
  LinearFit fit{{}, std::vector<double>(x.cols, 0.0), {}, {}};
  fit.weights = minimise(design, problem, fit, runtime);
  return fit;
}

}  // namespace multinst
