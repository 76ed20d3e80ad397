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
#include "optimise/minimiser.h"

namespace multinst {
namespace {

constexpr double kTolerance = 1e-10;
// No square matrix has more rows than this, which bounds the cubic work. None is larger than the
// table, except that the Hessians of many classes may together have kMostHessianCells.
constexpr std::size_t kLargestSquare = 8000;
constexpr std::size_t kMostHessianCells = 4500000;
// Rows or columns that are worked on together while they are in the cache.
constexpr std::size_t kBlock = 256;
constexpr std::size_t kColumnGroup = 8;

// What the scores are linear in.
struct Inputs {
  Table table;
  // If not empty, the table is lower triangular, and its row i is row order[i] of the loss.
  std::vector<std::size_t> order;
};

// The variables are, for each score, its intercept and then its weights.
class PenalisedObjective : public Objective {
 public:
  PenalisedObjective(const Inputs& inputs, std::size_t score_count, ScoreLoss& loss, double penalty,
                     bool with_curvature, const Runtime& runtime)
      : loss_(loss),
        penalty_(penalty),
        order_(inputs.order),
        with_curvature_(with_curvature && inputs.table.cols() < kLargestSquare),
        runtime_(runtime),
        ones_(inputs.table.rows(), 1.0),
        design_(with_ones(inputs.table)),
        scores_(design_.rows(), score_count),
        slopes_(scores_) {
    const std::size_t rows = design_.rows();
    for (std::size_t row = 0; row < rows; row += kBlock) {
      row_blocks_.push_back(design_.slice(row, kBlock, 0, width_before(row + kBlock)));
    }
    for (std::size_t col = 0; col < design_.cols(); col += kColumnGroup) {
      const std::size_t first = order_.empty() ? 0 : col - std::min(col, kColumnGroup);
      column_groups_.push_back(design_.slice(first, rows, col, kColumnGroup));
    }
  }

  double evaluate(const std::vector<double>& x, std::vector<double>& gradient) override {
    const std::size_t width = design_.cols();
    compute_scores(x);
    reorder(scores_, true);
    double value = loss_.evaluate(scores_, slopes_);
    reorder(slopes_, false);
    compute_gradient(gradient);
    for (std::size_t k = 0; k < scores_.cols; ++k) {
      const double* weights = x.data() + k * width + 1;
      value += penalty_ * dot(weights, weights, width - 1, runtime_.simd());
      axpy(2 * penalty_, weights, gradient.data() + k * width + 1, width - 1, runtime_.simd());
    }
    return value;
  }

  // As many steps as take about the time of building the Hessians, by their measured rates.
  int curvature_lifetime() const override {
    if (!with_curvature_) return 0;
    const double rows = design_.rows(), width = design_.cols();
    const double building = hessian_count() * width * (rows + width * (rows + width) / 60);
    const double stepping = scores_.cols * (rows * (width / 5 + 5) + width * width / 4);
    // Steps on a table beyond the cache are slower than that, and an old Hessian is a poor guide.
    constexpr double kLongest = 30;
    // The Hessians leave out how the scores act on each other, which the steps have to learn.
    return static_cast<int>((scores_.cols == 1 ? 1 : 15) + std::min(kLongest, building / stepping));
  }

  void update_curvature() override {
    Matrix curvature(scores_.rows, scores_.cols);
    loss_.curvature(curvature);
    reorder(curvature, false);
    double share = 1;
    if (hessian_count() < curvature.cols) {
      share /= curvature.cols;
      for (std::size_t k = 1; k < curvature.cols; ++k) {
        axpy(1, curvature.column(k), curvature.column(0), curvature.rows, runtime_.simd());
      }
    }
    // Fresh memory takes a tenth as long to get as a large Hessian does to build.
    std::vector<Cholesky> old = std::exchange(hessians_, {});
    for (std::size_t k = 0; k < hessian_count(); ++k) {
      Matrix hessian =
          old.empty() ? Matrix(design_.cols(), design_.cols()) : std::move(old[k]).release();
      fill_hessian(curvature.column(k), share, hessian);
      hessians_.emplace_back(std::move(hessian), 0, runtime_);
    }
  }

  void precondition(std::vector<double>& v) const override {
    if (hessians_.empty()) return;
    for (std::size_t k = 0; k < scores_.cols; ++k) {
      hessians_[k % hessians_.size()].solve(v.data() + k * design_.cols());
    }
    if (scores_.cols == 1) return;
    // What is added to every class's score changes no probability. The Hessians do not know that,
    // and only the penalty would undo such a step, very slowly.
    const std::size_t width = design_.cols();
    std::vector<double> mean(width, 0.0);
    for (std::size_t k = 0; k < scores_.cols; ++k) {
      axpy(1.0 / scores_.cols, v.data() + k * width, mean.data(), width, runtime_.simd());
    }
    for (std::size_t k = 0; k < scores_.cols; ++k) {
      axpy(-1, mean.data(), v.data() + k * width, width, runtime_.simd());
    }
  }

 private:
  Table with_ones(const Table& inputs) const {
    std::vector<const double*> columns{ones_.data()};
    for (std::size_t col = 0; col < inputs.cols(); ++col) columns.push_back(inputs.column(col));
    return {inputs.rows(), std::move(columns)};
  }

  // The rows of the design before `end` are 0 from this column on.
  std::size_t width_before(std::size_t end) const {
    return order_.empty() ? design_.cols() : std::min(design_.cols(), end + 1);
  }

  void reorder(Matrix& x, bool for_loss) const {
    if (order_.empty()) return;
    const Matrix old = x;
    for (std::size_t k = 0; k < x.cols; ++k) {
      for (std::size_t i = 0; i < x.rows; ++i) {
        x(for_loss ? order_[i] : i, k) = old(for_loss ? i : order_[i], k);
      }
    }
  }

  // One for each score while they are small, and otherwise their mean.
  std::size_t hessian_count() const {
    const std::size_t cells = scores_.cols * design_.cols() * design_.cols();
    return cells <= kMostHessianCells ? scores_.cols : 1;
  }

  void compute_scores(const std::vector<double>& x) {
    std::fill(scores_.values.begin(), scores_.values.end(), 0.0);
    const double cost = 0.1 * kBlock * x.size();
    runtime_.parallel_ranges(row_blocks_.size(), cost, [&](std::size_t begin, std::size_t end) {
      for (std::size_t block = begin; block < end; ++block) {
        for (std::size_t k = 0; k < scores_.cols; ++k) {
          add_columns(row_blocks_[block], x.data() + k * design_.cols(),
                      scores_.column(k) + block * kBlock, runtime_.simd());
        }
      }
    });
  }

  void compute_gradient(std::vector<double>& gradient) const {
    const double cost = 0.1 * kColumnGroup * slopes_.values.size();
    runtime_.parallel_ranges(column_groups_.size(), cost, [&](std::size_t begin, std::size_t end) {
      for (std::size_t group = begin; group < end; ++group) {
        const std::size_t first = slopes_.rows - column_groups_[group].rows();
        for (std::size_t k = 0; k < slopes_.cols; ++k) {
          column_dots(column_groups_[group], slopes_.column(k) + first,
                      gradient.data() + k * design_.cols() + group * kColumnGroup, runtime_.simd());
        }
      }
    });
  }

  void fill_hessian(const double* curvature, double share, Matrix& result) const {
    const std::size_t width = design_.cols();
    // Rows that are fitted with certainty add next to nothing, and near a separation most are.
    const double negligible = 1e-9 * *std::max_element(curvature, curvature + design_.rows());
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < design_.rows(); ++row) {
      if (curvature[row] > negligible) rows.push_back(row);
    }
    std::fill(result.values.begin(), result.values.end(), 0.0);
    double roots[kBlock];
    for (std::size_t first = 0; first < rows.size(); first += kBlock) {
      const std::size_t count = std::min(kBlock, rows.size() - first);
      const std::size_t* chosen = rows.data() + first;
      for (std::size_t i = 0; i < count; ++i) roots[i] = std::sqrt(share * curvature[chosen[i]]);
      const auto entry = [&](std::size_t col, std::size_t i) {
        return roots[i] * design_(chosen[i], col);
      };
      add_gram(width_before(chosen[count - 1] + 1), count, entry, {result.values.data(), width},
               runtime_);
    }
    // The slight swelling keeps collinear columns clear of rounding when the penalty is tiny.
    for (std::size_t j = 0; j < width; ++j) {
      result(j, j) = result(j, j) * (1 + 1e-13) + (j == 0 ? 0 : 2 * penalty_);
    }
  }

  ScoreLoss& loss_;
  double penalty_;
  const std::vector<std::size_t>& order_;
  bool with_curvature_;
  const Runtime& runtime_;
  std::vector<double> ones_;
  Table design_;
  std::vector<Table> row_blocks_, column_groups_;
  Matrix scores_, slopes_;
  std::vector<Cholesky> hessians_;
};

// A minimiser for one loss and penalty, ready to go on from `start`.
Minimiser start_minimiser(const Inputs& inputs, ScoreLoss& loss, double penalty,
                          std::vector<double> start, double tolerance, const Runtime& runtime) {
  const std::size_t scores = start.size() / (inputs.table.cols() + 1);
  const auto objective = [&](bool with_curvature) {
    return std::make_unique<PenalisedObjective>(inputs, scores, loss, penalty, with_curvature,
                                                runtime);
  };
  if (!loss.is_convex()) {
    // Newton's first steps are long, and land in whichever valley they happen to. Steps down the
    // gradient follow the strongest features first.
    constexpr int kPlainSteps = 10;
    Minimiser approach(objective(false), std::move(start), tolerance, runtime);
    approach.advance(kPlainSteps);
    start = approach.point();
  }
  return {objective(true), std::move(start), tolerance, runtime};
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
double choose_penalty(const Inputs& inputs, const PenalisedProblem& problem,
                      const std::vector<double>& start, const Runtime& runtime) {
  constexpr double kStep = 4, kLeastPenalty = 0.01, kRoughTolerance = 1e-4;
  constexpr int kMostSteps = 50;
  std::vector<InnerFold> folds = inner_folds(problem.labels, start);
  const std::vector<double>& weights = problem.labels.weights;
  const double size = std::accumulate(weights.begin(), weights.end(), 0.0) *
                      static_cast<double>(problem.scaling.size());
  double best = 1;
  double least_loss = std::numeric_limits<double>::infinity();
  double penalty = std::max(size / 16, 1.0);
  while (!folds.empty() && penalty >= kLeastPenalty) {
    runtime.parallel_for(folds.size(), [&](std::size_t k) {
      InnerFold& fold = folds[k];
      const std::unique_ptr<ScoreLoss> train = problem.make_loss(fold.train);
      Minimiser minimiser =
          start_minimiser(inputs, *train, penalty, fold.point, kRoughTolerance, runtime);
      minimiser.advance(kMostSteps);
      fold.point = minimiser.point();
      const std::unique_ptr<ScoreLoss> test = problem.make_loss(fold.test);
      std::vector<double> gradient(start.size());
      fold.test_loss =
          PenalisedObjective(inputs, problem.intercepts.size(), *test, 0, false, runtime)
              .evaluate(fold.point, gradient);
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

// The weights of the columns of `inputs`, by score. Fills the intercepts and the penalty of `fit`.
Matrix minimise(const Inputs& inputs, const PenalisedProblem& problem, LinearFit& fit,
                const Runtime& runtime) {
  Matrix weights(inputs.table.cols(), problem.intercepts.size());
  const std::size_t width = weights.rows + 1;
  std::vector<double> start(width * weights.cols, 0.0);
  for (std::size_t k = 0; k < weights.cols; ++k) start[k * width] = problem.intercepts[k];
  if (!problem.params.has("penalty")) {
    fit.chosen_penalty = choose_penalty(inputs, problem, start, runtime);
  }
  const double penalty =
      fit.chosen_penalty ? *fit.chosen_penalty : problem.params.number("penalty");
  const std::unique_ptr<ScoreLoss> loss = problem.make_loss(problem.labels);
  Minimiser minimiser =
      start_minimiser(inputs, *loss, penalty, std::move(start), kTolerance, runtime);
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
Matrix minimise_in_row_space(const PenalisedProblem& problem, LinearFit& fit,
                             const Runtime& runtime) {
  const std::size_t rows = problem.rows.size(), cols = problem.scaling.size();
  Matrix gram(rows, rows);
  add_gram(rows, cols, problem.scaling.entries(problem.x, problem.rows), {gram.values.data(), rows},
           runtime);
  const Cholesky factors(std::move(gram), rows * std::numeric_limits<double>::epsilon(), runtime);
  const Matrix reduced = minimise({factors.root(), factors.order()}, problem, fit, runtime);

  Matrix weights(cols, reduced.cols);
  std::vector<double> combination(rows);
  for (std::size_t k = 0; k < reduced.cols; ++k) {
    factors.solve_transposed({reduced.column(k), reduced.column(k) + reduced.rows},
                             combination.data());
    const std::vector<double> sums =
        problem.scaling.sum_rows(problem.x, problem.rows, combination.data(), runtime);
    std::copy(sums.begin(), sums.end(), weights.column(k));
  }
  return weights;
}

}  // namespace

LinearFit fit_penalised(const PenalisedProblem& problem, const Runtime& runtime) {
  const Scaling& scaling = problem.scaling;
  LinearFit fit{{},
                std::vector<double>(problem.x.cols(), 0.0),
                Matrix(problem.x.cols(), problem.intercepts.size()),
                {}};
  const bool wide = scaling.size() > problem.rows.size() && problem.rows.size() < kLargestSquare;
  const Matrix weights =
      wide ? minimise_in_row_space(problem, fit, runtime)
           : minimise({scaling.apply(problem.x, problem.rows, runtime).view(), {}}, problem, fit,
                      runtime);
  for (std::size_t j = 0; j < scaling.size(); ++j) {
    fit.centres[scaling.columns[j]] = scaling.centre[j];
    for (std::size_t k = 0; k < weights.cols; ++k) {
      fit.weights(scaling.columns[j], k) = weights(j, k) * scaling.factor[j];
    }
  }
  return fit;
}

}  // namespace multinst
