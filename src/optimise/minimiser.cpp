#include "optimise/minimiser.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "algebra/vector_ops.h"

namespace multinst {
namespace {

constexpr std::size_t kMemory = 12;
constexpr std::size_t kConvergenceWindow = 3;
constexpr int kMostTrials = 40;
constexpr double kSufficientFall = 1e-4;
constexpr double kSufficientFlattening = 0.9;
constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();

}  // namespace

void warn_unconverged(const std::string& learner, int cap, const Runtime& runtime) {
  runtime.warn(learner + " had not converged at `iterations = " + std::to_string(cap) +
               "`. Raise that or `penalty`.");
}

Minimiser::Minimiser(std::unique_ptr<Objective> objective, std::vector<double> start,
                     double tolerance, const Runtime& runtime)
    : objective_(std::move(objective)),
      tolerance_(tolerance),
      runtime_(runtime),
      point_(std::move(start)),
      gradient_(point_.size()),
      trial_gradient_(point_.size()),
      value_(objective_->evaluate(point_, gradient_)),
      recent_values_{value_} {}

bool Minimiser::advance(int steps) {
  for (; steps > 0 && !converged_; --steps) take_step();
  return converged_;
}

void Minimiser::finish(int cap, const std::string& learner) {
  if (!advance(cap - steps_)) warn_unconverged(learner, cap, runtime_);
}

void Minimiser::take_step() {
  const int lifetime = objective_->curvature_lifetime();
  const bool renew = lifetime > 0 && curvature_age_ % lifetime == 0;
  if (renew) {
    objective_->update_curvature();
    history_.clear();
  }
  const bool fresh = history_.empty();
  choose_direction();
  const double slope = product(gradient_, direction_);
  if (-slope > kRounding * value_ && search_line(slope)) {
    accept_trial();
    return;
  }
  converged_ = fresh;
  if (converged_) return;
  // What was learned of the curvature may be to blame, so there is one more try without it.
  history_.clear();
  curvature_age_ = 0;
  if (lifetime > 0) objective_->evaluate(point_, gradient_);
}

// The two-loop recursion: Nocedal and Wright, Numerical Optimization, algorithm 7.4.
void Minimiser::choose_direction() {
  const std::size_t size = point_.size();
  direction_.resize(size);
  for (std::size_t i = 0; i < size; ++i) direction_[i] = -gradient_[i];
  double shares[kMemory] = {};
  for (std::size_t k = history_.size(); k-- > 0;) {
    shares[k] = product(history_[k].step, direction_) / history_[k].curvature;
    axpy(-shares[k], history_[k].change.data(), direction_.data(), size, runtime_.simd());
  }
  objective_->precondition(direction_);
  const double scale = direction_scale();
  for (double& entry : direction_) entry *= scale;
  for (std::size_t k = 0; k < history_.size(); ++k) {
    const double share = product(history_[k].change, direction_) / history_[k].curvature;
    axpy(shares[k] - share, history_[k].step.data(), direction_.data(), size, runtime_.simd());
  }
}

// Sizes the first guess at the inverse Hessian to the curvature met in the last step.
double Minimiser::direction_scale() {
  if (history_.empty()) {
    if (objective_->curvature_lifetime() > 0) return 1;
    return 1 / std::max(1.0, std::sqrt(product(gradient_, gradient_)));
  }
  const Secant& last = history_.back();
  trial_ = last.change;
  objective_->precondition(trial_);
  const double size = product(last.change, trial_);
  return size > 0 ? last.curvature / size : 1;
}

// Brackets a step length that meets the weak Wolfe conditions. On success the trial point is the
// one last evaluated.
bool Minimiser::search_line(double slope) {
  double low = 0, low_value = value_, low_slope = slope;
  double high = std::numeric_limits<double>::infinity();
  double length = 1;
  for (int trial = 1; trial <= kMostTrials && -slope * length > kRounding * value_; ++trial) {
    runtime_.poll();
    trial_ = point_;
    axpy(length, direction_.data(), trial_.data(), trial_.size(), runtime_.simd());
    trial_value_ = objective_->evaluate(trial_, trial_gradient_);
    if (trial_value_ <= value_ + kSufficientFall * length * slope) {
      const double trial_slope = product(trial_gradient_, direction_);
      // A bracket that rounding keeps from closing must not cost the fall that it has found.
      if (trial_slope >= kSufficientFlattening * slope || trial > kMostTrials / 2) return true;
      low = length;
      low_value = trial_value_;
      low_slope = trial_slope;
      length = std::isinf(high) ? 4 * length : (low + high) / 2;
    } else {
      // The least point of the parabola through both ends, kept away from them.
      high = length;
      const double fall = -low_slope * (high - low);
      const double share = fall / (2 * (trial_value_ - low_value + fall));
      length = low + (high - low) * (share > 0.1 ? std::min(share, 0.5) : 0.1);
    }
  }
  return false;
}

void Minimiser::accept_trial() {
  Secant secant;
  if (history_.size() == kMemory) {
    secant = std::move(history_.front());
    history_.pop_front();
  }
  secant.step = trial_;
  secant.change = trial_gradient_;
  axpy(-1, point_.data(), secant.step.data(), point_.size(), runtime_.simd());
  axpy(-1, gradient_.data(), secant.change.data(), point_.size(), runtime_.simd());
  secant.curvature = product(secant.step, secant.change);
  if (secant.curvature > 0) history_.push_back(std::move(secant));

  std::swap(point_, trial_);
  std::swap(gradient_, trial_gradient_);
  value_ = trial_value_;
  ++steps_;
  ++curvature_age_;
  recent_values_.push_back(value_);
  if (recent_values_.size() > kConvergenceWindow) {
    converged_ = recent_values_.front() - value_ <= kConvergenceWindow * tolerance_ * value_;
    recent_values_.pop_front();
  }
}

double Minimiser::product(const std::vector<double>& a, const std::vector<double>& b) const {
  return dot(a.data(), b.data(), a.size(), runtime_.simd());
}

}  // namespace multinst
