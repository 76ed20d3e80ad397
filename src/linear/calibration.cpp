#include "linear/calibration.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <set>
#include <utility>

#include "linear/scaling.h"

namespace multinst {
namespace {

constexpr double kRidge = 1e-8;
constexpr double kLeastSlope = 1e-3;
// The mean of a slope that is known only to be positive, when the scores show none.
constexpr double kSlopeErrors = 0.8;
constexpr int kMostSteps = 200;
// Offsets count once they gain more than this each in twice the log-likelihood.
constexpr double kLeastGain = 3;

enum class Offsets { free, none };

// A softmax over standardised scores. Parameter 0 is the slope and parameter k the offset of class
// k; class 0 has none. A single score belongs to class 1, and class 0 then scores 0.
// The targets are smoothed away from 0 and 1, as if each class had `pseudocount` more rows.
class Problem {
 public:
  Problem(const Matrix& scores, const std::vector<int>& classes, const std::vector<double>& weights,
          double pseudocount, Offsets offsets = Offsets::free)
      : scores_(scores),
        classes_(classes),
        weights_(weights),
        rows_(weighted_rows(weights)),
        count_(std::max<int>(2, static_cast<int>(scores.cols))),
        means_(count_, 0.0),
        smoothing_(count_, 0.0),
        offsets_(offsets) {
    std::vector<double> sizes(count_, 0.0);
    for (const std::size_t row : rows_) sizes[classes[row]] += 1;
    for (int k = 0; pseudocount > 0 && k < count_; ++k) {
      smoothing_[k] = pseudocount / (sizes[k] + 2 * pseudocount);
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (int k = 0; k < count_; ++k) {
      for (const std::size_t row : rows_) means_[k] += weights[row] / total * score(row, k);
      for (const std::size_t row : rows_) {
        spread_ += weights[row] / total * std::pow(score(row, k) - means_[k], 2);
      }
    }
    spread_ = std::sqrt(spread_);
    if (offsets == Offsets::none) std::fill(means_.begin(), means_.end(), 0.0);
  }

  double spread() const { return spread_; }

  // The best offsets for a slope of 0.
  Eigen::VectorXd prior() const {
    if (offsets_ == Offsets::none) return Eigen::VectorXd::Zero(count_);
    std::vector<double> shares(count_, 0.0);
    for (const std::size_t row : rows_) {
      for (int k = 0; k < count_; ++k) shares[k] += weights_[row] * target(row, k);
    }
    Eigen::VectorXd parameters(count_);
    for (int k = 0; k < count_; ++k) parameters[k] = std::log(shares[k] / shares[0]);
    return parameters;
  }

  // Newton's method: with one parameter per class the Hessian costs no more than the gradient.
  Eigen::VectorXd solve(const Runtime& runtime) const {
    Point point = evaluate(prior());
    for (int step = 0; step < kMostSteps; ++step) {
      runtime.poll();
      Eigen::VectorXd direction = point.hessian.ldlt().solve(-point.gradient);
      if (!(-direction.dot(point.gradient) > 1e-11 * point.loss)) return point.parameters;
      Point next = evaluate(point.parameters + direction);
      for (int halving = 0; !(next.loss < point.loss); ++halving) {
        if (halving == 30) return point.parameters;
        direction /= 2;
        next = evaluate(point.parameters + direction);
      }
      point = std::move(next);
    }
    runtime.warn("The calibration of the probabilities reached its limit of iterations.");
    return point.parameters;
  }

  // The best parameters with a positive slope. Scores that spread no wider than `noise` get the
  // least.
  Eigen::VectorXd solve_positive(double noise, const Runtime& runtime) const {
    Eigen::VectorXd parameters = spread_ > noise ? solve(runtime) : prior();
    if (parameters[0] < kLeastSlope) {
      parameters = prior();
      parameters[0] = kLeastSlope;
    }
    return parameters;
  }

  // The same with a slope of at least kSlopeErrors standard errors. Scores that say little then
  // still order the bags, and on a scale that does not follow the noise in the labels. Otherwise a
  // model would grow surer just when a bag that it gets wrong is left out.
  Eigen::VectorXd solve_with_floor(const Runtime& runtime) const {
    Eigen::VectorXd parameters = solve(runtime);
    const double error = 1 / std::sqrt(evaluate(prior()).hessian(0, 0));
    // Scores that point the wrong way by over two standard errors get less.
    const double least = kSlopeErrors * error / std::max(1.0, -parameters[0] / (2 * error));
    if (parameters[0] < least) {
      parameters = prior();
      parameters[0] = least;
    }
    return parameters;
  }

  double loss(const Eigen::VectorXd& parameters) const { return evaluate(parameters).loss; }

  // `unit` is the difference in scores to which the slope refers.
  Calibration in_raw_units(const Eigen::VectorXd& parameters, double unit) const {
    Calibration result{parameters[0] / unit, {}};
    for (int k = scores_.cols == 1 ? 1 : 0; k < count_; ++k) {
      result.offsets.push_back((k > 0 ? parameters[k] : 0.0) - result.slope * means_[k]);
    }
    return result;
  }

 private:
  struct Point {
    Eigen::VectorXd parameters;
    double loss;
    Eigen::VectorXd gradient;
    Eigen::MatrixXd hessian;  // the lower triangle
  };

  double score(std::size_t row, int k) const {
    if (scores_.cols > 1) return scores_(row, k);
    return k == 1 ? scores_(row, 0) : 0.0;
  }

  double target(std::size_t row, int k) const {
    const double smoothing = smoothing_[classes_[row]];
    return k == classes_[row] ? 1 - smoothing : smoothing / (count_ - 1);
  }

  Point evaluate(const Eigen::VectorXd& parameters) const {
    const double slope = parameters[0];
    Point point{parameters, kRidge * slope * slope, Eigen::VectorXd::Zero(count_),
                Eigen::MatrixXd::Zero(count_, count_)};
    point.gradient[0] = 2 * kRidge * slope;
    point.hessian(0, 0) = 2 * kRidge;
    std::vector<double> x(count_), p(count_);
    const double unit = 1 / spread_;
    for (const std::size_t row : rows_) {
      const double weight = weights_[row];
      for (int k = 0; k < count_; ++k) {
        x[k] = (score(row, k) - means_[k]) * unit;
        p[k] = slope * x[k] + (k > 0 ? parameters[k] : 0.0);
      }
      const double highest = *std::max_element(p.begin(), p.end());
      double total = 0;
      for (int k = 0; k < count_; ++k) {
        point.loss += weight * target(row, k) * (highest - p[k]);
        total += p[k] = p[k] == highest ? 1.0 : std::exp(p[k] - highest);
      }
      point.loss += weight * std::log(total);
      double expected = 0;
      for (int k = 0; k < count_; ++k) expected += (p[k] /= total) * x[k];
      for (int k = 0; k < count_; ++k) {
        const double error = weight * (p[k] - target(row, k));
        const double mass = weight * p[k];
        point.gradient[0] += error * x[k];
        point.hessian(0, 0) += mass * (x[k] - expected) * (x[k] - expected);
        if (k == 0 || offsets_ == Offsets::none) continue;
        point.gradient[k] += error;
        point.hessian(k, 0) += mass * (x[k] - expected);
        point.hessian(k, k) += mass * (1 - p[k]);
        for (int j = 1; j < k; ++j) point.hessian(k, j) -= mass * p[j];
      }
    }
    return point;
  }

  const Matrix& scores_;
  const std::vector<int>& classes_;
  const std::vector<double>& weights_;
  std::vector<std::size_t> rows_;
  int count_;
  std::vector<double> means_;
  std::vector<double>
      smoothing_;  // by class: the part of a row's target that goes to other classes
  Offsets offsets_;
  double spread_ = 0;
};

}  // namespace

Matrix Calibration::apply(Matrix scores) const {
  for (std::size_t k = 0; k < scores.cols; ++k) {
    for (std::size_t row = 0; row < scores.rows; ++row) {
      scores(row, k) = slope * scores(row, k) + offsets.at(k);
    }
  }
  return scores;
}

Calibration calibrate(const Matrix& scores, const std::vector<int>& classes,
                      const std::vector<double>& weights, double noise, const Runtime& runtime) {
  const Problem problem(scores, classes, weights, 1);
  return problem.in_raw_units(problem.solve_positive(noise, runtime),
                              problem.spread() > noise ? problem.spread() : 1.0);
}

Calibration recalibrate(const Matrix& scores, const std::vector<int>& classes,
                        const std::vector<double>& weights, const Runtime& runtime) {
  constexpr double kPseudocount = 0.25, kNoise = 1e-6;
  const Problem shifted(scores, classes, weights, kPseudocount);
  const Problem fixed(scores, classes, weights, kPseudocount, Offsets::none);
  const std::set<int> present(classes.begin(), classes.end());
  const bool lacks_class = present.size() < std::max<std::size_t>(2, scores.cols);
  if (!(shifted.spread() > kNoise)) {
    const Problem& problem = lacks_class ? fixed : shifted;
    return problem.in_raw_units(problem.solve_positive(kNoise, runtime), 1.0);
  }
  const Eigen::VectorXd best = shifted.solve_with_floor(runtime);
  const Eigen::VectorXd plain = fixed.solve_with_floor(runtime);
  Calibration result = fixed.in_raw_units(plain, fixed.spread());
  const double gain = 2 * (fixed.loss(plain) - shifted.loss(best));
  const double least_gain = kLeastGain * static_cast<double>(best.size() - 1);
  if (gain <= least_gain || lacks_class) return result;

  // Between the two fits, and nearer to the one with offsets the more that it gains.
  const Calibration other = shifted.in_raw_units(best, shifted.spread());
  const double weight = 1 - least_gain / gain;
  result.slope += weight * (other.slope - result.slope);
  for (std::size_t k = 0; k < result.offsets.size(); ++k)
    result.offsets[k] = weight * other.offsets[k];
  return result;
}

Calibration calibrate_exactly(const Matrix& scores, const std::vector<int>& classes,
                              const std::vector<double>& weights, const Runtime& runtime) {
  const Problem problem(scores, classes, weights, 0);
  // Margins are of the order of 1, so a spread this small is rounding.
  if (problem.spread() < 1e-13) return problem.in_raw_units(problem.prior(), 1.0);
  return problem.in_raw_units(problem.solve(runtime), problem.spread());
}

}  // namespace multinst
