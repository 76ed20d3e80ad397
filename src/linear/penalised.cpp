#include "linear/penalised.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "distance/pairwise.h"
#include "linear/cholesky.h"
#include "linear/products.h"
#include "linear/vector_ops.h"
#include "optimise/minimiser.h"

namespace multinst {
namespace {

constexpr double kTolerance = 1e-10;
// No square matrix has more rows than this, which bounds memory (72 MB each) and cubic work.
constexpr std::size_t kLargestSquare = 3000;
// Rows or columns that are worked on together while they are in the cache.
constexpr std::size_t kBlock = 256;
constexpr std::size_t kColumnGroup = 8;

// The variables are, for each score, its intercept and then its weights.
class PenalisedObjective : public Objective {
 public:
  PenalisedObjective(const Matrix& inputs, const PenalisedProblem& problem, bool with_curvature,
                     const Runtime& runtime)
      : problem_(problem),
        with_curvature_(with_curvature && inputs.cols < kLargestSquare),
        runtime_(runtime),
        ones_(inputs.rows, 1.0),
        design_(with_ones(inputs)),
        scores_(inputs.rows, problem.intercepts.size()),
        slopes_(scores_) {
    const std::size_t rows = design_.rows(), width = design_.cols();
    for (std::size_t row = 0; row < rows; row += kBlock) {
      row_blocks_.push_back(design_.slice(row, kBlock, 0, width));
    }
    for (std::size_t col = 0; col < width; col += kColumnGroup) {
      column_groups_.push_back(design_.slice(0, rows, col, kColumnGroup));
    }
  }

  double evaluate(const std::vector<double>& x, std::vector<double>& gradient) override {
    const std::size_t width = design_.cols();
    compute_scores(x);
    double value = problem_.loss.evaluate(scores_, slopes_);
    compute_gradient(gradient);
    for (std::size_t k = 0; k < scores_.cols; ++k) {
      const double* weights = x.data() + k * width + 1;
      value += problem_.penalty * dot(weights, weights, width - 1, runtime_.simd());
      axpy(2 * problem_.penalty, weights, gradient.data() + k * width + 1, width - 1,
           runtime_.simd());
    }
    return value;
  }

  // As many steps as take about the time of building the Hessians, by their measured rates.
  int curvature_lifetime() const override {
    if (!with_curvature_) return 0;
    const double rows = design_.rows(), width = design_.cols();
    const double building = hessian_count() * width * (rows + width * (rows + width) / 60);
    const double stepping = scores_.cols * (rows * (width / 5 + 5) + width * width / 4);
    // The Hessians leave out how the scores act on each other, which the steps have to learn.
    return static_cast<int>((scores_.cols == 1 ? 1 : 15) + building / stepping);
  }

  void update_curvature() override {
    Matrix curvature(scores_.rows, scores_.cols);
    problem_.loss.curvature(curvature);
    double share = 1;
    if (hessian_count() < curvature.cols) {
      share /= curvature.cols;
      for (std::size_t k = 1; k < curvature.cols; ++k) {
        axpy(1, curvature.column(k), curvature.column(0), curvature.rows, runtime_.simd());
      }
    }
    hessians_.clear();
    for (std::size_t k = 0; k < hessian_count(); ++k) {
      hessians_.emplace_back(hessian(curvature.column(k), share), 0, runtime_);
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
  Table with_ones(const Matrix& inputs) const {
    std::vector<const double*> columns{ones_.data()};
    for (std::size_t col = 0; col < inputs.cols; ++col) columns.push_back(inputs.column(col));
    return {inputs.rows, std::move(columns)};
  }

  // One for each score while they are small, and otherwise their mean.
  std::size_t hessian_count() const {
    const std::size_t cells = scores_.cols * design_.cols() * design_.cols();
    return cells <= kLargestSquare * kLargestSquare / 2 ? scores_.cols : 1;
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
        for (std::size_t k = 0; k < slopes_.cols; ++k) {
          column_dots(column_groups_[group], slopes_.column(k),
                      gradient.data() + k * design_.cols() + group * kColumnGroup, runtime_.simd());
        }
      }
    });
  }

  Matrix hessian(const double* curvature, double share) const {
    const std::size_t width = design_.cols();
    // Rows that are fitted with certainty add next to nothing, and near a separation most are.
    const double negligible = 1e-9 * *std::max_element(curvature, curvature + design_.rows());
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < design_.rows(); ++row) {
      if (curvature[row] > negligible) rows.push_back(row);
    }
    Matrix result(width, width);
    AlignedVector<double> block(kBlock * width);
    double roots[kBlock];
    for (std::size_t first = 0; first < rows.size(); first += kBlock) {
      const std::size_t count = std::min(kBlock, rows.size() - first);
      const std::size_t padded = round_up(count, kMaxLanes);
      const std::size_t* chosen = rows.data() + first;
      for (std::size_t i = 0; i < count; ++i) roots[i] = std::sqrt(share * curvature[chosen[i]]);
      for (std::size_t col = 0; col < width; ++col) {
        const double* from = design_.column(col);
        double* to = block.data() + col * padded;
        for (std::size_t i = 0; i < count; ++i) to[i] = roots[i] * from[chosen[i]];
        std::fill(to + count, to + padded, 0.0);
      }
      add_cross_product(Table(block.data(), padded, width), result, runtime_);
    }
    // The slight swelling keeps collinear columns clear of rounding when the penalty is tiny.
    for (std::size_t j = 0; j < width; ++j) {
      result(j, j) = result(j, j) * (1 + 1e-13) + (j == 0 ? 0 : 2 * problem_.penalty);
    }
    return result;
  }

  const PenalisedProblem& problem_;
  bool with_curvature_;
  const Runtime& runtime_;
  std::vector<double> ones_;
  Table design_;
  std::vector<Table> row_blocks_, column_groups_;
  Matrix scores_, slopes_;
  std::vector<Cholesky> hessians_;
};

// The weights of the columns of `inputs`, by score. Fills `intercepts`.
Matrix minimise(const Matrix& inputs, const PenalisedProblem& problem,
                std::vector<double>& intercepts, const Runtime& runtime) {
  Matrix weights(inputs.cols, problem.intercepts.size());
  const std::size_t width = inputs.cols + 1;
  std::vector<double> start(width * weights.cols, 0.0);
  for (std::size_t k = 0; k < weights.cols; ++k) start[k * width] = problem.intercepts[k];
  if (!problem.loss.is_convex()) {
    // Newton's first steps are long, and land in whichever valley they happen to. Steps down the
    // gradient follow the strongest features first.
    constexpr int kPlainSteps = 10;
    Minimiser approach(std::make_unique<PenalisedObjective>(inputs, problem, false, runtime),
                       std::move(start), kTolerance, runtime);
    approach.advance(kPlainSteps);
    start = approach.point();
  }
  Minimiser minimiser(std::make_unique<PenalisedObjective>(inputs, problem, true, runtime),
                      std::move(start), kTolerance, runtime);
  minimiser.finish(problem.iterations, problem.learner);
  for (std::size_t k = 0; k < weights.cols; ++k) {
    const double* solution = minimiser.point().data() + k * width;
    intercepts.push_back(solution[0]);
    std::copy_n(solution + 1, weights.rows, weights.column(k));
  }
  return weights;
}

// Scaled columns `first` and on, kBlock of them at most, so that no copy of a wide table is made.
Matrix scaled_block(const PenalisedProblem& problem, std::size_t first, const Runtime& runtime) {
  const Scaling& all = problem.scaling;
  Scaling some;
  for (std::size_t j = first; j < std::min(first + kBlock, all.size()); ++j) {
    some.columns.push_back(all.columns[j]);
    some.centre.push_back(all.centre[j]);
    some.factor.push_back(all.factor[j]);
  }
  return some.apply(problem.x, problem.rows, runtime);
}

// The best weights are a combination of the rows of the scaled table Z. Any R with
// R t(R) = Z t(Z) gives the same scores at the same penalty, and has no more columns than rows.
Matrix minimise_in_row_space(const PenalisedProblem& problem, std::vector<double>& intercepts,
                             const Runtime& runtime) {
  const std::size_t rows = problem.rows.size(), cols = problem.scaling.size();
  Matrix gram(rows, rows);
  for (std::size_t first = 0; first < cols; first += kBlock) {
    const Points points(scaled_block(problem, first, runtime).view(), runtime);
    const Matrix part = pairwise(points, points, Term::product, runtime);
    axpy(1, part.values.data(), gram.values.data(), gram.values.size(), runtime.simd());
  }
  const Cholesky factors(gram, rows * std::numeric_limits<double>::epsilon(), runtime);
  const Matrix reduced = minimise(factors.root(), problem, intercepts, runtime);

  Matrix combinations(rows, reduced.cols), weights(cols, reduced.cols);
  for (std::size_t k = 0; k < reduced.cols; ++k) {
    factors.solve_transposed({reduced.column(k), reduced.column(k) + reduced.rows},
                             combinations.column(k));
  }
  runtime.parallel_for((cols + kBlock - 1) / kBlock, [&](std::size_t index) {
    const Matrix block = scaled_block(problem, index * kBlock, runtime);
    for (std::size_t k = 0; k < weights.cols; ++k) {
      column_dots(block.view(), combinations.column(k), weights.column(k) + index * kBlock,
                  runtime.simd());
    }
  });
  return weights;
}

}  // namespace

LinearFit fit_penalised(const PenalisedProblem& problem, const Runtime& runtime) {
  const Scaling& scaling = problem.scaling;
  LinearFit fit{{},
                std::vector<double>(problem.x.cols(), 0.0),
                Matrix(problem.x.cols(), problem.intercepts.size())};
  const bool wide = scaling.size() > problem.rows.size() && problem.rows.size() < kLargestSquare;
  const Matrix weights = wide ? minimise_in_row_space(problem, fit.intercepts, runtime)
                              : minimise(scaling.apply(problem.x, problem.rows, runtime), problem,
                                         fit.intercepts, runtime);
  for (std::size_t j = 0; j < scaling.size(); ++j) {
    fit.centres[scaling.columns[j]] = scaling.centre[j];
    for (std::size_t k = 0; k < weights.cols; ++k) {
      fit.weights(scaling.columns[j], k) = weights(j, k) * scaling.factor[j];
    }
  }
  return fit;
}

}  // namespace multinst
