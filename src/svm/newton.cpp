// The augmented Lagrangian method, with semi-smooth Newton steps inside.
//
// Let a be a dual coefficient as a share of its bound, and slack = 1 - y f. A round minimises, over
// the slopes w and the intercept, the piecewise quadratic function whose stationary point has
// w = t(R) (bound * clip(u)), where u = a + stiffness * slack is clipped to [0, 1]. Then a becomes
// clip(u) and the stiffness rises. Only hinges with u strictly inside add to the Hessian.
#include "svm/newton.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "algebra/cholesky.h"
#include "algebra/products.h"
#include "algebra/vector_ops.h"

namespace multinst {
namespace {

constexpr int kMostSteps = 300;
constexpr double kStiffening = 4;

double clip(double u) { return std::min(1.0, std::max(0.0, u)); }

struct Derivatives {
  double first;
  double second;
};

// The hinges' part of the derivatives at step length t, the second over the stiffness.
struct AlongLine {
  template <int Lanes>
  MULTINST_INLINE static Derivatives run(const double* u, const double* change, const double* costs,
                                         std::size_t count, double stretch) {
    using V = Vec<Lanes>;
    V first = {}, second = {};
    for (std::size_t i = 0; i < count; i += Lanes) {
      V moved, e, cost;
      load(moved, u + i);
      load(e, change + i);
      load(cost, costs + i);
      moved -= stretch * e;
      V share = moved;
      keep_max(share, V{});
      keep_min(share, V{} + 1.0);
      const V force = cost * e;
      first -= force * share;
      second += share == moved ? force * e : V{};
    }
    return {sum_lanes<Lanes>(first), sum_lanes<Lanes>(second)};
  }
};

class Newton {
 public:
  Newton(const Table& root, const Hinges& hinges, const std::vector<double>& earlier,
         double intercept, const Runtime& runtime)
      : root_(root),
        hinges_(hinges),
        runtime_(runtime),
        width_(root.cols()),
        slopes_(width_),
        gradient_(width_ + 1),
        by_point_(root.rows()),
        costs_(round_up(hinges.size(), kMaxLanes), 0.0),
        u_(costs_),
        change_(costs_) {
    for (std::size_t k = 0; k < width_; ++k) {
      lengths_.push_back(dot(root.column(k), root.column(k), root.rows(), runtime.simd()));
      lengths_[k] = std::sqrt(lengths_[k] / static_cast<double>(root.rows()));
    }
    for (std::size_t i = 0; i < hinges.size(); ++i) costs_[i] = std::abs(hinges.bounds[i]);
    column_dots(root, earlier.data(), slopes_.data(), runtime.simd());
    find_change(slopes_.data(), intercept);
    for (std::size_t i = 0; i < hinges.size(); ++i) slack_.push_back(1 - change_[i]);
  }

  std::vector<double> solve(const std::vector<double>& beta, double tolerance) {
    for (std::size_t i = 0; i < beta.size(); ++i) u_[i] = beta[i] / hinges_.bounds[i];
    // The Hessian's condition grows with the product of stiffness, cost and kernel values.
    const double strength = dot(lengths_.data(), lengths_.data(), width_, runtime_.simd()) *
                            std::accumulate(costs_.begin(), costs_.end(), 0.0) / beta.size();
    const bool cold = std::all_of(beta.begin(), beta.end(), [](double b) { return b == 0; });
    const double stiffest = std::min(1e5, 1e12 / strength);
    stiffness_ = std::min(cold ? 0.5 : 4.0, 1e3 / strength);
    start_round();
    bool settled = false;
    for (int step = 0; step < kMostSteps; ++step) {
      runtime_.poll();
      const bool stationary = find_gradient() < tolerance / 20;
      if (stationary || settled) {
        const bool optimal = violation() < tolerance / 4;
        if (optimal && (stationary || last_move_ < 1e-12)) break;
        if (!optimal) {
          stiffness_ = std::min(stiffest, stiffness_ * kStiffening);
          start_round();
          find_gradient();
        }
      }
      if (!take_step()) break;
      settled = last_move_ < kSettled;
    }
    std::vector<double> result(beta.size());
    for (std::size_t i = 0; i < beta.size(); ++i) result[i] = hinges_.bounds[i] * clip(u_[i]);
    return result;
  }

 private:
  // A round that is not the last may end once a full step moves u by less than this, on average.
  static constexpr double kSettled = 0.5;

  // From here on u moves by steps. Recomputing it would magnify the rounding of the slack.
  void start_round() {
    for (std::size_t i = 0; i < slack_.size(); ++i) u_[i] = clip(u_[i]) + stiffness_ * slack_[i];
  }

  double violation() const {
    double most = 0;
    for (std::size_t i = 0; i < slack_.size(); ++i) {
      most = std::max({most, u_[i] > 0 ? -slack_[i] : 0.0, u_[i] < 1 ? slack_[i] : 0.0});
    }
    return most;
  }

  // Returns about how far the scores that the dual coefficients give are from the present ones.
  double find_gradient() {
    std::fill(by_point_.begin(), by_point_.end(), 0.0);
    inside_.resize(slack_.size());
    std::size_t count = 0;
    double total = 0;
    for (std::size_t i = 0; i < slack_.size(); ++i) {
      const double share = clip(u_[i]);
      by_point_[hinges_.points[i]] -= hinges_.bounds[i] * share;
      total -= hinges_.bounds[i] * share;
      inside_[count] = i;
      count += share == u_[i] ? 1 : 0;
    }
    inside_.resize(count);
    column_dots(root_, by_point_.data(), gradient_.data(), runtime_.simd());
    gradient_[width_] = total;
    double error = 0;
    for (std::size_t k = 0; k < width_; ++k) {
      gradient_[k] += slopes_[k];
      error += lengths_[k] * (std::abs(gradient_[k]) + lengths_[k] * std::abs(total));
    }
    return std::max(error, std::abs(total) / costs_[0]);
  }

  // The effect on y f of a change in the slopes and the intercept.
  void find_change(const double* slopes, double intercept) {
    std::fill(by_point_.begin(), by_point_.end(), intercept);
    add_columns(root_, slopes, by_point_.data(), runtime_.simd());
    for (std::size_t i = 0; i < hinges_.size(); ++i) {
      change_[i] = std::copysign(1.0, hinges_.bounds[i]) * by_point_[hinges_.points[i]];
    }
  }

  Matrix hessian() const {
    std::vector<std::size_t> points;
    std::vector<double> roots;
    for (const std::size_t i : inside_) {
      points.push_back(hinges_.points[i]);
      roots.push_back(std::sqrt(stiffness_ * costs_[i]));
    }
    const auto entry = [&](std::size_t k, std::size_t i) {
      return k < width_ ? roots[i] * root_(points[i], k) : roots[i];
    };
    Matrix sum(width_ + 1, width_ + 1);
    add_gram(sum.rows, points.size(), entry, {sum.values.data(), sum.rows}, runtime_);
    for (std::size_t k = 0; k < width_; ++k) sum(k, k) += 1;
    if (inside_.empty()) sum(width_, width_) = stiffness_ * costs_[0];
    return sum;
  }

  std::vector<double> direction() const {
    Matrix curvature = hessian();
    // A unit diagonal keeps columns of small units from passing for rounding.
    std::vector<double> units(width_ + 1), result(width_ + 1);
    for (std::size_t k = 0; k <= width_; ++k) units[k] = 1 / std::sqrt(curvature(k, k));
    for (std::size_t k = 0; k <= width_; ++k) {
      for (std::size_t j = k; j <= width_; ++j) curvature(j, k) *= units[j] * units[k];
      result[k] = -gradient_[k] * units[k];
    }
    Cholesky(std::move(curvature), 1e-15, runtime_).solve(result.data());
    for (std::size_t k = 0; k <= width_; ++k) result[k] *= units[k];
    return result;
  }

  // The derivative along the line is piecewise linear and rising, so Newton's method finds its
  // zero, with bisection as a guard.
  double step_length(const std::vector<double>& step, double descent) const {
    const double along = dot(slopes_.data(), step.data(), width_, runtime_.simd());
    const double square = dot(step.data(), step.data(), width_, runtime_.simd());
    double low = 0, high = INFINITY, t = 1;
    for (int trial = 0; trial < 40; ++trial) {
      const Derivatives hinges = dispatch<AlongLine>(runtime_.simd(), u_.data(), change_.data(),
                                                     costs_.data(), u_.size(), t * stiffness_);
      const double first = hinges.first + along + t * square;
      if (std::abs(first) <= 0.01 * descent) break;
      (first < 0 ? low : high) = t;
      const double guess = t - first / (square + stiffness_ * hinges.second);
      t = guess > low && guess < high ? guess : std::min(4 * t, (low + high) / 2);
    }
    return t;
  }

  // False if rounding leaves no way down.
  bool take_step() {
    const std::vector<double> step = direction();
    const double descent = -dot(step.data(), gradient_.data(), step.size(), runtime_.simd());
    if (!(descent >= 0 && std::isfinite(descent))) return false;
    find_change(step.data(), step[width_]);
    const double t = step_length(step, descent);
    axpy(t, step.data(), slopes_.data(), width_, runtime_.simd());
    axpy(-t, change_.data(), slack_.data(), slack_.size(), runtime_.simd());
    axpy(-t * stiffness_, change_.data(), u_.data(), u_.size(), runtime_.simd());
    const double squares = dot(change_.data(), change_.data(), change_.size(), runtime_.simd());
    last_move_ = stiffness_ * std::sqrt(squares / static_cast<double>(slack_.size()));
    return true;
  }

  const Table& root_;
  const Hinges& hinges_;
  const Runtime& runtime_;
  std::size_t width_;
  std::vector<double> lengths_;  // the root mean square of each column
  std::vector<double> slopes_;
  std::vector<double> gradient_;  // the intercept's comes last
  std::vector<double> by_point_;
  // By hinge. The first three are padded to whole vectors.
  std::vector<double> costs_, u_, change_, slack_;
  std::vector<std::size_t> inside_;
  double stiffness_ = 1;
  double last_move_ = INFINITY;
};

}  // namespace

std::vector<double> newton_start(const Table& root, const Hinges& hinges,
                                 const std::vector<double>& beta,
                                 const std::vector<double>& earlier, double intercept,
                                 double tolerance, const Runtime& runtime) {
  return Newton(root, hinges, earlier, intercept, runtime).solve(beta, tolerance);
}

}  // namespace multinst
